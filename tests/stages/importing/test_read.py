"""`nightscribe summarize` on transcripts as other programs and people save them."""

import json
import zipfile
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripts import ENGLISH, SIMPLIFIED, TRADITIONAL, meeting
from support import nightscribe, read

from nightscribe.schemas.errors import NightscribeError
from nightscribe.schemas.transcript import Gap
from nightscribe.stages.export.subtitles import cues_of, to_srt, to_vtt
from nightscribe.stages.export.transcript import to_text
from nightscribe.stages.importing.reading.read import read_file
from nightscribe.stages.text.dates.meeting_day import meeting_day

SAID = [(1000, "Ann Lee", "We ship R&D's plan in 2026"), (65_000, "Bob", "Fine.")]
FILES = {
    "teams.vtt": "WEBVTT\n\nNOTE made today\n\n9f-1/7-0\n00:00:01.000 --> 00:00:04.000\n"
    "<v Ann Lee>We ship R&amp;D's plan in\n2026</v>\n\n"
    "9f-1/8-0\n01:05.000 --> 01:06.000 align:start\n<v.loud Bob><i>Fine.</i></v>\n",
    "zoom.vtt": "WEBVTT\n\n1\n00:00:01.000 --> 00:00:04.000\nAnn Lee: We ship R&D's plan in 2026\n\n"
    "2\n00:01:05.000 --> 00:01:06.000\nBob: Fine.",
    "tight.srt": "1\r\n0:0:1,0-->0:0:4,0\r\n{\\an8}Ann Lee: We ship R&D's plan in 2026\r\n"
    "2\r\n00:01:05.000 --> 00:01:06.000\r\n[Bob] Fine.\r\n",
    "stamped.txt": "[00:00:01] Ann Lee: We ship R&D's plan in 2026\n\n1:05 Bob: Fine.\n",
    "coloured.txt": "0:01 \x1b[32mAnn\xa0Lee: We ship R&D's plan in 2026\x1b[0m\n1:05 Bob: Fine.\n",
    "meet.sbv": "0:00:01.000,0:00:04.000\n(Ann Lee)\nWe ship R&D's plan in\n2026\n\n"
    "0:01:05.000,0:01:06.000\n(Bob)\nFine.\n",
    "otter.txt": "Plans\n\nSUMMARY KEYWORDS\nplan, ship\n\nAnn Lee  0:01\nWe ship R&D's plan in 2026\n\n"
    "Bob  1:05\nFine.\n\nTranscribed by https://otter.ai\n",
    "feishu.txt": "2026年3月2日 下午 2:00|1分钟\n\n文字记录:\n"
    "Ann Lee 00:01\nWe ship R&D's plan in 2026\n\nBob 01:05\nFine.\n",
    "tencent.txt": "Ann Lee(00:00:01): We ship R&D's plan in 2026\n\nBob(00:01:05): Fine.\n",
    "meet.md": "Mar 2, 2026\n\n## Plans \\- Transcript\n\n### 00:00:01\n\n**Ann Lee:** We ship R\\&D's plan in 2026\n\n"
    "### 00:01:05\n\n**Bob:** Fine.\n\n### Transcription ended after 00:01:10\n",
    "whisperx.json": json.dumps(
        {"segments": [{"start": t / 1000, "speaker": s, "p": float("nan"), "text": f" {x}"} for t, s, x in SAID]}
    ),
    "headed.txt": "Ann Lee  0:01\nWe ship R&D's plan in 2026\n\n[Bob] 00:01:05\nFine.\n",
}


def opened(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_file(path, None, print).transcript


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_speakers_times_and_words(tmp_path, name, encoding):
    transcript = opened(tmp_path / name, FILES[name].encode(encoding))
    assert [(segment.start_ms, segment.speaker, segment.text) for segment in transcript.segments] == SAID


@pytest.mark.parametrize(
    ("texts", "encoding", "language"),
    [(SIMPLIFIED, "gbk", "zh"), (TRADITIONAL, "cp950", "zh"), ([*ENGLISH, "René’s café costs €5."], "cp1252", "en")],
)
def test_older_encodings(tmp_path, texts, encoding, language):
    transcript = opened(tmp_path / "a.txt", "\n".join(texts).encode(encoding))
    assert ([segment.text for segment in transcript.segments], transcript.language) == (texts, language)


def test_a_colon_in_a_sentence_makes_no_speaker(tmp_path):
    texts = ["The plan is simple: sell it.", "Decision: we sell.", "Decision: we wait.", "That is all."]
    assert [(each.speaker, each.text) for each in opened(tmp_path / "a.txt", "\n".join(texts)).segments] == [
        (None, text) for text in texts
    ]


@pytest.mark.parametrize(
    ("suffix", "write"),
    [("srt", lambda each: to_srt(cues_of(each))), ("vtt", lambda each: to_vtt(cues_of(each))), ("txt", to_text)],
)
def test_our_own_files_keep_their_gaps(tmp_path, suffix, write):
    gap = Gap(start_ms=60_000, end_ms=90_000, reason="chunk 2: crash")
    transcript = opened(tmp_path / f"a.{suffix}", write(meeting(*ENGLISH, gaps=[gap])))
    assert (" ".join(segment.text for segment in transcript.segments), transcript.gaps) == (" ".join(ENGLISH), [gap])


@given(
    st.lists(
        st.sampled_from(["1", "", "00:00:01,000 --> 00:00:02,000", "NOTE x", "<v A>", "word", "0:05", "A: word"]),
        max_size=12,
    )
)
def test_any_jumble_is_read_or_refused(tmp_path_factory, lines):
    try:
        segments = opened(tmp_path_factory.mktemp("jumble") / "a.txt", "\n".join(lines)).segments
    except NightscribeError as error:
        assert "holds no words" in str(error)
    else:
        assert len({segment.id for segment in segments}) == len(segments) and all(each.text for each in segments)


def test_plain_text_is_cited_by_line_and_hard_wrapping_cuts_no_sentence(tmp_path):
    (tmp_path / "call.txt").write_text("Hello all.\nWe decided to buy two\nprinters for the office.\nThank you.\n")
    assert nightscribe("summarize", tmp_path / "call.txt").returncode == 0
    assert (
        "## Decisions\n\n- “We decided to buy two printers for the office.” (L2)"
        in (tmp_path / "call-minutes/summary.md").read_text()
    )


def test_a_minimal_transcript_json(tmp_path):
    segments = [{"id": 3, "start_ms": 61_000, "end_ms": 64_000, "text": "We decided to buy two printers."}]
    (tmp_path / "t.json").write_text(json.dumps({"format_version": 1, "language": "en", "segments": segments}))
    assert nightscribe("summarize", tmp_path / "t.json", "-o", tmp_path / "m").returncode == 0
    assert [(item["text"], item["segment_ids"]) for item in read(tmp_path / "m", "summary")["decisions"]] == [
        (segments[0]["text"], [3])
    ]
    assert "(1:01)" in (tmp_path / "m/summary.md").read_text()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.json", b"{", "not valid JSON"),
        ("t.json", b'{"language": "en"}', "segments"),
        ("t.json", b'{"format_version": 2}', "newer nightscribe"),
        ("t.srt", b"1\n00:00:01 --> soon\nHello\n\n2\n00:00:03,000 --> 00:00:04,000\nBye\n", "line 2"),
        ("t.vtt", b"WEBVTT\n", "holds no words"),
        ("t.docx", b"PK\x03\x04\x14\x00\x06\x00\x08\x00\x00\x00!\x00\xdf\xa4\xd2lZ", "is not text"),
    ],
)
def test_what_is_wrong_is_named_in_one_line(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    process = nightscribe("summarize", tmp_path / name)
    assert (process.returncode, message in process.stderr, len(process.stderr.splitlines())) == (1, True, 1)


def test_decomposed_accents_are_read_as_whole_letters(tmp_path):
    [segment] = opened(tmp_path / "a.txt", "La re\u0301union est de\u0301cale\u0301e.").segments
    assert segment.text == "La r\xe9union est d\xe9cal\xe9e."


def cues(*texts):
    return "WEBVTT\n\n" + "".join(f"00:00:{n:02}.000 --> 00:00:{n:02}.900\n{text}\n\n" for n, text in enumerate(texts))


def voices_of(transcript):
    return [(segment.speaker, segment.text) for segment in transcript.segments]


@pytest.mark.parametrize(
    "guest", ["Sam van der Berg", "15550100123", "Dr. Ito (she/her)", "iPhone", "Kim from the depot", "王小明 (销售部)"]
)
def test_any_display_name_is_a_speaker(tmp_path, guest):
    said = [("Ann", "Hello."), ("Bob", "Hi."), (guest, "I will book it."), ("Ann", "Good.")]
    assert voices_of(opened(tmp_path / "a.vtt", cues(*map(": ".join, said)))) == said


def test_a_label_that_can_not_be_read_passes_no_words_to_the_speaker_before(tmp_path):
    lines = [
        "Ann: Hello.",
        "It is late.",
        "Bob: Hi.",
        "Kim from the depot: I will book it.",
        "Soon.",
        "Ann: Ok.",
        "Bob: Ok.",
    ]
    speakers = [segment.speaker for segment in opened(tmp_path / "a.txt", "\n".join(lines)).segments]
    assert speakers == ["Ann", "Ann", "Bob", None, None, "Ann", "Bob"]


def test_rolling_captions_say_each_line_once_but_people_may_repeat_themselves(tmp_path):
    rolled = cues(
        " \none<00:00:00.300><c> two</c><00:00:00.600><c> three</c>", "one two three\n ", "one two three\nfour we go on"
    )
    assert [each.text for each in opened(tmp_path / "a.vtt", rolled).segments] == ["one two three four", "we go on"]
    assert len(opened(tmp_path / "b.vtt", cues("No.", "No.", "No.")).segments) == 3


def test_older_teams_cues_and_a_word_file_with_its_title_and_date(tmp_path):
    said = [("Ann Lee", "Hello."), ("Bob", "Hi."), ("Ann Lee", "Go on."), ("Bob", "No.")]
    assert voices_of(opened(tmp_path / "a.txt", cues(*map("\n".join, said)).removeprefix("WEBVTT"))) == said
    lines = ["Depot move-20260302_090000-Meeting Recording", "March 2, 2026, 2:30PM", "Ann Lee started transcription"]
    lines += [f"{name}   0:0{n}</w:t><w:br/><w:t>{text}" for n, (name, text) in enumerate(said)]
    body = "".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in lines)
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{space}">{body}</w:document>')
    found = read_file(tmp_path / "a.docx", None, print)
    assert (
        voices_of(found.transcript),
        found.title,
        meeting_day(found.reading.header, "", "en", date.today()).moment,
    ) == (
        said,
        "Depot move",
        datetime(2026, 3, 2, 14, 30),
    )


def test_whisper_clis_json(tmp_path):
    content = {"result": {"language": "de"}, "transcription": [{"offsets": {"from": 500, "to": 900}, "text": " Ja."}]}
    transcript = opened(tmp_path / "a.json", json.dumps(content))
    assert (transcript.language, [(each.id, each.start_ms, each.text) for each in transcript.segments]) == (
        "de",
        [(0, 500, "Ja.")],
    )


@pytest.mark.parametrize(
    ("second_half", "read_as", "told"), [(True, "仓", "was split"), (False, "\ufffd", "is broken")]
)
def test_a_character_that_whisper_cpp_split_is_read_and_named(tmp_path, capsys, second_half, read_as, told):
    split = "仓".encode()
    data = (
        cues("我们决定搬到A", "B库。")
        .encode()
        .replace(b"A", split[:2])
        .replace(b"\nB", b"\n" + split[2:] * second_half)
    )
    assert [each.text for each in opened(tmp_path / "a.vtt", data).segments] == [f"我们决定搬到{read_as}", "库。"]
    assert f"line 4: a character {told}" in capsys.readouterr().out


def test_a_file_past_the_limit_is_refused_and_unclosed_tags_stay_text(tmp_path):
    with (tmp_path / "huge.vtt").open("wb") as file:
        file.truncate(200_000_000)
    with pytest.raises(NightscribeError, match="larger than 10 MB"):
        read_file(tmp_path / "huge.vtt", None, print)
    assert opened(tmp_path / "a.vtt", cues("<v a <i b " * 20_000)).segments[0].text.count("<") == 40_000


def test_minutes_of_another_transcript_are_kept(tmp_path):
    for thing in ("printers", "ladders", "ladders"):
        (tmp_path / f"{thing}.txt").write_text(f"We decided to buy two {thing}.")
        process = nightscribe("summarize", tmp_path / f"{thing}.txt", "-o", tmp_path / "m")
    assert [path.name for path in (tmp_path / "m").glob("*earlier*.md")] == ["summary.earlier-1.md"]
    assert "printers" in (tmp_path / "m/summary.earlier-1.md").read_text() and "kept" not in process.stderr
