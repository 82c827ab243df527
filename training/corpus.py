"""Meetings from three kinds of sources, in one form to learn from."""

import json
import random
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from labelled import Example

from nightscribe.schemas.transcript import Segment, Transcript
from nightscribe.stages.minutes.check.lines import Line
from nightscribe.stages.minutes.pick.network import Role
from nightscribe.stages.text.terms import stem

SEGMENT_MS = 4000
KINDS = {"D": "decisions", "A": "actions", "Q": "questions"}
SUMMARY_WORDS, TERM_BONUS = 250, 2


@dataclass(frozen=True)
class Labelled:
    """An item of the minutes. Its places are ids of segments."""

    section: str
    settling: list[int]
    context: list[int] = field(default_factory=list)
    owner: str | None = None
    due: str | None = None
    subject: list[str] = field(default_factory=list)
    is_void: bool = False
    replaced_at: int | None = None


@dataclass(frozen=True)
class Source:
    name: str
    transcript: Transcript
    items: list[Labelled]
    roles: tuple[Role, ...]
    """Those that its labels tell."""
    points: list[int] = field(default_factory=list)
    summary: str = ""
    day: date | None = None
    telling: list[int] = field(default_factory=list)
    topics: list[int] = field(default_factory=list)
    """The first segment of each."""
    borderline: list[int] = field(default_factory=list)
    clear: list[int] = field(default_factory=list)
    unclear: list[int] = field(default_factory=list)
    is_real: bool = False
    """It is one of those in labels/."""


def from_example(example: Example) -> Source:
    def tagged(tag: str) -> list[int]:
        return [index for index, line in enumerate(example.lines) if tag in line.tags]

    items = [
        Labelled(
            KINDS[tag[0]],
            tagged(tag),
            tagged(tag.lower()),
            item.get("owner"),
            item.get("due"),
            [word.strip() for word in item["subject"].split(",")],
            "replaced" in item,
            next(iter(tagged(item.get("replaced", ""))), None),
        )
        for tag, item in example.items.items()
    ]
    said = [{"speaker": line.speaker, "text": line.text} for line in example.lines]
    roles = tuple(role for role in Role if role is not Role.OPENS_TOPIC)
    transcript = _transcript(example.language, said)
    return Source(example.name, transcript, items, roles, tagged("P"), day=example.day, telling=tagged("P"))


def from_labels(labels: dict, path: Path) -> Source:
    """A real meeting, with its row of a file in labels/."""
    meeting = json.loads(path.read_bytes())
    transcript = _transcript(meeting["language"], meeting["segments"])
    items = [
        Labelled(
            section,
            item["lines"],
            item["context"],
            owner=next((transcript.segments[at].speaker for at in item.get("said_by_owner", [])), None),
            is_void="reversed_at" in item,
            replaced_at=item.get("reversed_at"),
        )
        for section in KINDS.values()
        for item in labels[section]
    ]
    given_topics = [topic["first"] for topic in meeting.get("reference", {}).get("topics", [])]
    return Source(
        path.stem,
        transcript,
        items,
        tuple(Role),
        points=[at for point in labels["key_points"] for at in point],
        telling=labels["telling"],
        topics=given_topics + labels["topics"],
        borderline=labels["borderline"],
        clear=labels["clear"],
        unclear=labels["unclear"],
        is_real=True,
    )


def from_json(path: Path) -> Source:
    """The format of bench/meetings.py. An item's last piece of evidence settles it, where there is no summary."""
    meeting = json.loads(path.read_bytes())
    reference, transcript = meeting["reference"], _transcript(meeting["language"], meeting["segments"])
    found = [(name, item) for name in ("decisions", "actions") for item in reference[name] if item["evidence"]]
    if summary := reference.get("summary"):
        items = [Labelled(name, item["evidence"]) for name, item in found]
        # Open questions and reversals are rare, and without such talk as counterexamples any rambling would be one.
        roles = (Role.DECIDES, Role.COMMITS, Role.MAIN_POINT, Role.LEAVES_OPEN, Role.REVERSES)
        topics = [topic["first"] for topic in reference.get("topics", [])]
        roles += (Role.OPENS_TOPIC,) if topics else ()
        return Source(path.stem, transcript, items, roles, summary=summary, topics=topics)
    items = [Labelled(name, item["evidence"][-1:], item["evidence"][:-1]) for name, item in found]
    items += [Labelled("decisions", item["evidence"][-1:], is_void=True) for item in reference["reversed"]]
    return Source(path.stem, transcript, items, (Role.DECIDES, Role.COMMITS))


def without_speakers(source: Source) -> Source:
    return _changed(source, [each.model_copy(update={"speaker": None}) for each in source.transcript.segments])


def without_punctuation(source: Source) -> Source:
    """As Whisper often writes Mandarin, and subtitles any language."""
    gap = " " if source.transcript.language in (None, "en") else ""
    return _changed(
        source,
        [
            each.model_copy(update={"text": re.sub(r"[，。？！、]|[,.?!](?!\d)", gap, each.text)})
            for each in source.transcript.segments
        ],
    )


def snippets(source: Source, count: int) -> list[Source]:
    """A few lines as a meeting of their own, or the network would take every line of a short memo for an item."""
    chance, found = random.Random(source.name), []
    for _ in range(count):
        start = chance.randrange(len(source.transcript.segments))
        ids = range(start, start + chance.choice((1, 1, 1, 2, 2, 3, 5)))
        touched = [item for item in source.items if not set(ids).isdisjoint(item.settling + item.context)]
        if all(set(ids).issuperset(item.settling + item.context) for item in touched):
            found.append(replace(_changed(source, source.transcript.segments[start : ids.stop]), items=touched))
    return found


def closest_to_summary(lines: list[Line], summary: str) -> list[int]:
    """The lines that together share most words with it, chosen greedily."""

    def words(text: str) -> Counter[str]:
        return Counter(map(stem, re.findall(r"\w+", text.lower())))

    def gain(index: int) -> float:
        shared = counts[index] & left
        return (shared.total() + TERM_BONUS * len(lines[index].terms & shared.keys())) / (counts[index].total() + 6)

    left, chosen, length = words(summary), [], 0
    counts = {index: words(line.tidy) for index, line in enumerate(lines) if len(line.terms) >= 3}
    while counts and length < SUMMARY_WORDS:
        chosen.append(best := max(counts, key=gain))
        left, length = left - counts[best], length + counts.pop(best).total()
    return chosen


def _changed(source: Source, segments: list[Segment]) -> Source:
    return replace(source, transcript=source.transcript.model_copy(update={"segments": segments}))


def _transcript(language: str, said: list[dict]) -> Transcript:
    segments = [
        Segment(
            id=index,
            start_ms=round(1000 * each["start"]) if "start" in each else index * SEGMENT_MS,
            end_ms=round(1000 * each["end"]) if "end" in each else (index + 1) * SEGMENT_MS,
            text=each["text"],
            speaker=each["speaker"],
        )
        for index, each in enumerate(said)
    ]
    return Transcript(language=language, segments=segments)
