"""The actions of all meetings. One that is promised again is one action, and what later meetings say of it is shown."""

import os
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

import orjson

from ....schemas.settings import Settings
from ....schemas.transcript import number_in_label
from ...text.chinese import folded
from ...text.dates.due_words import DUE
from ...text.facts import numbers
from ...text.printing import Say, one_line, plain_line, printable
from ...text.terms import plain
from ...text.words import LETTER
from ..catalog import meetings_of, use_catalog
from ..scope import EVERYTHING, Scope
from ..search import link_to
from .matching import fit_as_account, is_about, is_errand, task_terms
from .owners import full_names
from .reports import MOVED, WORKED, Words

ACTION_ID = re.compile(r"a(?P<meeting>[0-9a-f]{8})-(?P<item>\d{1,9})")
# A task is looked for in this many of the meetings after it.
FOLLOWED_MEETINGS = 6
# Two promises by one person are the same if one has only words of the other, and this share of them.
SAME_TASK = 0.6


@dataclass(frozen=True)
class Mention:
    """What a later meeting says of an action."""

    state: str
    """done, moved, worked for an account of work on it, or again for a new promise of it."""
    text: str
    speaker: str | None
    meeting: str
    recorded_at: str | None
    start_ms: int
    is_time_estimated: bool
    link: str


@dataclass(frozen=True)
class Action:
    id: str
    text: str
    owner: str | None
    due: str | None
    due_date: str | None
    overdue: bool
    done: bool
    meeting: str
    recorded_at: str | None
    start_ms: int
    segment_id: int | None
    folder: str
    link: str
    is_time_estimated: bool
    title: str | None
    series: str | None
    age_days: int | None
    repeats: list[str] = field(default_factory=list)
    """The ids of its later promises."""
    later: list[Mention] = field(default_factory=list)


def list_actions(
    settings: Settings, today: date, say: Say, owner: str | None = None, scope: Scope = EVERYTHING
) -> list[Action]:
    """Overdue ones first, then by owner and due date."""

    def read(database: sqlite3.Connection) -> list[Action]:
        for [problem] in database.execute("SELECT problem FROM meetings WHERE problem NOT NULL AND NOT is_note"):
            say(f"Not listed: {problem}")
        return actions_in(database, scope, settings.output, today)

    def order(action: Action) -> tuple[object, ...]:
        who = (action.owner is None, (action.owner or "").casefold())
        return action.done, not action.overdue, who, action.due_date or "never", action.recorded_at or ""

    found = use_catalog(settings.output, settings.home, say, read)
    return sorted((action for action in found if not owner or _is_theirs(action, owner)), key=order)


def actions_in(database: sqlite3.Connection, scope: Scope, output: Path, today: date) -> list[Action]:
    """Those that were promised in a meeting of the scope, oldest first."""
    meetings = meetings_of(database)
    meant = {each["id"] for each in scope.of(meetings)}
    rows: dict[int, list[sqlite3.Row]] = defaultdict(list)
    for row in database.execute("SELECT * FROM actions"):
        rows[row["meeting"]].append(row)
    found = []
    for run in _runs(meetings):
        if meant.intersection(each["id"] for each in run):
            followed = _Follower(run, rows, database, output, today).follow()
            found += [each.action for each in followed if not meant.isdisjoint(each.meetings)]
    return found


def _runs(meetings: Sequence[sqlite3.Row]) -> list[list[sqlite3.Row]]:
    """Each series. Meetings that are in none may well follow each other too, and make one run."""
    by_series: dict[str | None, list[sqlite3.Row]] = defaultdict(list)
    for each in meetings:
        by_series[each["series_key"]].append(each)
    series = {key: own for key, own in by_series.items() if key and len(own) > 1}
    return [*series.values(), [each for each in meetings if each["series_key"] not in series]]


@dataclass
class _Followed:
    action: Action
    terms: frozenset[str]
    meetings: list[int]
    last_promised: int
    """The index of that meeting in its run."""

    @property
    def is_reported(self) -> bool:
        """Whether it was reported done or put off since it was last promised."""
        return bool(self.action.later) and self.action.later[-1].state != "again"

    def add(self, mention: Mention) -> None:
        self.action = replace(self.action, later=[*self.action.later, mention])


_Report = tuple[sqlite3.Row, Words]


class _Follower:
    def __init__(
        self,
        run: Sequence[sqlite3.Row],
        rows: dict[int, list[sqlite3.Row]],
        database: sqlite3.Connection,
        output: Path,
        today: date,
    ) -> None:
        self._run, self._rows, self._database, self._output, self._today = run, rows, database, output, today
        owners = [row["owner"] for each in run for row in rows[each["id"]] if row["owner"]]
        self._names = full_names([*owners, *(name for each in run for name in orjson.loads(each["names"]))])

    def follow(self) -> list[_Followed]:
        every: list[_Followed] = []
        still_open: list[_Followed] = []
        for index, meeting in enumerate(self._run):
            still_open = [each for each in still_open if index - each.last_promised <= FOLLOWED_MEETINGS]
            reports = self._reports_in(meeting) if still_open else []
            for each in still_open:
                self._add_report(each, reports, meeting)
            new = []
            for row in self._rows[meeting["id"]]:
                action = self._action(row, meeting)
                own = _Followed(action, task_terms(row["text"], action.owner), [meeting["id"]], index)
                if earlier := next((each for each in still_open if _is_same(each, own)), None):
                    earlier.action = self._promised_again(earlier.action, action, self._mention("again", row, meeting))
                    earlier.meetings, earlier.last_promised = [*earlier.meetings, meeting["id"]], index
                else:
                    new.append(own)
            for each in still_open:
                # After the next meeting, such talk is mostly of newer work on the same matter.
                if each.last_promised == index - 1 and not each.is_reported:
                    self._add_account(each, reports, meeting)
            every += new
            still_open += [each for each in new if not each.action.done]
        return every

    def _reports_in(self, meeting: sqlite3.Row) -> list[_Report]:
        rows = self._database.execute("SELECT * FROM reports WHERE meeting = ?", [meeting["id"]])
        return [(row, Words(*(frozenset(row[name].split()) for name in Words._fields))) for row in rows]

    def _add_report(self, task: _Followed, reports: list[_Report], meeting: sqlite3.Row) -> None:
        """The task gets the last word that the meeting has on it."""
        fitting = [
            row
            for row, words, is_theirs in self._that_may_be_about(task, reports)
            if row["state"] != WORKED and is_about(task.terms, is_theirs, words)
        ]
        if fitting:
            task.add(self._mention(fitting[-1]["state"], fitting[-1], meeting))

    def _add_account(self, task: _Followed, reports: list[_Report], meeting: sqlite3.Row) -> None:
        """The task gets the account of past work that fits it best, and rather one by its owner."""
        fitting = [
            (is_theirs, fit, row)
            for row, words, is_theirs in self._that_may_be_about(task, reports)
            if row["state"] != MOVED and (fit := fit_as_account(task.terms, is_theirs, words))
        ]
        if fitting and not is_errand(task.action.text):
            *_, best = max(fitting, key=lambda each: each[:2])
            task.add(self._mention(WORKED, best, meeting))

    def _that_may_be_about(self, task: _Followed, reports: list[_Report]) -> Iterator[tuple[sqlite3.Row, Words, bool]]:
        """Also says whether its owner speaks. Anybody may report it, but where another says "I", it is their work."""
        for row, words in reports:
            if task.terms.isdisjoint(words.own) and not words.asked:
                continue
            owner, speaker = task.action.owner, self._names.get(row["speaker"], row["speaker"])
            are_named = bool(owner and speaker) and not (number_in_label(owner) or number_in_label(speaker))
            if not (are_named and owner != speaker and re.search(r"\bI\b|我(?!们|們)", row["text"])):
                yield row, words, are_named and owner == speaker

    def _promised_again(self, action: Action, again: Action, mention: Mention) -> Action:
        """The latest deadline holds."""
        due = {"due": again.due, "due_date": again.due_date, "overdue": again.overdue} if again.due else {}
        later = [each for each in action.later if each.link != mention.link or each.state == "moved"]
        return replace(action, **due, repeats=[*action.repeats, again.id], later=[*later, mention])

    def _action(self, row: sqlite3.Row, meeting: sqlite3.Row) -> Action:
        folder, day = self._output / os.fsdecode(meeting["folder"]), (meeting["recorded_at"] or "")[:10]
        return Action(
            id=f"a{meeting['meeting_id'][:8]}-{row['item_id']}",
            text=plain_line(row["text"]),
            owner=row["owner"] and plain_line(self._names[row["owner"]]),
            due=row["due"] and plain_line(row["due"]),
            overdue=not row["done"] and (row["due_date"] or "never") < str(self._today),
            done=bool(row["done"]),
            meeting=plain_line(meeting["name"]),
            recorded_at=meeting["recorded_at"],
            folder=printable(folder),
            link=link_to(folder, row["segment_id"]),
            is_time_estimated=bool(row["is_time_estimated"]),
            title=meeting["title"] and plain_line(meeting["title"]),
            series=meeting["series"] and plain_line(meeting["series"]),
            age_days=(self._today - date.fromisoformat(day)).days if day else None,
            **{name: row[name] for name in ("due_date", "start_ms", "segment_id")},
        )

    def _mention(self, state: str, row: sqlite3.Row, meeting: sqlite3.Row) -> Mention:
        who = row["owner" if state == "again" else "speaker"]
        return Mention(
            state=state,
            text=plain_line(row["text"]),
            speaker=who and plain_line(self._names.get(who) or who),
            meeting=plain_line(meeting["title"] or meeting["name"]),
            recorded_at=meeting["recorded_at"],
            start_ms=row["start_ms"],
            is_time_estimated=bool(row["is_time_estimated"]),
            link=link_to(self._output / os.fsdecode(meeting["folder"]), row["segment_id"]),
        )


def _is_same(earlier: _Followed, later: _Followed) -> bool:
    """A task that was reported done and is then promised is a new one. "Speaker 2" may be anybody next week."""
    first, second = earlier.action, later.action
    is_open = not second.done and not any(each.state == "done" for each in first.later)
    is_same_owner = first.owner == second.owner or bool(number_in_label(first.owner) and number_in_label(second.owner))
    # Where each has a word that the other lacks, as "the iOS notes" and "the Android notes" do, they are two tasks.
    fewer, more = sorted((earlier.terms, later.terms), key=len)
    is_alike = fewer <= more and len(fewer) >= max(2, SAME_TASK * len(more))
    return is_open and is_same_owner and is_alike and _figures(first) == _figures(second)


def _figures(action: Action) -> frozenset[float]:
    return numbers(DUE.sub(" ", plain(action.text.replace(action.due or "", ""))), None)


def _is_theirs(action: Action, owner: str) -> bool:
    wanted = re.escape(folded(one_line(owner)))
    return bool(re.search(rf"(?<!{LETTER}){wanted}(?!{LETTER})", folded(action.owner or ""), re.IGNORECASE))
