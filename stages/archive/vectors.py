"""Sentence vectors of each meeting's passages. They are a cache beside the catalog, one file a meeting."""

import io
import os
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from ...schemas.errors import NightscribeError
from ...schemas.message import Message
from ...schemas.settings import Settings
from ..models.vectors.encoder import Encoder, load_encoder
from ..store.files import short_key, write_atomic
from ..text.printing import Say
from ..text.terms import length_in_words
from ..text.words import join_texts
from .catalog import MANY_MEETINGS, VECTORS, refresh_index, use_catalog, vector_files
from .tables import rows_in

FORMAT_VERSION, WIDTH, SCALE = 3, 384, 400
# key is a hash of the text, and first and count say which of the meeting's rows in the catalog it spans.
WINDOW = np.dtype([("key", "S16"), ("first", "<i4"), ("count", "<i4"), ("vector", "i1", WIDTH)])
WINDOW_SEGMENTS, WINDOW_STEP, FEWEST_WORDS = 3, 2, 4


def index_delivery(folders: list[Path], settings: Settings, say: Say) -> None:
    """Lists new results in the index, and makes their vectors. It never fails: what is missing, `ask` makes."""
    refresh_index(settings.output, settings.home, say)

    def encode(database: sqlite3.Connection) -> None:
        names = {os.fsencode(os.path.relpath(folder, settings.output)) for folder in folders}
        meetings = [row for row in database.execute("SELECT * FROM meetings") if row["folder"] in names]
        for _ in all_windows(meetings, database, load_encoder(settings.models_dir, say, "never"), settings, say):
            pass

    with suppress(NightscribeError, OSError):
        use_catalog(settings.output, settings.home, lambda _: None, encode)


def all_windows(
    meetings: list[sqlite3.Row], database: sqlite3.Connection, encoder: Encoder | None, settings: Settings, say: Say
) -> Iterator[tuple[sqlite3.Row, np.ndarray]]:
    stored = {path.name for path in (settings.home / VECTORS).glob("*")}
    missing = [each for each in meetings if encoder and _place(each, settings).name not in stored]
    for meeting in meetings:
        if len(missing) > MANY_MEETINGS and meeting in missing[::MANY_MEETINGS]:
            say(Message("Making sentence vectors (once): meeting {} of {}", missing.index(meeting) + 1, len(missing)))
        yield meeting, windows_of(meeting, database, encoder, settings)


def windows_of(
    meeting: sqlite3.Row, database: sqlite3.Connection, encoder: Encoder | None, settings: Settings
) -> np.ndarray:
    """A meeting's windows, from the cache or newly encoded. With no encoder, their vectors are zero."""
    path = _place(meeting, settings)
    if encoder and (stored := _read(path)) is not None:
        return stored
    spans = _spans(meeting["items"], meeting["rows"])
    if not encoder:
        windows = np.zeros(len(spans), WINDOW)
        windows["first"], windows["count"] = np.array(spans).reshape(-1, 2).T
        return windows
    rows = rows_in(meeting, database)
    texts = {span: join_texts(row["text"] for row in rows[span[0] : sum(span)]) for span in spans}
    texts = {
        span: text
        for span, text in texts.items()
        if length_in_words(text) >= FEWEST_WORDS or span[0] < meeting["items"] or len(spans) < 3
    }
    # After a correction, most passages are as they were.
    earlier = vector_files(meeting["meeting_id"], settings.home)
    known = {each["key"]: each["vector"] for old in map(_read, earlier) if old is not None for each in old}
    keys = {text: short_key(text).encode() for text in texts.values()}
    if new := [text for text, key in keys.items() if key not in known]:
        vectors = (SCALE * encoder.encode(new).meaning).round().clip(-127, 127)
        known |= {keys[text]: vector for text, vector in zip(new, vectors, strict=True)}
    windows = np.array([(keys[text], *span, known[keys[text]]) for span, text in texts.items()], WINDOW)
    for old in earlier:
        old.unlink(missing_ok=True)
    np.save(content := io.BytesIO(), windows)
    write_atomic(path, content.getvalue(), 0o600)
    return windows


def _spans(items: int, rows: int) -> list[tuple[int, int]]:
    """Each item of the minutes, then the speech in windows that overlap."""
    starts = range(items, max(rows - WINDOW_SEGMENTS + WINDOW_STEP, min(items + 1, rows)), WINDOW_STEP)
    return [(at, 1) for at in range(items)] + [(at, min(WINDOW_SEGMENTS, rows - at)) for at in starts]


def _place(meeting: sqlite3.Row, settings: Settings) -> Path:
    name = f"{meeting['meeting_id']}-{short_key(meeting['stamp'], FORMAT_VERSION)}.npy"
    return settings.home / VECTORS / name


def _read(path: Path) -> np.ndarray | None:
    with suppress(OSError, ValueError, EOFError):
        windows = np.load(path)
        return windows if windows.dtype == WINDOW else None
    return None
