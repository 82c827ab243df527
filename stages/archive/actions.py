"""What was promised in all meetings."""

import csv
import io
import os
import re
import sqlite3
from dataclasses import astuple, dataclass, fields
from datetime import UTC, date, datetime

from ...schemas.settings import Settings
from ..text.chinese import folded
from ..text.printing import Say, one_line, plain_line, printable
from ..text.words import LETTER
from .catalog import use_catalog
from .search import link_to

# It starts with a letter, so that no spreadsheet takes it for a number.
ACTION_ID = re.compile(r"a(?P<meeting>[0-9a-f]{8})-(?P<item>\d{1,9})")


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


def list_actions(settings: Settings, today: date, say: Say, owner: str | None = None) -> list[Action]:
    """Overdue ones first, then by owner and due date."""
    found = [action for action in _all(settings, today, say) if not owner or _is_theirs(action, owner)]

    def order(action: Action) -> tuple[object, ...]:
        who = (action.owner is None, (action.owner or "").casefold())
        return action.done, not action.overdue, who, action.due_date or "never", action.recorded_at or ""

    return sorted(found, key=order)


def to_csv(actions: list[Action]) -> bytes:
    """Writes CSV with a byte order mark, by which Excel knows UTF-8."""

    def as_text(value: object) -> object:
        return f"'{value}" if isinstance(value, str) and re.match(r"\s*[-=+@＝＋－＠]", value) else value

    writer = csv.writer(content := io.StringIO(), quoting=csv.QUOTE_ALL)
    writer.writerow(field.name for field in fields(Action))
    writer.writerows(map(as_text, astuple(action)) for action in actions)
    return content.getvalue().encode("utf-8-sig")


def to_icalendar(actions: list[Action]) -> bytes:
    from icalendar import Calendar, Todo

    calendar = Calendar({"PRODID": "-//nightscribe//actions//EN", "VERSION": "2.0"})
    for action in actions:
        facts = [action.due, " ".join(filter(None, [action.meeting, (action.recorded_at or "")[:10]]))]
        values = {
            "uid": f"nightscribe-{action.id}",
            "dtstamp": datetime.now(UTC),
            "summary": ": ".join(filter(None, [action.owner, action.text])),
            "description": "\n".join(filter(None, facts)),
            "url": action.link,
            "status": "COMPLETED" if action.done else "NEEDS-ACTION",
            "due": action.due_date and date.fromisoformat(action.due_date),
        }
        calendar.add_component(todo := Todo())
        for name, value in values.items():
            if value:
                todo.add(name, value)
    return calendar.to_ical()


def _is_theirs(action: Action, owner: str) -> bool:
    wanted = re.escape(folded(one_line(owner)))
    return bool(re.search(rf"(?<!{LETTER}){wanted}(?!{LETTER})", folded(action.owner or ""), re.IGNORECASE))


def _all(settings: Settings, today: date, say: Say) -> list[Action]:
    def read(database: sqlite3.Connection) -> list[sqlite3.Row]:
        for [problem] in database.execute("SELECT problem FROM meetings WHERE problem NOT NULL"):
            say(f"Not listed: {problem}")
        return database.execute("SELECT * FROM actions JOIN meetings ON meeting = meetings.id").fetchall()

    def action(row: sqlite3.Row) -> Action:
        folder = settings.output / os.fsdecode(row["folder"])
        return Action(
            id=f"a{row['meeting_id'][:8]}-{row['item_id']}",
            text=plain_line(row["text"]),
            owner=row["owner"] and plain_line(row["owner"]),
            due=row["due"] and plain_line(row["due"]),
            overdue=not row["done"] and (row["due_date"] or "never") < str(today),
            done=bool(row["done"]),
            meeting=plain_line(row["name"]),
            folder=printable(folder),
            is_time_estimated=bool(row["is_time_estimated"]),
            link=link_to(folder, row["segment_id"]),
            **{name: row[name] for name in ("due_date", "recorded_at", "start_ms", "segment_id")},
        )

    return list(map(action, use_catalog(settings.output, settings.home, say, read)))
