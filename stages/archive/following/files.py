"""Actions as a spreadsheet and as a calendar."""

import csv
import io
import re
from dataclasses import asdict, fields
from datetime import UTC, date, datetime, timedelta

from .actions import Action


def to_csv(actions: list[Action]) -> bytes:
    """Writes CSV with a byte order mark, by which Excel knows UTF-8."""

    def as_text(value: object) -> object:
        return f"'{value}" if isinstance(value, str) and re.match(r"\s*[-=+@＝＋－＠]", value) else value

    writer = csv.writer(content := io.StringIO(), quoting=csv.QUOTE_ALL)
    writer.writerow(field.name for field in fields(Action))
    for action in actions:
        later = "; ".join(f"{(each.recorded_at or '')[:10]} {each.state}: {each.text}" for each in action.later)
        writer.writerow(map(as_text, (asdict(action) | {"repeats": " ".join(action.repeats), "later": later}).values()))
    return content.getvalue().encode("utf-8-sig")


def to_icalendar(actions: list[Action]) -> bytes:
    """An all-day event for each deadline, since most calendars ignore to-dos. Empty if there is none."""
    from icalendar import Calendar, Event

    calendar = Calendar({"PRODID": "-//nightscribe//actions//EN", "VERSION": "2.0"})
    for action in actions:
        if not action.due_date:
            continue
        day = date.fromisoformat(action.due_date)
        facts = [action.due, " ".join(filter(None, [action.title or action.meeting, (action.recorded_at or "")[:10]]))]
        values = {
            "uid": f"nightscribe-{action.id}",
            "dtstamp": datetime.now(UTC),
            "dtstart": day,
            "dtend": day + timedelta(1),
            "summary": ("✓ " if action.done else "") + ": ".join(filter(None, [action.owner, action.text])),
            "description": "\n".join(filter(None, facts)),
            "url": action.link,
            "transp": "TRANSPARENT",
        }
        calendar.add_component(event := Event())
        for name, value in values.items():
            event.add(name, value)
    return calendar.to_ical() if calendar.subcomponents else b""
