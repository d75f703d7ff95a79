"""Times as the journal writes them: ISO 8601, in UTC, to the millisecond."""

from __future__ import annotations

import time

DAY = 86_400


def iso(seconds: float) -> str:
    whole = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))
    return f"{whole}.{int(seconds % 1 * 1000):03d}Z"


def now() -> str:
    return iso(time.time())


def seconds(text: object) -> float:
    """An ISO time as seconds since the epoch; 0 for anything else. No zone means UTC."""
    from datetime import datetime, timezone

    try:
        moment = datetime.fromisoformat(str(text).replace("Z", "+00:00"))
        return (moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)).timestamp()
    except (ValueError, OverflowError):
        return 0.0


def local(text: str) -> str:
    """An ISO time in the reader's zone, to the minute."""
    moment = seconds(text)
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment)) if moment > 0 else "?"
