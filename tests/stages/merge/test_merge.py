import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightscribe.schemas.base import span
from nightscribe.schemas.chunk import Chunk
from nightscribe.schemas.run import ChunkReport
from nightscribe.schemas.transcript import Gap, Word
from nightscribe.stages.merge.merge import merge
from nightscribe.stages.merge.punctuation import polish
from nightscribe.stages.text.chinese import prevailing_script, to_script
from nightscribe.stages.text.words import WORD
from nightscribe.stages.transcribe.result import ChunkResult, Heard


def words(text, start_ms, step_ms=300):
    starts = range(start_ms, 10**9, step_ms)
    return [
        Word(text=word, start_ms=at, end_ms=at + step_ms) for word, at in zip(WORD.findall(text), starts, strict=False)
    ]


def result(pieces, heard, gaps=(), language="en", speech=()):
    chunk = Chunk(index=0, track=0, language=language, pieces=[span(*piece) for piece in pieces], speech=list(speech))
    report = ChunkReport(start_ms=0, end_ms=0, index=0, track=0, language=language, attempts=[])
    return ChunkResult([] if gaps else [Heard(chunk, heard)], list(gaps), [], report)


def across_a_seam(earlier, later):
    return merge([result([(0, 10_000)], earlier), result([(9000, 20_000)], later)], 20_000)


def texts(segments):
    return [segment.text for segment in segments]


def test_words_in_the_overlap_are_marked_and_their_segment_is_split():
    transcript = across_a_seam(
        words(" We ship on Friday morning.", 8400), words(" friday, Morning if all goes well.", 9300)
    )
    assert texts(transcript.spoken) == ["We ship on Friday morning.", "if all goes well."]
    assert [(s.text, s.duplicate_of) for s in transcript.segments if s.duplicate_of is not None] == [
        ("friday, Morning", 0)
    ]


def test_chinese_is_matched_by_character_across_scripts():
    transcript = across_a_seam(words("我們下週開會議", 7800), words("开会议再讨论", 9000))
    assert texts(transcript.spoken) == ["我們下週開會議", "再讨论"]


def test_a_phrase_really_said_twice_is_kept_twice():
    transcript = across_a_seam(words(" Thank you.", 8700), words(" Thank you. Next point.", 9700))
    assert texts(transcript.spoken) == ["Thank you.", "Thank you.", "Next point."]


def test_a_phrase_said_twice_and_heard_once_more_in_the_overlap_is_kept_twice():
    transcript = across_a_seam(words(" Thank you.", 9300), words(" Thank you. Thank you.", 9300))
    assert texts(transcript.spoken) == ["Thank you.", "Thank you."]


def test_a_model_that_aligns_badly_still_gets_its_seam_marked():
    transcript = across_a_seam(words(" we ship on Friday", 7900), words(" ship on Friday then", 9100))
    assert texts(transcript.spoken) == ["we ship on Friday", "then"]


def test_nothing_is_marked_where_chunks_do_not_overlap():
    transcript = merge(
        [result([(0, 10_000)], words(" Yes.", 9700)), result([(10_000, 20_000)], words(" Yes.", 10_000))], 20_000
    )
    assert texts(transcript.spoken) == ["Yes.", "Yes."]


def test_overlap_text_that_differs_stays_and_is_flagged():
    transcript = across_a_seam(words(" a big cat", 8900), words(" pig hat", 9200))
    assert [(segment.text, segment.flags) for segment in transcript.spoken] == [
        ("a big cat", ["overlap"]),
        ("pig hat", ["overlap"]),
    ]


def test_no_segment_stretches_across_a_dropped_pause():
    heard = words(" one two", 400) + words(" three four", 2100)
    assert texts(merge([result([(0, 1000), (2100, 4000)], heard)], 4000).segments) == ["one two", "three four"]


def test_segments_are_about_a_sentence_long():
    assert texts(merge([result([(0, 9000)], words(" Ask Dr. Lee. Why? Now.", 0))], 9000).segments) == [
        "Ask Dr. Lee.",
        "Why?",
        "Now.",
    ]
    assert max(s.length_ms for s in merge([result([(0, 30_000)], words(" on" * 95, 0))], 30_000).segments) <= 12_000


def test_a_gap_is_what_no_neighbour_heard():
    failed = result([(9000, 20_000)], [], gaps=[Gap(start_ms=9000, end_ms=20_000, reason="crash")])
    transcript = merge([result([(0, 10_000)], words(" Hello.", 0)), failed], 20_000)
    assert (transcript.status, transcript.gaps) == ("partial", [Gap(start_ms=10_000, end_ms=20_000, reason="crash")])


@given(st.lists(st.sampled_from([" yes", " no", " well.", " so,"]), min_size=60, max_size=60), st.integers(-100, 100))
def test_marking_restores_what_was_said_and_deletes_nothing(said, drift_ms):
    everything = words("".join(said), 0)
    earlier = [word for word in everything if word.end_ms <= 10_000]
    later = [
        Word(text=word.text, start_ms=word.start_ms + drift_ms, end_ms=word.end_ms + drift_ms)
        for word in everything
        if word.start_ms >= 9000
    ]
    transcript = across_a_seam(earlier, later)
    assert sum(len(segment.words) for segment in transcript.segments) == len(earlier) + len(later)
    assert [word.text for segment in transcript.spoken for word in segment.words] == said
    assert {s.duplicate_of for s in transcript.segments} - {None} <= {s.id for s in transcript.spoken}


@pytest.mark.parametrize(
    "text",
    ["范經理說余小姐會來", "游先生不要干預里長的決定", "皇后在台北吃麵", "請范經理確認API的設計", "高峰會議的群組"],
)
def test_traditional_text_is_left_as_it_is(text):
    assert to_script(text, "Hant") == text


@pytest.mark.parametrize(
    ("text", "script", "converted"),
    [
        ("我们以后在这里开会", "Hant", "我們以後在這裡開會"),
        ("范經理說，这个计划没问题", "Hant", "范經理說，這個計劃沒問題"),
        ("线上和面对面都可以，中午吃面", "Hant", "線上和面對面都可以，中午吃麵"),
        ("我們以後在這裡開會", "Hans", "我们以后在这里开会"),
        ("乾隆的著作很显著", "Hans", "乾隆的著作很显著"),
    ],
)
def test_converting_between_scripts(text, script, converted):
    assert to_script(text, script) == converted


def test_the_prevailing_script():
    assert [prevailing_script(text) for text in ("我們開會这", "我们开会這")] == ["Hant", "Hans"]


def test_unpunctuated_chinese_is_punctuated_at_its_pauses_and_english_terms_stay():
    heard = words("我们今天讨论预算", 0) + words("然后再看网站进度", 2900) + words("下周发布 API", 6500)
    speech = [span(0, 2400), span(2900, 5300), span(6500, 8000)]
    polished = polish(result([(0, 9000)], heard, language="zh", speech=speech).heard[0], "Hans", None)
    assert "".join(word.text for word in polished.words) == "我们今天讨论预算，然后再看网站进度。下周发布API。"


def punctuated(*runs, pause_ms=800):
    """Each run is followed by a pause."""
    heard, speech, start_ms = [], [], 0
    for run in runs:
        heard += words(run, start_ms)
        speech.append(span(start_ms, heard[-1].end_ms))
        start_ms = heard[-1].end_ms + pause_ms
    polished = polish(result([(0, start_ms)], heard, language="zh", speech=speech).heard[0], "Hans", None)
    return "".join(word.text for word in polished.words)


@pytest.mark.parametrize(
    ("runs", "right"),
    [
        (["我妈妈是化学老师然后我", "的爸爸是一位历史老师"], "然后我的爸爸"),
        (["你现在还在忙找工作这件事是", "吗你觉得这边怎么样"], "这件事是吗？你觉得"),
        (["大多数人都去一些商场里面 I", " like hot pot 所以我常常去"], "I like hot pot"),
        (["我们下个星期再来讨", "论这个项目的预算问题"], "讨论"),
        (["这是一个 efficient 的方式, 对吧?"], "这是一个efficient的方式，对吧？"),
        (["不是 我要去"], "不是，我要去。"),
        (["张三 李四 王五 都来了"], "张三，李四，王五，都来了。"),
        (["价格是 100. 然后呢 I like it. 你明天来吗"], "价格是100。然后呢I like it。你明天来吗？"),
        (["可以 那就这样,我们明天再说。"], "那就这样，我们明天再说。"),
    ],
)
def test_a_pause_in_mid_sentence_gets_no_mark_and_the_models_own_marks_stay(runs, right):
    assert right in punctuated(*runs)


@given(
    st.lists(
        st.lists(st.sampled_from(["我们", "讨论", "的", "了", "吗", "预算", " plan", " 所以"]), min_size=1, max_size=9),
        min_size=1,
        max_size=6,
    )
)
def test_no_mark_falls_inside_a_word_or_before_a_particle_and_no_letter_changes(runs):
    text = punctuated(*map("".join, runs))
    assert re.sub(r"\W", "", text) == re.sub(r"\W", "", "".join(map("".join, runs)))
    assert not re.search(r"[我讨预所]\W|\W[的了吗]|[^a-z] [^a-z]|plan[，。？]plan|[，。？] ", text.strip())
