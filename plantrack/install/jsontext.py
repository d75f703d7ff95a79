"""Change a JSON settings file and leave the rest of its text as it was."""

import json
import re
from dataclasses import dataclass

from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.files import Json
from plantrack.install.marked import line_ending

_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
_DECODER = json.JSONDecoder()


def parse(text: str, name: str) -> Json:
    """The object in a settings file; an empty file holds an empty one."""
    try:
        value = json.loads(text.removeprefix("\ufeff").strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise PlanTrackError(
            f"{name} is not valid JSON ({error}), so it was left alone.",
            "Fix it (JSON has no comments or trailing commas), then run this again.",
        ) from error
    if not isinstance(value, dict):
        raise PlanTrackError(f"{name} holds no JSON object, so it was left alone.", "Fix it.")
    return value


def rewrite(text: str, value: Json) -> str:
    """`value` as JSON, keeping the spelling and layout of all that `text` already says."""
    start = _skip(text, 0)
    if start == len(text):
        return text + _Layout("  ", "\n").dump(value, "") + "\n"
    indent = re.search(r'\n([ \t]+)"', text)
    layout = _Layout(indent[1] if indent else "  ", line_ending(text))
    end = _DECODER.raw_decode(text, start)[1]
    return text[:start] + layout.merge(text[start:end], value, "") + text[end:]


def _skip(text: str, at: int) -> int:
    found = _SPACE.match(text, at)
    return found.end() if found else at


@dataclass(frozen=True)
class _Member:
    lead: str  # the white space before it
    head: str  # an object's key as it is written, with its colon
    key: str
    text: str
    trail: str  # the white space before its comma


def _members(text: str) -> tuple[list[_Member], str]:
    """The members of an object or array, and the white space before its closing bracket."""
    found: list[_Member] = []
    at = 1
    while text[start := _skip(text, at)] not in "]}":
        key, value_at = "", start
        if text[0] == "{":
            key, colon = _DECODER.raw_decode(text, start)
            value_at = _skip(text, _skip(text, colon) + 1)
        end = _DECODER.raw_decode(text, value_at)[1]
        after = _skip(text, end)
        more = text[after] == ","
        trail = text[end:after] if more else ""
        found.append(_Member(text[at:start], text[start:value_at], key, text[value_at:end], trail))
        at = after + 1 if more else end
    return found, text[at:-1]


@dataclass(frozen=True)
class _Layout:
    indent: str
    eol: str

    def dump(self, value: object, margin: str) -> str:
        text = json.dumps(value, indent=self.indent, ensure_ascii=False)
        return text.replace("\n", self.eol + margin)

    def merge(self, text: str, value: object, margin: str) -> str:
        old = json.loads(text)
        if old == value and type(old) is type(value):
            return text
        if not (old and value and type(old) is type(value) and isinstance(value, dict | list)):
            return self.dump(value, margin)
        members, tail = _members(text)
        lead = members[-1].lead
        inner = lead.rpartition("\n")[2] if "\n" in lead else margin
        parts = []
        for key, item in value.items() if isinstance(value, dict) else (("", one) for one in value):
            same = (one for one in members if one.key == key)
            kept = next(
                (one for one in same if text[0] == "{" or json.loads(one.text) == item), None
            )
            if kept:
                members.remove(kept)
                parts.append(
                    kept.lead + kept.head + self.merge(kept.text, item, inner) + kept.trail
                )
            else:
                head = json.dumps(key, ensure_ascii=False) + ": " if text[0] == "{" else ""
                parts.append(lead + head + self.dump(item, inner))
        return text[0] + ",".join(parts) + tail + text[-1]
