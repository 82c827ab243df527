"""What all meetings in an output folder say, in SQLite. It is a cache: the files are the truth, and refill it."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from ...schemas.errors import NightscribeError, UnavailableError, UsageError
from ...schemas.message import Message
from ..store.access import access_to_all
from ..store.files import short_key
from ..store.home import make_private
from ..store.ledger import Ledger
from ..store.locks import file_lock
from ..store.notes import note_files
from ..store.reader import index_language
from ..store.results import INDEX, RUN, SUMMARY, TRANSCRIPT, ResultFolder
from ..store.whereabouts import by_meeting, meeting_id_in, result_folders
from ..system.cures import explain
from ..text.printing import Say
from .tables import FORMAT_VERSION, TABLES, add_meeting, add_note, rows_of

MANY_MEETINGS = 20
VECTORS = "search/vectors"

Found = TypeVar("Found")


def use_catalog(output: Path, home: Path, say: Say, job: Callable[[sqlite3.Connection], Found]) -> Found:
    """Runs job on the catalog, after bringing it and index.html up to date. A damaged catalog is made anew."""
    if not output.is_dir():
        raise UsageError(Message("There is no output folder {}. Name yours with -o.", output))
    make_private(home)
    path = _cache_of(output, home)

    def attempt() -> Found:
        with _opened(path) as database:
            _sync(database, output, home, say)
            if database.execute("SELECT is_outdated FROM index_page").fetchone()[0] or not (output / INDEX).exists():
                _write_index(database, output, say)
            return job(database)

    with file_lock(path.with_suffix(".lock")):
        with suppress(sqlite3.DatabaseError):
            return attempt()
        _remove_cache(path)
        try:
            return attempt()
        except sqlite3.DatabaseError as error:
            raise UnavailableError(
                Message(
                    "The search cache {} can't be made ({}). It needs free space, and an SQLite with FTS5.", path, error
                )
            ) from error


def has_index(ledger: Ledger) -> bool:
    """The folder around a result that was sent on is no output folder, and an index.html there is not ours."""
    return ledger.folder.exists() or INDEX in ResultFolder(ledger.output).written().sha256


def refresh_index(output: Path, home: Path, say: Say) -> None:
    """Brings index.html up to date. It never fails, since the results themselves are safe by now."""
    try:
        use_catalog(output, home, say, lambda _: None)
    except (NightscribeError, OSError) as error:
        say(Message("{} was not updated: {}", INDEX, explain(error)))


def rewrite_index(output: Path, home: Path, say: Say) -> None:
    use_catalog(output, home, say, lambda database: _write_index(database, output, say))


def drop_from_caches(meeting_id: str, home: Path) -> None:
    """Removes the meeting's vectors, and every catalog: one of the output folder's earlier place may hold it too.

    FTS5 keeps the words of deleted passages for a while, so only a new catalog is sure to lack them.
    """
    for path in home.glob("search/*.sqlite"):
        with file_lock(path.with_suffix(".lock")):
            _remove_cache(path)
    _drop_vectors(meeting_id, home)


def vector_files(meeting_id: str, home: Path) -> list[Path]:
    return list(home.glob(f"{VECTORS}/{meeting_id}-*"))


def _drop_vectors(meeting_id: str, home: Path) -> None:
    for path in vector_files(meeting_id, home):
        path.unlink(missing_ok=True)


def _remove_cache(path: Path) -> None:
    path.unlink(missing_ok=True)
    shutil.rmtree(path.with_suffix(".vectors"), ignore_errors=True)  # Where release 0.2.0 kept them.


def _cache_of(output: Path, home: Path) -> Path:
    return home / "search" / f"{short_key(os.fsencode(output.resolve()))}.sqlite"


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    os.close(os.open(path, os.O_CREAT, 0o600))
    with closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        # With another version's tables this fails, and the cache is made anew.
        if database.execute("PRAGMA user_version").fetchone()[0] != FORMAT_VERSION:
            database.executescript(TABLES)
        # A deleted meeting's words must not linger in free pages.
        database.execute("PRAGMA secure_delete = ON")
        yield database


def _sync(database: sqlite3.Connection, output: Path, home: Path, say: Say) -> None:
    known = {output / os.fsdecode(row["folder"]): row for row in database.execute("SELECT * FROM meetings")}
    notes = {path: _stamp_of(path) for path in note_files(output)}
    stamps = {folder: _stamp(folder) for folder in result_folders(output)}
    unchanged = {folder for folder, row in known.items() if stamps.get(folder) == row["stamp"]}
    ids = {
        # An unfinished or damaged result does not say whose it is, and is listed on its own.
        folder: known[folder]["meeting_id"] if folder in unchanged else meeting_id_in(folder) or short_key(folder)
        for folder in stamps
    }
    meetings = {folders[0]: meeting_id for meeting_id, folders in by_meeting(output, ids).items()}
    meetings |= {path: path.stem for path in notes}
    unchanged |= {path for path, stamp in notes.items() if path in known and known[path]["stamp"] == stamp}
    stamps |= notes
    stale = [row for folder, row in known.items() if folder not in unchanged or folder not in meetings]
    new, gone = sorted(meetings.keys() - unchanged), {row["meeting_id"] for row in stale} - set(meetings.values())
    if len(new) > MANY_MEETINGS:
        say(Message("Indexing {} meetings (once)", len(new)))
    with database:
        for row in stale:
            database.execute("DELETE FROM passages WHERE rowid BETWEEN ? AND ?", rows_of(row["id"]))
            for table in ("actions", "reports", "notes"):
                database.execute(f"DELETE FROM {table} WHERE meeting = ?", [row["id"]])
            database.execute("DELETE FROM meetings WHERE id = ?", [row["id"]])
        for folder in new:
            values = [meetings[folder], os.fsencode(folder.relative_to(output)), stamps[folder]]
            added = database.execute("INSERT INTO meetings (meeting_id, folder, stamp) VALUES (?, ?, ?)", values)
            (add_note if folder in notes else add_meeting)(database, added.lastrowid or 0, folder)
        if stale or new:
            database.execute("UPDATE index_page SET is_outdated = TRUE")
        if gone:  # Until its parts are merged, FTS5 still holds a deleted meeting's words.
            database.execute("INSERT INTO passages (passages) VALUES ('optimize')")
    for meeting_id in gone:
        _drop_vectors(meeting_id, home)


def _write_index(database: sqlite3.Connection, output: Path, say: Say) -> None:
    from ..export.pages.index import to_index  # Imports jinja2, which a search has no time for.

    meetings = meetings_of(database)
    language = index_language(output, (row["language"] for row in meetings))
    try:
        access = access_to_all((output / os.fsdecode(row["folder"]) for row in meetings), output)
        for note in ResultFolder(output, access).replace({INDEX: to_index(output, meetings, language)}):
            say(note)
    except (UnavailableError, OSError) as error:  # An output folder that can only be read can still be searched.
        say(Message("{} was not updated: {}", INDEX, explain(error)))
        return
    with database:
        database.execute("UPDATE index_page SET is_outdated = FALSE")


def meetings_of(database: sqlite3.Connection) -> list[sqlite3.Row]:
    """Oldest first, and without the notes."""
    return database.execute("SELECT * FROM meetings WHERE NOT is_note ORDER BY position").fetchall()


def _stamp(folder: Path) -> str:
    """Changes with any file that the catalog reads."""
    return "".join(_stamp_of(f"{folder}/{name}") for name in (TRANSCRIPT, RUN, SUMMARY))


def _stamp_of(path: Path | str) -> str:
    try:
        status = os.stat(path)  # noqa: PTH116 (pathlib would double a search's time)
    except OSError:
        return "-"
    return str((status.st_size, status.st_mtime_ns, status.st_ino))
