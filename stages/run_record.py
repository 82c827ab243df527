"""The accounts of a run: where each second went, and what made the result."""

import platform
import subprocess
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

from ..schemas.base import subtract, total_ms, union
from ..schemas.chunk import Chunk
from ..schemas.run import EngineReport, Seconds
from ..schemas.settings import Settings
from ..schemas.transcript import Transcript
from .audio.decode import ffmpeg_program
from .text import printable
from .transcribe.pool import Pool
from .weights.library import Model

# The settings that change the text. Secrets are not among them, so none can reach run.json.
SHAPING = (
    "model",
    "quantization",
    "language",
    "glossary",
    "beam_size",
    "flash_attention",
    "best_of",
    "chunk_seconds",
    "overlap_seconds",
    "channels",
)


def shaping_settings(settings: Settings) -> dict[str, Any]:
    values = {name: getattr(settings, name) for name in SHAPING}
    return {
        name: value if isinstance(value, int | float | None) else printable(value) for name, value in values.items()
    }


def account(transcript: Transcript, chunks: Sequence[Chunk]) -> Seconds:
    failed = total_ms(union(transcript.gaps))
    transcribed = total_ms(subtract(union(piece for chunk in chunks for piece in chunk.pieces), transcript.gaps))
    skipped = transcript.duration_ms - transcribed - failed
    return Seconds(transcribed=transcribed / 1000, skipped=skipped / 1000, failed=failed / 1000)


def describe_engine(model: Model, pool: Pool) -> EngineReport:
    return EngineReport(
        model=model.name,
        model_sha256=model.sha256,
        build="tuned" if pool.spec.build_folder else "wheel",
        backend=pool.backend,
        workers=pool.size,
        threads=pool.spec.threads,
        flash_attention=pool.spec.flash_attention,
    )


@cache
def versions() -> dict[str, str]:
    banner = subprocess.run([ffmpeg_program(), "-version"], capture_output=True, text=True, check=False).stdout.split()
    packages = {name: version(name) for name in ("nightscribe", "pywhispercpp", "prefect", "faster-whisper")}
    return packages | {"python": platform.python_version(), "ffmpeg": banner[2] if len(banner) > 2 else "unknown"}
