"""transcript.txt, SRT and VTT."""

import re
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st
from results import timed

from nightscribe.schemas.transcript import Gap
from nightscribe.stages.export.subtitles import cues_of
from nightscribe.stages.export.transcript import to_text

PIECES = ["we", "budget,", "agreed.", "internationalisation", "x" * 60, "会议", "讨论了预算，", "好。", "😀"]


def test_paragraphs_follow_speakers_and_show_gaps_and_doubts():
    transcript = timed(("Ann", "Hello."), ("Ann", "Shall we?"), ("Bob", "Yes."), ("Bob", "Go on."))
    transcript.segments[1].flags.append("low_confidence")
    transcript.gaps.append(Gap(start_ms=3500, end_ms=4100, reason="crash"))
    assert to_text(transcript).split("\n\n") == [
        "[00:00:00] Ann: Hello. Shall we? (?)",
        "[00:00:02] Bob: Yes.",
        "[00:00:03] [Gap 00:00:03–00:00:04: crash]",
        "[00:00:04] Bob: Go on.\n",
    ]


def test_cues_and_lines_break_at_punctuation():
    english = timed(
        "When the review is over, we will move the launch to March, and tell all of our customers about it."
    )
    assert [cue.text for cue in cues_of(english)] == [
        "When the review is over,\nwe will move the launch to March,",
        "and tell all of our customers about it.",
    ]
    chinese = timed("新版应用的功能都做完了，但是支付页面还有两个问题。", language="zh")
    assert [cue.text for cue in cues_of(chinese)] == ["新版应用的功能都做完了，\n但是支付页面还有两个问题。"]


def test_unpunctuated_chinese_is_not_cut_inside_a_word():
    [cue] = cues_of(timed("我们今天下午要去图书馆讨论明年的预算和人员安排", language="zh"))
    assert cue.text.split("\n")[0].endswith(("图书馆", "讨论"))


def test_japanese_is_not_cut_inside_a_word():
    text = "来週の ミーティングでは 新しい プロジェクトの スケジュールに ついて 話し合いたいと 思っています"
    words = text.split()
    for skipped in range(3):
        lines = [
            line for cue in cues_of(timed("".join(words[skipped:]), language="ja")) for line in cue.text.split("\n")
        ]
        assert len(lines) > 1 and all(line.endswith(tuple(words)) for line in lines), lines


@given(
    st.lists(
        st.tuples(st.sampled_from([None, "Ann", "范" * 30]), st.lists(st.sampled_from(PIECES), min_size=1)), max_size=6
    ),
    st.lists(st.integers(0, 5000), min_size=6, max_size=6),
    st.booleans(),
)
def test_cues_keep_every_letter_and_their_limits_however_people_talk_over_each_other(turns, early, has_words):
    transcript = timed(*((speaker, " ".join(words)) for speaker, words in turns))

    def moved(item, by):
        return item.model_copy(update={"start_ms": item.start_ms - by, "end_ms": item.end_ms - by})

    for number, segment in enumerate(transcript.segments):
        by = min(early[number], segment.start_ms)
        words = [moved(word, by) for word in segment.words] * has_words
        transcript.segments[number] = moved(segment, by).model_copy(update={"words": words})
    found = cues_of(transcript)
    assert all(first.end_ms <= second.start_ms for first, second in pairwise(found))
    for cue in found:
        lines = cue.text.split("\n")
        assert 0 <= cue.start_ms < cue.end_ms <= min(cue.start_ms + 7000, transcript.duration_ms)
        assert len(lines) <= 2 and all(0 < len(line) + len(re.findall("[一-鿿]", line)) <= 42 for line in lines)
    shown = "".join(re.sub(r"^(Ann|范+…): |\s", "", cue.text) for cue in found)
    assert sorted(shown) == sorted("".join(word for _, words in turns for word in words))
