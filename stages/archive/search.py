"""Find words in the speech and minutes of all meetings."""

import os
import re
import sqlite3
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from ...schemas.errors import UsageError
from ...schemas.summary import SECTIONS
from ..store.results import REPORT
from ..text.dates.periods import read_period
from ..text.printing import Say, one_line, printable
from .catalog import PASSAGE_BITS, rows_of, use_catalog
from .words import condition, phrase


@dataclass(frozen=True)
class Query:
    words: list[str]
    speaker: str | None = None
    since: str | None = None
    until: str | None = None
    limit: int = 50
    section: str | None = None


@dataclass(frozen=True)
class Hit:
    meeting: str
    folder: str
    recorded_at: str | None
    start_ms: int
    segment_id: int | None
    """None for a title or an item that the user wrote."""
    kind: str
    """speech, or a section of the minutes."""
    speaker: str | None
    text: str
    is_time_estimated: bool


def search(query: Query, output: Path, home: Path, say: Say) -> tuple[list[Hit], int]:
    """Passages that hold every word, newest meeting first, and how many there are in all."""
    words = [word for typed in query.words for word in one_line(typed).split()]
    conditions = [f"words:{condition(word)}" for word in words if re.search(r"[^\W_]", word)]
    if not conditions:
        raise UsageError("Give a word to search for. Punctuation is not indexed.")
    conditions += [f"kind:{_section(query.section)}"] if query.section else []
    match = " AND ".join([*conditions, *([f"who:{phrase(printable(query.speaker))}"] if query.speaker else [])])
    since = str(read_period(query.since, "--since").first) if query.since else ""
    until = str(read_period(query.until, "--until").last if query.until else date.max)

    def find(database: sqlite3.Connection) -> tuple[list[Hit], int]:
        counting = f"SELECT rowid >> {PASSAGE_BITS}, count(*) FROM passages WHERE passages MATCH ? GROUP BY 1"
        counts, hits, total = dict(database.execute(counting, [match]).fetchall()), [], 0
        for meeting in database.execute("SELECT * FROM meetings ORDER BY recorded_at DESC, folder").fetchall():
            if meeting["problem"]:
                say(f"Not searched: {meeting['problem']}")
            day = (meeting["recorded_at"] or "")[:10]
            if meeting["id"] not in counts or not since <= day <= until:
                continue
            total += counts[meeting["id"]]
            if len(hits) < query.limit:
                rows = database.execute(
                    "SELECT start_ms, segment_id, kind, speaker, text, is_time_estimated FROM passages "
                    "WHERE passages MATCH ? AND rowid BETWEEN ? AND ? ORDER BY rowid LIMIT ?",
                    [match, *rows_of(meeting["id"]), min(query.limit - len(hits), counts[meeting["id"]])],
                )
                folder = printable(output / os.fsdecode(meeting["folder"]))
                facts = {"meeting": meeting["name"], "folder": folder, "recorded_at": meeting["recorded_at"]}
                hits += [replace(Hit(**facts, **row), is_time_estimated=bool(row[-1])) for row in rows]
        return hits, total

    return use_catalog(output, home, say, find)


def link_to(folder: Path, segment_id: int | None) -> str:
    """A link that opens the report at this segment, and plays it."""
    return (folder / REPORT).as_uri() + ("" if segment_id is None else f"#s{segment_id}")


def _section(typed: str) -> str:
    names = (*SECTIONS, "speech")
    if not (found := [name for name in names if typed.lower() in (name, name.removesuffix("s"))]):
        raise UsageError(f"There is no section {typed!r}. Choose one of {', '.join(names)}.")
    return found[0]
