"""Answer a question from all meetings."""

import re
import sqlite3
from dataclasses import dataclass
from datetime import date

import orjson

from ....schemas.errors import NightscribeError, UsageError
from ....schemas.settings import Settings
from ...models.chat.chat import ModelError
from ...models.chat.choice import with_chosen_summarizer
from ...models.vectors.encoder import Encoder, load_encoder
from ...system.cures import explain
from ...text.printing import Say, one_line
from ..catalog import use_catalog
from ..vectors import all_windows
from .question import Question, understand
from .rank import Matches, best_windows, is_within
from .sources import Passage, Source, newest_decisions_first, passages_for, to_source
from .weigh import Weighed, weigh

LONGEST_QUESTION = 500
# Over nine in ten answers that were found had higher odds, and half the questions that had none had lower ones.
LIKELY_ODDS = 1.5
NOT_SAID = "The meetings don't say."


@dataclass(frozen=True)
class Reply:
    answer: str | None
    """None without a language model."""
    sources: list[Source]
    is_likely: bool
    """Whether some meeting is likely to answer the question."""


def ask(typed: str, settings: Settings, today: date, say: Say) -> Reply:
    question = one_line(typed)
    if not re.search(r"[^\W_]", question) or len(question) > LONGEST_QUESTION:
        raise UsageError(f"Ask a question in words, of at most {LONGEST_QUESTION} characters.")
    encoder = _encoder(settings, say)
    understood, meetings = use_catalog(
        settings.output,
        settings.home,
        say,
        lambda database: look_for(question, today, database, encoder, settings, say),
    )
    passages = passages_for(meetings, understood)
    decided = [row["text"] for passage in passages for row in passage.decisions]
    meanings = dict(zip(decided, encoder.encode(decided).meaning, strict=True)) if encoder and decided else {}
    passages = newest_decisions_first(passages, meanings)
    sources = [to_source(passage, settings.output) for passage in passages]
    is_likely = bool(sources) and (encoder is None or sum(each.odds.sum() for each in meetings) >= LIKELY_ODDS)
    answer = _answer(question, passages, is_likely, encoder, with_chosen_summarizer(settings), say)
    if not sources:
        say(f"Nothing in {settings.output} is near that question.")
    elif not (is_likely or answer):
        say("No meeting seems to answer that. These passages come nearest.")
    return Reply(answer, sources, is_likely)


def look_for(
    typed: str, today: date, database: sqlite3.Connection, encoder: Encoder | None, settings: Settings, say: Say
) -> tuple[Question, list[Weighed]]:
    meetings = database.execute("SELECT * FROM meetings ORDER BY id").fetchall()
    for meeting in filter(lambda meeting: meeting["problem"], meetings):
        say(f"Not searched: {meeting['problem']}")
    question = understand(typed, today, {name for meeting in meetings for name in orjson.loads(meeting["names"])})
    matches = Matches(question, database, meetings)
    if question.period and question.is_about_period:
        days, within = "{} to {}".format(*question.period), [each for each in meetings if is_within(question, each)]
        say(f"Only meetings from {days} count." if within else f"No meeting is from {days}, so all of them count.")
        meetings = within or meetings
    meaning = encoder and encoder.encode([question.text]).meaning[0]
    candidates = best_windows(question, meaning, matches, all_windows(meetings, database, encoder, settings, say))
    return question, weigh(candidates, question, matches, encoder, database)


def _encoder(settings: Settings, say: Say) -> Encoder | None:
    try:
        return load_encoder(settings.models_dir, say, "daily")
    except (NightscribeError, OSError) as error:
        say(f"Only the question's own words are looked for: {explain(error)} `nightscribe models fetch minutes` helps.")
        return None


def _answer(
    question: str, passages: list[Passage], is_likely: bool, encoder: Encoder | None, settings: Settings, say: Say
) -> str | None:
    if settings.summarizer == "builtin":
        return None
    if not passages:
        return NOT_SAID
    from .answer import write_answer  # It imports slowly.

    try:
        sentences, refused = write_answer(question, passages, encoder, settings, say)
    except ModelError as error:
        say(f"There is no written answer, since the language model failed: {error}.")
        return None
    if refused:
        say(f"{refused} sentence(s) of the model's failed the check, and were left out.")
    # A failed check does not show that the meetings lack the answer.
    return " ".join(sentences) or (None if refused and is_likely else NOT_SAID)
