"""When the service may start work."""

from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

import psutil
import tzlocal
from cronsim import CronSim

from ...schemas.message import Message
from ...schemas.settings import WORK_HOURS, Settings


def zone_name(settings: Settings) -> str:
    try:
        return settings.timezone or ZoneInfo(tzlocal.get_localzone_name() or "UTC").key
    except (LookupError, ValueError):  # A TZ variable such as CST-8 names no zone.
        return "UTC"


def zone(settings: Settings) -> tzinfo:
    return ZoneInfo(zone_name(settings))


def next_nightly(settings: Settings, after: datetime) -> datetime | None:
    if settings.mode == "watch":
        return None
    return next(CronSim(settings.cron, after.astimezone(zone(settings))), None)


def why_not_now(settings: Settings, now: datetime | None = None) -> str | None:
    if hours := WORK_HOURS.fullmatch(settings.work_hours or ""):
        local = (now or datetime.now()).astimezone(zone(settings))
        start, end = (int(hours[group]) * 60 + int(hours[group + 1]) for group in (1, 3))
        day = 24 * 60
        if (local.hour * 60 + local.minute - start) % day >= ((end - start) % day or day):
            return Message("Work starts only in work_hours ({}).", settings.work_hours)
    battery = psutil.sensors_battery() if settings.only_on_mains else None
    if battery and battery.power_plugged is False:
        return Message("Work starts only on mains power (only_on_mains).")
    return None
