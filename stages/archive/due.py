"""The digest's list of open actions that are overdue or due soon."""

import os
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from urllib.parse import quote

from ...schemas.errors import NightscribeError
from ...schemas.summary import Summary
from ..export.markdown import escape
from ..store.records import read_record
from ..store.results import REPORT, SUMMARY

# Nobody has to mark actions as done, so the list must not grow for ever.
DAYS_BACK, DAYS_AHEAD = 14, 7


def due_lines(folder: Path, output: Path, today: date) -> list[str]:
    """Each starts with its date, so they sort by it."""
    with suppress(NightscribeError, OSError):
        summary = read_record(folder / SUMMARY, Summary)
        meeting = f"[{escape(summary.title or folder.name)}]({quote(os.fsencode(folder.relative_to(output)))}/{REPORT}"
        return [
            f"- {item.due_date} {f'**{escape(item.owner)}** ' * bool(item.owner)}{escape(item.text)} "
            f"{meeting}#s{item.segment_ids[0] if item.segment_ids else ''})\n"
            for item in summary.actions
            if item.due_date and not item.done
            if today - timedelta(DAYS_BACK) <= item.due_date <= today + timedelta(DAYS_AHEAD)
        ]
    return []
