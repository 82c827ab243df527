"""One chunk on its way through CTranslate2, which knows only single windows."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ....schemas.attempt import EngineSegment, Token
from ....schemas.chunk import HOP, SAMPLES_PER_MS, WINDOW_MS
from ..whisper.windows import MIN_AUDIO_MS, MIN_TAIL_MS, STEP_MS, log_mel, most_windows

FRAME_MS = HOP // SAMPLES_PER_MS


class Stretch(NamedTuple):
    """Text tokens between two timestamps, on the window's clock."""

    start_ms: int
    end_ms: int
    ids: list[int]


def cut_at_timestamps(ids: Sequence[int], first_stamp: int, may_go_on: bool) -> tuple[list[Stretch], int]:
    """The window's segments, and how far they take us. Text that the window's end cuts off is left for the next."""
    stretches: list[Stretch] = []
    start_ms, text, is_open = 0, [], False
    for is_stamp, group in groupby(ids, lambda token: token >= first_stamp):
        if not is_stamp:
            text, is_open = list(group), True
            continue
        times = [(token - first_stamp) * STEP_MS for token in group]
        if text:
            stretches.append(Stretch(start_ms, times[0], text))
        # One last timestamp says that nothing follows, and a second opens a segment that did not fit.
        start_ms, text, is_open = times[-1], [], len(times) > 1
    if is_open and stretches and stretches[-1].end_ms and may_go_on:
        return stretches, stretches[-1].end_ms
    if text:
        stretches.append(Stretch(start_ms, WINDOW_MS, text))
    return stretches, WINDOW_MS


class Reading:
    def __init__(self, samples: np.ndarray, filters: np.ndarray) -> None:
        samples = np.pad(samples, (0, max(0, MIN_AUDIO_MS * SAMPLES_PER_MS - len(samples))))
        self._mel, self._audio_ms = log_mel(samples, filters), len(samples) // SAMPLES_PER_MS
        self._start_ms, self._windows_left = 0, most_windows(self._audio_ms)
        self.segments: list[EngineSegment] = []

    @property
    def is_over(self) -> bool:
        return self._audio_ms - self._start_ms < MIN_TAIL_MS or not self._windows_left

    @property
    def may_go_on(self) -> bool:
        return self._windows_left > 1

    @property
    def window(self) -> np.ndarray:
        return self._mel[:, self._start_ms // FRAME_MS :][:, : WINDOW_MS // FRAME_MS]

    @property
    def frames(self) -> int:
        """How many of the window's frames hold audio."""
        return min(self._audio_ms - self._start_ms, WINDOW_MS) // FRAME_MS

    def add(self, stretches: Sequence[Stretch], tokens: Sequence[tuple[bytes, float, int]], step_ms: int) -> None:
        """tokens has the bytes, the probability and the end of each one in the stretches."""
        offset, rest = self._start_ms, [*tokens]
        for start_ms, end_ms, ids in stretches:
            own, rest = rest[: len(ids)], rest[len(ids) :]
            timed = [Token(hex=data.hex(), probability=round(p, 4), end_ms=offset + end) for data, p, end in own]
            self.segments.append(EngineSegment(start_ms=offset + start_ms, end_ms=offset + end_ms, tokens=timed))
        self._start_ms += step_ms
        self._windows_left -= 1
