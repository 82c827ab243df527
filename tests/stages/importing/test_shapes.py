"""A transcript is read by the shape that the whole file has."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shapes import SHAPES, Said

from nightscribe.schemas.errors import NightscribeError
from nightscribe.stages.importing.reading.read import read_file
from nightscribe.stages.importing.reading.turns import Hints

NAMES = ["Ann Lee", "Bob", "Sam van der Berg", "Lucía Ibáñez", "王小明", "김하늘", "Dr. Ito", "Speaker 7", "Will May"]
SENTENCES = [
    "We meet at 10:30.",
    "The plan is simple: sell it.",
    "10:30 works for me.",
    "R&D needs 2 weeks.",
    "It takes 5 minutes.",
    "我们三点半开会。",
    "Yes.",
    "NOTE that it costs 40k.",
]


@st.composite
def meetings(draw):
    """The first two speak again, as somebody does in any meeting."""
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=5, unique=True))
    order = [*names[:2], *draw(st.lists(st.sampled_from(names), max_size=8)), *names[:2]]
    meeting, second = [], 0
    for name in order:
        meeting.append(Said(second, name, draw(st.sampled_from(SENTENCES))))
        second += draw(st.integers(3, 700))
    return meeting


def read(folder, content, suffix=".txt", **hints):
    (path := folder / f"a{suffix}").write_bytes(content if isinstance(content, bytes) else content.encode())
    notes = []
    return read_file(path, None, notes.append, Hints(**hints)).transcript, " ".join(notes)


def turns(transcript):
    return [(None if s.has_estimated_time else s.start_ms // 1000, s.speaker, s.text) for s in transcript.segments]


@pytest.mark.parametrize("name", SHAPES)
@settings(max_examples=25)
@given(meeting=meetings())
def test_a_meeting_in_any_shape_reads_back_the_same(tmp_path_factory, name, meeting):
    shape, order = SHAPES[name], list(dict.fromkeys(said.speaker for said in meeting))
    transcript, _ = read(tmp_path_factory.mktemp("shape"), shape.write(meeting), shape.suffix)
    assert turns(transcript) == [
        (second if shape.has_times else None, who if shape.has_names else f"Speaker {order.index(who) + 1}", text)
        for second, who, text in meeting
    ]


PIECES = [
    "\n",
    "\n\n",
    " ",
    "Ann",
    "王明",
    ":",
    "：",
    "[",
    "]",
    "(",
    ")",
    "0:05",
    "10:02:11",
    " --> ",
    "**",
    "//",
    "\t",
]
PIECES += ["WEBVTT", "NOTE", "1 minute", "2026-03-02", "PM", "|", "From ", "{", '"', "<v ", ">", "٣", "²", "-", "."]


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join),
    st.sampled_from([".txt", ".txt", ".md", ".vtt", ".csv", ".html", ".json", ".ass"]),
)
def test_random_text_is_read_or_refused(tmp_path_factory, text, suffix):
    with suppress(NightscribeError):
        segments = read(tmp_path_factory.mktemp("random"), text, suffix)[0].segments
        assert all(each.text and each.start_ms >= 0 for each in segments)


TALK = "Ann: Good morning.\nBob: Here is the figure.\n{}\nAnn: Thank you.\nBob: Good.\n"


@pytest.mark.parametrize(
    "line",
    [
        "Budget: 40k",
        "Venue: the school gym",
        "10:30 works for me.",
        "The point is this: we wait.",
        "预算：四万",
        "Q3: 12%",
    ],
)
def test_a_line_that_breaks_the_shape_is_the_last_speakers(tmp_path, line):
    assert turns(read(tmp_path, TALK.format(line))[0])[2] == (None, "Bob", line)


@pytest.mark.parametrize("line", ["Lunch 12:30", "We meet at 10:30", "10:30", "Cara: I saw it.", "It takes 2 minutes"])
def test_speech_under_a_heading_stays_speech(tmp_path, line):
    text = f"Ann 00:01\nHello.\n\nBob 00:09\nListen.\n{line}\nThat is all.\n\nAnn 00:20\nFine.\n\nBob 00:30\nYes.\n"
    assert turns(read(tmp_path, text)[0])[2:4] == [(None, "Bob", line), (None, "Bob", "That is all.")]


def test_a_label_that_may_go_either_way_is_named_with_the_flag_that_settles_it(tmp_path):
    text = TALK.format("Cara: sounds good")
    transcript, notes = read(tmp_path, text)
    assert (transcript.segments[2].speaker, "--speaker Cara" in notes) == ("Bob", True)
    transcript, notes = read(tmp_path, text, speakers=("cara",))
    assert (turns(transcript)[2], notes) == ((None, "Cara", "sounds good"), "")
    assert read(tmp_path, TALK.format("Acme: They pay."), not_speakers=("Acme",))[0].segments[2].speaker == "Bob"


def test_a_name_in_capitals_is_the_same_person(tmp_path):
    assert {each.speaker for each in read(tmp_path, TALK.format("ANN: So.\nANN: No.\nANN: Yes."))[0].segments} == {
        "Ann",
        "Bob",
    }


def test_either_colon_in_chinese(tmp_path):
    transcript, _ = read(tmp_path, "王明:大家好。\n李华：好的。\n方案：先搬仓库\n陈静:3点见。\n王明：好。\n李华:再见。")
    assert [each.speaker for each in transcript.segments] == ["王明", "李华", "李华", "陈静", "王明", "李华"]


@pytest.mark.parametrize(
    ("stamps", "times", "seconds", "flag"),
    [
        (["10:02", "10:02", "10:04"], None, [0, 0, 120], "--times elapsed"),
        (["10:02", "10:20", "10:50"], None, [602, 620, 650], "--times clock"),
        (["10:02", "10:20", "10:50"], "clock", [0, 1080, 2880], ""),
        (["01:10:00", "01:10:30", "01:11:00"], "elapsed", [4200, 4230, 4260], ""),
        (["11:59 AM", "12:01 PM", "1:00 PM"], None, [0, 120, 3660], ""),
        (["12:59:50", "1:00:05", "1:00:20"], None, [0, 15, 30], "--times elapsed"),
        (["0:10", "40:00", "0:05"], None, [10, 2400, None], ""),
    ],
)
def test_times_of_day_count_from_the_first(tmp_path, stamps, times, seconds, flag):
    said = "Ann: We have a good many things to get through before the end of this month, as you know."
    transcript, notes = read(tmp_path, "".join(f"[{stamp}] {said}\n" for stamp in stamps), times=times)
    assert ([turn[0] for turn in turns(transcript)], flag in notes, bool(notes)) == (seconds, True, bool(flag))


def test_words_said_at_once_go_to_their_own_speaker(tmp_path):
    text = "S00: [00:00:00] It is dear. //S01: Oh no. // We wait.\n\nS01: [00:00:09] Yes.\n"
    assert [turn[1:] for turn in turns(read(tmp_path, text)[0])][:3] == [
        ("S00", "It is dear."),
        ("S01", "Oh no."),
        ("S00", "We wait."),
    ]


def test_a_direct_message_stays_out_of_the_meeting(tmp_path):
    text = "09:00:01 From Ann to Everyone:\n\tHello.\n09:00:09 From Bob to Ann(Direct Message):\n\tHe is a bore.\n"
    transcript, notes = read(tmp_path, text + "09:00:20 From Bob to Everyone:\n\tHi.\n")
    assert (turns(transcript), "1 direct message" in notes) == ([(0, "Ann", "Hello."), (19, "Bob", "Hi.")], True)


def test_speech_before_the_first_time_is_no_header(tmp_path):
    text = "good morning today is about the vans\n\n00:00:41\nwe lease two\n\n00:01:23\nthank you\n"
    assert [turn[0] for turn in turns(read(tmp_path, text)[0])] == [None, 41, 83]


def test_channels_are_speakers_and_their_sentences_stay_whole(tmp_path):
    def channel(*words):
        return {"alternatives": [{"words": [{"word": word, "start": at, "end": at + 0.2} for at, word in words]}]}

    content = {"results": {"channels": [channel((0, "We"), (0.6, "wait.")), channel((0.3, "Mhm."))]}}
    assert turns(read(tmp_path, json.dumps(content), ".json")[0]) == [
        (0, "Speaker 1", "We wait."),
        (0, "Speaker 2", "Mhm."),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"status": "error", "error": "no audio", "audio_url": "x"}, "no audio"),
        ({"monologues": []}, "Export it as VTT"),
    ],
)
def test_json_that_holds_no_transcript_says_so(tmp_path, content, message):
    with pytest.raises(NightscribeError, match=message):
        read(tmp_path, json.dumps(content), ".json")


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Sí, la de Valencia es más barata.", "es"),
        ("종이 상자는 어떤가요?", "ko"),
        ("来週の会議は東京で行います。", "ja"),
        ("我们下周 review 一下 roadmap 和 budget。", "zh"),
        ("Wir kaufen morgen den Drucker.", "de"),
        ("We buy it.", "en"),
    ],
)
def test_the_language_of_a_few_words(tmp_path, text, language):
    assert read(tmp_path, text)[0].language == language


def test_a_turn_may_be_nothing_but_a_time_and_a_programs_remark_is_no_turn(tmp_path):
    remark = "ACTION ITEM: Send the logo - WATCH: https://example.com/share/x"
    text = f"[Ann] 10:00:00\nWhen?\n{remark}\n\n[Bob] 10:00:05\n10:30\n\n[Ann] 10:00:09\nGood.\n"
    assert turns(read(tmp_path, text)[0]) == [(0, "Ann", "When?"), (5, "Bob", "10:30"), (9, "Ann", "Good.")]


@pytest.mark.parametrize(
    ("text", "speakers"),
    [
        (
            "Host: How was it?\nParticipant: Good.\nHost: And now?\nParticipant: We wait.",
            "Host Participant Host Participant",
        ),
        ("Bob\n10:00 AM\nHello.\nYou\n10:01 AM\nHi.\nBob\n10:02 AM\nGood.\nYou\n10:03 AM\nYes.", "Bob You Bob You"),
        (
            "[张伟] 10:00:03\n大家好。\n[王芳的iPhone] 10:00:10\n好的。\n[张伟] 10:00:20\n散会。",
            "张伟 王芳的iPhone 张伟",
        ),
        (
            "张伟 00:01\n开始。\n\n李娜 00:09\n嗯。\n\n张伟 00:20\n好的，明天上午 10:30\n\n王芳 00:25\n行。",
            "张伟 李娜 张伟 王芳",
        ),
        (
            "Date: 2026-03-02\nChair: Ann Lee\nMinutes: Bob Ray\nAnn: morning all\nBob: hi\nAnn: so\nBob: yes",
            "Ann Bob Ann Bob",
        ),
        (
            "會議地點：三樓\n主席：陳大文\n紀錄：林小美\n主席：開始吧。\n林小美：好的。\n主席：散會。",
            "主席 林小美 主席",
        ),
        (
            "Ann  0:01\nHi.\nBob  0:09\nHi.\nAnn  0:20\nThanks.\nSummary\nThe team met.\n- Bob will write.",
            "Ann Bob Ann",
        ),
        ("# Talk\n**Ann:** Hi.\n**Bob:** Hi.\n## Budget\n**Ann:** So.\n## Action items\n- Cy: book it.", "Ann Bob Ann"),
        ("发言人1 00:03 大家好。\n发言人2 00:09 你好。\n发言人1 00:15 开始吧。", "发言人1 发言人2 发言人1"),
        ("Ann  0:01\nHi.\n\nBob  0:09\nHi.\n\nPowered by Notta.ai", "Ann Bob"),
        ("Date: 2026-03-02\nAnn: Hello\nBob: Morning\nAnn: so\nBob: yes", "Ann Bob Ann Bob"),
        ("Ann - Good morning.\nBob - Hello - all of you.\nAnn - So.", "Ann Bob Ann"),
        ("00:00:03 Ann  Good morning.\n00:00:09 Bob  Hello.\n00:00:15 Ann  So.", "Ann Bob Ann"),
        ("[0.00s -> 4.20s] Good morning.\n[4.20s -> 6.00s] Hello.", "None None"),
        ("1\n00:00:01,000 --> 00:00:04,000\n- Bob: Who books it?\n- Ann: I will.\n", "Bob Ann"),
        (
            '09:00:01 From Ann to Everyone:\n\tHi.\n09:00:09 From Bob to Everyone:\n\tReplying to "Hi."\n\tHello.',
            "Ann Bob",
        ),
    ],
)
def test_who_speaks_in_further_shapes(tmp_path, text, speakers):
    assert [str(each.speaker) for each in read(tmp_path, text)[0].segments] == speakers.split()


def test_a_services_chinese_words_are_joined_without_spaces(tmp_path):
    texts = ["新的", "3", "月", "20", "日到，", "IT", "team", "那边。"]
    words = [{"text": text, "start": 500 * at, "end": 500 * at + 400} for at, text in enumerate(texts)]
    theirs = {"status": "completed", "language_code": "zh", "words": words}
    assert turns(read(tmp_path, json.dumps(theirs), ".json")[0]) == [(0, None, "新的3月20日到，IT team那边。")]
