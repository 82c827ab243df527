"""The transcript as paragraphs: what was said, without marked duplicates, with gaps shown."""

from dataclasses import dataclass, field

from ...schemas.transcript import Gap, Segment, Transcript
from ..text.printing import clock
from ..text.words import ends_sentence, join_texts
from .doubts import doubts_apart
from .people import people

PARAGRAPH_PAUSE_MS = 3000
# From the first length a paragraph ends with the next sentence; at the second, anywhere.
LONG_PARAGRAPH_MS, LONGEST_PARAGRAPH_MS = 30_000, 60_000


@dataclass(frozen=True)
class Notice:
    """A gap, or a stretch where words may be missing."""

    kind: str
    stretch: Gap

    @property
    def start_ms(self) -> int:
        return self.stretch.start_ms

    @property
    def opening(self) -> str:
        return f"[{self.kind} {clock(self.stretch.start_ms)}–{clock(self.stretch.end_ms)}:"

    @property
    def reason(self) -> str:
        return " ".join(self.stretch.reason.split())


@dataclass(frozen=True)
class Paragraph:
    segments: list[Segment] = field(default_factory=list)

    @property
    def start_ms(self) -> int:
        return self.segments[0].start_ms

    @property
    def end_ms(self) -> int:
        return self.segments[-1].end_ms

    @property
    def speaker(self) -> str | None:
        return self.segments[0].speaker

    @property
    def has_estimated_time(self) -> bool:
        return self.segments[0].has_estimated_time

    @property
    def has_uncertain_speaker(self) -> bool:
        return self.segments[0].has_uncertain_speaker

    def takes(self, segment: Segment) -> bool:
        last = self.segments[-1]
        if segment.speaker != last.speaker or segment.language != last.language:
            return False
        length_ms = self.end_ms - self.start_ms
        is_long = length_ms >= LONGEST_PARAGRAPH_MS or (length_ms >= LONG_PARAGRAPH_MS and ends_sentence(last.text))
        is_as_certain = not self.speaker or segment.has_uncertain_speaker == self.has_uncertain_speaker
        return is_as_certain and not is_long and segment.start_ms - last.end_ms < PARAGRAPH_PAUSE_MS


def doubted(text: str, is_in_doubt: bool) -> str:
    return f"{text} (?)" if is_in_doubt else text


def notices(transcript: Transcript) -> list[Notice]:
    return [Notice("Gap", gap) for gap in transcript.gaps] + [
        Notice("Check", doubt) for doubt in doubts_apart(transcript)
    ]


def blocks(transcript: Transcript) -> list[Paragraph | Notice]:
    found: list[Paragraph | Notice] = []
    spoken = [segment for segment in transcript.spoken if segment.text.strip()]
    for item in sorted([*spoken, *notices(transcript)], key=lambda item: item.start_ms):
        if isinstance(item, Notice):
            found.append(item)
        elif found and isinstance(found[-1], Paragraph) and found[-1].takes(item):
            found[-1].segments.append(item)
        else:
            found.append(Paragraph([item]))
    return found


def paragraphs(transcript: Transcript) -> list[Paragraph]:
    return [block for block in blocks(transcript) if isinstance(block, Paragraph)]


def to_text(transcript: Transcript) -> str:
    texts = [
        _notice(block) if isinstance(block, Notice) else _paragraph(*block.segments) for block in blocks(transcript)
    ]
    if matched := [person.name for person in people(transcript) if person.named_by == "voice"]:
        texts.insert(0, f"[Recognised by voice: {', '.join(matched)}]")
    return "\n\n".join(texts or ["[No speech was found.]"]) + "\n"


def _notice(notice: Notice) -> str:
    return f"[{clock(notice.start_ms)}] {notice.opening} {notice.reason}]"


def _paragraph(*segments: Segment) -> str:
    first = segments[0]
    said = join_texts(doubted(" ".join(each.text.split()), each.is_doubtful) for each in segments)
    who = f"{doubted(first.speaker, first.has_uncertain_speaker)}: " if first.speaker else ""
    return f"[{clock(first.start_ms, first.has_estimated_time)}] {who}{said}"
