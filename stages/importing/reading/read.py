"""Read a transcript that the user names. Its lines, or else its turns, become the segments' ids."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ....schemas.errors import BadRecordingError
from ....schemas.language import language_name, normalize_language, split_language
from ....schemas.message import Message
from ....schemas.transcript import ESTIMATED_TIME, Gap, Segment, Transcript
from ...export.doubts import CROSSTALK_MARK, MISSING_MARK
from ...export.subtitles import ESTIMATE_MARK
from ...store.records import parse_record
from ...text.decoding import UNICODE, encoding_of
from ...text.languages import guess_language
from ...text.printing import ESCAPE_CODE, Say, first_few, plain_line, read_clock
from .broken_characters import mended
from .cues import OTHER_KINDS, has_cues, read_cues
from .documents import lines_of, page_text, table_text, word_text
from .framing import title_in, without_marks
from .names import with_one_spelling
from .services import read_json
from .text import read_text
from .turns import Hints, Reading

# A day of speech is about 1.3 million characters. With a time for each word, it takes 35 MB.
MOST_TEXT_BYTES, MOST_MARKED_UP_BYTES, MOST_CHARACTERS = 10_000_000, 50_000_000, 2_000_000
# As whisper-cli prints them. One may stand within a character.
COLOUR_CODE = re.compile(rb"\x1b\[[\d;]*m")
OUR_GAP = re.compile(r"\[(Gap|Check) (\d+:\d\d:\d\d)–(\d+:\d\d:\d\d): (.*)\]")
OUR_MARKS = re.compile(
    "|".join([*map(re.escape, (CROSSTALK_MARK, MISSING_MARK)), r"\A\[Recognised by voice: [^\r\n]*"])
    + r"|(?m:^\[~\d+:\d\d:\d\d\] )"
)
# Marks of direction and of no width, which pages leave in what is copied from them.
UNSEEN = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]")
MOST_PLACES_NAMED, SAMPLED_SEGMENTS, LONGEST_TITLE = 5, 500, 200
NO_HINTS = Hints()


@dataclass(frozen=True)
class Found:
    transcript: Transcript
    text: str
    """The whole file's."""
    reading: Reading = field(default_factory=Reading)

    @property
    def title(self) -> str | None:
        return plain_line(self.reading.title or "")[:LONGEST_TITLE] or title_in(self.reading.header)


def read_file(path: Path, language: str | None, say: Say, hints: Hints = NO_HINTS) -> Found:
    text = text_of(path, say)
    is_json = path.suffix.lower() == ".json" or bool(re.match(r'\s*(?:\[\s*)?\{\s*"', text))
    if is_json and re.search(r'"(?:format_version|start_ms)"\s*:', text):
        found = Found(_without_escape_codes(parse_record(text, path, Transcript)), text)
    else:
        reading = read_json(text, path) if is_json else _read_lines(text, path, hints)
        found = Found(_transcript_of(reading, language), text, reading)
    segments = found.transcript.segments
    if not (segments or is_json):
        raise BadRecordingError(Message("{} holds no words. Check that it was saved whole.", path))
    if sum(len(segment.text) for segment in segments) > MOST_CHARACTERS:
        raise BadRecordingError(
            Message("{} holds over {} characters of speech. Split it into meetings.", path, f"{MOST_CHARACTERS:,}")
        )
    if len({segment.id for segment in segments}) < len(segments):
        raise BadRecordingError(Message("{} uses a segment id twice. Give each segment its own.", path))
    for note in found.reading.notes:
        say(note)
    return found


def text_of(path: Path, say: Say) -> str:
    limit = MOST_MARKED_UP_BYTES if path.suffix.lower() in (".json", ".docx") else MOST_TEXT_BYTES
    with path.open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise BadRecordingError(
            Message("{} is larger than {} MB, which no transcript is. Check or split it.", path, limit // 10**6)
        )
    return word_text(path, MOST_MARKED_UP_BYTES) if data.startswith(b"PK\3\4") else _decoded(data, path, say)


def _decoded(data: bytes, path: Path, say: Say) -> str:
    data, joined, lost = mended(COLOUR_CODE.sub(b"", data))
    encoding = encoding_of(data)
    text = data.decode(encoding or "ascii", errors="replace")
    if not encoding or "\0" in text or text.startswith(("{\\rtf", "%PDF")):
        raise BadRecordingError(
            Message("{} is not text. Give SRT, VTT, SBV, Word, JSON or plain text saved as UTF-8.", path)
        )
    for lines, what in (
        (joined, Message("was split in two, and is whole again")),
        (lost, Message("is broken, and shows as �")),
    ):
        if lines:
            say(Message("{}, line {}: a character {}.", path.name, first_few(lines, MOST_PLACES_NAMED), what))
    if encoding not in UNICODE:
        say(
            Message(
                "{} is not UTF-8, and was read as {}. If the minutes look garbled, save it as UTF-8.",
                path.name,
                encoding,
            )
        )
    return text.replace("\ufeff", "")


def _without_escape_codes(transcript: Transcript) -> Transcript:
    def plain(segment: Segment) -> Segment:
        changes = {"text": plain_line(segment.text), "speaker": segment.speaker and plain_line(segment.speaker)}
        return segment.model_copy(update=changes | ({"words": []} if changes["text"] != segment.text else {}))

    return transcript.model_copy(update={"segments": list(map(plain, transcript.segments))})


def _read_lines(text: str, path: Path, hints: Hints) -> Reading:
    suffix = path.suffix.lower()
    text = re.sub(r"\r{0,2}\n|[\r\u2028\u2029]", "\n", ESCAPE_CODE.sub("", text))
    if suffix in (".html", ".htm"):
        text = page_text(text)
    elif suffix in (".csv", ".tsv"):
        text = table_text(text, path)
    text = unicodedata.normalize("NFC", OUR_MARKS.sub("", re.sub("[\xa0\u202f]", " ", UNSEEN.sub("", text))))
    lines = [line.strip() for line in text.split("\n")]
    if suffix in OTHER_KINDS or has_cues(lines):
        reading = read_cues(lines, path, hints)
    elif suffix in (".srt", ".vtt", ".sbv") and any(lines):
        raise BadRecordingError(
            Message(
                "{} has no cue times such as 00:00:01,000 --> 00:00:04,000. If it is plain text, name it .txt.", path
            )
        )
    else:
        reading = read_text(lines_of(text, suffix), hints)
    reading.turns = list(without_marks(reading.turns))
    return reading


def _transcript_of(reading: Reading, language: str | None) -> Transcript:
    turns = [replace(turn, text=plain_line(turn.text)) for turn in with_one_spelling(reading.turns)]
    lines = [turn.line for turn in turns]
    ids = lines if None not in lines and len(set(lines)) == len(lines) else range(1, len(turns) + 1)
    segments, start_ms, marked = [], 0, {"Gap": [], "Check": []}
    for number, turn in zip(ids, turns, strict=True):
        start_ms = start_ms if turn.start_ms is None else turn.start_ms
        if gap := OUR_GAP.fullmatch(turn.text):
            marked[gap[1]].append(Gap(start_ms=read_clock(gap[2]), end_ms=read_clock(gap[3]), reason=gap[4]))
        elif text := turn.text.removeprefix(ESTIMATE_MARK):
            is_estimated = turn.start_ms is None or turn.is_estimated or text != turn.text
            segments.append(
                Segment(
                    id=number or 0,
                    start_ms=start_ms,
                    end_ms=turn.end_ms or start_ms,
                    text=text,
                    speaker=turn.speaker and plain_line(turn.speaker),
                    flags=[ESTIMATED_TIME] if is_estimated else [],
                )
            )
    return Transcript(
        status="partial" if marked["Gap"] else "complete",
        language=language or _language_of(reading, segments),
        gaps=marked["Gap"],
        doubts=marked["Check"],
        segments=segments,
    )


def _language_of(reading: Reading, segments: list[Segment]) -> str | None:
    with suppress(ValueError):  # Whisper's own service writes "english".
        if named := split_language(normalize_language(reading.language or ""))[0]:
            return named
    language, is_sure = guess_language(" ".join(segment.text for segment in segments[:SAMPLED_SEGMENTS]))
    if segments and not is_sure:
        guess = Message("may be {}", language_name(language)) if language else Message("is unclear")
        reading.notes.append(
            Message("Its language {}, but there is little text to tell by. --language sets it.", guess)
        )
    return language
