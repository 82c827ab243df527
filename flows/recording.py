"""One recording as a Prefect flow. Each task takes values and returns one; follow() has them in order."""

from functools import partial
from pathlib import Path

from ..schemas.chunk import Audio, Chunk
from ..schemas.errors import CancelledError, Reason
from ..schemas.run import SummaryReport
from ..schemas.settings import Settings
from ..schemas.state import Entry, Fingerprint, Outcome
from ..schemas.summary import Summary
from ..schemas.transcript import Transcript
from ..stages.audio.compact import compact_copy
from ..stages.audio.parts import decode_meeting
from ..stages.importing.beside import with_names_from
from ..stages.meeting.publish import publish_transcript
from ..stages.merge.merge import assemble
from ..stages.minutes.summarize import make_minutes
from ..stages.models.chat.choice import with_chosen_summarizer
from ..stages.replay.erasing import original_of
from ..stages.replay.reading import read_earlier
from ..stages.replay.replay import History
from ..stages.run import delivery
from ..stages.run.job import Job
from ..stages.run.record import Work
from ..stages.run.recording import Recording
from ..stages.run.voices import speaker_count, voices_in
from ..stages.run.workbench import Workbench
from ..stages.speakers.label import with_speakers
from ..stages.speakers.voices import Voices
from ..stages.split.split import Speech, find_all_speech
from ..stages.store.companions import files_beside
from ..stages.store.identity import check_unchanged
from ..stages.store.reader import chosen_language
from ..stages.store.results import RUN
from ..stages.text.printing import Say, printable
from ..stages.transcribe.choosing.roster import Roster
from ..stages.transcribe.ladder import climb
from ..stages.transcribe.listeners import ladder_for
from ..stages.transcribe.planning import Plan, make_plan
from ..stages.transcribe.pool import WorkerError
from ..stages.transcribe.result import ChunkResult, conclude
from .server import display
from .server.liveness import is_cancelled
from .server.runs import run_as_flow
from .server.tasks import Stage, working_on

FLOW_NAME = "recording"


def follow(job: Job, workbench: Workbench) -> tuple[Entry, str]:
    """Returns the ledger's entry for the delivered recording, and what to tell the user."""
    settings, progress = job.settings, workbench.progress
    progress.stage(job.name, "decoding")
    audio = decode(job.parts, job.fingerprints, job.scratch, settings)
    progress.stage(job.name, "finding speech")
    speech = find_speech(audio, settings)
    mp3 = copy_audio.submit(speech, audio, job.scratch) if settings.report_audio else None
    turns = None
    if settings.speakers != "off" and speech.activities:
        turns = find_speakers.submit(speech, speaker_count(settings, job.folder), settings, progress.say)
    roster = workbench.load_engine().result()  # Its first engine has been loading since before the flow.
    planned = plan(speech, roster, settings)
    chunks = planned.chunks
    watch = display.ChunkWatch(job, workbench, chunks, audio.duration_ms, planned.at_once)
    heard = transcribe.map(
        chunks, len(chunks), speech, roster, job.checkpoints, workbench.prompt, settings, watch=watch
    )
    voices = turns.result() if turns else Voices()
    earlier = read_earlier(job.folder)
    history = merge(heard, voices, speech, audio, earlier, settings)
    beside = files_beside(job.source)
    if not (earlier.written or (job.folder / RUN).exists()):  # An earlier result stays whole until the new one is.
        for transcript in beside:
            history = with_names_from(transcript, history, progress.say)
        publish(history, job, progress.say)
    if with_chosen_summarizer(settings).summarizer != "builtin":  # A language model needs the workers' memory.
        workbench.release_engine()
    summary = summarize(history.edition.transcript, settings, progress.say)
    work = Work(audio, speech, roster, chunks, heard, voices, workbench.prompt, workbench.take_start_seconds(), beside)
    delivered = deliver(job, work, history, earlier, summary, mp3 and mp3.result(), progress.say)
    display.show_result(job.folder, heard)
    return delivered


@Stage
def decode(parts: list[Path], fingerprints: list[Fingerprint], scratch: Path, settings: Settings) -> Audio:
    audio = decode_meeting(parts, scratch, settings.max_hours, settings.channels)
    for part, fingerprint in zip(parts, fingerprints, strict=True):
        check_unchanged(part, fingerprint)
    return audio


@Stage
def find_speech(audio: Audio, settings: Settings) -> Speech:
    return find_all_speech(audio, settings.channels)


@Stage
def copy_audio(speech: Speech, audio: Audio, folder: Path) -> Path | None:
    return compact_copy(speech.audible, audio.duration_ms, folder)


@Stage
def find_speakers(speech: Speech, count: int | None, settings: Settings, say: Say) -> Voices:
    return voices_in(speech, count, settings, say)


@Stage
def plan(speech: Speech, roster: Roster, settings: Settings) -> Plan:
    return make_plan(speech, roster, settings)


@partial(Stage, name_run=display.chunk_name, state_of=display.chunk_state)
def transcribe(
    chunk: Chunk, chunk_count: int, speech: Speech, roster: Roster, checkpoints: Path, prompt: str, settings: Settings
) -> ChunkResult:
    """Attempt, validate, and retry with other settings or another model."""
    ladder = ladder_for(chunk, chunk_count, roster, speech.paths[chunk.track], checkpoints, prompt, settings)
    return conclude(climb(ladder, chunk))


@Stage
def merge(
    heard: list[ChunkResult], voices: Voices, speech: Speech, audio: Audio, earlier: History, settings: Settings
) -> History:
    """The transcript with its speakers, and the log of what the user changed in an earlier one."""
    transcript = assemble(heard, audio, settings.language, chosen_language(settings.output))
    if heard and not any(result.heard for result in heard):
        raise WorkerError(f"No chunk could be transcribed ({transcript.gaps[0].reason}). Run `nightscribe doctor`.")
    transcript = with_speakers(transcript, voices, speech.owners, earlier.heard, earlier.corrections)
    return History(original_of(transcript, earlier.log), None, earlier.log)


@Stage
def publish(history: History, job: Job, say: Say) -> None:
    for note in publish_transcript(history, job.result_folder()):
        say(note)


@Stage
def summarize(transcript: Transcript, settings: Settings, say: Say) -> Summary | SummaryReport:
    try:
        return make_minutes(transcript, settings, say)
    except OSError:
        raise
    except Exception as error:  # Whatever goes wrong here must not cost the transcript.
        return SummaryReport(error=printable(f"{type(error).__name__}: {error}"))


deliver = Stage(delivery.deliver)


def attempt(recording: Recording, job: Job) -> Outcome:
    """Does the job of a recording that was begun. Whatever fails becomes its Outcome."""
    try:
        with working_on(job):
            entry, message = follow(job, recording.workbench)
        return recording.end(entry.status, Reason.PROCESSED, message, job.folder)
    except Exception as error:
        return recording.fail(error)
    except BaseException:
        # The runner ends a cancelled run with a signal. Unless the ledger learns of it, the watcher starts it anew.
        if is_cancelled():
            recording.fail(CancelledError())
        raise


def run_recording(recording: Recording, job: Job, is_connected: bool) -> Outcome:
    names, work = (FLOW_NAME, job.name), partial(attempt, recording, job)
    return run_as_flow(job.settings, names, job.source, work, display.final_state, is_connected)
