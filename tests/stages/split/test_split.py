from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightscribe.schemas.base import span, subtract, total_ms, union
from nightscribe.schemas.chunk import WINDOW_MS, Timeline, Track
from nightscribe.stages.split.activity import Activity
from nightscribe.stages.split.frames import FRAME_MS
from nightscribe.stages.split.language import find_languages
from nightscribe.stages.split.plan import halves, plan_chunks


def activity(*seconds):
    """Speech and pauses in turn."""
    runs = [np.full(round(length * 1000 / FRAME_MS), 0.0 if turn % 2 else 0.9) for turn, length in enumerate(seconds)]
    probability = np.concatenate(runs)
    return Activity(Track(number=0, path="", duration_ms=len(probability) * FRAME_MS - 5), probability, probability)


def plan(heard, chunk_ms=None, overlap_ms=1000):
    return plan_chunks(heard, [(span(0, heard.track.duration_ms), "en")], chunk_ms, overlap_ms)


@given(st.lists(st.floats(0.05, 50), min_size=1, max_size=15), st.sampled_from([0, 1000, 10_000]))
def test_all_speech_lies_in_chunks_that_fit_a_window(seconds, overlap_ms):
    heard = activity(*seconds)
    chunks = plan(heard, overlap_ms=overlap_ms)
    pieces = [piece for chunk in chunks for piece in chunk.pieces]
    assert union(pieces) == heard.worth_transcribing()
    assert subtract(heard.above(0.5), pieces) == []
    assert all(0 < chunk.length_ms < WINDOW_MS for chunk in chunks)
    assert all(chunk.length_ms >= 23_900 - overlap_ms // 2 for chunk in chunks[:-1])


def test_a_cut_in_a_pause_needs_no_overlap():
    first, second = plan(activity(27, 0.6, 20))
    assert 27_000 < first.extent.end_ms == second.extent.start_ms < 27_600


def test_a_cut_through_speech_gets_the_overlap():
    assert [a.extent.overlap_ms(b.extent) for a, b in pairwise(plan(activity(80)))] == [1000, 1000]


def test_a_long_pause_is_left_out_and_times_map_back_over_it():
    [chunk] = plan(activity(5, 600, 5))
    assert chunk.length_ms < 12_000
    after = chunk.pieces[1].start_ms
    assert chunk.place(span(chunk.pieces[0].length_ms - 50, chunk.pieces[0].length_ms + 300)) == span(
        after, after + 300
    )


def test_fixed_chunks():
    chunks = plan(activity(1886.7), chunk_ms=60_000)
    assert len(chunks) == 32
    assert [chunk.pieces for chunk in chunks[:2]] == [[span(0, 60_000)], [span(59_000, 119_000)]]


@given(st.lists(st.floats(0.5, 9), min_size=3, max_size=8))
def test_halves_cover_their_chunk(seconds):
    chunk = plan(activity(*seconds))[0]
    both = halves(chunk, 1000)
    assert union(piece for half in both for piece in half.pieces) == chunk.pieces
    assert all(half.length_ms < chunk.length_ms for half in both)


@given(st.lists(st.integers(1, 5000), min_size=2, max_size=10), st.integers(0, 30_000))
def test_local_time_maps_to_the_recording_and_back(lengths, local_ms):
    edges = np.cumsum(lengths).tolist()
    timeline = Timeline(pieces=[span(*pair) for pair in zip(edges[::2], edges[1::2], strict=False)])
    local_ms %= timeline.length_ms
    assert timeline.to_local(timeline.place(span(local_ms, local_ms)).start_ms) == local_ms


def detector(*french):
    def detect(probes):
        shares = [1 - total_ms(subtract(pieces, french)) / total_ms(pieces) for pieces in probes]
        return [{"fr": share, "de": 1 - share} for share in shares]

    return detect


def test_a_change_of_language_is_placed_in_its_pause():
    parts = find_languages(activity(*[5, 0.3] * 30, 5, 2, *[5, 0.3] * 25), detector(span(165_000, 999_000)))
    assert [language for _, language in parts] == ["de", "fr"]
    assert parts[0][0].end_ms == parts[1][0].start_ms == pytest.approx(164_300, abs=1000)


def test_a_few_foreign_words_change_nothing():
    assert [language for _, language in find_languages(activity(300), detector(span(146_000, 154_000)))] == ["de"]


@pytest.mark.parametrize(
    ("seconds", "scores", "usual", "language"),
    [
        (2, {"haw": 0.6, "en": 0.2}, [], "en"),
        (2, {"he": 0.5, "en": 0.1, "zh": 0.05}, ["zh"], "zh"),
        (2, {"he": 0.5, "en": 0.1}, ["he"], "he"),
        (10, {"he": 0.95, "en": 0.02}, ["en"], "he"),
    ],
)
def test_a_clip_too_short_to_tell_gets_a_likely_language(seconds, scores, usual, language):
    assert find_languages(activity(seconds), lambda probes: [scores for _ in probes], lambda: usual)[0][1] == language
