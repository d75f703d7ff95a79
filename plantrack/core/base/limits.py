"""The sizes beyond which an input is refused. docs/limits.md lists them, with every other limit."""

from __future__ import annotations

from .errors import Refusal

TEXT = 50_000  # characters in one command, one learning, or one entry of a plan
OPTIONS = 200  # in one command
PLAN_BYTES = 2_000_000
PLAN_DEPTH = 50


def check_text(size: int, what: str = "That command") -> None:
    if size > TEXT:
        raise Refusal(
            f"{what} has {size:,} characters, and the limit is {TEXT:,}.",
            "Keep the long text in a file, and name that file instead.",
        )
