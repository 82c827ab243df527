"""Remove all that we hold of a meeting. The result goes last, so that a call that was cut short can be repeated."""

from datetime import UTC, datetime
from pathlib import Path

from ...schemas.errors import UnavailableError
from ...schemas.message import Message
from ...schemas.settings import Settings
from ...schemas.state import Entry, Fingerprint
from ..archive.catalog import drop_from_caches, has_index, refresh_index
from ..archive.digest import drop_from_digests
from ..store.dropped import remove_dropped
from ..store.files import write_atomic
from ..store.home import voiceprints
from ..store.identity import Fingerprints
from ..store.ledger import CLAIM_SECONDS
from ..store.locks import try_acquire
from ..store.paths import path_from_uri
from ..store.prune import KEYED_JSON, named
from ..store.records import read_if_sound, to_json
from ..store.results import ResultFolder
from ..text.printing import Say, first_few
from .copies import remove_copies
from .find import Meeting
from .traces import Traces, clear_home

FORGOTTEN = "It was forgotten."
MOST_FILES_NAMED = 10


def forget(meeting: Meeting, settings: Settings, say: Say) -> tuple[list[str], list[str]]:
    """Returns what was removed, and what stays."""
    meeting.refuse_copy()
    claim = meeting.ledger.claim(meeting.id) if meeting.entry() else None
    if claim and not try_acquire(claim, CLAIM_SECONDS):
        raise UnavailableError(Message("A run is working on this meeting. Try again when it has finished."))
    try:
        traces = Traces(meeting)
        sources = [meeting.source, *(path_from_uri(uri) for entry in traces.entries for uri in entry.part_uris)]
        others = clear_home(traces, traces.is_named_in, settings, say) + _clear_voices_and_names(traces, settings.home)
        others += [
            Message("its part of {}", name)
            for name in drop_from_digests(meeting.ledger, traces.hashes, traces.file_names)
        ]
        dropped = [
            path for each in traces.hashes for path in remove_dropped(each, meeting.ledger.output, settings.inbox)
        ]
        copies, other_copies = remove_copies(meeting.folder, meeting.id, settings)
        removed, left = _clear_results(traces)
        _clear_ledger(traces)
    finally:
        if claim:
            claim.release()
    drop_from_caches(meeting.id, settings.home)  # A search meanwhile may have made a catalog with it.
    if has_index(meeting.ledger):
        refresh_index(meeting.ledger.output, settings.home, say)
    removed += [Message("{}, our copy of the file that you dropped", path) for path in dropped]
    removed += [Message("{}, a copy that we wrote", path) for path in copies]
    left += other_copies
    removed += [Message("its entry in the index, its search text and its vectors"), *others]
    left += [
        Message("{}, which is yours to delete; the watcher will not take it again", path)
        for path in sources
        if path.exists()
    ]
    left += [Message("{}, which you edited", path) for path in sorted(meeting.ledger.output.glob("*.edited-*"))]
    if settings.server_url:
        left.append(Message("its history on {}", settings.server_url))
    return removed, [
        *left,
        Message("backups elsewhere, copies that you sent, other machines' home folders, and the system's own log"),
    ]


def _clear_voices_and_names(traces: Traces, home: Path) -> list[str]:
    for path in named(Fingerprints(home).folder, KEYED_JSON):  # Those of release 0.1.0 hold the file's name.
        if (saved := read_if_sound(path, Fingerprint)) and saved.sha256 in traces.hashes:
            write_atomic(path, to_json(saved))
    voices = {path: each.name for path, each in voiceprints(home).items() if each.source_sha256 in traces.hashes}
    for path in voices:
        path.unlink()
    return [Message("the voiceprint of {}, which was taken from it", name) for name in voices.values()]


def _clear_results(traces: Traces) -> tuple[list[str], list[str]]:
    meeting, removed, left = traces.meeting, [], []
    for folder in [*traces.fragments, *meeting.conflict_copies, *([meeting.folder] if meeting.has_result else [])]:
        names = [path.name for path in ResultFolder(folder).remove()]
        removed.append(Message("the result in {}", folder))
        if names:
            left.append(Message("{}, with what is yours in it: {}", folder, first_few(names, MOST_FILES_NAMED)))
    if not meeting.has_result and traces.entries and traces.entries[0].folder:
        left.append(
            Message(
                "its result, which was deleted, or moved from {} to where it can't be found", traces.entries[0].folder
            )
        )
    return removed, left + [Message("{}, a copy that you made", folder) for folder in meeting.backups]


def _clear_ledger(traces: Traces) -> None:
    """Empties the meeting's entries. They keep the hash, by which the watcher leaves the recording alone."""
    ledger = traces.meeting.ledger
    for entry in reversed(traces.entries):
        facts = {"sha256": entry.sha256, "size": entry.size, "updated_at": datetime.now(UTC)}
        ledger.put(Entry(**facts, source_uri="", status="superseded", reason=FORGOTTEN))
        ledger.remove_copies(entry.sha256)
