"""Read a transcript that the user names. Its cues or lines become the segments' ids."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ...schemas.errors import BadRecordingError
from ...schemas.foreign import WhisperFile
from ...schemas.language import normalize_language
from ...schemas.transcript import Gap, Segment, Transcript
from ..export.doubts import CROSSTALK_MARK, MISSING_MARK
from ..store.records import parse_record
from ..text.chinese import HAN
from ..text.decoding import decode_text
from ..text.printing import Say, one_line, read_clock
from ..text.terms import STOP_WORDS
from .broken_characters import mended
from .cues import TIMING, read_cues
from .header import date_in, title_in
from .labels import with_speakers
from .paragraphs import read_paragraphs, without_markdown, word_text

# A day of speech is about 1.3 million characters. With a time for each word, it takes 35 MB.
MOST_TEXT_BYTES, MOST_MARKED_UP_BYTES, MOST_CHARACTERS = 10_000_000, 50_000_000, 2_000_000
# As whisper-cli prints them.
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
OUR_GAP = re.compile(r"\[(Gap|Check) (\d+:\d\d:\d\d)–(\d+:\d\d:\d\d): (.*)\]")
OUR_MARKS = re.compile(rf"{re.escape(CROSSTALK_MARK)}|{re.escape(MISSING_MARK)}|\A\[Recognised by voice: [^\r\n]*")
ENGLISH_STOP_SHARE = 0.3
MOST_PLACES_NAMED = 5


@dataclass(frozen=True)
class Found:
    transcript: Transcript
    title: str | None = None
    held_at: datetime | None = None


def read_transcript(path: Path, language: str | None, say: Say) -> Transcript:
    return read_file(path, language, say).transcript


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
    return found


def guess_language(segments: list[Segment]) -> str | None:
    """Only the two that the built-in summarizer has rules for."""
    text = " ".join(segment.text for segment in segments[:500])
    words, chinese = re.findall(r"[^\W\d_]+", text.lower()), len(re.findall(f"[{HAN}]", text))
    if chinese > len(re.findall("[a-z]+", text)) / 2 and len(re.findall("[\u3041-\u30ff]", text)) < chinese / 10:
        return "zh"
    return "en" if sum(word in STOP_WORDS for word in words) > ENGLISH_STOP_SHARE * len(words) else None


def _decoded(data: bytes, path: Path, say: Say) -> str:
    data, joined, lost = mended(data)
    decoded = decode_text(data)
    if decoded is None or "\0" in decoded.text or decoded.text.startswith("{\\rtf"):
        raise BadRecordingError(f"{path} is not text. Give SRT, VTT, SBV, Word, JSON or plain text saved as UTF-8.")
    for lines, what in ((joined, "was split in two, and is whole again"), (lost, "is broken, and shows as \ufffd")):
        if lines:
            places = ", ".join(map(str, lines[:MOST_PLACES_NAMED])) + ", …" * (len(lines) > MOST_PLACES_NAMED)
            say(f"{path.name}, line {places}: a character {what}.")
    if encoding := decoded.guessed_as:
        say(f"{path.name} is not UTF-8, and was read as {encoding}. If the minutes look garbled, save it as UTF-8.")
    return decoded.text.replace("\ufeff", "")


def _from_json(text: str, path: Path, language: str | None) -> Found:
    if re.search(r'"(?:format_version|start_ms)"\s*:', text):
        return Found(parse_record(text, path, Transcript))
    # Python writes these for a score that Whisper could not compute, though JSON has no such values.
    theirs = parse_record(re.sub(r'(?<=[^\\]": )(?:NaN|-?Infinity)\b', "null", text), path, WhisperFile)
    segments = [
        Segment(id=number, **dict(each.time), text=one_line(each.text), speaker=each.speaker and one_line(each.speaker))
        for number, each in enumerate(theirs.segments)
        if each.text.strip()
    ]
    with suppress(ValueError):  # Whisper's own service writes "english".
        language = language or normalize_language(theirs.language or "")
    transcript = Transcript(language=language or guess_language(segments), segments=segments)
    return Found(transcript, held_at=date_in([theirs.date or ""]))


def _from_text(text: str, path: Path, language: str | None) -> Found:
    text = unicodedata.normalize("NFC", OUR_MARKS.sub("", COLOUR_CODE.sub("", text).replace("\xa0", " ")))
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
