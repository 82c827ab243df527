"""What all meetings in an output folder say, in SQLite. It is a cache: the files are the truth, and refill it."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import orjson

from ...schemas.errors import NightscribeError, UnavailableError, UsageError
from ...schemas.run import Run
from ...schemas.summary import Summary
from ...schemas.transcript import Transcript
from ..export.minutes import held_at
from ..export.people import people, without_lone_label
from ..replay.minutes import POSSIBLE, lists_of
from ..store.files import short_key
from ..store.home import make_private
from ..store.locks import file_lock
from ..store.records import read_if_sound, read_with_hash
from ..store.results import INDEX, RUN, SUMMARY, TRANSCRIPT, WRITTEN
from ..system.cures import explain
from ..text.printing import Say, printable
from ..text.words import join_texts
from .words import searchable

FORMAT_VERSION = 4
# A passage's rowid is its meeting's id, then its own number in this many bits, so a meeting is a range of rows.
# The items of its minutes come first, and then its speech.
PASSAGE_BITS = 24
TABLES = f"""
    CREATE TABLE meetings (
        id INTEGER PRIMARY KEY, folder BLOB UNIQUE, stamp TEXT, name TEXT, recorded_at TEXT, duration_ms INTEGER,
        status TEXT, language TEXT, speakers TEXT, title TEXT, overview TEXT, problem TEXT,
        items INTEGER DEFAULT 0, rows INTEGER DEFAULT 0, names TEXT DEFAULT '[]', replaced TEXT DEFAULT '[]'
    );
    CREATE TABLE actions (
        meeting INTEGER, number INTEGER, text TEXT, owner TEXT, due TEXT, due_date TEXT, done INTEGER,
        segment_id INTEGER, start_ms INTEGER
    );
    CREATE VIRTUAL TABLE passages USING fts5(
        words, who, kind, text UNINDEXED, speaker UNINDEXED, segment_id UNINDEXED, start_ms UNINDEXED,
        tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'", columnsize = 0
    );
    CREATE TABLE unlisted (changes INTEGER);
    PRAGMA user_version = {FORMAT_VERSION};
"""
MANY_MEETINGS = 20

Result = TypeVar("Result")


def use_catalog(output: Path, home: Path, say: Say, job: Callable[[sqlite3.Connection], Result]) -> Result:
    """Brings the catalog and index.html up to date first. A damaged cache is made anew."""
    if not output.is_dir():
        raise UsageError(f"There is no output folder {output}. Name yours with -o.")
    make_private(home)
    path = _cache_of(output, home)

    def attempt() -> Result:
        with _opened(path) as database:
            _sync(database, output, home, say)
            if database.execute("SELECT * FROM unlisted").fetchone() or not (output / INDEX).exists():
                _list(database, output, say)
            return job(database)

    with file_lock(path.with_suffix(".lock")):
        with suppress(sqlite3.DatabaseError):
            return attempt()
        path.unlink(missing_ok=True)
        try:
            return attempt()
        except sqlite3.DatabaseError as error:
            raise UnavailableError(
                f"The search cache {path} can't be made ({error}). It needs free space, and an SQLite with FTS5."
            ) from error


def refresh_index(output: Path, home: Path, say: Say) -> None:
    """Never fails, since the results themselves are safe by now."""
    try:
        use_catalog(output, home, say, lambda _: None)
    except (NightscribeError, OSError) as error:
        say(f"{INDEX} was not updated: {explain(error)}")


def drop_catalog(output: Path, home: Path) -> None:
    """FTS5 keeps the words of replaced passages for a while, so only a new cache is sure to lack them."""
    with file_lock((path := _cache_of(output, home)).with_suffix(".lock")):
        path.unlink(missing_ok=True)


def drop_from_catalogs(folder_names: list[bytes], output: Path, home: Path) -> None:
    """For a meeting that is gone. The cache of an output folder's earlier place may hold it too."""
    for path in home.glob("search/*.sqlite"):
        with file_lock(path.with_suffix(".lock")), suppress(FileNotFoundError):
            if path != _cache_of(output, home) and any(map(path.read_bytes().__contains__, folder_names)):
                path.unlink()
    for name in folder_names:
        drop_vectors(name, home)

    def compact(database: sqlite3.Connection) -> None:
        with database:
            database.execute("INSERT INTO passages (passages) VALUES ('optimize')")
        database.execute("VACUUM")

    if (output / INDEX).exists() or _cache_of(output, home).exists():
        use_catalog(output, home, lambda _: None, compact)


def vectors_of(output: Path, home: Path) -> Path:
    """The folder of its sentence vectors. A file's name starts with the key of its meeting's folder."""
    return _cache_of(output, home).with_suffix(".vectors")


def drop_vectors(folder_name: bytes, home: Path) -> None:
    for path in home.glob(f"search/*.vectors/{short_key(folder_name)}-*"):
        path.unlink(missing_ok=True)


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
    with os.scandir(os.fsencode(output)) as entries:
        stamps = {entry.name: stamp for entry in entries if entry.name[:1] != b"." and (stamp := _stamp(entry.path))}
    known = {row["folder"]: row for row in database.execute("SELECT id, folder, stamp FROM meetings")}
    stale = [row["id"] for folder, row in known.items() if stamps.get(folder) != row["stamp"]]
    new = sorted(folder for folder, stamp in stamps.items() if folder not in known or known[folder]["stamp"] != stamp)
    if len(new) > MANY_MEETINGS:
        say(f"Indexing {len(new)} meetings (once)")
    with database:
        for number in stale:
            database.execute("DELETE FROM passages WHERE rowid BETWEEN ? AND ?", rows_of(number))
            database.execute("DELETE FROM actions WHERE meeting = ?", [number])
            database.execute("DELETE FROM meetings WHERE id = ?", [number])
        for folder in new:
            number = database.execute("INSERT INTO meetings (folder, stamp) VALUES (?, ?)", [folder, stamps[folder]])
            _add(database, number.lastrowid or 0, output / os.fsdecode(folder))
        if stale or new:
            database.execute("INSERT INTO unlisted VALUES (?)", [len(stale) + len(new)])
        if known.keys() - stamps.keys():  # Until its parts are merged, FTS5 still holds a deleted meeting's words.
            database.execute("INSERT INTO passages (passages) VALUES ('optimize')")
    for folder in known.keys() - stamps.keys():
        drop_vectors(folder, home)


def _list(database: sqlite3.Connection, output: Path, say: Say) -> None:
    from ..export.pages.index import publish_index  # Imports jinja2, which a search has no time for.

    try:
        for note in publish_index(output, database.execute("SELECT * FROM meetings").fetchall()):
            say(note)
    except (UnavailableError, OSError) as error:  # An output folder that can only be read can still be searched.
        say(f"{INDEX} was not updated: {explain(error)}")
        return
    with database:
        database.execute("DELETE FROM unlisted")


def rows_of(meeting_id: int) -> tuple[int, int]:
    return meeting_id << PASSAGE_BITS, (meeting_id + 1 << PASSAGE_BITS) - 1


def rows_in(meeting: sqlite3.Row, database: sqlite3.Connection) -> list[sqlite3.Row]:
    query = "SELECT kind, text, speaker, segment_id, start_ms FROM passages WHERE rowid BETWEEN ? AND ?"
    return database.execute(query, rows_of(meeting["id"])).fetchall()


def _stamp(folder: bytes) -> str | None:
    """Changes with any file that the catalog reads. None for what is no result."""
    parts = {}
    for name in (TRANSCRIPT, RUN, SUMMARY):
        with suppress(OSError):
            status = os.stat(folder + b"/" + name.encode())  # noqa: PTH116 (pathlib would double a search's time)
            parts[name] = (status.st_size, status.st_mtime_ns, status.st_ino)
    is_result = TRANSCRIPT in parts and (RUN in parts or Path(os.fsdecode(folder), WRITTEN).exists())
    return str(parts) if is_result else None


def _add(database: sqlite3.Connection, number: int, folder: Path) -> None:
    try:
        transcript, digest = read_with_hash(folder / TRANSCRIPT, Transcript)
        run, summary = read_if_sound(folder / RUN, Run), read_if_sound(folder / SUMMARY, Summary)
    except (NightscribeError, OSError) as error:
        facts = [printable(folder.name), printable(explain(error)), number]
        database.execute("UPDATE meetings SET name = ?, status = 'damaged', problem = ? WHERE id = ?", facts)
        return
    summary = summary if summary and summary.transcript_sha256 == digest else Summary(backend="")
    starts = {segment.id: segment.start_ms for segment in transcript.segments}
    passages = [
        (item.text, item.owner, section, cited, starts.get(cited or 0, 0) if item.start_ms is None else item.start_ms)
        for section, items in lists_of(summary).items()
        for item in items
        for cited in item.segment_ids[:1] or [None]
    ]
    passages += [(summary.title or "", None, "title", None, 0)] * summary.title_by_user
    items = len(passages)
    passages += [(each.text, each.speaker, "speech", each.id, each.start_ms) for each in transcript.spoken]
    database.executemany(
        "INSERT INTO passages (rowid, words, who, text, speaker, kind, segment_id, start_ms) VALUES (?,?,?,?,?,?,?,?)",
        (
            # An unsure item is no match for a search, but may lead `ask` to its passage.
            (rowid, searchable(text) * (kind != POSSIBLE), searchable(speaker or ""), text, speaker, kind, *rest)
            for rowid, (text, speaker, kind, *rest) in enumerate(passages, rows_of(number)[0])
        ),
    )
    for place, item in enumerate(_dated(summary, run).actions):
        cited = next(iter(item.segment_ids), None)
        facts = [item.text, item.owner, item.due, item.due_date and str(item.due_date), item.done]
        values = [number, place, *facts, cited, starts.get(cited or 0, 0)]
        database.execute("INSERT INTO actions VALUES (?,?,?,?,?,?,?,?,?)", values)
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


def _dated(summary: Summary, run: Run | None) -> Summary:
    """The minutes of release 0.1.0 have no calendar dates."""
    if summary.date or not (run and summary.actions):
        return summary
    from ..meeting.finishing import of_recording  # It imports slowly.

    return of_recording(summary, run.source, [])
