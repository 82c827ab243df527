import pytest
from support import attempt_file, segment, spaced

from nightscribe.schemas.base import span
from nightscribe.schemas.chunk import Chunk, LocalSounds
from nightscribe.stages.transcribe.attempts import Attempt
from nightscribe.stages.transcribe.ladder import Ladder, climb
from nightscribe.stages.transcribe.result import conclude
from nightscribe.stages.validate.check import check_attempt

GOOD = attempt_file(segment(spaced("All is well.")))
LOOP = attempt_file(segment(spaced("again " * 30), step_ms=20))
BAD_BYTE = attempt_file(segment([" All", b" \xff", " well."]))
EMPTY, CUT = attempt_file(), GOOD[:30]


def run(*files, speech=(), cap_seconds=100, **ladder):
    remaining = list(files)

    def make(chunk, decoding):
        return Attempt(
            chunk, decoding, check_attempt(remaining.pop(0), LocalSounds(speech=speech) if speech else None), 1.0, False
        )

    chunk = Chunk(
        index=4,
        track=0,
        language="en",
        pieces=[span(50_000, 60_000)],
        speech=[span(50_000, 60_000)] if "detect" in ladder else [],
    )
    result = conclude(climb(Ladder(make, lambda _: 1, 2, 1000, "", cap_seconds, **ladder), chunk))
    assert remaining == []
    return result


def accepted(result):
    return [index for index, attempt in enumerate(result.report.attempts) if attempt.accepted]


def test_a_good_attempt_is_the_only_one_and_lands_on_the_recordings_clock():
    assert [word.end_ms for word in run(GOOD).heard[0].words] == [50_400, 50_800, 51_200]


def test_an_unreadable_file_is_retried_with_the_same_settings():
    first, second = run(CUT, GOOD).report.attempts
    assert first.decoding == second.decoding


def test_once_other_settings_work_the_first_are_tried_again():
    assert accepted(run(CUT, CUT, CUT, GOOD, GOOD)) == [4]
    assert run(CUT, CUT, CUT, GOOD, CUT, CUT, CUT).heard[0].words[0].flags == ["retried"]


def test_a_loop_is_retried_with_other_settings():
    result = run(LOOP, GOOD)
    assert [attempt.decoding.timestamp_tokens for attempt in result.report.attempts] == [False, True]
    assert accepted(result) == [1]


def test_speech_without_text_is_retried_only_once():
    result = run(EMPTY, EMPTY, speech=[span(0, 9000)])
    assert [(doubt.start_ms, doubt.end_ms) for doubt in result.doubts] == [(50_000, 59_000)]


def test_then_in_halves():
    result = run(LOOP, LOOP, LOOP, GOOD, GOOD)
    assert accepted(result) == [3, 4]
    assert len(result.heard) == 2


def test_the_best_attempt_wins_not_the_last():
    assert accepted(run(LOOP, BAD_BYTE, LOOP, *[LOOP] * 4)) == [1]


def test_only_the_half_that_keeps_failing_is_a_gap():
    result = run(*[CUT] * 5, GOOD, CUT, CUT)
    assert [(gap.start_ms, gap.end_ms) for gap in result.gaps] == [(54_999, 60_000)]
    assert "chunk 4" in result.gaps[0].reason


def test_retries_stop_at_the_time_cap():
    assert len(run(LOOP, LOOP, cap_seconds=2).report.attempts) == 2


def test_text_that_was_cut_at_the_limit_is_halved_at_once_and_again_if_need_be():
    full = attempt_file(segment([f" w{number}" for number in range(220)], step_ms=20))
    assert accepted(run(full, full, GOOD, GOOD, GOOD)) == [2, 3, 4]


def test_retries_differ_without_timestamp_tokens_too():
    attempts = run(LOOP, LOOP, GOOD, writes_timestamps=lambda: False).report.attempts
    assert len({attempt.decoding for attempt in attempts}) == 3
    assert not any(attempt.decoding.timestamp_tokens for attempt in attempts)


@pytest.mark.parametrize(("probability", "language"), [(0.9, "cy"), (0.3, "en")])
def test_another_language_counts_only_if_the_engine_is_surer_of_that_text(probability, language):
    def words(probability):
        return attempt_file(segment([f" w{number}" for number in range(25)], probability=probability))

    result = run(words(0.3), words(probability), detect=lambda probes: [{"cy": 0.9, "en": 0.1} for _ in probes])
    assert [heard.chunk.language for heard in result.heard] == [language]


def test_a_sound_chunk_costs_no_probe():
    words = attempt_file(segment([f" w{number}" for number in range(25)]))
    probes = []
    run(words, detect=lambda asked: probes.extend(asked) or [])
    assert probes == []
