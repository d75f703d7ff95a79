"""Redact at the speed of a scan.

Redaction is written for Python's `re`, since hooks share it, and would take most of a scan's time.
So its patterns are loosened into one expression for a native engine, which clears nearly every
text in one pass. Loosening only ever widens a pattern: what it clears, no rule would change.
"""

import re
from collections.abc import Callable
from functools import cache

from plantrack.core import redact as rules

_CLASS = r"\[\^?(?:\\.|[^\]\\])+\]"
_PIECE = re.compile(
    rf"(?P<look>\(\?<?[=!](?:{_CLASS}|\\.|[^()\\\[])*\)|\\b)"
    rf"|(?P<name>\(\?P<\w+>)|(?P<range>\{{(?P<least>\d+),\d\d+\}})|(?P<set>{_CLASS})|\\.",
)
# Unicode's own classes make the expression huge. Beyond ASCII, take anything for a letter.
_WIDE = r"\x{80}-\x{10FFFF}"
_ESCAPES = {r"\w": rf"0-9A-Za-z_{_WIDE}", r"\d": f"0-9{_WIDE}"}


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
    return _widened(f"[{text}]") if text in _ESCAPES else text.replace(r"\Z", r"\z")


def _widened(members: str) -> str:
    wide = re.sub(r"\\.", lambda escape: _ESCAPES.get(escape[0], escape[0]), members)
    # Folding the case of all Unicode would take most of the time of compiling, and add nothing.
    caseless = r"\w" in members or not re.search(r"(?<!\\)[A-Za-z]", members)
    return f"(?-i:{wide})" if caseless and wide != members else wide


@cache
def _rules() -> list[tuple[str, "str | Callable[[re.Match[str]], str]"]]:
    issued = [re.escape(prefix) + rest for prefix, rest in rules._ISSUED.items()]
    return [("|".join(issued), rules.MASK), *(rule[1:] for rule in rules._RULES)]


def _native(pattern: str) -> Callable[[str], bool]:
    # pydantic's core is Rust's regex engine at a fraction of a microsecond a call, and unlike
    # polars it takes one string at a time and is quick to import.
    from pydantic_core import SchemaValidator, core_schema

    schema = core_schema.str_schema(pattern=pattern, regex_engine="rust-regex")
    return SchemaValidator(schema).isinstance_python


@cache
def _screen() -> Callable[[str], bool]:
    return _native("|".join(loosened(pattern) for pattern, _ in _rules()))


@cache
def _screens() -> list[Callable[[str], bool]]:
    return [_native(loosened(pattern)) for pattern, _ in _rules()]


def redact(text: str) -> str:
    """The same as `core.redact.redact`."""
    if _screen()(text):
        # Most suspects are prose, such as "the token expired", that one rule alone can clear.
        for suspects, (pattern, replace) in zip(_screens(), _rules(), strict=True):
            # Every rule shows within one line, and most of a long text's lines are innocent.
            for line in filter(suspects, text.split("\n")) if suspects(text) else ():
                if re.sub(pattern, replace, line) != line:
                    return rules.redact(text)
    return text
