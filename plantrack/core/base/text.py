"""Make other people's text safe to print."""

from __future__ import annotations

import re

_ESCAPES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[@-Z\\-_])"
# Control characters, the marks that reorder text on screen, and halves of surrogate pairs.
_INVISIBLE = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"


def printable(text: str) -> str:
    """The text without terminal escapes or control characters, except line breaks and tabs."""
    if text.isprintable() or text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return re.sub(f"{_ESCAPES}|{_INVISIBLE}", "", re.sub(r"\r\n?|[\x0b\x0c\x85]", "\n", text))


def one_line(text: str, limit: int | None = None) -> str:
    """The printable text on one line, of at most `limit` characters."""
    line = " ".join(printable(text).split())
    if limit is None or len(line) <= limit:
        return line
    return line[: max(limit - 1, 0)].rstrip() + "…"


def plural(count: int, noun: str) -> str:
    """A count with its noun: `1 call`, `2 calls`."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
