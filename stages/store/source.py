"""When a recording was made: its container's tag, else its name, else its modification time."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from ...schemas.errors import UsageError
from ...schemas.run import Source
from ...schemas.state import Fingerprint
from ..text.printing import printable
from .companions import zoom_folder_name, zoom_title

# Devices without a clock write 1904, 1970 or 1980.
EARLIEST_YEAR = 1995
TYPED_YEARS = range(1900, 2201)
EARLIEST_SHORT_DATE = datetime(2015, 1, 1)
DATE_IN_NAME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-_.年]?(\d\d)[-_.月]?(\d\d)日?"
    r"(?:(?:[-_ T]| at )?(\d\d)[-_.:h]?(\d\d)(?:[-_.:m]?(\d\d))?)?(?!\d)"
)
# Dictaphones write YYMMDD, then the time or a counter. A counter starts with 00, and few meetings do.
SHORT_DATE_IN_NAME = re.compile(r"(?<!\d)(\d\d)(\d\d)(\d\d)[-_ ](?:(?!00)(\d\d)(\d\d)(\d\d)?|\d{3,4})(?!\d)")


def describe_source(path: Path, fingerprint: Fingerprint, creation_tag: str | None, zone_name: str | None) -> Source:
    """Describes and dates a recording. With no zone, it is this machine's."""
    zone = ZoneInfo(zone_name) if zone_name else None
    if moment := date_in_name(zoom_folder_name(path) or ""):  # The tag says when Zoom converted it.
        origin = "file name"
    elif moment := _from_tag(creation_tag):
        origin = "container tag"
    elif moment := date_in_name(path.stem):
        origin = "file name"
    else:
        moment, origin = datetime.fromtimestamp(fingerprint.signature.mtime_ns // 10**9, zone), "modification time"
    moment = moment if moment.tzinfo else moment.replace(tzinfo=zone)
    return Source(
        path=printable(path),
        sha256=fingerprint.sha256,
        size=fingerprint.signature.size,
        recorded_at=moment.astimezone(zone).isoformat(timespec="seconds"),
        recorded_at_from=origin,
        title=(title := zoom_title(path)) and printable(title),
    )


def _from_tag(tag: str | None) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(tag or "")
        return moment if moment.astimezone().year >= EARLIEST_YEAR else None


def date_in_name(name: str) -> datetime | None:
    for match in DATE_IN_NAME.finditer(name):
        if moment := _moment(match, century=0):
            return moment
    for match in SHORT_DATE_IN_NAME.finditer(name):
        # Six digits may be any number, and most of those would lie long ago or in the future.
        if (moment := _moment(match, century=2000)) and EARLIEST_SHORT_DATE < moment < datetime.now() + timedelta(
            days=2
        ):
            return moment
    return None


def _moment(match: re.Match[str], century: int) -> datetime | None:
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
    with suppress(ValueError):
        return datetime(century + year, month, day, hour, minute, second)
    with suppress(ValueError):
        return datetime(century + year, month, day)
    return None


def read_day(typed: str) -> date:
    with suppress(ValueError, OverflowError):
        year, month, day = map(int, re.split("[-/.]", typed.strip()))
        if year in TYPED_YEARS:
            return date(year, month, day)
    raise UsageError(f"Write --date like 2026-03-15, not {typed!r}.")
