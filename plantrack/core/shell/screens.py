"""A quick text test that avoids parsing most lines. It is cheap enough for every hook to import.

A screen is a list of groups of names in lower case. A line passes it if it holds one name of each
group.
"""

from __future__ import annotations

Screen = list[list[str]]
NOTHING: Screen = [[]]  # which no line passes


def may_match(screen: Screen, text: str) -> bool:
    lowered = text.lower()
    return all(any(_holds(lowered, name) for name in group) for group in screen)


def _holds(text: str, name: str) -> bool:
    """Whether a name occurs with no letter on either side: `python3.exe` holds `python`, and
    `format` does not hold `rm`."""
    at = text.find(name)
    while at >= 0:
        before, after = text[max(at - 1, 0) : at], text[at + len(name) : at + len(name) + 1]
        # In `printf 'ls\ngit push' | sh`, the letter before is a line break.
        starts = not before.isalpha() or text.endswith("\\n", 0, at)
        if starts and not after.isalpha():
            return True
        at = text.find(name, at + 1)
    return False
