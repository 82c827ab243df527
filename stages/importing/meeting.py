"""Make a full meeting of a transcript from another program."""

import re
import unicodedata
from datetime import UTC, date, datetime, time
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path

from ...schemas.errors import BadRecordingError, Reason
from ...schemas.run import IMPORTED, EngineReport, Run, Seconds, Source, SummaryReport, Usage
from ...schemas.settings import Settings
from ...schemas.state import Entry, Outcome
from ...schemas.summary import Summary
from ...schemas.transcript import Transcript
from ..export.people import people
from ..meeting.apply import apply
from ..meeting.changes.items import EditMinutes
from ..meeting.find import meeting_at
from ..meeting.publish import publish
from ..minutes.summarize import make_minutes
from ..replay.erasing import original_of, run_without_erased
from ..replay.reading import check_replaceable, read_earlier, read_edition
from ..replay.renewing import renewed
from ..replay.replay import History, Result
from ..store.access import access_for_result
from ..store.dates import describe_source
from ..store.files import check_writable, sha256
from ..store.identity import hash_file, signature
from ..store.ledger import Ledger
from ..store.results import ResultFolder, folder_name
from ..store.whereabouts import find_results, source_of
from ..text.printing import Say, printable
from ..text.words import WORD
from .read import read_file

NO_ENGINE = EngineReport(
    name=IMPORTED, model="", model_sha256="", build="wheel", backend="CPU", workers=0, threads=0, flash_attention=False
)
NO_USAGE = Usage(wall_seconds=0, asleep_seconds=0, rtf=0, peak_memory_bytes=0, swap_growth_bytes=0)
WORD_MS = 400


def import_transcript(path: Path, settings: Settings, say: Say, day: date | None = None) -> Outcome:
    """Makes a meeting of a transcript, or updates the one that it made before. The caller refreshes the index."""
    path, ledger, notes = path.absolute(), Ledger(settings.output), []
    check_writable(settings.output, "output")
    signature(path)  # Reading a pipe would never end.
    found = read_file(path, settings.language, notes.append)
    if not found.transcript.segments:
        raise BadRecordingError(f"{path} holds no words. Check that it was saved whole.")
    fingerprint, spellings = hash_file(path), _spellings(found.text)
    meeting_id = _known_id([fingerprint.sha256, *spellings], ledger) or fingerprint.sha256
    entry = ledger.get(meeting_id)
    place = find_results(ledger.output, [entry] if entry else []).get(meeting_id)
    is_whole = bool(place and ResultFolder(place).is_whole() and source_of(place))
    place, told = place or ledger.output / folder_name(path, meeting_id), []
    if day and is_whole and (summary := read_edition(place).summary) and not _is_dated(summary, day):
        apply(meeting_at(place), EditMinutes(date=str(day)), settings, say)
        told = [f"Its date is now {day}."]
    with ledger.claim(meeting_id):
        if not (entry and is_whole and settings.language in (None, entry.settings.get("language"))):
            held_at = datetime.combine(day, time()) if day else found.held_at
            source = describe_source(path, fingerprint, held_at and held_at.isoformat(), settings.timezone)
            source = source.model_copy(update={"sha256": meeting_id, "title": found.title})
            source = source if day and not is_whole else source_of(place) or source
            folder = ResultFolder(place, access_for_result([path], ledger.output, settings))
            told = _deliver(found.transcript, source, path, folder, notes, settings, say)
        for other in {fingerprint.sha256, spellings[0]} - {meeting_id}:
            facts = {"source_uri": path.as_uri(), "size": fingerprint.signature.size, "replaced_by": meeting_id}
            ledger.update(other, status="superseded", reason="It holds the same text as another file.", **facts)
    facts = {"source": printable(path), "status": found.transcript.status, "folder": place}
    if not told:
        return Outcome(**facts, reason=Reason.DONE_BEFORE, message="Already imported.", skipped=True)
    return Outcome(**facts, reason=Reason.PROCESSED, message=" ".join(told))


def _is_dated(summary: Summary, day: date) -> bool:
    return summary.date == day and summary.date_from != "modification time"


def _spellings(text: str) -> list[str]:
    """The hashes of this text as editors save it: with either line ending, and with or without a byte order mark."""
    lines = [line.rstrip() for line in unicodedata.normalize("NFC", text).strip().splitlines()]
    plain = "".join(f"{line}\n" for line in lines)
    # Each import notes the first hash. The others find a meeting that release 0.2.0 imported.
    texts = [plain, *(re.sub(r"\r?\n", end, text) for end in ("\n", "\r\n"))]
    return [sha256(each.encode(encoding, "replace")) for each in texts for encoding in ("utf-8", "utf-8-sig")]


def _known_id(hashes: list[str], ledger: Ledger) -> str | None:
    """The meeting that was made from a file with one of these hashes."""
    for entry in filter(None, map(ledger.get, hashes)):
        if entry.folder or entry.replaced_by:
            return entry.replaced_by or entry.sha256
    return None


def _deliver(
    read: Transcript, source: Source, path: Path, folder: ResultFolder, notes: list[str], settings: Settings, say: Say
) -> list[str]:
    """Returns what the user should be told."""
    check_replaceable(folder.path)
    timed, earlier = _with_lengths(read), read_earlier(folder.path)
    if len({each.start_ms for each in timed.segments}) > len({each.start_ms for each in read.segments}):
        notes = [*notes, "Where it gives no time, the times shown are estimates."]
    history = History(original_of(timed, earlier.log), None, earlier.log)
    transcript = history.edition.transcript
    summary = make_minutes(transcript, settings, say)
    written, more_notes = renewed(summary, history, earlier, source)
    run = Run(
        status=transcript.status,
        source=source,
        settings={"language": settings.language},
        versions={"nightscribe": version("nightscribe")},
        engine=NO_ENGINE,
        seconds=Seconds(transcribed=0, skipped=transcript.duration_ms / 1000, failed=0),
        stage_seconds={},
        usage=NO_USAGE,
        notes=notes,
        summary=SummaryReport.on(summary),
        chunks=[],
    )
    result, now = Result(history.heard, written, history.log, run_without_erased(run, history.log)), datetime.now(UTC)
    entry = Entry(sha256=source.sha256, source_uri=path.as_uri(), size=source.size, updated_at=now, delivered_at=now)
    notes = [*notes, *more_notes, *publish(result, folder, entry, settings.home)]
    dated = result.edition.summary or written
    if dated.date_from == "modification time":
        notes.append("It names no date, so it has the file's; `nightscribe edit --date` sets another.")
    speakers = len(people(transcript)) or "unnamed"
    return [f"{len(transcript.spoken)} segments by {speakers} speaker(s), dated {dated.date}.", *notes]


def _with_lengths(transcript: Transcript) -> Transcript:
    """Corrections and subtitles go by times, so each segment needs a stretch of its own, if only an estimated one."""
    segments = sorted(transcript.segments, key=lambda segment: segment.start_ms)
    timed, now_ms = [], 0
    rooms = {start: later - start for start, later in pairwise(sorted({segment.start_ms for segment in segments}))}
    lengths = [WORD_MS * max(1, len(WORD.findall(segment.text))) for segment in segments]
    sharing: dict[int, int] = {}
    for segment, length in zip(segments, lengths, strict=True):
        sharing[segment.start_ms] = sharing.get(segment.start_ms, 0) + length
    for segment, length in zip(segments, lengths, strict=True):
        if segment.end_ms <= segment.start_ms:
            room = rooms.get(segment.start_ms, sharing[segment.start_ms])
            start_ms = max(segment.start_ms, now_ms)
            now_ms = start_ms + length * min(room, sharing[segment.start_ms]) // sharing[segment.start_ms]
            segment = segment.model_copy(update={"start_ms": start_ms, "end_ms": now_ms})
        timed.append(segment)
    ends = [each.end_ms for each in (*timed, *transcript.gaps)]
    return transcript.model_copy(update={"segments": timed, "duration_ms": max(transcript.duration_ms, *ends)})
