import pytest
from support import attempt_file, parakeet_file, segment, spaced

from nightscribe.schemas.base import span
from nightscribe.schemas.chunk import Chunk, LocalSounds
from nightscribe.stages.engines.parakeet.provider import ParakeetBuild
from nightscribe.stages.engines.provider import Wishes
from nightscribe.stages.engines.whisper.rungs import whisper_rungs
from nightscribe.stages.transcribe.attempts import Attempt
from nightscribe.stages.transcribe.ladder import Ladder, Listener, climb
from nightscribe.stages.transcribe.result import conclude
from nightscribe.stages.validate.check import check_attempt

GOOD = attempt_file(segment(spaced("All is well.")))
LOOP = attempt_file(segment(spaced("again " * 30), step_ms=20))
BAD_BYTE = attempt_file(segment([" All", b" \xff", " well."]))
EMPTY, CUT = attempt_file(), GOOD[:30]


def run(*files, speech=(), cap_seconds=100, writes_timestamps=lambda: True, models=("whisper",), **ladder):
    remaining = list(files)

    def listener(model):
        def make(chunk, decoding):
            checked = check_attempt(remaining.pop(0), LocalSounds(speech=speech) if speech else None)
            return Attempt(chunk, decoding, checked, 1.0, False, model)

        rungs = ParakeetBuild().rungs if model == "parakeet" else whisper_rungs
        return Listener(make, lambda _: rungs(Wishes(1, 2, "", False, writes_timestamps)), lambda _: True)

    whole = [span(50_000, 60_000)]
    chunk = Chunk(
        index=4, track=0, language="en", pieces=whole, speech=whole if "detect" in ladder or models[1:] else []
    )
    result = conclude(climb(Ladder(lambda _: map(listener, models), 1000, cap_seconds, **ladder), chunk))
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


def test_parakeet_hears_missing_speech_again_in_halves_and_only_then_does_whisper():
    nothing, full = parakeet_file(""), parakeet_file("We all agree that it is good and so we go on with it.")
    both = {"models": ("parakeet", "whisper"), "speech": [span(0, 5000)]}
    assert [each.model for each in run(nothing, full, full, **both).report.attempts] == ["parakeet"] * 3
    result = run(nothing, nothing, nothing, attempt_file(segment([f" w{n}" for n in range(12)])), **both)
    assert [each.model for each in result.report.attempts if each.accepted] == ["whisper"]


def test_a_chunk_in_the_wrong_language_goes_to_whisper_or_stays_flagged():
    russian = parakeet_file("Всё хорошо.")
    result = run(russian, GOOD, models=("parakeet", "whisper"))
    assert [word.text for word in result.heard[0].words] == [" All", " is", " well."]
    assert run(russian, models=("parakeet",)).heard[0].words[0].flags == ["other_language"]
