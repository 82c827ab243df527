"""A file that is dropped on the index goes into the inbox, whole or not at all, and over no other."""

import hashlib
import os
import re
import secrets
import shutil
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from ...schemas.errors import BadRecordingError, NightscribeError, UnavailableError
from ...schemas.message import Message
from ...schemas.settings import Settings
from ...schemas.state import Outcome
from ..archive.vectors import index_delivery
from ..importing.beside import join_recording
from ..importing.meeting import import_transcript
from ..importing.reading.read import MOST_MARKED_UP_BYTES
from ..inbox.scan import LITTER
from ..models.chat.choice import own_memory
from ..store.companions import EXTENSIONS, may_be_transcript, recordings_beside
from ..store.dropped import forget_dropped, note_dropped
from ..store.files import UNFINISHED, atomic_file, check_writable
from ..store.home import SPARE_DISK_BYTES
from ..store.identity import Fingerprints
from ..store.ledger import Ledger
from ..store.whereabouts import find_results
from ..text.printing import Say

# Five hours of video from Zoom or Teams take about half of this.
MOST_RECORDING_BYTES, LONGEST_NAME_BYTES = 8_000_000_000, 240
_naming = threading.Lock()


class TooLargeError(NightscribeError):
    pass


@dataclass(frozen=True)
class Received:
    path: Path | None
    """None for a recording that has its meeting, and so was not kept."""
    meeting: Path | None = None
    is_known: bool = False
    """It failed before, or its result is gone, so no watcher takes it."""


def receive(name: str, size: int, modified_ms: int | None, chunks: Iterable[bytes], settings: Settings) -> Received:
    """Saves a dropped file in the inbox. All that can be refused is refused before a byte is read."""
    if re.search(r"[/\\\x00-\x1f\x7f]", name) or LITTER.search(name) or len(name.encode()) > LONGEST_NAME_BYTES:
        raise BadRecordingError(Message("The inbox takes no file named {}. Give it a plain, shorter name.", repr(name)))
    if not (EXTENSIONS.search(name) or may_be_transcript(name)):
        raise BadRecordingError(
            Message("{} is no recording or transcript by its name. Give it its ending, such as .m4a.", name)
        )
    if may_be_transcript(name) and size > MOST_MARKED_UP_BYTES:
        raise TooLargeError(
            Message("{} is over {} MB, which no transcript is. Check it.", name, MOST_MARKED_UP_BYTES // 10**6)
        )
    if size > MOST_RECORDING_BYTES:
        raise TooLargeError(
            Message("{} is over {} GB. Copy it into {}.", name, MOST_RECORDING_BYTES // 10**9, settings.inbox)
        )
    if not size:
        raise BadRecordingError(Message("{} is empty. Check that it was saved whole.", name))
    check_writable(settings.inbox, "inbox")
    if shutil.disk_usage(settings.inbox).free < size + SPARE_DISK_BYTES:
        raise UnavailableError(Message("The disk of {} has no room for {}. Free some space.", settings.inbox, name))
    hidden, wanted = settings.inbox / f"{UNFINISHED}{secrets.token_hex(6)}", settings.inbox / name
    content = hashlib.sha256()
    try:
        # A browser does not say how private the file was, and its result is as private as this copy.
        with atomic_file(hidden, 0o666 if settings.shared_results else 0o600) as file:
            for chunk in chunks:
                file.write(chunk)
                content.update(chunk)
        if modified_ms:  # It dates a meeting whose file names no day.
            os.utime(hidden, (modified_ms / 1000, modified_ms / 1000))
        return _kept(hidden, wanted, content.hexdigest(), settings)
    finally:
        hidden.unlink(missing_ok=True)


def _kept(hidden: Path, wanted: Path, sha256: str, settings: Settings) -> Received:
    ledger, is_recording = Ledger(settings.output), not may_be_transcript(wanted)
    entry = ledger.get(sha256) if is_recording else None
    meant = entry and (ledger.get(entry.replaced_by) if entry.replaced_by else entry)
    if meant and (meeting := find_results(ledger.output, [meant]).get(meant.sha256)):
        return Received(None, meeting)
    if entry and entry.status == "superseded":  # It was forgotten, and is now wanted again.
        ledger.forget(sha256)
        entry = None

    def holds_it(place: Path) -> bool:
        return is_recording and place.is_file() and Fingerprints(settings.home).of(place).sha256 == sha256

    with _naming:
        places = chain([wanted], (wanted.with_stem(f"{wanted.stem} ({number})") for number in count(2)))
        place = next(place for place in places if not os.path.lexists(place) or holds_it(place))
        if not place.exists():
            note_dropped(place, sha256, settings.output)
            hidden.rename(place)
    return Received(place, is_known=bool(entry))


def import_dropped(path: Path, settings: Settings, say: Say) -> Outcome:
    """A transcript needs no service. Our copy of one that made no new meeting goes again."""
    if recordings_beside(path):
        return join_recording(path, settings, say)
    is_new = False
    try:
        with own_memory(settings):
            outcome = import_transcript(path, settings.model_copy(update={"language": None}), say)
        is_new = not outcome.skipped
    finally:
        if not is_new:
            path.unlink()
            forget_dropped(path, settings.output)
    index_delivery([outcome.folder] if outcome.folder else [], settings, say)
    return outcome
