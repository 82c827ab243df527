"""Make a full meeting of a transcript from another program."""

from datetime import UTC, datetime
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path

from ...schemas.errors import BadRecordingError, Reason
from ...schemas.run import IMPORTED, EngineReport, Run, Seconds, Usage
from ...schemas.settings import Settings
from ...schemas.state import Entry, Outcome
from ...schemas.transcript import Transcript
from ..export.edition import new_edition
from ..export.people import people
from ..meeting.earlier import check_replaceable, read_corrections
from ..meeting.minutes import make_minutes, report_on
from ..meeting.publish import Result, publish
from ..store.access import access_for_result
from ..store.dates import describe_source
from ..store.files import check_writable
from ..store.identity import hash_file, signature
from ..store.ledger import Ledger
from ..store.results import ResultFolder, folder_name
from ..store.whereabouts import find_results
from ..text.printing import Say, printable
from ..text.words import WORD
from .read import read_file

NO_ENGINE = EngineReport(
    name=IMPORTED, model="", model_sha256="", build="wheel", backend="CPU", workers=0, threads=0, flash_attention=False
)
NO_USAGE = Usage(wall_seconds=0, asleep_seconds=0, rtf=0, peak_memory_bytes=0, swap_growth_bytes=0)
WORD_MS = 400


def import_transcript(path: Path, settings: Settings, say: Say, day: datetime | None = None) -> Outcome:
    """It leaves the index to the caller, who may have a thousand more. A failure leaves nothing in the ledger."""
    path, ledger, notes = path.absolute(), Ledger(settings.output), []
    check_writable(settings.output, "output")
    signature(path)  # Reading a pipe would never end.
    found = read_file(path, settings.language, notes.append)
    if not found.transcript.segments:
        raise BadRecordingError(f"{path} holds no words. Check that it was saved whole.")
    fingerprint, shown = hash_file(path), printable(path)
    with ledger.claim(fingerprint.sha256):
        before = ledger.get(fingerprint.sha256)
        place = find_results(ledger.output, [before] if before else []).get(fingerprint.sha256)
        if place and ResultFolder(place).is_whole():
            message, status = "Already imported.", found.transcript.status
            return Outcome(
                source=shown, status=status, reason=Reason.DONE_BEFORE, message=message, folder=place, skipped=True
            )
        place = place or ledger.output / folder_name(path, fingerprint.sha256)
        check_replaceable(folder := ResultFolder(place, access_for_result(path, ledger.output, settings)))
        timed = _with_lengths(found.transcript)
        if len({each.start_ms for each in timed.segments}) > len({each.start_ms for each in found.transcript.segments}):
            notes.append("Where it gives no time, the times shown are estimates.")
        edition = new_edition(timed, read_corrections(folder))
        summary, transcript = make_minutes(edition, settings, say), edition.transcript
        held_at = day or found.held_at
        source = describe_source(path, fingerprint, held_at and held_at.isoformat(), settings.timezone)
        run = Run(
            status=transcript.status,
            source=source.model_copy(update={"title": found.title}),
            settings={"language": settings.language},
            versions={"nightscribe": version("nightscribe")},
            engine=NO_ENGINE,
            seconds=Seconds(transcribed=0, skipped=transcript.duration_ms / 1000, failed=0),
            stage_seconds={},
            usage=NO_USAGE,
            notes=notes,
            summary=report_on(summary),
            chunks=[],
        )
        now, name = datetime.now(UTC), str(place.relative_to(ledger.output))
        entry = Entry(
            sha256=source.sha256,
            source_uri=path.as_uri(),
            size=source.size,
            folder=name,
            updated_at=now,
            delivered_at=now,
        )
        notes += publish(Result(edition, summary, run), folder, entry, settings)
    notes += ["It names no date, so it has the file's; `nightscribe edit --date` sets another."] * (
        source.recorded_at_from == "modification time"
    )
    told = f"{len(transcript.spoken)} segments by {len(people(transcript)) or 'unnamed'} speaker(s)"
    message = " ".join([f"{told}, dated {source.recorded_at[:10]}.", *notes])
    return Outcome(source=shown, status=transcript.status, reason=Reason.PROCESSED, message=message, folder=place)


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
