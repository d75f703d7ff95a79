"""Numbers and dates, written as people read them. A missing one is a dash."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from plantrack.transcripts.selection import Window, local_zone

MISSING = "–"
_BARS = "▁▂▃▄▅▆▇█"


def count(value: float | None) -> str:
    """Format a number shortly: `842`, `9,310`, `12.4k`, `3.1M`."""
    if value is None:
        return MISSING
    if value < 10_000:
        return f"{value:,.0f}"
    for unit in "kMBT":
        value /= 1000
        if value < 999.5 or unit == "T":
            break
    return f"{value:.1f}{unit}" if value < 99.95 else f"{value:.0f}{unit}"


def dollars(value: float | None) -> str:
    if value is None:
        return MISSING
    if 0 < value < 0.005:
        return "<$0.01"
    return f"${value:,.2f}" if value < 1000 else f"${value:,.0f}"


def duration(minutes: float | None) -> str:
    """Format minutes for a person: `40 s`, `12 min`, `3 h 05`, `140 h`."""
    if minutes is None:
        return MISSING
    if 0 < minutes < 1:
        return f"{max(minutes * 60, 1):.0f} s"
    hours, rest = divmod(round(minutes), 60)
    if hours >= 100:
        return f"{hours:,} h"
    return f"{hours} h {rest:02d}" if hours else f"{rest} min"


def percent(share: float | None) -> str:
    return MISSING if share is None else f"{share:.1%}"


def decimal(value: float | None) -> str:
    return MISSING if value is None else f"{value:,.1f}"


def sparkline(values: Sequence[float | None], width: int = 14) -> str:
    """A text chart with one bar for each value. More values than `width` are averaged in equal
    runs."""
    size = max(-(-len(values) // width), 1)
    runs = [
        [value for value in values[start : start + size] if value is not None]
        for start in range(0, len(values), size)
    ]
    means = [sum(run) / len(run) if run else 0 for run in runs]
    top = max(means, default=0)
    return "".join(_BARS[round(mean / top * 7)] if mean > 0 else "·" for mean in means)


def moment(when: datetime) -> str:
    return f"{when.astimezone(local_zone()):%Y-%m-%d %H:%M}"


def period(window: Window) -> str:
    """`2026-03-01 to 2026-03-14`, in the user's zone, both days included."""
    if window.end is None:
        return "all time"
    last = f"{(window.end - timedelta(microseconds=1)).astimezone(local_zone()):%Y-%m-%d}"
    if window.start is None:
        return f"until {last}"
    first = f"{window.start.astimezone(local_zone()):%Y-%m-%d}"
    return last if first == last else f"{first} to {last}"
