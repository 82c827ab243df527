"""Read slices of a decoded track, so that memory does not grow with a recording's length."""

import os
import shutil
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from ...schemas.base import Span
from ...schemas.chunk import SAMPLE_RATE, SAMPLES_PER_MS

with warnings.catch_warnings():
    # pydub warns when ffmpeg is not on PATH, although nothing here makes it call ffmpeg.
    warnings.simplefilter("ignore")
    from pydub import AudioSegment

# As small as 16-bit integers, but keeps very quiet and over-range recordings intact.
STORED_TYPE = np.dtype("<f2")
STORED_SCALE = 1024.0
BYTES_PER_MS = STORED_TYPE.itemsize * SAMPLES_PER_MS

# Audio in this range is left alone. The limit on gain keeps near silence from becoming noise.
USUAL_DBFS = (-36.0, -12.0)
MAX_GAIN_DB = 60.0


def to_stored(samples: np.ndarray) -> bytes:
    limit = float(np.finfo(STORED_TYPE).max)
    return np.clip(samples * STORED_SCALE, -limit, limit).astype(STORED_TYPE).tobytes()


def stored_ms(track: str | Path) -> int:
    try:
        return Path(track).stat().st_size // BYTES_PER_MS
    except FileNotFoundError:
        return 0


def read_stored(track: str | Path, pieces: Iterable[Span]) -> bytes:
    with Path(track).open("rb") as file:
        parts = []
        for piece in pieces:
            file.seek(piece.start_ms * BYTES_PER_MS)
            parts.append(file.read(piece.length_ms * BYTES_PER_MS))
    return b"".join(parts)


def read_samples(track: str | Path, pieces: Iterable[Span]) -> np.ndarray:
    return np.frombuffer(read_stored(track, pieces), STORED_TYPE).astype(np.float32) / STORED_SCALE


def insert_silence(track: Path, holes: Sequence[Span]) -> Path:
    """Each hole's times count those before it as inserted."""
    if not holes:
        return track
    spaced = track.with_suffix(".spaced")
    with track.open("rb") as source, spaced.open("wb") as target:
        for hole in holes:
            while data := source.read(min(2**20, hole.start_ms * BYTES_PER_MS - target.tell())):
                target.write(data)
            target.truncate(hole.end_ms * BYTES_PER_MS)
            target.seek(0, os.SEEK_END)
        shutil.copyfileobj(source, target)
    return spaced


def levelled(samples: np.ndarray) -> np.ndarray:
    """Bring unusually quiet or loud audio to the nearest usual level; leave the rest as it is."""
    samples = samples - samples.mean() if len(samples) else samples  # A DC offset would pass for loudness.
    peak = float(np.abs(samples).max(initial=0))
    if peak == 0:
        return samples
    half_scale = 2**30
    integers = (samples / peak * half_scale).astype(np.int32)
    sound = AudioSegment(integers.tobytes(), sample_width=4, frame_rate=SAMPLE_RATE, channels=1)
    loudness = sound.dBFS + 20 * np.log10(2 * peak)
    gain_db = min(float(np.clip(loudness, *USUAL_DBFS) - loudness), MAX_GAIN_DB)
    return samples * np.float32(10 ** (gain_db / 20))
