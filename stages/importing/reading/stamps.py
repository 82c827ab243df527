"""The times in a text transcript: how they are spelt, and how they become times from the meeting's start."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from ....schemas.message import Message
from ...text.dates.written import AFTERNOON, MENU_LANGUAGES, MORNING
from ...text.printing import clock, read_clock, short_clock
from ...text.terms import length_in_words
from .turns import Reading, Times, Turn

STAMP = r"(?:\d{1,3}:)?\d{1,3}:\d{1,2}(?:[.,]\d{1,7})?"
HALF_OF_DAY = rf"(?i:{AFTERNOON}|{MORNING})\.?"
TIME = (
    r"(?P<open>[\[(（【] ?)?(?P<day>\d{1,4}[-/.]\d\d?[-/.]\d{1,4},? )?"
    rf"(?P<before>{HALF_OF_DAY} ?)?(?<![\d:])(?P<start>{STAMP})(?P<frames>[:;]\d\d)?(?P<after> ?{HALF_OF_DAY})?"
    rf"(?:\s{{0,2}}(?:-+>?|[–—~\t])\s{{0,2}}(?P<end>{STAMP})(?:[:;]\d\d)?)?(?!:?\d)(?(open) ?[\])）】])"
)
MINUTE_MS, HOUR_MS = 60_000, 3_600_000
# People talk at once, so a turn may start a little before the one above it.
DISORDER_MS = 2 * MINUTE_MS
MOST_WORDS_A_SECOND = 8
# A transcript that starts later than this, in minutes and seconds, may as well be in hours and minutes.
LATE_START_MS = 7 * MINUTE_MS
NUMBER_AND_UNIT = re.compile(r"(\d{1,2}) ?([^\W\d_]{1,12})\.?,? ?")
IN_WORDS = re.compile(rf"(?<![\d:.,])(?:{NUMBER_AND_UNIT.pattern}){{1,3}}(?:{STAMP})?$")


@dataclass(frozen=True)
class Stamp:
    start_ms: int
    end_ms: int | None
    has_hours: bool
    is_of_day: bool
    """It has a date, or AM or PM."""
    day: str
    is_enclosed: bool

    @property
    def style(self) -> tuple[bool, bool]:
        return self.is_enclosed, self.is_of_day


def stamp_in(found: re.Match[str]) -> Stamp:
    """found matched TIME."""
    half = found["before"] or found["after"] or ""
    is_of_day, has_hours = bool(half or found["day"]), found["start"].count(":") == 2
    scale = 60 if is_of_day and not has_hours else 1
    start_ms, end_ms = scale * read_clock(found["start"]), scale * read_clock(found["end"]) if found["end"] else None
    if half:
        start_ms, end_ms = (
            start_ms % (12 * HOUR_MS) + 12 * HOUR_MS * bool(re.match(f"(?i) ?(?:{AFTERNOON})", half)),
            None,
        )
    return Stamp(start_ms, end_ms, has_hours or is_of_day, is_of_day, found["day"] or "", bool(found["open"]))


def with_digits(line: str) -> str:
    """Teams ends a line with "1 minute 5 seconds", in any language, and perhaps with "1:05" after that."""
    if not (found := IN_WORDS.search(line[-60:])) or len(line) > 200:
        return line
    parts = [(int(count), _units().get(unit.lower())) for count, unit in NUMBER_AND_UNIT.findall(found[0])]
    while parts and parts[0][1] is None:  # The number belongs to the name, as in "Room 2 East".
        parts.pop(0)
    if not parts or not all(unit for _, unit in parts):
        return line
    skipped = list(NUMBER_AND_UNIT.finditer(found[0]))[-len(parts)].start()
    return line[: len(line) - len(found[0]) + skipped] + short_clock(sum(count * (unit or 0) for count, unit in parts))


@cache
def _units() -> dict[str, int]:
    from babel.units import format_unit

    return {
        re.sub(r"[\W\d]", "", format_unit(count, f"duration-{unit}", length, locale=language)).lower(): milliseconds
        for language in (*MENU_LANGUAGES, "nb", "el", "ro", "vi", "th", "he", "ar", "ja", "ko", "zh", "zh_Hant")
        for unit, milliseconds in (("hour", HOUR_MS), ("second", 1000), ("minute", MINUTE_MS))
        for length in ("long", "short", "narrow")
        for count in (0, 1, 2, 5)
    }


def are_in_order(times: Sequence[int]) -> list[bool]:
    """For each time, whether it fits between its neighbours. It does if they are out of order themselves."""
    fitting = []
    for index, time in enumerate(times):
        before = times[index - 1] if index else 0
        after = times[index + 1] if index + 1 < len(times) else max(time, before)
        fitting.append(before > after + DISORDER_MS or before - DISORDER_MS <= time <= after + DISORDER_MS)
    return fitting


def count_from_start(reading: Reading, stamps: Sequence[Stamp], times: Times | None) -> None:
    """Makes the turns' times count from the meeting's start, and never run far backwards."""
    if not stamps:
        return
    first, has_hours = stamps[0], any(stamp.has_hours for stamp in stamps)
    if has_hours:
        is_clock = first.is_of_day or first.start_ms >= HOUR_MS
    else:
        is_clock = first.start_ms >= MINUTE_MS and _is_too_fast(reading.turns, stamps)
    is_clock = times == "clock" if times else is_clock
    if is_clock and not (times or first.is_of_day):
        reading.notes.append(
            Message("Its times were read as times of day. If they count from the start, use --times elapsed.")
        )
    elif not (times or has_hours) and LATE_START_MS <= first.start_ms < 24 * MINUTE_MS:
        reading.notes.append(
            Message("Its times were read as minutes and seconds. If they are times of day, use --times clock.")
        )
    scale = 60 if is_clock and not has_hours else 1
    reading.has_clock_times = is_clock
    reading.turns = _running_on(reading.turns, scale, -scale * first.start_ms if is_clock else 0, is_clock)
    if first.day:
        reading.header.append(f"{first.day}{clock(first.start_ms)}")


def _is_too_fast(turns: Sequence[Turn], stamps: Sequence[Stamp]) -> bool:
    """Whether nobody could say all this in the time, were that minutes and seconds."""
    if len(stamps) < 2 or any(stamp.start_ms >= 24 * MINUTE_MS for stamp in stamps):
        return False
    last = max(index for index, turn in enumerate(turns) if turn.start_ms is not None)
    words = sum(length_in_words(turn.text) for turn in turns[:last])
    length_ms = stamps[-1].start_ms - stamps[0].start_ms
    seconds = (length_ms if length_ms >= 0 else length_ms % (12 * MINUTE_MS)) / 1000
    return words > MOST_WORDS_A_SECOND * (seconds + 1)


def _running_on(turns: Sequence[Turn], scale: int, shift_ms: int, is_clock: bool) -> list[Turn]:
    """A clock passes noon or midnight. Other times start again where parts were joined, after an unknown break."""
    shifted, last_ms, is_estimated = [], 0, False
    for turn in turns:
        if turn.start_ms is not None:
            behind_ms = last_ms - (scale * turn.start_ms + shift_ms)
            if is_clock and behind_ms > 6 * HOUR_MS:
                shift_ms += 12 * HOUR_MS * (1 if behind_ms < 12 * HOUR_MS else 2)
            elif behind_ms > DISORDER_MS:
                shift_ms, is_estimated = shift_ms + behind_ms + 1000, True
            last_ms = max(0, scale * turn.start_ms + shift_ms)
            end_ms = turn.end_ms and scale * turn.end_ms + shift_ms
            turn = replace(turn, start_ms=last_ms, end_ms=end_ms, is_estimated=is_estimated)
        shifted.append(turn)
    return shifted
