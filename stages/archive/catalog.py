"""What all meetings in an output folder say, in SQLite. It is a cache: the files are the truth, and refill it."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import orjson

from ...schemas.errors import NightscribeError, UnavailableError, UsageError
from ...schemas.run import Run
from ...schemas.summary import POSSIBLE, Summary
from ..export.minutes import held_at
from ..export.people import people, without_lone_label
from ..replay.reading import read_edition
from ..store.access import access_to_all
from ..store.files import short_key
from ..store.home import make_private
from ..store.locks import file_lock
from ..store.records import read_if_sound
from ..store.results import INDEX, RUN, SUMMARY, TRANSCRIPT, ResultFolder
from ..store.whereabouts import by_meeting, meeting_id_in, result_folders
from ..system.cures import explain
from ..text.printing import Say, printable
from ..text.words import join_texts
from .words import searchable

FORMAT_VERSION = 6
# A passage's rowid is its meeting's rowid, then its own number in this many bits, so a meeting is a range of rows.
# The items of its minutes come first, and then its speech.
PASSAGE_BITS = 24
TABLES = f"""
    CREATE TABLE meetings (
        id INTEGER PRIMARY KEY, meeting_id TEXT, folder BLOB UNIQUE, stamp TEXT, name TEXT, recorded_at TEXT,
        duration_ms INTEGER, status TEXT, language TEXT, speakers TEXT, title TEXT, overview TEXT, problem TEXT,
        items INTEGER DEFAULT 0, rows INTEGER DEFAULT 0, names TEXT DEFAULT '[]', replaced TEXT DEFAULT '[]'
    );
    CREATE TABLE actions (
        meeting INTEGER, item_id INTEGER, text TEXT, owner TEXT, due TEXT, due_date TEXT, done INTEGER,
        segment_id INTEGER, start_ms INTEGER, is_time_estimated INTEGER
    );
    CREATE VIRTUAL TABLE passages USING fts5(
        words, who, kind, text UNINDEXED, speaker UNINDEXED, segment_id UNINDEXED, start_ms UNINDEXED,
        is_time_estimated UNINDEXED,
        tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'", columnsize = 0
    );
    CREATE TABLE index_page (is_outdated INTEGER);
    INSERT INTO index_page VALUES (TRUE);
    PRAGMA user_version = {FORMAT_VERSION};
"""
MANY_MEETINGS = 20
VECTORS = "search/vectors"

Found = TypeVar("Found")


def use_catalog(output: Path, home: Path, say: Say, job: Callable[[sqlite3.Connection], Found]) -> Found:
    """Runs job on the catalog, after bringing it and index.html up to date. A damaged catalog is made anew."""
    if not output.is_dir():
        raise UsageError(f"There is no output folder {output}. Name yours with -o.")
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
                f"The search cache {path} can't be made ({error}). It needs free space, and an SQLite with FTS5."
            ) from error


def refresh_index(output: Path, home: Path, say: Say) -> None:
    """Brings index.html up to date. It never fails, since the results themselves are safe by now."""
    try:
        use_catalog(output, home, say, lambda _: None)
    except (NightscribeError, OSError) as error:
        say(f"{INDEX} was not updated: {explain(error)}")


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
    stamps = {folder: _stamp(folder) for folder in result_folders(output)}
    unchanged = {folder for folder, row in known.items() if stamps.get(folder) == row["stamp"]}
    ids = {
        # An unfinished or damaged result does not say whose it is, and is listed on its own.
        folder: known[folder]["meeting_id"] if folder in unchanged else meeting_id_in(folder) or short_key(folder)
        for folder in stamps
    }
    meetings = {folders[0]: meeting_id for meeting_id, folders in by_meeting(output, ids).items()}
    stale = [row for folder, row in known.items() if folder not in unchanged or folder not in meetings]
    new, gone = sorted(meetings.keys() - unchanged), {row["meeting_id"] for row in stale} - set(meetings.values())
    if len(new) > MANY_MEETINGS:
        say(f"Indexing {len(new)} meetings (once)")
    with database:
        for row in stale:
            database.execute("DELETE FROM passages WHERE rowid BETWEEN ? AND ?", rows_of(row["id"]))
            database.execute("DELETE FROM actions WHERE meeting = ?", [row["id"]])
            database.execute("DELETE FROM meetings WHERE id = ?", [row["id"]])
        for folder in new:
            values = [meetings[folder], os.fsencode(folder.relative_to(output)), stamps[folder]]
            added = database.execute("INSERT INTO meetings (meeting_id, folder, stamp) VALUES (?, ?, ?)", values)
            _add(database, added.lastrowid or 0, folder)
        if stale or new:
            database.execute("UPDATE index_page SET is_outdated = TRUE")
        if gone:  # Until its parts are merged, FTS5 still holds a deleted meeting's words.
            database.execute("INSERT INTO passages (passages) VALUES ('optimize')")
    for meeting_id in gone:
        _drop_vectors(meeting_id, home)


def _write_index(database: sqlite3.Connection, output: Path, say: Say) -> None:
    from ..export.pages.index import to_index  # Imports jinja2, which a search has no time for.

    meetings = database.execute("SELECT * FROM meetings").fetchall()
    try:
        access = access_to_all((output / os.fsdecode(row["folder"]) for row in meetings), output)
        for note in ResultFolder(output, access).replace({INDEX: to_index(output, meetings)}):
            say(note)
    except (UnavailableError, OSError) as error:  # An output folder that can only be read can still be searched.
        say(f"{INDEX} was not updated: {explain(error)}")
        return
    with database:
        database.execute("UPDATE index_page SET is_outdated = FALSE")


def rows_of(number: int) -> tuple[int, int]:
    return number << PASSAGE_BITS, (number + 1 << PASSAGE_BITS) - 1


def rows_in(meeting: sqlite3.Row, database: sqlite3.Connection) -> list[sqlite3.Row]:
    query = (
        "SELECT kind, text, speaker, segment_id, start_ms, is_time_estimated FROM passages WHERE rowid BETWEEN ? AND ?"
    )
    return database.execute(query, rows_of(meeting["id"])).fetchall()


def _stamp(folder: Path) -> str:
    """Changes with any file that the catalog reads."""
    parts = {}
    for name in (TRANSCRIPT, RUN, SUMMARY):
        with suppress(OSError):
            status = os.stat(f"{folder}/{name}")  # noqa: PTH116 (pathlib would double a search's time)
            parts[name] = (status.st_size, status.st_mtime_ns, status.st_ino)
    return str(parts)


def _add(database: sqlite3.Connection, number: int, folder: Path) -> None:
    try:
        edition, run = read_edition(folder), read_if_sound(folder / RUN, Run)
    except (NightscribeError, OSError) as error:
        facts = [printable(folder.name), printable(explain(error)), number]
        database.execute("UPDATE meetings SET name = ?, status = 'damaged', problem = ? WHERE id = ?", facts)
        return
    transcript, summary = edition.transcript, edition.summary or Summary(backend="")
    starts = {segment.id: segment.start_ms for segment in transcript.segments}
    estimated = {segment.id for segment in transcript.segments if segment.has_estimated_time}
    passages = [
        (item.text, item.owner, section, cited, starts.get(cited or 0, 0) if item.start_ms is None else item.start_ms)
        for section, items in summary.lists.items()
        for item in items
        for cited in item.segment_ids[:1] or [None]
    ]
    if summary.title_by_user:
        passages.append((summary.title or "", None, "title", None, 0))
    items = len(passages)
    passages += [(each.text, each.speaker, "speech", each.id, each.start_ms) for each in transcript.spoken]
    database.executemany(
        "INSERT INTO passages (rowid, words, who, text, speaker, kind, segment_id, start_ms, is_time_estimated) "
        "VALUES (?,?,?,?,?,?,?,?,?)",
        (
            # An unsure item is no match for a search, but may lead `ask` to its passage.
            (
                rowid,
                "" if kind == POSSIBLE else searchable(text),
                searchable(speaker or ""),
                text,
                speaker,
                kind,
                cited,
                start_ms,
                cited in estimated,
            )
            for rowid, (text, speaker, kind, cited, start_ms) in enumerate(passages, rows_of(number)[0])
        ),
    )
    for item in summary.actions:
        cited = next(iter(item.segment_ids), None)
        facts = [item.text, item.owner, item.due, item.due_date and str(item.due_date), item.done]
        values = [number, item.id, *facts, cited, starts.get(cited or 0, 0), cited in estimated]
        database.execute("INSERT INTO actions VALUES (?,?,?,?,?,?,?,?,?,?)", values)
    names = [person.name for person in people(without_lone_label(transcript))]
    replaced = [[old.segment_ids[0], item.segment_ids[0]] for item in summary.items for old in item.replaces]
    database.execute(
        "UPDATE meetings SET name = ?, recorded_at = ?, duration_ms = ?, status = ?, language = ?, speakers = ?, "
        "title = ?, overview = ?, items = ?, rows = ?, names = ?, replaced = ? WHERE id = ?",
        [
            Path(run.source.path).name if run else printable(folder.name),
            run and held_at(run, summary),
            transcript.duration_ms,
            transcript.status if run else "unfinished",
            summary.language,
            ", ".join(names),
            summary.title,
            join_texts(item.text for item in summary.overview or summary.decisions),
            items,
            len(passages),
            orjson.dumps(names),
            orjson.dumps(replaced),
            number,
        ],
    )
