"""Find words in the speech and minutes of all meetings."""

import os
import re
import sqlite3
from dataclasses import dataclass
from pathlib import Path

from ...schemas.errors import UsageError
from ...schemas.message import Message
from ...schemas.summary import SECTIONS
from ..store.notes import NOTE_ID
from ..store.results import REPORT
from ..text.printing import Say, one_line, printable
from .catalog import use_catalog
from .scope import EVERYTHING, Scope
from .tables import NOTE, PASSAGE_BITS, rows_of
from .words import condition, phrase


@dataclass(frozen=True)
class Query:
    words: list[str]
    speaker: str | None = None
    scope: Scope = EVERYTHING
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
    """speech, a section of the minutes, note for the user's own, or title for a meeting's title and speakers."""
    speaker: str | None
    text: str
    is_time_estimated: bool
    title: str | None
    link: str

    @property
    def is_loose_note(self) -> bool:
        """A note that belongs to no meeting. Its meeting is its id, and its folder is its file."""
        return self.kind == NOTE and self.folder.endswith(f"{self.meeting}.json")


def search(query: Query, output: Path, home: Path, say: Say) -> tuple[list[Hit], int]:
    """Passages that hold every word, newest meeting first, and how many there are in all."""
    words = [word for typed in query.words for word in one_line(typed).split()]
    conditions = [f"words:{condition(word)}" for word in words if re.search(r"[^\W_]", word)]
    if not conditions:
        raise UsageError(Message("Give a word to search for. Punctuation is not indexed."))
    conditions += [f"kind:{_section(query.section)}"] if query.section else []
    match = " AND ".join([*conditions, *([f"who:{phrase(printable(query.speaker))}"] if query.speaker else [])])

    def find(database: sqlite3.Connection) -> tuple[list[Hit], int]:
        counting = f"SELECT rowid >> {PASSAGE_BITS}, count(*) FROM passages WHERE passages MATCH ? GROUP BY 1"
        counts, hits, total = dict(database.execute(counting, [match]).fetchall()), [], 0
        for meeting in reversed(readable(database, query.scope, say)):
            if meeting["id"] not in counts:
                continue
            total += counts[meeting["id"]]
            if len(hits) < query.limit:
                rows = database.execute(
                    "SELECT start_ms, segment_id, kind, speaker, text, is_time_estimated FROM passages "
                    "WHERE passages MATCH ? AND rowid BETWEEN ? AND ? ORDER BY rowid LIMIT ?",
                    [match, *rows_of(meeting["id"]), min(query.limit - len(hits), counts[meeting["id"]])],
                )
                hits += [to_hit(row, meeting, output) for row in rows]
        return hits, total

    return use_catalog(output, home, say, find)


def to_hit(row: sqlite3.Row, meeting: sqlite3.Row, output: Path) -> Hit:
    folder = output / os.fsdecode(meeting["folder"])
    return Hit(
        meeting=meeting["name"],
        folder=printable(folder),
        recorded_at=meeting["recorded_at"],
        **{name: row[name] for name in ("start_ms", "segment_id", "kind", "speaker", "text")},
        is_time_estimated=bool(row["is_time_estimated"]),
        title=meeting["title"],
        link=link_to(folder, row["segment_id"]),
    )


def readable(database: sqlite3.Connection, scope: Scope, say: Say) -> list[sqlite3.Row]:
    """The meetings and notes that are meant, oldest first. The user is told of those that can't be read."""
    every = database.execute("SELECT * FROM meetings ORDER BY position, folder DESC").fetchall()
    for each in (each for each in every if each["problem"]):
        say(Message("Not searched: {}", each["problem"]))
    return [each for each in scope.of(every) if not each["problem"]]


def link_to(folder: Path, segment_id: int | None) -> str:
    """A link that opens the report at this segment, and plays it. A note has only its file."""
    if NOTE_ID.fullmatch(folder.stem) and folder.is_file():
        return folder.as_uri()
    return (folder / REPORT).as_uri() + ("" if segment_id is None else f"#s{segment_id}")


def _section(typed: str) -> str:
    names = (*SECTIONS, "speech", "notes", "title")
    if not (found := [name for name in names if typed.lower() in (name, name.removesuffix("s"))]):
        raise UsageError(f"There is no section {typed!r}. Choose one of {', '.join(names)}.")
    return "note NOT kind:topic" if found == ["notes"] else found[0]
