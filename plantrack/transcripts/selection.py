"""Which transcripts, and which stretch of time."""

import os
import re
import warnings
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

import tzlocal

from plantrack.core.base.errors import PlanTrackError

_EARLIEST = datetime(1970, 1, 2, tzinfo=UTC)
_MAX_DAYS = 36_500


def local_zone() -> ZoneInfo:
    """The user's time zone as a named zone, so that days stay right across clock changes."""
    return _zone(os.environ.get("TZ"))


@cache
def _zone(variable: str | None) -> ZoneInfo:
    try:
        with warnings.catch_warnings(action="ignore"):
            tzlocal.reload_localzone()
            return ZoneInfo(tzlocal.get_localzone_name() or "UTC")
    except (LookupError, ValueError, OSError):
        # A zone with no name, such as `TZ=EST+5`: its present offset is the best that we know.
        hours = round((datetime.now().astimezone().utcoffset() or timedelta()) / timedelta(hours=1))
        return ZoneInfo(f"Etc/GMT{-hours:+d}")


@dataclass(frozen=True)
class Window:
    """From `start`, included, to `end`, excluded. A missing edge is open."""

    start: datetime | None = None
    end: datetime | None = None

    def previous(self) -> "Window | None":
        """The window of as many calendar days that ends where this one starts."""
        if self.start is None or self.end is None:
            return None
        zone = local_zone()
        start, end = self.start.astimezone(zone), self.end.astimezone(zone)
        return Window((start - (end - start)).astimezone(UTC), self.start)

    def holds(self, moment: datetime) -> bool:
        return (self.start is None or self.start <= moment) and (
            self.end is None or moment < self.end
        )

    def as_json(self) -> dict[str, str | None]:
        return {"from": iso(self.start), "to": iso(self.end)}


def iso(moment: datetime | None) -> str | None:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z") if moment else None


@dataclass(frozen=True)
class Selection:
    """The flags that choose transcripts. `default_days` is the command's own window."""

    days: int | None = None
    until: str | None = None
    transcripts: tuple[Path, ...] = ()
    demo: bool = False
    all_projects: bool = False
    host: str | None = None
    default_days: int | None = 7

    def window(self) -> Window:
        if self.days is not None and not 1 <= self.days <= _MAX_DAYS:
            raise PlanTrackError(
                f"--days {self.days} is out of range.", f"Give 1 to {_MAX_DAYS}.", status=2
            )
        if self.days is None and self.until is None and (self.transcripts or not self.default_days):
            return Window()
        zone = local_zone()
        end = _parse_until(self.until, zone) if self.until is not None else _next_second(zone)
        days = self.days or self.default_days
        # Arithmetic in the user's zone keeps a window's edges at one hour of the day all year.
        start = (end - timedelta(days=days)).astimezone(UTC) if days else None
        return Window(start, end.astimezone(UTC))


def _next_second(zone: ZoneInfo) -> datetime:
    return (datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=1)).astimezone(zone)


def _parse_until(text: str, zone: ZoneInfo) -> datetime:
    text = text.strip()
    try:
        if re.fullmatch(r"\d{4}-?\d\d-?\d\d", text):
            moment = datetime.combine(date.fromisoformat(text) + timedelta(days=1), time(), zone)
        else:
            moment = datetime.fromisoformat(text)
        moment = moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
        if moment >= _EARLIEST and moment.year < 9000:
            return moment
    except (ValueError, OverflowError):
        pass
    raise PlanTrackError(
        f"--until {text!r} is not a date or a time that PlanTrack can use.",
        "Write a date such as 2026-03-31, or a time such as 2026-03-31T18:00.",
        status=2,
    )
