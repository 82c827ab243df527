"""Cut a track's talk into pieces that each hold one voice, and take each one's vector."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise

import numpy as np

from ...schemas.base import Span, span, total_ms
from ...schemas.chunk import SAMPLE_RATE, SAMPLES_PER_MS, Timeline
from ..audio.samples import levelled, read_samples
from ..split.frames import FRAME_MS, FRAME_SAMPLES, runs, smoothed
from ..system.machine import usable_cores
from .networks import WINDOW_MS, Networks, edge_ms

# A longer piece gives a steadier vector, but more often hides a change of speaker.
LONGEST_PIECE_MS, LEAST_CUT_MS = 3000, 700
# A pause has this share of the power around it.
PAUSE_SHARE = 0.1
# An end is quiet under this share of its piece's peak, or under so many times the room's power.
QUIET_SHARE, ROOM_TIMES = 0.01, 4
# A shorter sound says nothing of its voice.
SHORTEST_PIECE_MS = 400
# Vectors are most of the work. A piece this short needs none if it adjoins two that are this alike.
SPARED_BELOW_MS, PLAINLY_ALIKE = 2000, 0.45
# A telephone line passes the first band, and leaves the second with under this share of its power.
PHONE_BANDS_HZ, PHONE_SHARE = ((2400, 3400), (4500, 5500)), 0.002
# The engine's workers need the other cores.
MOST_THREADS = 4


@dataclass(frozen=True)
class Piece:
    spans: list[Span]
    window: int
    local_voice: int
    """The segmenter takes the pieces of a window that share it for one person's."""
    vector: np.ndarray | None
    heard_ms: int
    """How much sound the vector rests on."""


@dataclass(frozen=True)
class Hearing:
    pieces: list[Piece]
    crosstalk: list[Span]
    """Where two people speak at once."""
    bands: np.ndarray

    @property
    def is_phone(self) -> bool:
        return bool(self.bands[1] < PHONE_SHARE * self.bands[0])


def listen(path: str, talk: list[Span], networks: Networks) -> Hearing:
    with ThreadPoolExecutor(min(usable_cores(), MOST_THREADS)) as threads:
        parts = list(threads.map(partial(_hear, path, networks), enumerate(_windows(talk))))
    return Hearing(
        [piece for part in parts for piece in part.pieces],
        [item for part in parts for item in part.crosstalk],
        sum((part.bands for part in parts), np.zeros(len(PHONE_BANDS_HZ))),
    )


def _windows(talk: list[Span]) -> Iterator[Timeline]:
    """Without the long pauses, and without overlap, which would double the time."""
    pieces: list[Span] = []
    for item in talk:
        start_ms = item.start_ms
        while start_ms < item.end_ms:
            pieces.append(span(start_ms, min(item.end_ms, start_ms + WINDOW_MS - total_ms(pieces))))
            start_ms = pieces[-1].end_ms
            if total_ms(pieces) == WINDOW_MS:
                yield Timeline(pieces=pieces)
                pieces = []
    if pieces:
        yield Timeline(pieces=pieces)


def _hear(path: str, networks: Networks, numbered: tuple[int, Timeline]) -> Hearing:
    number, window = numbered
    samples = levelled(read_samples(path, window.pieces))
    frames = np.pad(samples, (0, -len(samples) % FRAME_SAMPLES)).reshape(-1, FRAME_SAMPLES)
    speaks, level = networks.segment(samples), smoothed(frames.var(axis=1))
    is_crosstalk = speaks.sum(axis=1) > 1
    pieces = [
        Piece(window.to_recording(place), number, voice, vector, heard_ms)
        for voice in range(speaks.shape[1])
        for alone in _spans(speaks[:, voice] & ~is_crosstalk)
        for place, vector, heard_ms in _embedded(samples, level, _cut(alone, level), networks)
    ]
    crosstalk = [item for both in _spans(is_crosstalk) for item in window.to_recording(both)]
    return Hearing(pieces, crosstalk, _band_powers(frames))


def _spans(marks: np.ndarray) -> list[Span]:
    return [span(edge_ms(frames.start), edge_ms(frames.stop)) for frames in runs(marks)]


def _cut(alone: Span, level: np.ndarray) -> list[Span]:
    """The segmenter misses changes between like voices, but those fall in pauses. So pieces end where it is quiet."""
    first, stop = (alone.start_ms + LEAST_CUT_MS) // FRAME_MS, (alone.end_ms - LEAST_CUT_MS) // FRAME_MS
    if first >= stop:
        return [alone]
    quietest = first + int(level[first:stop].argmin())
    usual = level[alone.start_ms // FRAME_MS : alone.end_ms // FRAME_MS].mean()
    if alone.length_ms <= LONGEST_PIECE_MS and level[quietest] > PAUSE_SHARE * usual:
        return [alone]
    edges = (alone.start_ms, quietest * FRAME_MS + FRAME_MS // 2, alone.end_ms)
    return [piece for half in pairwise(edges) for piece in _cut(span(*half), level)]


def _embedded(
    samples: np.ndarray, level: np.ndarray, places: list[Span], networks: Networks
) -> Iterator[tuple[Span, np.ndarray | None, int]]:
    """places adjoin. One that is spared joins the one before it."""
    sounds = [_sound_in(place, level) for place in places]

    @cache
    def vector(index: int) -> np.ndarray | None:
        start, stop = sounds[index].start_ms * SAMPLES_PER_MS, sounds[index].end_ms * SAMPLES_PER_MS
        return networks.embed(samples[start:stop]) if sounds[index].length_ms >= SHORTEST_PIECE_MS else None

    def can_spare(index: int) -> bool:
        if index + 1 >= len(places) or places[index].length_ms >= SPARED_BELOW_MS:
            return False
        before, after = vector(index - 1), vector(index + 1)
        return before is not None and after is not None and bool(before @ after >= PLAINLY_ALIKE)

    index = 0
    while index < len(places):
        last, heard_ms = index + can_spare(index + 1), 0 if vector(index) is None else sounds[index].length_ms
        yield span(places[index].start_ms, places[last].end_ms), vector(index), heard_ms
        index = last + 1


def _sound_in(place: Span, level: np.ndarray) -> Span:
    """Without quiet ends. The vectors of pauses are alike, and would add up to a person."""
    first = place.start_ms // FRAME_MS
    own = level[first : place.end_ms // FRAME_MS + 1]
    loud = first + np.flatnonzero(own > max(QUIET_SHARE * own.max(), ROOM_TIMES * level.min()))
    if not len(loud):
        return span(0, 0)
    return span(max(place.start_ms, int(loud[0]) * FRAME_MS), min(place.end_ms, int(loud[-1] + 1) * FRAME_MS))


def _band_powers(frames: np.ndarray) -> np.ndarray:
    powers = (np.abs(np.fft.rfft(frames * np.hanning(FRAME_SAMPLES))) ** 2).sum(axis=0)
    hertz = np.fft.rfftfreq(FRAME_SAMPLES, 1 / SAMPLE_RATE)
    return np.array([powers[(low <= hertz) & (hertz < high)].sum() for low, high in PHONE_BANDS_HZ])
