"""A terminal on which a string is only ever text."""

import os
import sys

from rich.console import Console
from rich.style import Style
from rich.text import Text

from plantrack.core.base.text import printable


def _is_plain() -> bool:
    declined = bool(os.environ.get("NO_COLOR")) or os.environ.get("TERM") == "dumb"
    return declined or not sys.stdout.isatty()


def console(width: int | None = None) -> Console:
    """A rich console that reads no markup or emoji codes, and has no colour off a terminal or with
    NO_COLOR."""
    return Console(
        markup=False,
        emoji=False,
        highlight=False,
        color_system=None if _is_plain() else "auto",
        width=width,
    )


def text(content: str, style: str = "") -> Text:
    """Other people's text, without its escapes and control characters."""
    return Text(printable(content), style=style)


def painted(line: str, style: str) -> str:
    """A printable line in one of rich's styles, for `print`."""
    if _is_plain() or not style:
        return line
    return Style.parse(style).render(line)
