"""Sums over a track's frames, each the length that the detector hears at once."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...schemas.base import Span, span
from ...schemas.chunk import SAMPLES_PER_MS

FRAME_MS = 32
FRAME_SAMPLES = FRAME_MS * SAMPLES_PER_MS
BLOCK_MS = 500 * FRAME_MS
# Far below any recorded sound; it keeps ratios finite in digital silence.
NO_POWER = 1e-14
# Any five seconds of talk hold a pause, in which only the room is heard.
ROOM_REACH = 80


def around(values: np.ndarray, reach: int, of: Callable[..., np.ndarray] = np.max) -> np.ndarray:
    """For each frame, the highest value within so many frames to either side, or what else `of` gives."""
    return of(sliding_window_view(np.pad(values, reach, "edge"), 2 * reach + 1), axis=1) if len(values) else values


def smoothed(power: np.ndarray) -> np.ndarray:
    return around(power + NO_POWER, 2, np.mean)


def room_noise(power: np.ndarray) -> np.ndarray:
    return around(smoothed(power), ROOM_REACH, np.min)


def runs(marks: np.ndarray, shortest: int = 1) -> list[slice]:
    edges = np.flatnonzero(np.diff(marks, prepend=False, append=False)).reshape(-1, 2).tolist()
    return [slice(start, stop) for start, stop in edges if stop - start >= shortest]


def to_span(frames: slice) -> Span:
    return span(frames.start * FRAME_MS, frames.stop * FRAME_MS)


def with_gain(samples: np.ndarray, gain: np.ndarray) -> np.ndarray:
    """gain is by frame. Each change fades over one, since a click can be heard as a word."""
    places = np.arange(len(samples), dtype=np.float32) / FRAME_SAMPLES - 0.5
    return samples * np.interp(places, np.arange(len(gain)), gain).astype(np.float32)
