"""Read a transcript that the user names. Its cues or lines become the segments' ids."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from ...schemas.errors import BadRecordingError
from ...schemas.foreign import WhisperFile
from ...schemas.language import normalize_language
from ...schemas.transcript import Gap, Segment, Transcript
from ..export.doubts import CROSSTALK_MARK, MISSING_MARK
from ..store.records import parse_record
from ..text.chinese import HAN
from ..text.decoding import UNICODE, encoding_of
from ..text.printing import ESCAPE_CODE, Say, first_few, plain_line, read_clock
from ..text.terms import STOP_WORDS
from .broken_characters import mended
from .cues import TIMING, read_cues
from .header import date_in, title_in
from .labels import with_speakers
from .paragraphs import read_paragraphs, without_markdown, word_text

# A day of speech is about 1.3 million characters. With a time for each word, it takes 35 MB.
MOST_TEXT_BYTES, MOST_MARKED_UP_BYTES, MOST_CHARACTERS = 10_000_000, 50_000_000, 2_000_000
# As whisper-cli prints them. One may stand within a character.
COLOUR_CODE = re.compile(rb"\x1b\[[\d;]*m")
OUR_GAP = re.compile(r"\[(Gap|Check) (\d+:\d\d:\d\d)–(\d+:\d\d:\d\d): (.*)\]")
OUR_MARKS = re.compile(rf"{re.escape(CROSSTALK_MARK)}|{re.escape(MISSING_MARK)}|\A\[Recognised by voice: [^\r\n]*")
ENGLISH_STOP_SHARE = 0.3
MOST_PLACES_NAMED = 5


@dataclass(frozen=True)
class Found:
    transcript: Transcript
    title: str | None = None
    held_at: datetime | None = None
    text: str = ""
    """The whole file's."""


def read_file(path: Path, language: str | None, say: Say) -> Found:
    suffix = path.suffix.lower()
    limit = MOST_MARKED_UP_BYTES if suffix in (".json", ".docx") else MOST_TEXT_BYTES
    with path.open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise BadRecordingError(
            f"{path} is larger than {limit // 10**6} MB, which no transcript is. Check or split it."
        )
    text = word_text(path, MOST_MARKED_UP_BYTES) if data.startswith(b"PK\3\4") else _decoded(data, path, say)
    is_json = suffix == ".json" or (text.lstrip().startswith("{") and '"segments"' in text)
    found = _from_json(text, path, language) if is_json else _from_text(text, path, language)
    segments = found.transcript.segments
    if sum(len(segment.text) for segment in segments) > MOST_CHARACTERS:
        raise BadRecordingError(f"{path} holds over {MOST_CHARACTERS:,} characters of speech. Split it into meetings.")
    if len({segment.id for segment in segments}) < len(segments):
        raise BadRecordingError(f"{path} uses a segment id twice. Give each segment its own.")
    return replace(found, text=text)


def guess_language(segments: list[Segment]) -> str | None:
    """Recognises English and Chinese, the two that the built-in summarizer has rules for."""
    text = " ".join(segment.text for segment in segments[:500])
    words, chinese = re.findall(r"[^\W\d_]+", text.lower()), len(re.findall(f"[{HAN}]", text))
    if chinese > len(re.findall("[a-z]+", text)) / 2 and len(re.findall("[\u3041-\u30ff]", text)) < chinese / 10:
        return "zh"
    return "en" if sum(word in STOP_WORDS for word in words) > ENGLISH_STOP_SHARE * len(words) else None


def _decoded(data: bytes, path: Path, say: Say) -> str:
    data, joined, lost = mended(COLOUR_CODE.sub(b"", data))
    encoding = encoding_of(data)
    text = data.decode(encoding or "ascii", errors="replace")
    if not encoding or "\0" in text or text.startswith("{\\rtf"):
        raise BadRecordingError(f"{path} is not text. Give SRT, VTT, SBV, Word, JSON or plain text saved as UTF-8.")
    for lines, what in ((joined, "was split in two, and is whole again"), (lost, "is broken, and shows as \ufffd")):
        if lines:
            say(f"{path.name}, line {first_few(lines, MOST_PLACES_NAMED)}: a character {what}.")
    if encoding not in UNICODE:
        say(f"{path.name} is not UTF-8, and was read as {encoding}. If the minutes look garbled, save it as UTF-8.")
    return text.replace("\ufeff", "")


def _from_json(text: str, path: Path, language: str | None) -> Found:
    if re.search(r'"(?:format_version|start_ms)"\s*:', text):
        return Found(_without_escape_codes(parse_record(text, path, Transcript)))
    # Python writes these for a score that Whisper could not compute, though JSON has no such values.
    theirs = parse_record(re.sub(r'(?<=[^\\]": )(?:NaN|-?Infinity)\b', "null", text), path, WhisperFile)
    segments = [
        Segment(
            id=number, **dict(each.time), text=plain_line(each.text), speaker=each.speaker and plain_line(each.speaker)
        )
        for number, each in enumerate(theirs.segments)
        if each.text.strip()
    ]
    with suppress(ValueError):  # Whisper's own service writes "english".
        language = language or normalize_language(theirs.language or "")
    transcript = Transcript(language=language or guess_language(segments), segments=segments)
    return Found(transcript, held_at=date_in([theirs.date or ""]))


def _without_escape_codes(transcript: Transcript) -> Transcript:
    def plain(segment: Segment) -> Segment:
        changes = {"text": plain_line(segment.text), "speaker": segment.speaker and plain_line(segment.speaker)}
        return segment.model_copy(update=changes | ({"words": []} if changes["text"] != segment.text else {}))

    return transcript.model_copy(update={"segments": list(map(plain, transcript.segments))})


def _from_text(text: str, path: Path, language: str | None) -> Found:
    text = unicodedata.normalize("NFC", OUR_MARKS.sub("", ESCAPE_CODE.sub("", text).replace("\xa0", " ")))
    lines = [line.strip() for line in re.split(r"\r{0,2}\n|\r", text)]
    if path.suffix.lower() == ".md":
        lines = list(map(without_markdown, lines))
    are_cues = any(map(TIMING.match, lines)) or text.startswith("WEBVTT")
    if not are_cues and path.suffix.lower() in (".srt", ".vtt", ".sbv") and any(lines):
        raise BadRecordingError(
            f"{path} has no cue times such as 00:00:01,000 --> 00:00:04,000. If it is plain text, name it .txt."
        )
    header, segments = ([], read_cues(lines, path)) if are_cues else read_paragraphs(lines)
    marks = [
        (found[1], Gap(start_ms=read_clock(found[2]), end_ms=read_clock(found[3]), reason=found[4]))
        for each in segments
        if (found := OUR_GAP.fullmatch(each.text))
    ]
    segments = with_speakers([segment for segment in segments if not OUR_GAP.fullmatch(segment.text)], are_cues)
    if not segments:
        raise BadRecordingError(f"{path} holds no words. Check that it was saved whole.")
    gaps, doubts = ([gap for kind, gap in marks if kind == wanted] for wanted in ("Gap", "Check"))
    status, language = "partial" if gaps else "complete", language or guess_language(segments)
    transcript = Transcript(status=status, language=language, gaps=gaps, doubts=doubts, segments=segments)
    return Found(transcript, title_in(header), date_in(header))
