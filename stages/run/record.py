"""run.json: where each second went, and what made the result."""

import platform
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version

from ...schemas.audio import Audio
from ...schemas.base import subtract, total_ms, union
from ...schemas.chunk import Chunk
from ...schemas.run import Run, Seconds, SummaryReport
from ...schemas.settings import Settings
from ...schemas.transcript import Transcript
from ..audio.decode import ffmpeg_program
from ..config.shaping import shaping_settings
from ..engines.choice import provider
from ..speakers.voices import Voices
from ..split.split import Speech
from ..store.dates import describe_source
from ..transcribe.engine import Engine
from ..transcribe.result import ChunkResult
from .job import Job


@dataclass(frozen=True)
class Work:
    """What the tasks up to the merge returned, and what they worked with."""

    audio: Audio
    speech: Speech
    engine: Engine
    chunks: list[Chunk]
    heard: list[ChunkResult]
    voices: Voices
    prompt: str
    start_seconds: dict[str, float]
    """Of downloading and loading the model."""


def describe_run(job: Job, work: Work, transcript: Transcript, summary: SummaryReport, notes: list[str]) -> Run:
    chunks, meter = [result.report for result in work.heard], job.meter
    inference = sum(attempt.seconds for chunk in chunks for attempt in chunk.attempts)
    stage_seconds = work.start_seconds | meter.stage_seconds | {"inference": inference}
    fingerprint = job.fingerprints[0].model_copy(update={"sha256": job.entry.sha256})
    return Run(
        status=transcript.status,
        source=describe_source(job.source, fingerprint, work.audio.creation_tag, job.settings.timezone),
        settings=shaping_settings(job.settings),
        versions=versions(job.settings),
        engine=work.engine.report(),
        seconds=account(transcript, work.chunks),
        stage_seconds={name: round(seconds, 2) for name, seconds in stage_seconds.items()},
        usage=meter.usage(transcript.duration_ms),
        notes=work.audio.notes + work.speech.notes + notes,
        summary=summary,
        voices=work.voices.report,
        chunks=chunks,
    )


def account(transcript: Transcript, chunks: Sequence[Chunk]) -> Seconds:
    failed = total_ms(union(transcript.gaps))
    transcribed = total_ms(subtract(union(piece for chunk in chunks for piece in chunk.pieces), transcript.gaps))
    skipped = transcript.duration_ms - transcribed - failed
    return Seconds(transcribed=transcribed / 1000, skipped=skipped / 1000, failed=failed / 1000)


def versions(settings: Settings) -> dict[str, str]:
    banner = subprocess.run([ffmpeg_program(), "-version"], capture_output=True, text=True, check=False).stdout.split()
    packages = {name: version(name) for name in ("nightscribe", "prefect", "faster-whisper")}
    packages |= provider(settings).versions()
    return packages | {"python": platform.python_version(), "ffmpeg": banner[2] if len(banner) > 2 else "unknown"}
