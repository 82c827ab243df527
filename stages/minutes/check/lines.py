"""A meeting as lines of about a sentence, however its segments were cut."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from ....schemas.language import CHINESE
from ....schemas.transcript import Transcript
from ...text.fillers import LISTENING, without_fillers, without_opening
from ...text.terms import length_in_words, terms
from ...text.words import UNSPACED, WORD, ends_sentence, join_texts

# Unpunctuated text is cut, so that any line fits a model's window and can be checked.
LONGEST_LINE_WORDS, LONGEST_WORD = 70, 40
# Subtitles and pauses cut sentences. Their parts are joined up to this length, or always if one is a mere fragment.
JOINED_WORDS, FRAGMENT_WORDS, JOINED_SEGMENTS = 35, 2.5, 3
JOINED_PAUSE_MS = 2000
# Only where this many segments end a sentence does a missing full stop mean that one goes on.
PUNCTUATED_SHARE = 0.25

# Whisper and subtitles mark a new voice so.
NEW_VOICE = re.compile(r">>+|(?:^|(?<=[.!?。！？]))\s*[-–—]+(?![\d-])")
# These may end a sentence, but mostly don't.
SHORTENED = re.compile(r"(?i)\b(?:inc|ltd|corp|co|approx|ca|mio|mrd|nr|tel|evtl|ggf|inkl|sra?|(?:[a-z]\.)+[a-z])\.$")
SENTENCE_START = re.compile(r"(?:I|We|You|He|She|It|They|The|That|This|There|Then|So|And|But|Please|Can)\b")
# No sentence ends so, whatever mark was put after it.
DANGLING = re.compile(
    r"(?i)(?:\b(?:to|of|with|for|is|are)|[,，、]|\b(?:the|an|if|because|which|it's|we|(?-i:a))\.?"
    r"|(?:的话|的話|就是|就|[有行的是][一这那這][个個]|然[后後]|(?<![不有])可能|因为|把|我们|觉得|比如说?)。?)$"
)
# Subtitles name no language, and only English and Chinese are recognized by their text.
ORDINAL_LANGUAGES = {None, "cs", "da", "de", "fi", "hu", "no", "pl", "sk", "tr"}


@dataclass(frozen=True)
class Line:
    text: str
    segment_ids: tuple[int, ...]
    speaker: str | None = None
    start_ms: int = 0
    language: str | None = None
    is_unfinished: bool = False
    """Its sentence goes on in another line, or breaks off."""
    is_continuation: bool = False

    @cached_property
    def fluent(self) -> str:
        return without_fillers(self.text, self.language)

    @cached_property
    def tidy(self) -> str:
        return without_opening(self.fluent, self.language)

    @property
    def with_speaker(self) -> str:
        said = self.fluent or self.text
        return f"{self.speaker}: {said}" if self.speaker else said

    @cached_property
    def terms(self) -> set[str]:
        return set(terms(self.text))


def to_lines(transcript: Transcript) -> list[Line]:
    segments = [segment for segment in transcript.spoken if segment.text.strip()]
    is_punctuated = sum(ends_sentence(segment.text.strip()) for segment in segments) > PUNCTUATED_SHARE * len(segments)
    lines: list[Line] = []
    end_ms = 0
    for segment in segments:
        language = (segment.language or transcript.language or "").split("-")[0].lower() or None
        for number, turn in enumerate(NEW_VOICE.split(segment.text)):
            for text in sentences(turn, language):
                line = Line(text, (segment.id,), segment.speaker, segment.start_ms, language)
                may_go_on = lines and not number and segment.start_ms - end_ms <= JOINED_PAUSE_MS
                at = _last_said(lines, line) if may_go_on else None
                if at is not None and _goes_on(last := lines[at], line, is_punctuated):
                    joined = join_texts([last.text, text])
                    lines[at] = replace(last, text=joined, segment_ids=(*last.segment_ids, segment.id))
                else:
                    lines.append(line)
        end_ms = max(end_ms, segment.end_ms)
    return _with_cuts(lines)


def _with_cuts(lines: list[Line]) -> list[Line]:
    """Marks the lines that hold only a part of a sentence."""
    marked = []
    for line in lines:
        at = _last_said(marked, line) if marked else None
        if at is not None and marked[at].speaker == line.speaker and not ends_sentence(marked[at].text):
            is_same_segment = line.segment_ids[0] in marked[at].segment_ids
            # "And so" starts a sentence as well as a capital does.
            has_opening = len(line.tidy) < len(line.fluent)
            is_mid_sentence = marked[at].is_unfinished or (line.fluent[:1].islower() and not has_opening)
            if is_same_segment or is_mid_sentence:
                marked[at] = replace(marked[at], is_unfinished=True)
                line = replace(line, is_continuation=not (has_opening or line.fluent[:1].isupper()))
        marked.append(replace(line, is_unfinished=_dangles(line)))
    return marked


def _dangles(line: Line) -> bool:
    return line.language in ("en", *CHINESE) and bool(DANGLING.search(line.fluent))


def segment_ids(lines: Iterable[Line]) -> list[int]:
    return list(dict.fromkeys(number for line in lines for number in line.segment_ids))


def _last_said(lines: list[Line], line: Line) -> int:
    """The line that this one may continue. A listener's "Mhm" ends no sentence."""
    at = len(lines) - 1
    while at and LISTENING.fullmatch(lines[at].text) and not (line.speaker and lines[at].speaker == line.speaker):
        at -= 1
    return at


def _goes_on(last: Line, line: Line, is_punctuated: bool) -> bool:
    if last.speaker != line.speaker or line.segment_ids[0] in last.segment_ids or LISTENING.fullmatch(line.text):
        return False
    if ends_sentence(last.text):
        return not _ends_before(last.text, line.text, line.language) and len(last.segment_ids) < JOINED_SEGMENTS
    # A capital starts a sentence even where the one before has no full stop.
    is_cut = (is_punctuated and not re.match(r"(?!I\b)[A-Z]", line.text)) or last.text.endswith((",", "，"))
    is_cut = is_cut or (length_in_words(last.text) <= FRAGMENT_WORDS and bool(re.match(f"[{UNSPACED}]", line.text)))
    return (
        is_cut
        and len(last.segment_ids) < JOINED_SEGMENTS
        and length_in_words(last.text + " " + line.text) <= JOINED_WORDS
    )


def _ends_before(text: str, following: str, language: str | None) -> bool:
    """Whether a full stop ends its sentence. That of "Inc." or "am 15." does not."""
    if language in ORDINAL_LANGUAGES and re.search(r"(?<![\d.:,])\d\d?\.$", text):
        return False
    if SHORTENED.search(text):
        return language != "de" and bool(SENTENCE_START.match(following.lstrip()))
    return ends_sentence(text)


def sentences(text: str, language: str | None) -> Iterator[str]:
    text = " ".join(text.split())
    words = [word[at : at + LONGEST_WORD] for word in WORD.findall(text) for at in range(0, len(word), LONGEST_WORD)]
    start, length = 0, 0.0
    for index, word in enumerate(words, 1):
        length += length_in_words(word) or 0.5
        is_long = length >= LONGEST_LINE_WORDS or (
            length >= LONGEST_LINE_WORDS / 2 and word.endswith(("，", ";", "；"))
        )
        if is_long or index == len(words) or _ends_before(word, words[index], language):
            yield "".join(words[start:index]).strip()
            start, length = index, 0.0
