"""Turns that begin with a heading: the speaker, and mostly a time, in whatever order the whole file has them."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from .documents import Line
from .labels import count_labelled
from .names import Likeness, likeness, name_key
from .stamps import TIME, Stamp, are_in_order, stamp_in, with_digits
from .turns import Hints

NAME = r"(?P<name>[^\s:：][^:：\n\t]{0,79}?)"
GAP = r"(?P<gap>[^\S\n]{0,20}(?:[-–—|·•・@,][^\S\n]{0,3})?)"
# Words may follow a time on its line only after a bracket, a colon or a tab.
LINE_END = r"(?:[:：]?(?=\n|$)|(?:(?<=[\])）】])[:：]?|[:：\t])(?: ?- )?)"
SHAPES = [
    re.compile(rf"{NAME}(?: ?[:：])?{GAP}{TIME}{LINE_END}"),
    re.compile(rf"{TIME}{GAP}{NAME}(?=\n|$)"),
    re.compile(rf"{NAME}[:：]?(?P<gap>\n){TIME}{LINE_END}"),
    re.compile(rf"{TIME}(?P<gap>\n){NAME}[:：]?(?=\n|$)"),
    re.compile(rf"{NAME}(?P<gap> {{1,4}}){TIME} "),
    re.compile(rf"{NAME}(?P<gap>[:：]?)(?=\n|$)"),
]
LONE_TIME = re.compile(TIME)
LONGEST_HEADING = 200
# A shape is the file's if this share of the lines that have it are sound headings.
SOUND_SHARE = 0.6
MOST_LINES_A_TURN = 8


@dataclass(frozen=True)
class Heading:
    index: int
    lines: int
    speaker: str
    stamp: Stamp | None
    words: str
    """Those on its own line."""
    style: Hashable
    is_plain: bool
    """Only a space stands before its time, as in speech."""


def find_headings(lines: Sequence[Line], hints: Hints) -> list[Heading]:
    """The headings of the shape that explains most of the file. Empty if labels before the words explain more."""
    texts = [with_digits(line.text) for line in lines]
    timed = max((_sound(_fitting(shape, lines, texts), hints) for shape in SHAPES[:-1]), key=len)
    untimed = _names_alone(_fitting(SHAPES[-1], lines, texts), len(lines), hints)
    best = timed if 2 * len(timed) >= len(untimed) else untimed
    labelled = count_labelled([LONE_TIME.sub("", text[:LONGEST_HEADING], count=1).lstrip() for text in texts])
    return _with_echoes(best, texts) if 2 * len(best) > labelled and _explains(best, len(lines)) else []


def _explains(headings: Sequence[Heading], line_count: int) -> bool:
    """A few lines of a long text may look like headings by chance."""
    are_dense = line_count <= MOST_LINES_A_TURN * len(headings)
    do_recur = len({each.speaker for each in headings}) < len(headings)
    return are_dense or (do_recur and headings[0].index < line_count / 2)


def _fitting(shape: re.Pattern[str], lines: Sequence[Line], texts: Sequence[str]) -> list[Heading]:
    """Every place that has this shape, with words after it."""
    found = []
    for index, line in enumerate(lines):
        window = "\n".join(text[:LONGEST_HEADING] for text in texts[index : index + 2])
        if not (match := shape.match(window)):
            continue
        if texts[index] != line.text and not likeness(match["name"].strip()):  # "It takes 5 minutes."
            continue
        last = index + match[0].count("\n")
        end = len(match[0].rpartition("\n")[2])
        words = lines[last].text[end:].strip() if texts[last][end:] else ""
        # A name with a line to itself, between two times, is more likely speech.
        is_between_times = match.end("name") == match.end() and LONE_TIME.fullmatch("".join(texts[last + 1 : last + 2]))
        if words or (last + 1 < len(texts) and not is_between_times):
            stamp = stamp_in(match) if "start" in shape.groupindex else None
            style = (match["gap"], stamp and stamp.style, line.style)
            is_plain = match["gap"] in (" ", "\n") and not (stamp and stamp.is_enclosed) and match["name"][0] != "["
            found.append(Heading(index, last + 1 - index, _unwrapped(match["name"]), stamp, words, style, is_plain))
    return found


def _unwrapped(name: str) -> str:
    enclosed = re.fullmatch(r"[\[【](.+)[\]】]", name.strip())
    return enclosed[1].strip() if enclosed else name.strip()


def _sound(found: list[Heading], hints: Hints) -> list[Heading]:
    """Leaves out speech that only looks like a heading, such as "We meet at 10:30"."""
    counts = Counter(name_key(each.speaker) for each in found if likeness(each.speaker))
    regulars = [each for each in found if counts[name_key(each.speaker)] > 1]
    styles = {each.style for each in regulars or found}
    has_wide_gaps = not any(each.is_plain for each in regulars)
    in_order: dict[int, bool] = {}
    for own in (found, [each for each in found if likeness(each.speaker)]):  # Speech must not put a name out of order.
        fitting = are_in_order([each.stamp.start_ms for each in own if each.stamp])
        in_order |= zip((each.index for each in own), fitting, strict=True)
    sound = []
    for each in found:
        is_in_order = in_order[each.index]
        is_set_alike, kind = each.style in styles, likeness(each.speaker)
        if (settled := _settled(each.speaker, hints)) is not None:
            is_sound = settled
        elif counts[name_key(each.speaker)] > 1:
            is_sound = is_set_alike and (is_in_order or kind == Likeness.NAME)
        elif kind == Likeness.NAME:
            is_sound = is_in_order and (is_set_alike or (not sound and each.is_plain != has_wide_gaps))
        else:
            is_sound = is_in_order and is_set_alike and bool(regulars) and (bool(kind) or has_wide_gaps)
        if is_sound:
            sound.append(each)
    return sound if len(sound) >= SOUND_SHARE * len(found) else []


def _names_alone(found: list[Heading], line_count: int, hints: Hints) -> list[Heading]:
    """With no time, only its recurring tells a name from a short line of speech."""
    names = [each for each in found if likeness(each.speaker) == Likeness.NAME and not each.speaker.endswith(".")]
    counts = Counter(name_key(each.speaker) for each in names)
    regulars = [each for each in names if counts[name_key(each.speaker)] > 1]
    if len({name_key(each.speaker) for each in regulars}) < 2 or len(regulars) * MOST_LINES_A_TURN < line_count:
        return []
    styles, starts = {each.style for each in regulars}, {each.index for each in regulars}
    sound: list[Heading] = []
    for each in names:
        has_words_around = each.index + 1 not in starts and not (sound and sound[-1].index == each.index - 1)
        is_likely = each.index in starts or (
            each.style in styles and has_words_around and each.index >= regulars[0].index - 2
        )
        if is_likely and _settled(each.speaker, hints) is not False:
            sound.append(each)
    return sound


def _settled(name: str, hints: Hints) -> bool | None:
    if name_key(name) in map(name_key, hints.speakers):
        return True
    return False if name_key(name) in map(name_key, hints.not_speakers) else None


def _with_echoes(headings: list[Heading], texts: Sequence[str]) -> list[Heading]:
    """A page that was copied repeats a heading's parts above it: the initials, the name and the time."""
    grown: list[Heading] = []
    for each in headings:
        # The turn before keeps at least one line of words.
        floor = grown[-1].index + grown[-1].lines + (not grown[-1].words) if grown else 0
        if grown and _is_repeated(grown[-1], each):
            each = replace(each, index=grown[-1].index, lines=each.lines + grown.pop().lines)
            floor = grown[-1].index + grown[-1].lines + (not grown[-1].words) if grown else 0
        while each.index > floor and _echoes(texts[each.index - 1], each):
            each = replace(each, index=each.index - 1, lines=each.lines + 1)
        below = each.index + each.lines
        if not each.words and below + 1 < len(texts) and _repeats_whole(texts[below], each):
            each = replace(each, lines=each.lines + 1)
        grown.append(each)
    return grown


def _is_repeated(earlier: Heading, later: Heading) -> bool:
    is_next = earlier.index + earlier.lines == later.index and not earlier.words
    return is_next and (earlier.speaker, earlier.stamp) == (later.speaker, later.stamp)


def _repeats_whole(text: str, heading: Heading) -> bool:
    rest = text.removeprefix(heading.speaker).strip()
    return rest != text and bool(LONE_TIME.fullmatch(rest)) and _echoes(rest, heading)


def _echoes(text: str, heading: Heading) -> bool:
    if time := LONE_TIME.fullmatch(text):
        return bool(heading.stamp) and stamp_in(time).start_ms == heading.stamp.start_ms
    initials = [word[0].upper() for word in re.findall(r"[^\W_]+", heading.speaker)]
    is_initials = text.isupper() and len(text) <= 3 and text[0] in initials and set(text) <= set(initials)
    is_part = not text.isascii() and len(text) <= 2 and text in heading.speaker
    return text == heading.speaker or is_initials or is_part
