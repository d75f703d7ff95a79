"""A console on which a string is only ever text."""

import os
import sys

from rich.console import Console
from rich.text import Text

from plantrack.core.base.text import printable


def console(width: int | None = None) -> Console:
    """No markup, emoji codes or highlighting, and no style off a terminal or with NO_COLOR."""
    plain = bool(os.environ.get("NO_COLOR")) or not sys.stdout.isatty()
    return Console(
        markup=False,
        emoji=False,
        highlight=False,
        color_system=None if plain else "auto",
        width=width,
    )


def text(content: str, style: str = "") -> Text:
    """Other people's text, without its escapes and control characters."""
    return Text(printable(content), style=style)
