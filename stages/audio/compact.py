"""A small copy of the recording for the report."""

import subprocess
from contextlib import suppress
from pathlib import Path

import numpy as np

from ...schemas.chunk import SAMPLE_RATE
from .blend import Levelled, blended_blocks
from .decode import ffmpeg_program

# Every browser plays MP3, and at a constant rate seeks it exactly. 32 kbit/s make 14 MB an hour.
ENCODING = ["-c:a", "libmp3lame", "-b:a", "32k", "-compression_level", "9", "-f", "mp3"]


def compact_copy(tracks: Levelled, duration_ms: int, folder: Path) -> Path | None:
    """None if it could not be made whole. It runs at the usual priority: at a low one, a busy machine starves it."""
    path = folder / "compact.mp3"
    reading = ["-v", "quiet", "-f", "f32le", "-ar", str(SAMPLE_RATE), "-i", "pipe:"]
    with suppress(OSError):
        with subprocess.Popen(
            [ffmpeg_program(), *reading, *ENCODING, f"file:{path}"], stdin=subprocess.PIPE
        ) as process:
            assert process.stdin is not None
            for block in blended_blocks(tracks, duration_ms):
                process.stdin.write(np.tanh(block).astype("<f4").tobytes())  # Rounds off peaks that would clip.
        return None if process.returncode else path
    return None
