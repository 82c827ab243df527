"""The catalog's tables, and what a meeting or a note puts into them."""

import sqlite3
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import orjson

from ...schemas.errors import NightscribeError
from ...schemas.run import Run
from ...schemas.state import Note
from ...schemas.summary import POSSIBLE, USER_NOTES, Item, Summary
from ...schemas.transcript import Transcript
from ..export.minutes import held_at
from ..export.people import people, without_lone_label
from ..replay.reading import read_edition
from ..store.records import read_if_sound, read_record
from ..store.results import RUN
from ..system.cures import explain
from ..text.fillers import LISTENING, without_fillers
from ..text.grammar import QUESTION
from ..text.printing import printable
from ..text.titles import numbers_in, series_in, series_key
from ..text.words import join_texts
from .following.reports import reports_in
from .words import searchable

FORMAT_VERSION = 12
# A passage's rowid is its meeting's rowid, then its own number in this many bits, so a meeting is a range of rows.
# The items of its minutes come first, and then its speech. A note is a meeting with one item.
# A listener's "Mhm" would crowd a passage, so such rows come last, and are not counted among the meeting's rows.
PASSAGE_BITS = 24
NOTE, NO_ROW = "note", -1
TABLES = f"""
    CREATE TABLE meetings (
        id INTEGER PRIMARY KEY, meeting_id TEXT, folder BLOB UNIQUE, stamp TEXT, name TEXT, recorded_at TEXT,
        duration_ms INTEGER, status TEXT, language TEXT, speakers TEXT, title TEXT, overview TEXT, problem TEXT,
        items INTEGER DEFAULT 0, rows INTEGER DEFAULT 0, names TEXT DEFAULT '[]', replaced TEXT DEFAULT '[]',
        is_note INTEGER DEFAULT 0, series TEXT, series_key TEXT, numbers TEXT DEFAULT '[]', position TEXT DEFAULT '',
        anchors TEXT DEFAULT '[]'
    );
    CREATE TABLE actions (
        meeting INTEGER, item_id INTEGER, text TEXT, owner TEXT, due TEXT, due_date TEXT, done INTEGER,
        segment_id INTEGER, start_ms INTEGER, is_time_estimated INTEGER
    );
    CREATE TABLE reports (
        meeting INTEGER, state TEXT, text TEXT, speaker TEXT,
        verbs TEXT, objects TEXT, own TEXT, asked TEXT, around TEXT,
        segment_id INTEGER, start_ms INTEGER, is_time_estimated INTEGER
    );
    CREATE TABLE notes (meeting INTEGER, item_id INTEGER, text TEXT);
    CREATE INDEX reports_by_meeting ON reports (meeting);
    CREATE VIRTUAL TABLE passages USING fts5(
        words, who, kind, text UNINDEXED, speaker UNINDEXED, segment_id UNINDEXED, start_ms UNINDEXED,
        is_time_estimated UNINDEXED,
        tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'", columnsize = 0
    );
    CREATE TABLE index_page (is_outdated INTEGER);
    INSERT INTO index_page VALUES (TRUE);
    PRAGMA user_version = {FORMAT_VERSION};
"""


class Place(NamedTuple):
    segment_id: int | None = None
    start_ms: int = 0
    is_time_estimated: bool = False


class Row(NamedTuple):
    kind: str
    text: str
    speaker: str | None = None
    place: Place = Place()


def rows_of(number: int) -> tuple[int, int]:
    return number << PASSAGE_BITS, (number + 1 << PASSAGE_BITS) - 1


def rows_in(
    meeting: sqlite3.Row, database: sqlite3.Connection, first: int = 0, stop: int | None = None
) -> list[sqlite3.Row]:
    """first and stop count the meeting's own rows."""
    query = (
        "SELECT kind, text, speaker, segment_id, start_ms, is_time_estimated FROM passages WHERE rowid BETWEEN ? AND ?"
    )
    start, end = rows_of(meeting["id"])[0], meeting["rows"] if stop is None else min(stop, meeting["rows"])
    return database.execute(query, [start + first, start + end - 1]).fetchall()


def add_note(database: sqlite3.Connection, number: int, path: Path) -> None:
    try:
        note = read_record(path, Note)
    except (NightscribeError, OSError) as error:
        _update(database, number, name=path.stem, is_note=True, problem=printable(explain(error)))
        return
    _add_rows(database, number, [Row(NOTE, note.text)])
    database.execute("INSERT INTO notes VALUES (?, 0, ?)", [number, note.text])
    made_at = note.made_at.isoformat(timespec="seconds")
    _update(
        database,
        number,
        name=path.stem,
        is_note=True,
        recorded_at=made_at,
        position=made_at,
        items=1,
        rows=1,
        anchors="[0]",
    )


def add_meeting(database: sqlite3.Connection, number: int, folder: Path) -> None:
    try:
        edition, run = read_edition(folder), read_if_sound(folder / RUN, Run)
    except (NightscribeError, OSError) as error:
        _update(database, number, name=printable(folder.name), status="damaged", problem=printable(explain(error)))
        return
    transcript, summary = edition.transcript, edition.summary or Summary(backend="")
    names = [person.name for person in people(without_lone_label(transcript))]
    anchors, rows = _add_contents(database, number, transcript, summary, names)
    recorded_at, series = run and held_at(run, summary), summary.series or series_in(summary.title or "")
    numbers = numbers_in(summary.title or "")
    _update(
        database,
        number,
        name=Path(run.source.path).name if run else printable(folder.name),
        recorded_at=recorded_at,
        duration_ms=transcript.duration_ms,
        status=transcript.status if run else "unfinished",
        language=summary.language,
        speakers=", ".join(names),
        title=summary.title,
        overview=join_texts(item.text for item in summary.overview or summary.decisions),
        items=len(anchors),
        anchors=orjson.dumps(anchors),
        rows=rows,
        names=orjson.dumps(names),
        replaced=orjson.dumps(
            [[old.segment_ids[0], new.segment_ids[0]] for new in summary.items for old in new.replaces]
        ),
        series=series or None,
        series_key=series_key(series) or None,
        numbers=orjson.dumps(numbers),
        # Old meetings that name no day all have that of their files, and then their numbers put them in order.
        position=" ".join([(recorded_at or "")[:10], *(f"{each:09}" for each in numbers), recorded_at or ""]),
    )


def _add_contents(
    database: sqlite3.Connection, number: int, transcript: Transcript, summary: Summary, names: list[str]
) -> tuple[list[int], int]:
    """Returns the row that each item rests on, and how many rows there are. What the user wrote rests on itself."""
    places = {each.id: Place(each.id, each.start_ms, each.has_estimated_time) for each in transcript.segments}

    def place_of(item: Item) -> Place:
        place = places.get(item.segment_ids[0], Place()) if item.segment_ids else Place()
        return place if item.start_ms is None else place._replace(start_ms=item.start_ms)

    items = [
        Row(NOTE if section == USER_NOTES else section, item.text, item.owner, place_of(item))
        for section, own in summary.lists.items()
        for item in own
    ]
    if about := " · ".join(filter(None, [summary.title, ", ".join(names)])):
        items.append(Row("title", about))
    speech, nods = [], []
    for before, each in pairwise([None, *transcript.spoken]):
        assert each is not None
        is_answer = before is None or QUESTION.search(before.text) or QUESTION.search(each.text)
        is_nod = not is_answer and (
            LISTENING.fullmatch(each.text) or not without_fillers(each.text, transcript.language)
        )
        (nods if is_nod else speech).append(Row("speech", each.text, each.speaker, places[each.id]))
    rows = items + speech
    _add_rows(database, number, rows + nods)
    for item in summary.actions:
        facts = [item.id, item.text, item.owner, item.due, item.due_date and str(item.due_date), item.done]
        database.execute("INSERT INTO actions VALUES (?,?,?,?,?,?,?,?,?,?)", [number, *facts, *place_of(item)])
    database.executemany(
        "INSERT INTO notes VALUES (?,?,?)", [(number, each.id, each.text) for each in summary.user_notes]
    )
    for report in reports_in(transcript):
        words = (" ".join(sorted(each)) for each in report.words)
        facts = [report.state, report.segment.text, report.segment.speaker, *words]
        database.execute(
            "INSERT INTO reports VALUES (?,?,?,?,?,?,?,?,?,?,?,?)", [number, *facts, *places[report.segment.id]]
        )
    spoken = {row.place.segment_id: at for at, row in enumerate(rows) if row.kind == "speech"}
    return [
        NO_ROW
        if row.kind == "title"
        else spoken.get(row.place.segment_id, at if row.place.segment_id is None else NO_ROW)
        for at, row in enumerate(items)
    ], len(rows)


def _add_rows(database: sqlite3.Connection, number: int, rows: Sequence[Row]) -> None:
    def values(rowid: int, row: Row) -> tuple[object, ...]:
        words = "" if row.kind == POSSIBLE else searchable(row.text)  # An unsure item is no match for a search.
        return rowid, words, searchable(row.speaker or ""), row.kind, row.text, row.speaker, *row.place

    database.executemany(
        "INSERT INTO passages (rowid, words, who, kind, text, speaker, segment_id, start_ms, is_time_estimated) "
        "VALUES (?,?,?,?,?,?,?,?,?)",
        (values(rowid, row) for rowid, row in enumerate(rows, rows_of(number)[0])),
    )


def _update(database: sqlite3.Connection, number: int, **columns: object) -> None:
    settings = ", ".join(f"{name} = ?" for name in columns)
    database.execute(f"UPDATE meetings SET {settings} WHERE id = ?", [*columns.values(), number])
