"""Write a meeting in the shape of each program's export. The tests read them back, and importing.py times that."""

import io
import json
import zipfile
from collections.abc import Callable
from html import escape
from typing import NamedTuple

TEN_O_CLOCK, BEFORE_MIDNIGHT = 36_000, 86_390


class Said(NamedTuple):
    second: int
    speaker: str
    text: str


Meeting = list[Said]


class Shape(NamedTuple):
    suffix: str
    write: Callable[[Meeting], str | bytes]
    has_times: bool = True
    has_names: bool = True


def hms(second: int) -> str:
    return f"{second // 3600 % 24:02}:{second // 60 % 60:02}:{second % 60:02}"


def short(second: int) -> str:
    return hms(second).removeprefix("00:").removeprefix("0")


def each(form: str, head: str = "", foot: str = "", since: int = 0) -> Callable[[Meeting], str]:
    def turn(number: int, said: Said) -> str:
        second, initials = said.second + since, "".join(word[0] for word in said.speaker.split()[:2]).upper()
        minutes = f"{second // 60 % 60} Minuten {second % 60} Sekunden"
        return form.format(
            **{"n": number, "who": said.speaker, "text": said.text, "markup": escape(said.text), "initials": initials},
            **{
                "hms": hms(second),
                "end": hms(second + 2),
                "short": short(second),
                "mmss": hms(second).removeprefix("00:"),
            },
            spelled=f"{second // 3600} Stunden {minutes}" if second >= 3600 else minutes,
        )

    return lambda meeting: head + "".join(turn(*numbered) for numbered in enumerate(meeting, 1)) + foot


def word_file(text: str) -> bytes:
    body = "".join(f"<w:p><w:r><w:t>{escape(line)}</w:t></w:r></w:p>" for line in text.split("\n"))
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{space}">{body}</w:document>')
    return content.getvalue()


def teams_word(meeting: Meeting) -> bytes:
    head = "Einkauf-20260302_100012-Besprechungsaufzeichnung\n2. März 2026, 10:00AM\n5 Min. 2 Sek.\n\n"
    notice = f"{meeting[0].speaker} hat die Transkription "
    return word_file(each("\n{who}   {short}\n{text}\n", f"{head}{notice}gestartet\n", f"\n{notice}beendet")(meeting))


def words_of(meeting: Meeting) -> list[tuple[str, float, int]]:
    """Each word with its start and its speaker's number."""
    speakers = list(dict.fromkeys(said.speaker for said in meeting))
    return [
        (word, said.second + index / 100, speakers.index(said.speaker))
        for said in meeting
        for index, word in enumerate(said.text.split())
    ]


def amazon(meeting: Meeting) -> str:
    items, stretches = [], []
    for word, start, speaker in words_of(meeting):
        times = {"start_time": f"{start:.2f}", "end_time": f"{start + 0.01:.2f}"}
        items.append({"type": "pronunciation", "alternatives": [{"content": word.rstrip(".")}], **times})
        items += [{"type": "punctuation", "alternatives": [{"content": "."}]}] if word.endswith(".") else []
        stretches.append({"speaker_label": f"spk_{speaker}", **times})
    return json.dumps({"results": {"transcripts": [], "speaker_labels": {"segments": stretches}, "items": items}})


def deepgram(meeting: Meeting) -> str:
    words = [
        {"word": word.lower(), "punctuated_word": word, "start": start, "end": start + 0.01, "speaker": speaker}
        for word, start, speaker in words_of(meeting)
    ]
    return json.dumps({"metadata": {}, "results": {"channels": [{"alternatives": [{"words": words}]}]}})


def assembly(meeting: Meeting) -> str:
    words = [
        {"text": word, "start": round(1000 * start), "end": round(1000 * start) + 10, "speaker": "ABCDEFGHIJ"[speaker]}
        for word, start, speaker in words_of(meeting)
    ]
    return json.dumps({"status": "completed", "audio_duration": 1, "words": words, "utterances": None})


GEMINI = "# Notes\n\nMar 2, 2026\n\n### Summary\n\nAll agreed.\n\n* **Outcome**: It is settled.\n\n# Transcript\n\n"
NOSCRIBE = "Talk\n\nTranscribed with noScribe vers. 0.7\nAudio file: Talk.mp3\n\n"
CUE = "{hms}.000 --> {end}.000\n"
SHAPES = {
    "zoom captions": Shape(".txt", each("[{who}] {hms}\n{text}\n\n", since=TEN_O_CLOCK)),
    "zoom chat": Shape(".txt", each("{hms}\t From  {who} : {text}\n", since=TEN_O_CLOCK)),
    "zoom's newer chat": Shape(
        ".txt", each("2026-03-02 {hms} From {who} to Everyone:\n\t{text}\n\n", since=TEN_O_CLOCK)
    ),
    "past midnight": Shape(".txt", each("[{hms}] {who}: {text}\n", since=BEFORE_MIDNIGHT)),
    "teams pane": Shape(
        ".txt", each("{initials}\n\n{who}\n{spelled}{short}\n{who} {spelled}\n{text}\n", "KI-generiert\n\n")
    ),
    "teams word": Shape(".docx", teams_word),
    "gemini": Shape(".md", each("### {hms} {{#{hms}}}\n\n**{who}:** {text}  \n\n", GEMINI)),
    "plaud": Shape(".txt", each("{hms} {who}\n{text}\n", "Shop talk\n2026-03-02 15:05:09\n")),
    "clova": Shape(
        ".txt", each("{who} {mmss}\n{text}\n\n", "회의\n2026.03.02 월 오전 10:00\n\n\n", "\nclovanote.naver.com")
    ),
    "otter": Shape(".txt", each("{who}  {short}\n{text}\n\n", foot="Transcribed by https://otter.ai\n")),
    "tencent": Shape(".txt", each("{who}({hms}): {text}\n\n")),
    "noscribe": Shape(".txt", each("{who}: [{hms}] (..) {text}\n\n(12 seconds pause)\n\n", NOSCRIBE)),
    "noscribe page": Shape(
        ".html", each("<p><a>{who}: <span>[{hms}]</span> {markup}</a></p>\n", "<style>p {}</style>")
    ),
    "name above time": Shape(".txt", each("{who}\n{short}\n{text}\n\n")),
    "time above name": Shape(".txt", each("{hms}\n{who}\n{text}\n\n")),
    "table": Shape(".csv", each('"{text}",{who},{hms}\n', "Text,Speaker,Start\n")),
    "labels": Shape(".txt", each("{who}: {text}\n", "Plans\nDate: 15.03.2026\nProject: Apollo\n\n"), has_times=False),
    "bold labels": Shape(".txt", each("**{who}**: {text}\n\n"), has_times=False),
    "wide colon": Shape(".txt", each("{who}：{text}\n"), has_times=False),
    "webex": Shape(".vtt", each(f'{{n}} "{{who}}" (1804312576)\n{CUE}{{markup}}\n\n', "WEBVTT\n\n")),
    "cue names": Shape(".vtt", each(f"{{who}}\n{CUE}{{markup}}\n\n", "WEBVTT\n\n")),
    "voices": Shape(
        ".vtt", each(f"{CUE}<v {{who}}>{{markup}}\n\nSTYLE\n::cue {{{{}}}}\n\nNOTE a\nb\n\n", "WEBVTT\n\n")
    ),
    "srt": Shape(".srt", each("{n}\n{hms},000 --> {end},000\n{who}: {text}\n\n")),
    "double-spaced srt": Shape(".srt", each("{n}\n\n{hms},000 --> {end},000\n\n{who}: {text}\n\n\n\n")),
    "ass": Shape(
        ".ass", each("Dialogue: 0,{hms}.00,{end}.00,Default,{who},0,0,0,,{text}\n", "[Script Info]\n[Events]\n")
    ),
    "amazon": Shape(".json", amazon, has_names=False),
    "deepgram": Shape(".json", deepgram, has_names=False),
    "assemblyai": Shape(".json", assembly, has_names=False),
}
