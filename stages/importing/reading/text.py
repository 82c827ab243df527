"""A text transcript: a header, and then one repeated shape of speaker, time and words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...text.words import ends_sentence
from .documents import Line
from .framing import count_fields_on_top, without_frame
from .headings import Heading, find_headings
from .labels import LABEL, with_labels
from .stamps import LATE_START_MS, TIME, Stamp, are_in_order, count_from_start, stamp_in
from .turns import Hints, Reading, Turn

LEADING_TIME = re.compile(rf"{TIME}(?:\s*[-–—|:：]\s+|\s+|$|(?<=[\])）】])[:：]?)")
# Times with no brackets and no labels are the file's shape if they begin this share of its lines.
TIMED_SHARE = 0.3


@dataclass(frozen=True)
class Leading:
    """A time at the start of a line."""

    stamp: Stamp
    rest: str

    @property
    def kind(self) -> str:
        if not self.rest:
            return "alone"
        return "labelled" if LABEL.match(self.rest) else "words"

    @property
    def is_exact(self) -> bool:
        """Nobody says a time in brackets, or with its seconds."""
        return self.stamp.is_enclosed or (self.stamp.has_hours and not self.stamp.is_of_day)


def read_text(lines: Sequence[Line], hints: Hints) -> Reading:
    reading, top = Reading(), count_fields_on_top([line.text for line in lines])
    fields, lines = [line.text for line in lines[:top]], lines[top:]
    headings = find_headings(lines, hints)
    if headings:
        turns, stamps = _under_headings(lines, headings)
    else:
        turns, stamps = _with_leading_times(lines, {})
        turns = with_labels(turns, [line.style for line in lines], hints, reading.notes)
    reading.turns = without_frame(turns, fields, {line.text for line in lines if line.is_title}, reading)
    kept = {turn.line for turn in reading.turns}
    count_from_start(reading, [stamp for number, stamp in sorted(stamps.items()) if number in kept], hints.times)
    reading.turns = _with_times_passed_on(reading.turns)
    return reading


def _under_headings(lines: Sequence[Line], headings: Sequence[Heading]) -> tuple[list[Turn], dict[int, Stamp]]:
    """Returns the turns, and their stamps by line number. A heading becomes a turn, perhaps with no words."""
    taken = {index for each in headings for index in range(each.index, each.index + each.lines)}
    first = headings[0].index if headings[0].stamp else 0
    stamps = {lines[each.index].number: each.stamp for each in headings if each.stamp}
    others = [line for index, line in enumerate(lines) if index >= first and index not in taken]
    timed, stamps = _with_leading_times(others, stamps)
    turns = [Turn(line.text, line=line.number) for index, line in enumerate(lines[:first]) if index not in taken]
    turns += timed
    for each in headings:
        start_ms, end_ms = (each.stamp.start_ms, each.stamp.end_ms) if each.stamp else (None, None)
        turns.append(Turn(each.words, each.speaker, start_ms, end_ms, lines[each.index].number))
    named, speaker = [], None
    for turn in sorted(turns, key=lambda turn: turn.line or 0):
        speaker = turn.speaker or speaker
        named.append(replace(turn, speaker=speaker))
    return named, stamps


def _with_leading_times(lines: Sequence[Line], known: dict[int, Stamp]) -> tuple[list[Turn], dict[int, Stamp]]:
    """A turn for each line, and the stamps by line number. known has those of the headings."""
    leading = {
        line.number: Leading(stamp_in(found), line.text[found.end() :])
        for line in lines
        if (found := LEADING_TIME.match(line.text))
    }
    sound = {number: leading[number] for number in _real_times(leading, known, len(lines))}
    turns = []
    for line in lines:
        if own := sound.get(line.number):
            turns.append(Turn(own.rest, None, own.stamp.start_ms, own.stamp.end_ms, line.number))
        else:
            turns.append(Turn(line.text, line=line.number))
    return turns, known | {number: each.stamp for number, each in sound.items()}


def _real_times(leading: dict[int, Leading], known: dict[int, Stamp], line_count: int) -> Iterator[int]:
    """A time that begins a line counts if it has the file's shape, and fits its neighbours. "10:30 works" does not."""
    if not leading:
        return
    stamps = dict(sorted((known | {number: each.stamp for number, each in leading.items()}).items()))
    in_order = dict(zip(stamps, are_in_order([stamp.start_ms for stamp in stamps.values()]), strict=True))
    shapes = Counter((each.stamp.style, each.kind) for each in reversed(leading.values()))
    (usual_style, usual_kind), count = shapes.most_common(1)[0]
    is_repeated = count >= (max(2, TIMED_SHARE * line_count) if usual_kind == "words" else 2)
    has_sentences = sum(ends_sentence(each.rest) for each in leading.values()) > len(leading) / 2
    for number, each in leading.items():
        is_set_alike = each.stamp.style == usual_style
        if each.is_exact:
            is_real = each.stamp.is_enclosed or (is_set_alike and (in_order[number] or each.kind == "labelled"))
        elif each.kind == usual_kind == "labelled":
            is_real = (is_set_alike and is_repeated) or (
                in_order[number] and not each.stamp.is_of_day and len(leading) > 1
            )
        else:
            is_mid_sentence = has_sentences and each.rest[:1].islower()
            fits = is_set_alike and each.kind == usual_kind and in_order[number] and not is_mid_sentence
            is_real = fits and (is_repeated or (each.kind == "alone" and each.stamp.start_ms < LATE_START_MS))
        if is_real:
            yield number


def _with_times_passed_on(turns: Sequence[Turn]) -> list[Turn]:
    """A time with no words is that of the words below it."""
    spoken, waiting = [], None
    for turn in turns:
        if not turn.text:
            waiting = turn if turn.start_ms is not None else waiting
            continue
        if waiting and turn.start_ms is None:
            turn = replace(turn, start_ms=waiting.start_ms, end_ms=waiting.end_ms, is_estimated=waiting.is_estimated)
        spoken.append(turn)
        waiting = None
    return spoken
