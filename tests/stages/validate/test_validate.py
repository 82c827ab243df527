from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import attempt_file, segment, spaced

from nightscribe.schemas.base import span, subtract, union
from nightscribe.schemas.chunk import LocalSounds
from nightscribe.schemas.finding import Kind, Weight
from nightscribe.stages.validate import check
from nightscribe.stages.validate.repair import repair

HELLO = segment(spaced("Hello there, everyone."))


def check_attempt(data, speech=None, **sounds):
    return check.check_attempt(data, None if speech is None else LocalSounds(speech=speech, **sounds))


def kinds(checked):
    return [finding.kind for finding in checked.findings]


def text_of(checked, audio_ms=10_000):
    return "".join(word.text for word in repair(checked, audio_ms).words)


def test_a_sound_attempt_has_no_findings():
    checked = check_attempt(attempt_file(HELLO), [span(0, 1200)])
    assert checked.findings == []
    assert [(word.text, word.end_ms) for word in repair(checked, 10_000).words] == [
        (" Hello", 400),
        (" there,", 800),
        (" everyone.", 1200),
    ]


def test_a_bad_byte_is_reported_at_its_offset_and_the_rest_is_kept():
    data = attempt_file(segment(["你好", b"\xe4\xb8", "世界"]))
    checked = check_attempt(data)
    [finding] = checked.findings
    assert (finding.kind, finding.byte_offset) == (Kind.INVALID_UTF8, data.index(b"\xe4\xb8\xe4"))
    repaired = repair(checked, 10_000)
    assert text_of(checked) == "你好\ufffd世界"
    assert [word.flags for word in repaired.words] == [[], [], ["invalid_utf8"], [], []]
    assert repaired.repairs[0].original == "\\xe4\\xb8"


def test_a_character_split_between_segments_is_rejoined():
    data = "會議".encode()
    first, second = segment([data[:2], data[2:4]], 0, 1000), segment([data[4:]], 1000, 2000)
    checked = check_attempt(attempt_file(first, second, timestamp_tokens=True))
    assert kinds(checked) == [Kind.SPLIT_CHARACTER]
    assert text_of(checked) == "會議"


@pytest.mark.parametrize(
    ("damage", "kind"),
    [
        (lambda data: data[:-20], Kind.INVALID_JSON),
        (lambda data: b"", Kind.INVALID_JSON),
        (lambda data: data.replace(b'"end_ms":400', b'"end_ms":"400"'), Kind.INVALID_SCHEMA),
        (lambda data: data.replace(b'"end_ms":400', b'"end_ms":400.5'), Kind.INVALID_SCHEMA),
        (lambda data: data.replace(b'"language"', b'"tongue"'), Kind.INVALID_SCHEMA),
        (lambda data: data.replace(b"Hello", b"Jello"), Kind.DAMAGED_FILE),
        (lambda data: data.replace(b'"return_code":0', b'"return_code":-6'), Kind.ENGINE_FAILED),
    ],
)
def test_an_unusable_file(damage, kind):
    checked = check_attempt(damage(attempt_file(HELLO)))
    assert kind in kinds(checked)
    assert (checked.attempt, checked.weight) == (None, Weight.UNUSABLE)


@pytest.mark.parametrize(
    ("times", "problem"),
    [
        ([(-10, 500)], "negative"),
        ([(900, 500)], "ends before it starts"),
        ([(3000, 4000), (1000, 2000)], "out of order"),
        ([(20_000, 21_000)], "outside the audio"),
    ],
)
def test_impossible_segment_times(times, problem):
    segments = [segment([(f" word{start}", None)], start, end) for start, end in times]
    [finding] = check_attempt(attempt_file(*segments, timestamp_tokens=True)).findings
    assert finding.kind is Kind.IMPOSSIBLE_TIME
    assert problem in finding.message


@pytest.mark.parametrize("wrong_ms", [-20, 100, 25_000])
def test_an_impossible_word_time_is_flagged_and_moves_no_other_word(wrong_ms):
    checked = check_attempt(attempt_file(segment([(" one", 500), (" two", wrong_ms), (" three", 1500)])))
    assert kinds(checked) == [Kind.IMPOSSIBLE_TIME]
    repaired = repair(checked, 10_000)
    assert [(word.end_ms, word.flags) for word in repaired.words] == [(500, []), (500, ["impossible_time"]), (1500, [])]
    assert repaired.repairs[0].original == wrong_ms


def test_a_routine_overrun_is_clamped_and_flagged_and_its_value_kept():
    checked = check_attempt(attempt_file(segment([(" late", 11_640)])))
    repaired = repair(checked, 10_000)
    assert (repaired.words[0].end_ms, repaired.words[0].flags) == (10_000, ["overrun"])
    assert (repaired.repairs[0].original, repaired.repairs[0].repaired) == (11_640, 10_000)
    assert checked.weight is Weight.REPAIR


def test_mojibake_is_repaired_and_nothing_else_is_touched():
    checked = check_attempt(attempt_file(segment([" cafÃ©", " “R&amp;D”", "你好，", "世界！"])))
    assert kinds(checked) == [Kind.MOJIBAKE]
    assert text_of(checked) == " café “R&amp;D”你好，世界！"


def test_a_loop_that_could_not_have_been_said_is_left_out_and_recorded():
    checked = check_attempt(attempt_file(segment(spaced("So " + "thank you " * 20), step_ms=20)))
    repaired = repair(checked, 10_000)
    assert checked.weight is Weight.RETRY
    assert text_of(checked) == " So thank you"
    assert repaired.repairs[0].original == " thank you" * 19
    assert "repeated itself" in repaired.doubts[0].reason


def test_a_chant_at_a_human_pace_is_kept_and_flagged():
    checked = check_attempt(attempt_file(segment(spaced("we want more " * 5))))
    assert text_of(checked) == " we want more" * 5
    assert repair(checked, 10_000).words[-1].flags == ["loop"]


@pytest.mark.parametrize(("repeats", "step_ms"), [(16, 500), (73, 130)])
def test_a_loop_that_the_engine_cut_off_is_left_out_at_any_pace(repeats, step_ms):
    tokens = spaced("So " + "we want more " * repeats)
    checked = check_attempt(attempt_file(segment(tokens, step_ms=step_ms), audio_ms=29_000), [span(0, 29_000)])
    assert text_of(checked, 29_000) == " So we want more"
    assert not subtract([span(2500, 29_000)], union(repair(checked, 29_000).doubts))


def test_a_stop_in_a_loop_of_no_words_is_noticed_too():
    checked = check_attempt(attempt_file(segment([" Well", *["."] * 48], step_ms=100), audio_ms=29_000))
    assert Kind.TOKEN_LIMIT in kinds(checked)
    assert max(doubt.end_ms for doubt in repair(checked, 29_000).doubts) == 29_000


@pytest.mark.parametrize("retry", [{"timestamp_tokens": True}, {"temperature": 0.3}])
def test_a_long_chant_is_kept_from_a_retry_which_is_never_stopped(retry):
    chant = segment(spaced("we want more " * 16), end_ms=20_000)
    assert text_of(check_attempt(attempt_file(chant, audio_ms=20_000, **retry)), 20_000) == " we want more" * 16


def test_ordinary_repeats_are_no_loop():
    assert check_attempt(attempt_file(segment(spaced("no no no no, I said it, I said it")))).findings == []


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("[Music] Hello.", " Hello."),
        ("Hello. (upbeat music)", " Hello."),
        ("♪ [BLANK_AUDIO]", ""),
        ("(speaking in foreign language)", ""),
        ("*coughs* So.", " So."),
        ("It is f***ing wrong, this s*** is 5 * 3 or 2 * 4.", " It is f***ing wrong, this s*** is 5 * 3 or 2 * 4."),
        ("Agreed. (Except for the Berlin office.) Next.", " Agreed. (Except for the Berlin office.) Next."),
        ("The plan (our second) stands.", " The plan (our second) stands."),
    ],
)
def test_tags_are_not_speech(written, kept):
    assert text_of(check_attempt(attempt_file(segment(spaced(written))))) == kept


@pytest.mark.parametrize(
    ("speech", "probability", "kind", "kept"),
    [
        ([], 0.9, Kind.LITTLE_SPEECH, " Thanks."),
        ([span(0, 400)], 0.2, Kind.LOW_CONFIDENCE, " Thanks."),
        ([], 0.2, Kind.NOT_SPEECH, ""),
    ],
)
def test_text_goes_only_when_detector_and_engine_both_doubt_it(speech, probability, kind, kept):
    checked = check_attempt(attempt_file(segment([" Thanks."], probability=probability)), speech)
    assert (kinds(checked), text_of(checked)) == ([kind], kept)


def test_a_lone_answer_is_kept_however_unsure_the_engine_is():
    checked = check_attempt(attempt_file(segment([" No."], probability=0.1)), [], faint=[span(100, 200)])
    assert (kinds(checked), text_of(checked)) == ([Kind.LITTLE_SPEECH], " No.")


@pytest.mark.parametrize(
    ("sounds", "doubts"),
    [
        ({"speech": [span(0, 2400)]}, [(1500, 2400)]),
        ({"speech": [span(0, 1800)]}, []),
        ({"speech": [span(0, 1200)], "faint": [span(5000, 5100)]}, [(5000, 5100)]),
        ({"speech": [span(0, 1200)], "loud": [span(4000, 6000)]}, [(4000, 6000)]),
        ({"speech": [span(0, 1200), span(1400, 1600)], "pieces": [span(0, 1300), span(1300, 1700)]}, [(1400, 1600)]),
    ],
    ids=["four words' room", "a word's soft end", "an answer", "laughter", "an answer across a dropped pause"],
)
def test_short_sound_without_text_is_a_doubt_and_costs_no_retry(sounds, doubts):
    checked = check_attempt(attempt_file(HELLO), **sounds)
    assert [(doubt.start_ms, doubt.end_ms) for doubt in repair(checked, 10_000).doubts] == doubts
    assert checked.weight <= Weight.FLAG


@pytest.mark.parametrize(("written", "doubts"), [("[Music]", 0), ("[BLANK_AUDIO]", 1)])
def test_only_the_engines_word_for_music_settles_a_false_alarm(written, doubts):
    checked = check_attempt(attempt_file(segment(spaced(written))), [span(3000, 3400)])
    assert len(repair(checked, 10_000).doubts) == doubts


@pytest.mark.parametrize(("probability", "count", "is_kept"), [(0.55, 10, False), (0.8, 10, True), (0.55, 2, True)])
def test_a_guess_at_a_distant_murmur_becomes_a_doubt(probability, count, is_kept):
    data, voice = attempt_file(segment([f" w{n}" for n in range(count)], probability=probability)), span(0, 400 * count)
    repaired = repair(check_attempt(data, [voice], distant=[voice]), 10_000)
    assert (bool(repaired.words), bool(repaired.doubts)) == (is_kept, not is_kept)


def test_the_near_speakers_words_beside_a_murmur_stay():
    near, far = segment(spaced("We will not sign."), probability=0.99), [f" w{number}" for number in range(10)]
    data = attempt_file(near, segment(far, 1600, probability=0.45), segment([" No."], 5600, probability=0.99))
    assert text_of(check_attempt(data, [span(0, 6000)], distant=[span(1500, 6100)])) == " We will not sign. No."


@pytest.mark.parametrize(
    ("counts", "step_ms", "decoding", "is_cut"),
    [
        ([219], 130, {"timestamp_tokens": True}, True),
        ([52, 52, 52, 56], 130, {"timestamp_tokens": True}, True),
        ([219], 130, {}, False),
        ([200], 145, {"beam_size": 2}, True),
        ([130], 110, {"beam_size": 2}, True),
        ([150], 195, {"beam_size": 2}, False),
    ],
)
def test_the_token_limit_counts_timestamps_and_beams_that_gave_up(counts, step_ms, decoding, is_cut):
    starts = [sum(counts[:index]) for index in range(len(counts) + 1)]
    segments = [
        segment([f" w{n}" for n in range(first, stop)], first * step_ms, stop * step_ms, step_ms)
        for first, stop in pairwise(starts)
    ]
    assert (Kind.TOKEN_LIMIT in kinds(check_attempt(attempt_file(*segments, audio_ms=29_900, **decoding)))) == is_cut


def test_long_speech_without_text_becomes_a_doubt():
    checked = check_attempt(attempt_file(HELLO), [span(0, 9000)])
    assert checked.weight is Weight.RETRY_ONCE
    assert [(doubt.start_ms, doubt.end_ms) for doubt in repair(checked, 10_000).doubts] == [(1700, 9000)]


def test_the_engines_silent_token_limit_is_noticed():
    checked = check_attempt(attempt_file(segment([f" w{number}" for number in range(220)], step_ms=40)))
    assert kinds(checked) == [Kind.TOKEN_LIMIT]


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("Kestrel, Orion, Vega, Lyra.", ""),
        ("Orion, Vega.", ""),
        ("New York Stock Exchange", " New York Stock Exchange"),
        ("Ask about Orion and Vega.", " Ask about Orion and Vega."),
    ],
)
def test_a_recited_glossary_is_not_speech(written, kept):
    data = attempt_file(segment(spaced(written)), prompt=" Kestrel, Orion, Vega, Lyra, New York Stock Exchange.")
    assert text_of(check_attempt(data, [span(0, 1500)] if kept else [])) == kept


@given(st.text('ab c,.é會議，。「」😀"\\\n', max_size=24), st.lists(st.integers(0, 60), max_size=6))
def test_however_text_is_split_into_tokens_no_character_is_lost(text, cuts):
    data = text.encode()
    edges = sorted({0, len(data), *(min(cut, len(data)) for cut in cuts)})
    tokens = [data[start:stop] for start, stop in zip(edges, edges[1:], strict=False)]  # noqa: RUF007
    checked = check_attempt(attempt_file(segment(tokens)))
    assert Kind.INVALID_UTF8 not in kinds(checked)
    assert "".join(word.text for word in checked.words) == text.rstrip()


@given(st.lists(st.tuples(st.binary(max_size=5), st.none() | st.integers(-1000, 40_000)), max_size=20), st.booleans())
def test_whatever_the_engine_returns_repaired_words_are_valid_and_in_order(tokens, timestamp_tokens):
    words = repair(check_attempt(attempt_file(segment(tokens), timestamp_tokens=timestamp_tokens), []), 10_000).words
    times = [0, *(time for word in words for time in (word.start_ms, word.end_ms)), 10_000]
    assert times == sorted(times)
    assert all(word.text.encode() for word in words)


@given(st.integers(0, 10_000), st.integers(0, 255))
def test_a_changed_byte_never_changes_the_text_unnoticed(position, value):
    data = bytearray(attempt_file(HELLO))
    data[position % len(data)] = value
    checked = check_attempt(bytes(data))
    assert checked.findings or text_of(checked) == " Hello there, everyone."
