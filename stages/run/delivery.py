"""The end of a run: its result into the folder, then the ledger, the index and the user's command."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from ...schemas.errors import Reason
from ...schemas.run import Run, SummaryReport
from ...schemas.state import Outcome
from ...schemas.summary import Summary
from ...schemas.transcript import Transcript
from ..archive.vectors import index_delivery
from ..export.edition import Edition
from ..export.people import people, without_lone_label
from ..inbox.fragments import retire_fragments
from ..meeting.minutes import report_on
from ..meeting.publish import Result, publish
from ..store.prune import mark_partial
from ..store.results import AUDIO, MINUTES, REPORT, SUMMARY, ResultFolder
from ..text.printing import clock
from .notes import notes_on
from .record import Work, describe_run
from .recording import Recording


def publish_early(edition: Edition, folder: ResultFolder) -> Edition:
    """The transcript alone, since a language model may take long. Without run.json a folder is unfinished."""
    notes = folder.replace({**edition.files, **dict.fromkeys((SUMMARY, MINUTES, REPORT))})
    return replace(edition, notes=edition.notes + notes)


def deliver(
    recording: Recording, work: Work, edition: Edition, summary: Summary | SummaryReport, mp3: Path | None
) -> Outcome:
    """A report in place of the summary says why there is none."""
    settings, folder, ledger = recording.settings, recording.folder, recording.ledger
    minutes, report = (summary, report_on(summary)) if isinstance(summary, Summary) else (None, summary)
    notes = notes_on(recording, work, edition.transcript) + edition.notes
    notes += ["ffmpeg could not write MP3, so the report has no player."] * (settings.report_audio and not mp3)
    run = describe_run(recording, work, edition.transcript, report, notes)
    delivered = {
        "folder": str(folder.path.relative_to(ledger.output)),
        "settings_key": recording.settings_key,
        "unfinished_tries": 0,
    }
    entry = recording.entry().model_copy(
        update=delivered | dict.fromkeys(("updated_at", "delivered_at"), datetime.now(UTC))
    )
    mark_partial(recording.checkpoints, bool(edition.transcript.gaps))
    notes = run.notes + publish(Result(edition, minutes, run, {AUDIO: mp3}), folder, entry, settings)
    entry = recording.entry()
    with suppress(OSError):  # The recording may be gone by now, and its result stands.
        if not entry.part_uris:
            retire_fragments(ledger, entry, recording.source)
    index_delivery([folder.path], settings, recording.workbench.progress.say)
    message = " ".join(filter(None, [_found(edition.transcript), _who(edition.transcript, run), entry.reason, *notes]))
    return recording.end(entry.status, Reason.PROCESSED, message, folder.path)


def _found(transcript: Transcript) -> str:
    if not (transcript.segments or transcript.gaps or transcript.doubts):
        return "No speech was found in this recording."
    found = f"{len(transcript.spoken)} segments from {clock(transcript.duration_ms)} of audio"
    places = len(transcript.doubts) + sum(segment.is_doubtful for segment in transcript.spoken)
    return (
        f"{found}, {transcript.doubtful_seconds} s in doubt in {places} place{'s' * (places > 1)}."
        if places
        else f"{found}."
    )


def _who(transcript: Transcript, run: Run) -> str | None:
    if run.voices and run.voices.error:
        return f"Voices were not told apart: {run.voices.error} `nightscribe retry` adds them."
    known = people(without_lone_label(transcript))
    remarks = [f"{person.name} was recognised by voice." for person in known if person.named_by == "voice"]
    remarks += [f"{person.name} may be {person.suggestion.suggested}." for person in known if person.suggestion]
    if run.voices and run.voices.count and len(known) < run.voices.count > 1:
        remarks.append(f"There are fewer speakers than the {run.voices.count} given.")
    return " ".join([f"{len(known)} speakers."] * (len(known) > 1) + remarks)
