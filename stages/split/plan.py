"""Plan chunks: windows full of speech, or fixed lengths."""

from collections.abc import Callable

import numpy as np

from ...schemas.base import Span, clip, span, subtract
from ...schemas.chunk import WINDOW_MARGIN_MS, WINDOW_MS, Chunk, Timeline
from .activity import POSSIBLE_SPEECH, Activity
from .frames import FRAME_MS

# Long enough to hold a pause between phrases; searching further back would waste the window.
CUT_SEARCH_MS = 6000
# A dip this long lies between words, not inside one.
QUIET_FRAMES = 5
# A cut's cost: 1 for touching speech, up to this much for loudness, and this much for each second of window unused.
LOUDNESS_COST = 0.6
UNUSED_SECOND_COST = 0.2


def plan_chunks(
    activity: Activity,
    languages: list[tuple[Span, str]],
    chunk_ms: int | None,
    overlap_ms: int,
    first_index: int = 0,
    window_ms: Callable[[str], int] = lambda _: WINDOW_MS,
) -> list[Chunk]:
    """languages covers the track; no chunk crosses from one of its parts to the next."""
    kept, sounds = activity.worth_transcribing(), activity.sounds()
    chunks: list[Chunk] = []
    for part, language in languages:
        if chunk_ms is None:
            windows = _filled_windows(
                activity, Timeline(pieces=clip(kept, part)), overlap_ms, window_ms(language) - WINDOW_MARGIN_MS
            )
        else:
            windows = _fixed_windows(part, chunk_ms, overlap_ms)
        for pieces in windows:
            chunks.append(
                Chunk(
                    index=first_index + len(chunks),
                    track=activity.track.number,
                    language=language,
                    pieces=pieces,
                    **sounds.within(pieces),
                )
            )
    return chunks


def halves(chunk: Chunk, overlap_ms: int) -> list[Chunk]:
    """Cut in the longest pause of the middle third; where there is none, in the middle with an overlap."""
    length = chunk.length_ms
    pauses = subtract([span(length // 3, 2 * length // 3)], chunk.local.speech)
    pause = max(pauses, key=lambda item: item.length_ms, default=None)
    cut = (pause.start_ms + pause.end_ms) // 2 if pause else length // 2
    reach = 0 if pause and pause.length_ms >= QUIET_FRAMES * FRAME_MS else min(overlap_ms // 2, length // 4)
    return [chunk.part(span(0, cut + reach)), chunk.part(span(cut - reach, length))]


def _fixed_windows(part: Span, chunk_ms: int, overlap_ms: int) -> list[list[Span]]:
    starts = range(part.start_ms, max(part.end_ms - overlap_ms, part.start_ms + 1), chunk_ms - overlap_ms)
    return [[span(start, min(start + chunk_ms, part.end_ms))] for start in starts]


def _filled_windows(activity: Activity, kept: Timeline, overlap_ms: int, full_ms: int) -> list[list[Span]]:
    windows, start, length = [], 0, kept.length_ms
    while length - start > full_ms:
        cut, reach = _best_cut(activity, kept, start + full_ms, overlap_ms // 2)
        windows.append(kept.to_recording(span(start, cut + reach)))
        start = cut - reach
    if length > start:
        windows.append(kept.to_recording(span(start, length)))
    return windows


def _best_cut(activity: Activity, kept: Timeline, limit_ms: int, reach_ms: int) -> tuple[int, int]:
    """The quietest point shortly before limit_ms, and how far each neighbour must reach past it."""
    first_ms = limit_ms - reach_ms - CUT_SEARCH_MS
    pieces = kept.to_recording(span(first_ms, limit_ms))
    frames = np.concatenate([np.arange(piece.start_ms, piece.end_ms) for piece in pieces])[::FRAME_MS] // FRAME_MS
    around = np.clip(frames[:, None] + np.arange(QUIET_FRAMES) - QUIET_FRAMES // 2, 0, len(activity.power) - 1)
    touches_speech = activity.probability[around].max(axis=1) >= POSSIBLE_SPEECH
    loudness_rank = activity.power[around].mean(axis=1).argsort(kind="stable").argsort() / len(frames)
    cuts = first_ms + FRAME_MS * np.arange(len(frames))
    cost = touches_speech + LOUDNESS_COST * loudness_rank + UNUSED_SECOND_COST * (limit_ms - cuts) / 1000
    cost[cuts + touches_speech * reach_ms > limit_ms] = np.inf
    best = int(cost.argmin())
    return int(cuts[best]), reach_ms if touches_speech[best] else 0
