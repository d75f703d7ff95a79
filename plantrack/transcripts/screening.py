"""Redact fast enough for a scan of transcripts.

The rules use Python's `re`, since hooks share them, and would take most of a scan's time. So their
patterns are loosened into a few expressions for a native engine, and only a text that matches one
goes through the rules. Loosening only widens a pattern, so no secret is missed.

On real sessions this is over twenty times as fast as the rules alone (docs/figures.md).
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property

from pydantic_core import SchemaValidator, core_schema

from plantrack.core.base import redact as rules

_CLASS = r"\[\^?(?:\\.|[^\]\\])+\]"
_FLAT = rf"{_CLASS}|\\.|[^()\\\[]"
_PIECE = re.compile(
    rf"(?P<look>\(\?<?[=!](?:{_FLAT}|\((?:{_FLAT})*\))*\)|\\b)"
    rf"|(?P<name>\(\?P<\w+>)|(?P<range>\{{(?P<least>\d+),\d\d+\}})|(?P<set>{_CLASS})|\\.",
)
# Unicode's own classes make the expression huge. Beyond ASCII, take anything for a letter.
_WIDE = r"\x{80}-\x{10FFFF}"
_ESCAPES = {r"\w": rf"0-9A-Za-z_{_WIDE}", r"\d": f"0-9{_WIDE}"}
_RESPELT = {r"\Z": r"\z", r"\W": "(?-i:[^0-9A-Za-z_])"}


def loosened(pattern: str) -> str:
    """The pattern without look-around, group names or large upper bounds."""
    flags = re.match(r"\(\?([a-z]+)\)", pattern)
    body = _PIECE.sub(_loosen, pattern[flags.end() if flags else 0 :])
    return f"(?{flags[1] if flags else ''}:{body})"


def _loosen(piece: re.Match[str]) -> str:
    text = piece[0]
    if piece["look"]:
        return ""
    if piece["name"]:
        return "(?:"
    if piece["range"]:
        return f"{{{piece['least']},}}"
    if piece["set"] and not text.startswith("[^"):
        return _widened(text)
    return _widened(f"[{text}]") if text in _ESCAPES else _RESPELT.get(text, text)


def _widened(members: str) -> str:
    wide = re.sub(r"\\.", lambda escape: _ESCAPES.get(escape[0], escape[0]), members)
    # Folding the case of all Unicode would take most of the time of compiling, and add nothing.
    caseless = r"\w" in members or not re.search(r"(?<!\\)[A-Za-z]", members)
    return f"(?-i:{wide})" if caseless and wide != members else wide


def native(pattern: str) -> Callable[[str], bool]:
    """Compile a pattern without look-around into a fast test of whether a text contains it."""
    # pydantic's core is Rust's regex engine at a fraction of a microsecond a call, and unlike
    # polars it takes one string at a time and is quick to import.
    schema = core_schema.str_schema(pattern=pattern, regex_engine="rust-regex")
    return SchemaValidator(schema).isinstance_python


class _Screen:
    """A group of secret patterns, with one fast test that rules all of them out for most texts."""

    def __init__(self, patterns: list[rules.SecretPattern]) -> None:
        self.patterns = patterns
        self.suspects = native("|".join([rules.COLOUR, *(loosened(one.sign) for one in patterns)]))

    @cached_property
    def _each(self) -> list[tuple[rules.SecretPattern, Callable[[str], bool]]]:
        return [(pattern, native(loosened(pattern.sign))) for pattern in self.patterns]

    def secrets(self, text: str) -> Iterator[tuple[int, int]]:
        plain = rules.uncoloured(text) if _is_coloured()(text) else text
        # Most lines of a long text match nothing, so only the others are examined.
        lines = dict.fromkeys(filter(self.suspects, plain.split("\n")))
        joined = "\n".join(lines)
        for pattern, suspects in self._each:
            if pattern.one_line:
                is_due = suspects(joined) and any(
                    any(pattern.secrets(line)) for line in filter(suspects, lines)
                )
            else:
                is_due = suspects(plain)
            if is_due and pattern.is_hinted(plain.lower()):
                yield from pattern.secrets(plain)


@cache
def _is_coloured() -> Callable[[str], bool]:
    return native(rules.COLOUR)


@cache
def _screens() -> list[_Screen]:
    """One screen for each group of patterns. A single expression for all of them would have more
    states than the engine can cache."""
    return [_Screen(list(some)) for some in (rules.BY_NAME, rules.BY_SHAPE, rules.BY_RANDOMNESS)]


def redact(text: str) -> str:
    """The text with its secrets masked: the result of `core.base.redact.redact`, but faster."""
    spans: list[tuple[int, int]] = []
    for screen in _screens():
        if screen.suspects(text):
            spans += screen.secrets(text)
    return rules.masked(text, spans) if spans else text
