"""The end of a run: its result into the folder, then the ledger and the index."""

import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from ...schemas.log import Edit, Erasure
from ...schemas.message import Message
from ...schemas.run import Run, SummaryReport
from ...schemas.state import Entry
from ...schemas.summary import Summary
from ...schemas.transcript import Transcript
from ..archive.vectors import index_delivery
from ..export.people import people, without_lone_label
from ..importing.beside import enter_companions, with_companions, with_names_from, with_users_calendar
from ..inbox.fragments import retire_fragments
from ..meeting.copies import refresh_copy
from ..meeting.publish import publish
from ..replay.erasing import run_without_erased
from ..replay.renewing import renewed
from ..replay.replay import History, Result
from ..store.companions import files_beside
from ..store.ledger import Ledger
from ..store.paths import lies_in
from ..store.prune import mark_partial
from ..store.results import AUDIO
from ..text.printing import Say, clock
from .job import Job
from .record import Work, describe_run, notes_on


def deliver(
    job: Job,
    work: Work,
    history: History,
    earlier: History,
    summary: Summary | SummaryReport,
    mp3: Path | None,
    say: Say,
) -> tuple[Entry, str]:
    """Returns the ledger's entry, and what to tell the user. A report in place of a summary says why it failed."""
    settings, ledger, transcript = job.settings, Ledger(job.settings.output), history.edition.transcript
    notes = notes_on(job, work, transcript) + history.edition.notes
    if settings.report_audio and not mp3:
        notes.append(Message("ffmpeg could not write MP3, so the report has no player."))
    report = SummaryReport.on(summary) if isinstance(summary, Summary) else summary
    run, written, notes = describe_run(job, work, transcript, report, notes), None, []
    if isinstance(summary, Summary):
        written, notes = renewed(summary, history, earlier, run.source)
    elif earlier.written and any(isinstance(step, Edit) for step in history.log):
        # The items that the user has edited stay, so that `retry` can find them again.
        empty = Summary(backend=earlier.written.backend, language=earlier.written.language)
        written, _ = renewed(empty, history, earlier, run.source)
    result = Result(history.heard, written, history.log, run_without_erased(run, history.log))
    now, beside = datetime.now(UTC), files_beside(job.source)
    for path in (path for path in beside if path not in work.transcripts):  # It came while the minutes were written.
        result = with_names_from(path, result, say)
    if not earlier.written:
        result = with_users_calendar(beside, with_companions(beside, result, settings, say), settings, say)
    entry = job.entry.model_copy(
        update={"settings_key": job.settings_key, "unfinished_tries": 0, "updated_at": now, "delivered_at": now}
    )
    mark_partial(job.checkpoints, bool(transcript.gaps))
    notes += publish(result, job.result_folder(), entry, settings.home, {AUDIO: mp3})
    if any(isinstance(step, Erasure) for step in history.log):  # They hold the words that were removed for good.
        shutil.rmtree(job.checkpoints)
    entry = ledger.get(entry.sha256) or entry
    with suppress(OSError):  # The recording may be gone by now, and its result stands.
        if not entry.part_uris:
            retire_fragments(ledger, entry, job.source)
    if not job.entry.folder and lies_in(job.source, settings.inbox):
        enter_companions(beside, result, ledger, say)
    notes += refresh_copy(job.folder, result, settings)
    index_delivery([job.folder], settings, say)
    return entry, " ".join(
        filter(None, [_found(transcript), _who(transcript, run), entry.reason, *result.run.notes, *notes])
    )


def _found(transcript: Transcript) -> str:
    if not (transcript.segments or transcript.gaps or transcript.doubts):
        return "No speech was found in this recording."
    found = f"{len(transcript.spoken)} segments from {clock(transcript.duration_ms)} of audio"
    places = len(transcript.doubts) + sum(segment.is_doubtful for segment in transcript.spoken)
    if not places:
        return f"{found}."
    return f"{found}, {transcript.doubtful_seconds} s in doubt in {places} {'places' if places > 1 else 'place'}."


def _who(transcript: Transcript, run: Run) -> str | None:
    if run.voices and run.voices.error:
        return f"Voices were not told apart: {run.voices.error} `nightscribe retry` adds them."
    known = people(without_lone_label(transcript))
    remarks = [f"{person.name} was recognised by voice." for person in known if person.named_by == "voice"]
    remarks += [f"{person.name} may be {person.suggestion.suggested}." for person in known if person.suggestion]
    if run.voices and run.voices.count and len(known) < run.voices.count > 1:
        remarks.append(f"There are fewer speakers than the {run.voices.count} given.")
    return " ".join([f"{len(known)} speakers.", *remarks] if len(known) > 1 else remarks)
