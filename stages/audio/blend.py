"""Several tracks as one, each at the same level."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ...schemas.base import span
from ...schemas.chunk import SAMPLES_PER_MS, Track
from .samples import read_samples, to_stored

BLOCK_MS = 30_000

Levelled = Sequence[tuple[Track, float]]
"""Each track with its gain."""


def blended_blocks(tracks: Levelled, duration_ms: int) -> Iterator[np.ndarray]:
    for start_ms in range(0, duration_ms, BLOCK_MS):
        piece = span(start_ms, min(start_ms + BLOCK_MS, duration_ms))
        block = np.zeros(piece.length_ms * SAMPLES_PER_MS, np.float32)
        for track, gain in tracks:
            samples = read_samples(track.path, [piece])
            block[: len(samples)] += gain * samples
        yield block


def blend(tracks: Levelled) -> Track:
    first, duration_ms = tracks[0][0], max(track.duration_ms for track, _ in tracks)
    path = Path(first.path).with_suffix(".blended")
    with path.open("wb") as file:
        file.writelines(map(to_stored, blended_blocks(tracks, duration_ms)))
    return Track(number=first.number, path=str(path), duration_ms=duration_ms)
