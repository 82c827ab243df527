"""Describe a meeting's source, and date it: by its header or its container's tag, its name, or else its own time."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from ...schemas.run import Source
from ...schemas.state import Fingerprint
from ..text.dates.meeting_day import meeting_day
from ..text.printing import printable
from .companions import zoom_folder_name, zoom_title

# Devices without a clock write 1904, 1970 or 1980.
EARLIEST_YEAR = 1995


def describe_source(
    path: Path,
    fingerprint: Fingerprint,
    zone_name: str | None,
    language: str | None,
    creation_tag: str | None = None,
    header: Sequence[str] = (),
) -> tuple[Source, str | None]:
    """Also returns why the day may be another. With no zone, it is this machine's."""
    zone = ZoneInfo(zone_name) if zone_name else None
    saved = datetime.fromtimestamp(fingerprint.signature.mtime_ns // 10**9, zone)
    folder_name = zoom_folder_name(path)
    written, doubt = meeting_day(header, folder_name or path.stem, language, saved.date()), None
    tagged = None if folder_name else _from_tag(creation_tag)  # There it says when Zoom converted the recording.
    if tagged:
        moment, origin = tagged, "container tag"
    elif written:
        moment, origin, doubt = (
            written.moment,
            "container tag" if written.is_from_header else "file name",
            written.doubt,
        )
    else:
        moment, origin = saved, "modification time"
    moment = moment if moment.tzinfo else moment.replace(tzinfo=zone)
    source = Source(
        path=printable(path),
        sha256=fingerprint.sha256,
        size=fingerprint.signature.size,
        recorded_at=moment.astimezone(zone).isoformat(timespec="seconds"),
        recorded_at_from=origin,
        title=(title := zoom_title(path)) and printable(title),
    )
    return source, doubt


def _from_tag(tag: str | None) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(tag or "")
        return moment if moment.astimezone().year >= EARLIEST_YEAR else None
