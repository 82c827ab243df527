"""The page to read before a series' next meeting."""

import os
import re
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

from ....schemas.settings import Settings
from ....schemas.summary import POSSIBLE, Topic
from ...export.minutes import Minutes
from ...replay.reading import read_edition
from ...text.facts import dates, numbers, without_facts
from ...text.printing import Say
from ...text.terms import overlap, plain, stems, terms
from ..catalog import meetings_of, use_catalog
from ..scope import Scope
from ..search import link_to
from .actions import Action, actions_in

# Decisions and questions come from this many of the last meetings, and what they changed from this many.
RECENT_MEETINGS, EARLIER_MEETINGS = 3, 12
# Two decisions that share this much of their words are on one matter. Above the second they are the same.
SAME_MATTER, SAME_WORDS = 0.4, 0.9
DECIDING = stems("decided agreed decision instead 决定 同意")
# A decision that says that it changes something needs only one word of the earlier one.
ANY_WORD = 0.01
CHANGING = re.compile(
    r"(?i)\b(?:instead|move|drop|switch|change|cancel|postpone|replace|no longer|after all)|改[用成为到]|换成|取消|推迟"
)
NEGATION = re.compile(r"(?i)\b(?:not|no|never)\b|n't\b|不|没")


@dataclass(frozen=True)
class Said:
    text: str
    is_quotation: bool
    is_unsure: bool
    meeting: str
    date: str | None
    time: str | None
    link: str
    notes: list[str]
    """Those of a topic."""


@dataclass(frozen=True)
class Changed:
    now: Said
    before: Said


@dataclass(frozen=True)
class Brief:
    series: str
    language: str | None
    meetings: int
    last_meeting: str
    last_date: str | None
    decisions: list[Said]
    """Newest first."""
    changed: list[Changed]
    actions: list[Action]
    questions: list[Said]
    topics: list[Said]
    """Those of the last meeting."""
    notes: list[Said]
    """The user's own, on the last meeting."""


def make_brief(series: str, settings: Settings, today: date, say: Say) -> Brief:
    def read(database: sqlite3.Connection) -> tuple[list[sqlite3.Row], list[Action]]:
        return Scope(series).of(meetings_of(database)), actions_in(database, Scope(series), settings.output, today)

    meetings, actions = use_catalog(settings.output, settings.home, say, read)
    newest_first = [_said_in(each, settings.output) for each in reversed(meetings[-EARLIER_MEETINGS:])]
    last, recent = newest_first[0], newest_first[:RECENT_MEETINGS]
    changed = _changes([each["decisions"] for each in newest_first])
    # Those of the last meeting that decided anything, and what the last one may have decided.
    decided = next((each["decisions"] for each in newest_first if each["decisions"]), [])
    decided = (
        [*last["possible decisions"], *decided] if not last["decisions"] else [*decided, *last["possible decisions"]]
    )
    questions: list[Said] = []
    for each in recent:
        questions += [question for question in each["questions"] if not _any_alike(question, questions)]
    still_open = sorted(
        (each for each in actions if not each.done), key=lambda each: (not each.owner, each.owner or "")
    )
    return Brief(
        series=meetings[-1]["series"],
        language=meetings[-1]["language"],
        meetings=len(meetings),
        last_meeting=meetings[-1]["title"] or meetings[-1]["name"],
        last_date=(meetings[-1]["recorded_at"] or "")[:10] or None,
        decisions=decided,
        changed=changed,
        actions=still_open,
        questions=questions,
        topics=last["topics"],
        notes=last["user_notes"],
    )


def _said_in(meeting: sqlite3.Row, output: Path) -> dict[str, list[Said]]:
    """A meeting's items, by their section."""
    folder = output / os.fsdecode(meeting["folder"])
    edition = read_edition(folder)
    names = ("decisions", "questions", "topics", "user_notes")
    if not (summary := edition.summary):
        return {name: [] for name in (*names, "possible decisions")}
    minutes = Minutes(summary, edition.transcript)
    lists = {name: summary.lists[name] for name in names}
    lists["possible decisions"] = [
        each for each in summary.possible if each.section == "decisions" and not each.changed_at
    ]
    return {
        name: [
            Said(
                text=item.text,
                is_quotation=item.is_quotation,
                is_unsure=name.startswith(POSSIBLE),
                meeting=meeting["title"] or meeting["name"],
                date=(meeting["recorded_at"] or "")[:10] or None,
                time=minutes.place(item),
                link=link_to(folder, next(iter(item.segment_ids), None)),
                notes=[note.text for note in item.notes] if isinstance(item, Topic) else [],
            )
            for item in items
        ]
        for name, items in lists.items()
    }


def _changes(decisions: Sequence[list[Said]]) -> list[Changed]:
    """decisions are those of each meeting, newest first. Each recent one is set beside the last on its matter."""
    found = []
    for index, own in enumerate(decisions[:RECENT_MEETINGS]):
        earlier = [each for others in decisions[index + 1 :] for each in others]
        for now in own:
            enough = ANY_WORD if CHANGING.search(plain(now.text)) else SAME_MATTER
            before = max(
                (each for each in earlier if _likeness(now, each) >= enough), key=partial(_likeness, now), default=None
            )
            if before and (_likeness(now, before) < SAME_WORDS or _facts(now) != _facts(before)):
                found.append(Changed(now, before))
    return found


def _likeness(first: Said, second: Said) -> float:
    return overlap(*(set(terms(without_facts(each.text))) - DECIDING for each in (first, second)))


def _facts(said: Said) -> tuple[object, ...]:
    return numbers(said.text, None), dates(said.text), bool(NEGATION.search(plain(said.text)))


def _any_alike(said: Said, others: Sequence[Said]) -> bool:
    return any(_likeness(said, other) >= SAME_WORDS for other in others)
