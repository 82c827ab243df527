import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightscribe.schemas.base import span
from nightscribe.schemas.chunk import Chunk
from nightscribe.schemas.transcript import Word
from nightscribe.stages.transcribe.placing import placed

PIECES = [span(1000, 2000), span(36_000, 40_000), span(70_000, 71_000)]
TALK = span(36_500, 39_500)


def seconds(timed, speech=(), faint=()):
    chunk = Chunk(index=0, track=0, language="en", pieces=PIECES, speech=[TALK, *speech], faint=list(faint))
    words = [Word(start_ms=end - 300, end_ms=end, text=text) for text, end in timed]
    return [word.start_ms // 1000 for word in placed(words, chunk)]


REST = [(" morning", 2400), (" to", 2800), (" all.", 3200)]


@pytest.mark.parametrize("false_alarm", [[], [span(1400, 1700)]], ids=["a hint", "sure"])
def test_a_first_word_on_a_false_alarm_goes_to_its_sentence(false_alarm):
    assert seconds([(" Good", 700), *REST], false_alarm) == [36, 37, 37, 37]


def test_so_does_a_last_word():
    assert seconds([(" We", 3600), (" all", 4000), (" do", 4400), (" agree.", 5600)]) == [38, 38, 39, 39]


@pytest.mark.parametrize("answer", [" No.", " No,", "好"])
def test_a_real_answer_stays_where_it_was_said(answer):
    assert seconds([(answer, 700), *REST], faint=[span(1400, 1700)])[0] == 1


@given(st.lists(st.tuples(st.sampled_from([" so", " yes.", "好"]), st.integers(1, 20)), unique_by=lambda word: word[1]))
def test_words_keep_their_order_and_lie_in_the_audio(timed):
    chunk = Chunk(index=0, track=0, language="en", pieces=PIECES, speech=[TALK])
    words = [Word(start_ms=300 * n - 300, end_ms=300 * n, text=text) for text, n in sorted(timed, key=lambda w: w[1])]
    found = placed(words, chunk)
    times = [time for word in found for time in (word.start_ms, word.end_ms)]
    assert ([word.text for word in found], times) == ([word.text for word in words], sorted(times))
    assert all(any(p.start_ms <= word.start_ms <= word.end_ms <= p.end_ms for p in PIECES) for word in found)
