"""An event is a JSON object on one line. This module makes them, reads them and orders them."""

from __future__ import annotations

import os
import re

from ..base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Event = dict[str, Any]
    Order = tuple[int, str, str]

FORMAT = 1
_UID = re.compile(r"[0-9A-Za-z_-]{4,64}")


class Damage:
    """The place and the problem of a journal line that is not a valid event. Reading skips it."""

    def __init__(self, file: str, line: int, problem: str) -> None:
        self.file = file
        self.line = line
        self.problem = problem


def new(kind: str, /, **fields: object) -> Event:
    """Make an event with a fresh uid, leaving out empty fields. The runner adds its time, clock and
    author."""
    kept = {key: value for key, value in fields.items() if value not in (None, "", [])}
    return {"uid": os.urandom(8).hex(), "kind": kind, **kept}


def order(event: Event) -> Order:
    """An event's sort key: logical clock, time, uid. Time only breaks ties, because two machines'
    clocks need not agree."""
    return event["clock"], event["ts"], event["uid"]


def is_whole(event: Event) -> bool:
    return (
        type(event.get("v")) is int
        and type(event.get("clock")) is int
        and event["clock"] > 0
        and isinstance(event.get("ts"), str)
        and isinstance(event.get("kind"), str)
        and _UID.fullmatch(text(event, "uid")) is not None
    )


def parse(data: bytes, file: str = "", damage: list[Damage] | None = None) -> list[Event]:
    found = []
    for number, line in enumerate(data.split(b"\n"), 1):
        if not line.strip():
            continue
        event = files.parse_object(line.lstrip(b"\0"))
        if event is not None and is_whole(event):
            found.append(event)
        elif damage is not None:
            problem = "torn, or not JSON" if event is None else "not an event"
            damage.append(Damage(file, number, problem))
    return found


# A pulled journal may hold any value in any field, so replay reads them through these.


def text(event: Event, key: str = "text") -> str:
    value = event.get(key)
    return value if isinstance(value, str) else ""


def texts(event: Event, key: str) -> list[str]:
    value = event.get(key)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def mapping(event: Event, key: str) -> Event:
    value = event.get(key)
    return value if isinstance(value, dict) else {}


def choice(event: Event, key: str, allowed: tuple[str, ...], default: str) -> str:
    value = text(event, key)
    return value if value in allowed else default
