"""One recording as a Prefect flow. Each task takes values and returns one; follow() has them in order."""

from functools import partial
from pathlib import Path

from ..schemas.audio import Audio
from ..schemas.chunk import Chunk
from ..schemas.errors import CancelledError
from ..schemas.run import SummaryReport
from ..schemas.settings import Settings
from ..schemas.state import Outcome
from ..schemas.summary import Summary
from ..stages.audio.compact import compact_copy
from ..stages.audio.parts import decode_meeting
from ..stages.export.edition import Edition, new_edition
from ..stages.meeting.earlier import read_corrections, read_earlier
from ..stages.meeting.minutes import make_minutes
from ..stages.merge.assemble import assemble
from ..stages.models.chat.servers import with_chosen_summarizer
from ..stages.run import delivery
from ..stages.run.record import Work
from ..stages.run.recording import Recording
from ..stages.run.voices import voices_in
from ..stages.speakers.label import with_speakers
from ..stages.speakers.voices import Voices
from ..stages.split.split import Speech, find_all_speech, plan_all_chunks
from ..stages.store.identity import check_unchanged
from ..stages.store.results import RUN
from ..stages.text.printing import printable
from ..stages.transcribe.attempts import Attempts
from ..stages.transcribe.engine import Engine
from ..stages.transcribe.ladder import climb, ladder_for
from ..stages.transcribe.pool import WorkerError
from ..stages.transcribe.result import ChunkResult, conclude
from .server import display
from .server.liveness import is_cancelled
from .server.runs import run_as_flow
from .server.tasks import Stage, timed_by

FLOW_NAME = "recording"


def follow(recording: Recording) -> Outcome:
    settings, workbench = recording.settings, recording.workbench
    audio = decode(recording)
    speech = find_speech(audio, recording)
    mp3 = copy_audio.submit(speech, audio, recording.scratch) if settings.report_audio else None
    turns = find_speakers.submit(speech, recording) if settings.speakers != "off" and speech.activities else None
    engine = workbench.load_engine().result()  # It has been loading since before the flow.
    chunks = plan(speech, engine, settings)
    watch = display.ChunkWatch(recording, chunks, audio.duration_ms, engine.pace_for(len(chunks)))
    heard = transcribe.map(chunks, len(chunks), speech, engine, recording, watch=watch)
    voices = turns.result() if turns else Voices()
    edition = merge(heard, voices, speech, audio, recording)
    if not recording.folder.has(RUN):  # An earlier result stays whole until the new one is.
        edition = publish(edition, recording)
    if with_chosen_summarizer(settings).summarizer != "builtin":  # A language model needs the workers' memory.
        workbench.release_engine()
    summary = summarize(edition, recording)
    work = Work(audio, speech, engine, chunks, heard, voices)
    outcome = deliver(recording, work, edition, summary, mp3 and mp3.result())
    display.show_result(recording, heard)
    return outcome


@Stage
def decode(recording: Recording) -> Audio:
    recording.workbench.progress.stage(recording.name, "decoding")
    audio = decode_meeting(
        recording.parts, recording.scratch, recording.settings.max_hours, recording.settings.channels
    )
    for part, fingerprint in zip(recording.parts, recording.fingerprints, strict=True):
        check_unchanged(part, fingerprint)
    return audio


@Stage
def find_speech(audio: Audio, recording: Recording) -> Speech:
    recording.workbench.progress.stage(recording.name, "finding speech")
    return find_all_speech(audio, recording.settings.channels)


@Stage
def copy_audio(speech: Speech, audio: Audio, folder: Path) -> Path | None:
    return compact_copy(speech.audible, audio.duration_ms, folder)


@Stage
def find_speakers(speech: Speech, recording: Recording) -> Voices:
    return voices_in(speech, recording)


@Stage
def plan(speech: Speech, engine: Engine, settings: Settings) -> list[Chunk]:
    return plan_all_chunks(speech, settings, engine.language_for(settings.language), engine.detect_languages)


@partial(Stage, name_run=display.chunk_name, state_of=display.chunk_state)
def transcribe(chunk: Chunk, chunk_count: int, speech: Speech, engine: Engine, recording: Recording) -> ChunkResult:
    """Attempt, validate, and retry with other settings."""
    attempts = Attempts(
        engine,
        speech.paths[chunk.track],
        recording.checkpoints,
        trusts_format_1=recording.settings.gpu,
        encoder_threads=engine.encoder_threads(chunk.index, chunk_count),
    )
    return conclude(climb(ladder_for(chunk, attempts, recording.settings, recording.workbench.prompt), chunk))


@Stage
def merge(heard: list[ChunkResult], voices: Voices, speech: Speech, audio: Audio, recording: Recording) -> Edition:
    """The transcript with its speakers, and with any corrections that the user made to an earlier one."""
    transcript = assemble(heard, audio, recording.settings.language)
    if heard and not any(result.heard for result in heard):
        raise WorkerError(f"No chunk could be transcribed ({transcript.gaps[0].reason}). Run `nightscribe doctor`.")
    earlier, corrections = read_earlier(recording.folder), read_corrections(recording.folder)
    return new_edition(with_speakers(transcript, voices, speech.owners, earlier, corrections), corrections)


@Stage
def publish(edition: Edition, recording: Recording) -> Edition:
    return delivery.publish_early(edition, recording.folder)


@Stage
def summarize(edition: Edition, recording: Recording) -> Summary | SummaryReport:
    try:
        return make_minutes(edition, recording.settings, recording.workbench.progress.say)
    except OSError:
        raise
    except Exception as error:  # Whatever goes wrong here must not cost the transcript.
        return SummaryReport(error=printable(f"{type(error).__name__}: {error}"))


deliver = Stage(delivery.deliver)


def attempt(recording: Recording) -> Outcome:
    """For a recording that was begun. Whatever fails becomes its Outcome."""
    try:
        with timed_by(recording.meter):
            return follow(recording)
    except Exception as error:
        return recording.fail(error)
    except BaseException:
        # The runner ends a cancelled run with a signal. Unless the ledger learns of it, the watcher starts it anew.
        if is_cancelled():
            recording.fail(CancelledError())
        raise


def run_recording(recording: Recording, is_connected: bool) -> Outcome:
    names, work = (FLOW_NAME, recording.name), partial(attempt, recording)
    return run_as_flow(recording.settings, names, recording.source, work, display.final_state, is_connected)
