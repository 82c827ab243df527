"""Answer a question from all meetings."""

import math
import re
import sqlite3
from dataclasses import dataclass
from datetime import date
from functools import partial

import orjson

from ....schemas.errors import NightscribeError, UsageError
from ....schemas.message import Message
from ....schemas.settings import Settings
from ...models.chat.chat import ModelError
from ...models.chat.choice import with_chosen_summarizer
from ...models.helpers import Fetching
from ...models.vectors.encoder import Encoder, load_encoder
from ...models.vectors.reranker import Reranker, load_reranker
from ...system.cures import explain
from ...text.printing import Say, one_line
from ..catalog import use_catalog
from ..scope import EVERYTHING, Scope
from ..search import readable
from ..vectors import all_windows
from .passages import Passage, candidates
from .question import Question, understand
from .rank import Matches, Windows, is_within, windows_for
from .sources import Source, choose, to_sources
from .weigh import evidence_for, evidence_of_an_answer, odds_of_an_answer, scores_of

LONGEST_QUESTION = 500
# As logarithms. Below the first the user is warned, and below the second gets no passage.
LIKELY_ODDS, HOPELESS_ODDS = 0, -3
NOT_SAID = Message("The meetings don't say.")


@dataclass(frozen=True)
class Reply:
    answer: str | None
    """None without a language model."""
    sources: list[Source]
    is_likely: bool
    """Whether some meeting is likely to answer the question."""


@dataclass(frozen=True)
class Search:
    """What was looked through for a question."""

    question: Question
    meetings: list[sqlite3.Row]
    matches: Matches
    windows: Windows


def ask(
    typed: str, settings: Settings, today: date, say: Say, scope: Scope = EVERYTHING, fetching: Fetching = "daily"
) -> Reply:
    typed = one_line(typed)
    if not re.search(r"[^\W_]", typed) or len(typed) > LONGEST_QUESTION:
        raise UsageError(Message("Ask a question in words, of at most {} characters.", LONGEST_QUESTION))
    encoder, reranker = _models(settings, say, fetching)

    def find(database: sqlite3.Connection) -> tuple[list[Passage], list[str], float]:
        search = look_for(typed, today, readable(database, scope, say), database, encoder, settings, say)
        if not search or not (passages := candidates(search.windows, search.meetings, database)):
            return [], [], -math.inf
        question, scores, odds = search.question, [each.window_score - each.further for each in passages], math.inf
        if encoder and reranker:
            rerank = partial(reranker.scores, question.text, pieces=encoder.pieces)
            evidence = evidence_for(passages, question, search.matches, rerank)
            scores = scores_of(evidence).tolist()
            odds = odds_of_an_answer(evidence_of_an_answer(passages, evidence, question, search.matches))
        chosen = choose(passages, scores, question, database) if odds >= HOPELESS_ODDS else []
        return chosen, question.people, odds

    passages, people, odds = use_catalog(settings.output, settings.home, say, find)
    is_likely = odds >= LIKELY_ODDS
    answer = _answer(typed, passages, is_likely, encoder, with_chosen_summarizer(settings), say)
    if not passages:
        say(
            Message(
                "Nothing found: no meeting in {} seems to answer that. A search finds words.",
                settings.output,
            )
        )
    elif not (is_likely or answer):
        say(Message("No meeting seems to answer that. These passages come nearest."))
    return Reply(answer, to_sources(passages, people, settings.output), is_likely)


def look_for(
    typed: str,
    today: date,
    meetings: list[sqlite3.Row],
    database: sqlite3.Connection,
    encoder: Encoder | None,
    settings: Settings,
    say: Say,
) -> Search | None:
    """None where there are no meetings."""
    question = understand(typed, today, {name for meeting in meetings for name in orjson.loads(meeting["names"])})
    if question.period and question.is_about_period:
        days, within = (
            Message("{} to {}", *question.period),
            [each for each in meetings if is_within(question, each)],
        )
        say(
            Message("Only meetings from {} count.", days)
            if within
            else Message("No meeting is from {}, so all of them count.", days)
        )
        meetings = within or meetings
    if question.number is not None:
        named = [each for each in meetings if question.number in orjson.loads(each["numbers"])]
        say(
            Message("Only meeting {} counts.", question.number)
            if named
            else Message("No meeting has the number {}.", question.number)
        )
        # Where no title has a number, the user may still count their meetings.
        meetings = named if any(orjson.loads(each["numbers"]) for each in meetings) else meetings
    if not meetings:
        return None
    matches, meaning = Matches(question, database, meetings), encoder and encoder.encode([question.text]).meaning[0]
    windows = windows_for(question, meaning, matches, all_windows(meetings, database, encoder, settings, say))
    return Search(question, meetings, matches, windows)


def _models(settings: Settings, say: Say, fetching: Fetching) -> tuple[Encoder | None, Reranker | None]:
    try:
        encoder = load_encoder(settings.models_dir, say, fetching)
    except (NightscribeError, OSError) as error:
        say(
            Message(
                "Only the question's own words are looked for: {} `nightscribe models fetch minutes` helps.",
                explain(error),
            )
        )
        return None, None
    try:
        return encoder, load_reranker(settings.models_dir, say, fetching)
    except (NightscribeError, OSError) as error:
        say(
            Message(
                "The passages are only roughly ranked, and may not answer: {} `nightscribe models fetch ask` helps.",
                explain(error),
            )
        )
        return encoder, None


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
        say(Message("There is no written answer, since the language model failed: {}.", error))
        return None
    if refused:
        say(Message("{} sentence(s) of the model's failed the check, and were left out.", refused))
    # A failed check does not show that the meetings lack the answer.
    return " ".join(sentences) or (None if refused and is_likely else NOT_SAID)
