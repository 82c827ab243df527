"""Find a meeting's event in an iCalendar file, and take its title, series and attendees."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

from ...schemas.errors import BadRecordingError
from ...schemas.log import Edit
from ...schemas.message import Message
from ...schemas.run import Source
from ..replay.replay import Result
from ..text.decoding import read_unicode
from ..text.printing import Say, plain_line, printable
from ..text.titles import series_in

LARGEST_BYTES, LONGEST_TITLE, MOST_ATTENDEES = 50_000_000, 200, 100
# A recording must share this much of its time with an event. Another event that shares nearly as much is a doubt.
LEAST_SHARE, CLEAR_LEAD = 0.5, 0.2
EARLY_START, LONGEST_EVENT = timedelta(minutes=10), timedelta(hours=3)


def with_event(path: Path, result: Result, say: Say, is_its_own: bool) -> Result:
    """is_its_own means that the file lies beside the recording, so that its only event is the one."""
    summary, source = result.edition.summary, result.run.source
    if summary is None:
        return result
    try:
        events = _events(path, source, timedelta(milliseconds=result.heard.duration_ms), is_its_own)
        edit = _edit_from(events[0], source, is_its_own) if len(events) == 1 else None
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
        raise BadRecordingError(
            Message("{} is no sound iCalendar file ({}). Export it again.", path, str(error)[:80])
        ) from error
    if edit is None:
        if events or is_its_own:
            say(
                Message(
                    "{} has {} events at this meeting's time, so none was taken.",
                    printable(path.name),
                    len(events) or "no",
                )
            )
        return result
    # What the user has set stays.
    keeps = {"title": summary.title_by_user, "series": summary.series, "date": summary.date_from == "user"}
    edit = edit.model_copy(update={name: None for name, is_set in keeps.items() if is_set})
    say(
        Message(
            "{} has it as “{}”.", printable(path.name), plain_line(str(events[0].get("SUMMARY", "")))[:LONGEST_TITLE]
        )
    )
    return replace(result, log=[*result.log, edit])


def _events(path: Path, source: Source, length: timedelta, is_its_own: bool) -> list[Any]:
    """The events that may be this meeting."""
    import icalendar
    import recurring_ical_events

    if path.stat().st_size > LARGEST_BYTES:
        raise BadRecordingError(
            Message("{} is larger than {} MB. Export a shorter time.", path, LARGEST_BYTES // 10**6)
        )
    calendar = icalendar.Calendar.from_ical(read_unicode(path, "calendar").encode())
    if is_its_own and len(every := calendar.walk("VEVENT")) == 1:
        return [each for each in every if each.get("STATUS") != "CANCELLED" and not _is_of_another_day(each, source)]
    moment = datetime.fromisoformat(source.recorded_at)
    recurring = {each.get("UID") for each in calendar.walk("VEVENT") if "RRULE" in each}
    around: list[Any] = recurring_ical_events.of(calendar, skip_bad_series=True).between(
        moment - timedelta(1), moment + timedelta(1)
    )
    events = [each for each in around if _may_be_a_meeting(each, length)]
    for each in (each for each in events if each.get("UID") in recurring):
        each["RRULE"] = icalendar.vRecur()
    if moment.time() == time():  # Only its day is known.
        on_the_day = [each for each in events if _zoned(each.start, moment).date() == moment.date()]
        return on_the_day if is_its_own else []
    # A file's own time is that of the recording's end. Any other is that of its start.
    start = moment - length if source.recorded_at_from == "modification time" else moment

    def share(event: Any) -> float:
        first, last = _zoned(event.start, moment) - EARLY_START, _zoned(event.end, moment)
        shared = min(last, start + length) - max(first, start)
        return shared / max(length, timedelta(seconds=1))

    best = max(map(share, events), default=0)
    return [each for each in events if best >= LEAST_SHARE and share(each) > best - CLEAR_LEAD]


def _may_be_a_meeting(event: Any, length: timedelta) -> bool:
    """A holiday, or time that is only blocked, is none."""
    is_timed = isinstance(event.start, datetime) and event.end - event.start <= max(LONGEST_EVENT, 2 * length)
    return is_timed and event.get("STATUS") != "CANCELLED" and event.get("TRANSP") != "TRANSPARENT"


def _is_of_another_day(event: Any, source: Source) -> bool:
    if source.recorded_at_from == "modification time" or "RRULE" in event or "DTSTART" not in event:
        return False
    return abs(event.start.toordinal() - datetime.fromisoformat(source.recorded_at).toordinal()) > 1


def _zoned(moment: datetime, like: datetime) -> datetime:
    return moment.astimezone(like.tzinfo) if moment.tzinfo else moment.replace(tzinfo=like.tzinfo)


def _edit_from(event: Any, source: Source, is_its_own: bool) -> Edit:
    title, day = plain_line(str(event.get("SUMMARY", "")))[:LONGEST_TITLE] or None, None
    if is_its_own and source.recorded_at_from == "modification time" and "RRULE" not in event and "DTSTART" in event:
        start: date = event.start
        day = _zoned(start, datetime.fromisoformat(source.recorded_at)).date() if isinstance(start, datetime) else start
    people = event.get("ATTENDEE", [])
    people = [*filter(None, [event.get("ORGANIZER")]), *(people if isinstance(people, list) else [people])]
    names = [
        plain_line(str(each.params.get("CN") or str(each).rpartition(":")[2]))[:LONGEST_TITLE]
        for each in people
        if each.params.get("PARTSTAT") != "DECLINED" and each.params.get("CUTYPE", "INDIVIDUAL") == "INDIVIDUAL"
    ]
    series = series_in(title) or None if title and "RRULE" in event else None
    return Edit(title=title, date=day, series=series, attendees=list(dict.fromkeys(names))[:MOST_ATTENDEES])
