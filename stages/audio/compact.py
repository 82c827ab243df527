"""A small copy of the recording for the report, made in the background at the lowest priority."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from ...schemas.chunk import SAMPLE_RATE
from .blend import Levelled, blended_blocks
from .decode import ffmpeg_program

LOWEST_PRIORITY = 19
# Every browser plays MP3, and at a constant rate seeks it exactly. 32 kbit/s make 14 MB an hour.
ENCODING = ["-c:a", "libmp3lame", "-b:a", "32k", "-compression_level", "9", "-f", "mp3"]


class CompactCopy:
    def __init__(self, tracks: Levelled, duration_ms: int, folder: Path) -> None:
        self._path = folder / "compact.mp3"
        reading = ["-v", "quiet", "-f", "f32le", "-ar", str(SAMPLE_RATE), "-i", "pipe:"]
        self._process = subprocess.Popen(
            [ffmpeg_program(), *reading, *ENCODING, f"file:{self._path}"], stdin=subprocess.PIPE
        )
        with suppress(psutil.Error):
            psutil.Process(self._process.pid).nice(LOWEST_PRIORITY)
        thread = ThreadPoolExecutor(1)
        self._feeding = thread.submit(self._feed, tracks, duration_ms)
        thread.shutdown(wait=False)

    def result(self) -> Path | None:
        """Waits. None if it could not be made whole."""
        has_failed = self._feeding.exception() is not None
        return None if self._process.wait() or has_failed else self._path

    def stop(self) -> None:
        self._process.kill()
        self.result()

    def _feed(self, tracks: Levelled, duration_ms: int) -> None:
        assert self._process.stdin is not None
        with self._process.stdin as pipe:
            for block in blended_blocks(tracks, duration_ms):
                pipe.write(np.tanh(block).astype("<f4").tobytes())  # Rounds off peaks that would clip.
