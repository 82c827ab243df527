"""Read a transcript that the user names: our JSON, or SRT, VTT or plain text, whose cues or lines become the ids."""

import html
import re
import unicodedata
from collections import Counter
from pathlib import Path

from ...schemas.errors import NightscribeError
from ...schemas.transcript import Gap, Segment, Transcript
from ..export.doubts import CROSSTALK_MARK, MISSING_MARK
from ..grounding.terms import STOP_WORDS
from ..store.records import parse_record
from ..text.chinese import HAN
from ..text.decoding import decode_text
from ..text.printing import Say, one_line, printable, read_clock
from ..text.words import join_texts

STAMP = r"(?:\d{1,3}:)?\d{1,3}:\d{1,2}(?:[.,]\d{1,7})?"
TIMING = re.compile(rf"\s*({STAMP})\s*-+>\s*({STAMP})")
# As whisper-cli prints them.
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
VOICE = re.compile(r"<v(?:\.[^\s>]+)?\s+([^>]+)>")
MARKUP = re.compile(rf"(?i)</?(?:[biuvc]|font|ruby|rt|lang)(?:[ .][^>]*)?>|<{STAMP}>|\{{\\[^}}]*\}}")
LABEL = r"[^\W\d][^:：!?。，\n]{0,40}?"
PREFIX = re.compile(rf"(?:>> ?|- )?(?:\[({LABEL})\]:?|({LABEL})(?: \(\?\))?(?::\s|：))\s*(?=\S)")
LEADING_STAMP = re.compile(rf"[\[(]?({STAMP})(?:\s*-+>?\s*{STAMP})?[\])]?(?:\s+-\s|\s+|$|(?<=[\])]))")
# "Ann Lee  0:05", "[Ann Lee] 10:02:03" or "Ann Lee (0:05):" above what she says.
HEADING = re.compile(rf"\[?({LABEL})(?:\]\s*|\s{{2,}}|\t|\s?(?=\()|\s(?=\d\d:\d\d:\d\d))\(?({STAMP})\)?:?")
OUR_GAP = re.compile(r"\[(Gap|Check) (\d+:\d\d:\d\d)–(\d+:\d\d:\d\d): (.*)\]")
OUR_MARKS = re.compile(rf"{re.escape(CROSSTALK_MARK)}|{re.escape(MISSING_MARK)}|\A\[Recognised by voice: [^\r\n]*")
NOT_SPEAKERS = {
    "action",
    "action item",
    "decision",
    "agreed",
    "todo",
    "note",
    "agenda",
    "date",
    "subject",
    "question",
    "music",
    "决定",
    "決定",
}
LONGEST_LABEL_WORDS = 5
ENGLISH_STOP_SHARE = 0.3


def read_transcript(path: Path, language: str | None, say: Say) -> Transcript:
    decoded = decode_text(path.read_bytes())
    if decoded is None or "\0" in decoded.text or decoded.text.startswith("{\\rtf"):
        raise NightscribeError(f"{path} is not text. Give a transcript.json, or SRT, VTT or plain text saved as UTF-8.")
    text, encoding = decoded.text.replace("\ufeff", ""), decoded.guessed_as
    if encoding:
        say(f"{path.name} is not UTF-8, and was read as {encoding}. If the minutes look garbled, save it as UTF-8.")
    if path.suffix.lower() == ".json" or (text.lstrip().startswith("{") and '"segments"' in text):
        return parse_record(text, path, Transcript)
    return _from_text(text, path, language)


def _from_text(text: str, path: Path, language: str | None) -> Transcript:
    text = unicodedata.normalize("NFC", OUR_MARKS.sub("", COLOUR_CODE.sub("", text).replace("\xa0", " ")))
    lines = [line.strip() for line in re.split(r"\r*\n|\r", text)]
    is_subtitles = any(map(TIMING.match, lines)) or text.startswith("WEBVTT")
    if not is_subtitles and path.suffix.lower() in (".srt", ".vtt") and any(lines):
        raise NightscribeError(
            f"{path} has no cue times such as 00:00:01,000 --> 00:00:04,000. If it is plain text, name it .txt."
        )
    segments = _with_speakers(_cues(lines, path) if is_subtitles else _paragraphs(lines))
    marks = [
        (found[1], Gap(start_ms=read_clock(found[2]), end_ms=read_clock(found[3]), reason=found[4]))
        for each in segments
        if (found := OUR_GAP.fullmatch(each.text))
    ]
    segments = [segment for segment in segments if segment.text and not OUR_GAP.fullmatch(segment.text)]
    if not segments:
        raise NightscribeError(f"{path} holds no words. Check that it was saved whole.")
    gaps, doubts = ([gap for kind, gap in marks if kind == wanted] for wanted in ("Gap", "Check"))
    language = language or guess_language(" ".join(segment.text for segment in segments[:500]))
    return Transcript(
        status="partial" if gaps else "complete", language=language, gaps=gaps, doubts=doubts, segments=segments
    )


def guess_language(text: str) -> str | None:
    """Only the two that the built-in summarizer has rules for."""
    words, chinese = re.findall(r"[^\W\d_]+", text.lower()), len(re.findall(f"[{HAN}]", text))
    if chinese > len(re.findall("[a-z]+", text)) / 2 and len(re.findall("[\u3041-\u30ff]", text)) < chinese / 10:
        return "zh"
    return "en" if sum(word in STOP_WORDS for word in words) > ENGLISH_STOP_SHARE * len(words) else None


def _cues(lines: list[str], path: Path) -> list[Segment]:
    if broken := [
        number
        for number, line in enumerate(lines, 1)
        if re.match(r"[-\d][\d:.,;\s]*-->", line) and not TIMING.match(line)
    ]:
        raise NightscribeError(f"{path}, line {broken[0]}: write the times like 00:00:01,000 --> 00:00:04,000.")
    starts = [(index, timing) for index, line in enumerate(lines) if (timing := TIMING.match(line))]
    segments: list[Segment] = []
    for (index, timing), stop in zip(starts, [*(index for index, _ in starts[1:]), len(lines)], strict=False):
        body = [
            lines[index][timing.end() :].strip(" ]")
            if not re.search(r"\b(?:align|position|line|size|region|X1):", lines[index])
            else ""
        ]
        body += lines[index + 1 : stop]
        # What stands alone just before the next times is that cue's number or name.
        last = max((at for at, line in enumerate(body) if line), default=0)
        is_apart = last > 1 and not body[last - 1] and any(body[:last])
        if stop < len(lines) and (body[last].isdigit() + is_apart + (last == len(body) - 1)) >= 2 and last > 1:
            body = body[:last]
        blocks = "\n".join(body).strip().split("\n\n")
        blocks[1:] = [
            block for block in blocks[1:] if not (lines[0].startswith("WEBVTT") and re.match(r"\s*NOTE\b", block))
        ]
        # A cue may hold several voices.
        first, *rest = VOICE.split("\n".join(blocks))
        for speaker, said in [(None, first), *zip(rest[::2], rest[1::2], strict=True)]:
            text = printable(
                join_texts(" ".join(html.unescape(MARKUP.sub("", part)).split()) for part in said.splitlines())
            )
            if text:
                start_ms, end_ms = map(read_clock, timing.groups())
                name = speaker and html.unescape(speaker.strip())
                segments.append(
                    Segment(id=len(segments) + 1, start_ms=start_ms, end_ms=end_ms, text=text, speaker=name)
                )
    return segments


def _paragraphs(lines: list[str]) -> list[Segment]:
    segments, speaker, time_ms = [], None, 0
    for number, line in enumerate(lines, 1):
        if heading := HEADING.fullmatch(line):
            speaker, time_ms = heading[1].strip(), read_clock(heading[2])
            continue
        if stamp := LEADING_STAMP.match(line):
            time_ms, line = read_clock(stamp[1]), line[stamp.end() :]
        if line:
            text = one_line(line)
            segments.append(Segment(id=number, start_ms=time_ms, end_ms=time_ms, text=text, speaker=speaker))
    return segments


def _with_speakers(segments: list[Segment]) -> list[Segment]:
    """Zoom writes "Ann: " before her words. So might a sentence, hence a label must recur or most lines have one."""
    if any(segment.speaker for segment in segments):
        return segments
    found = [PREFIX.match(segment.text) for segment in segments]
    labels = [(match[1] or match[2]).strip() if match else "" for match in found]
    labels = [
        ""
        if label.lower() in NOT_SPEAKERS or len(label.split()) > LONGEST_LABEL_WORDS or OUR_GAP.match(each.text)
        else label
        for label, each in zip(labels, segments, strict=True)
    ]
    counts = Counter(filter(None, labels))
    is_usual = counts.total() > len(segments) / 2 or sum(count > 1 for count in counts.values()) > 1
    named, speaker = [], None
    for segment, label, match in zip(segments, labels, found, strict=True):
        if match and label and (counts[label] > 1 or (is_usual and not re.search(r" [a-z]{3}", label))):
            speaker, segment = label, segment.model_copy(update={"text": segment.text[match.end() :]})
        named.append(segment.model_copy(update={"speaker": speaker}))
    return named
