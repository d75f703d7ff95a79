"""Change a JSON settings file and leave the rest of its text as it was."""

import json
import re
from dataclasses import dataclass

from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.files import Json
from plantrack.install.marked import line_ending

_COMMENT = r"//[^\r\n]*|/\*(?s:.*?)\*/"
_SPACE = re.compile(rf"(?:[ \t\r\n\ufeff]+|{_COMMENT})*")
# The settings files whose host allows comments. The other hosts would refuse them.
_WITH_COMMENTS = (".gemini/settings.json",)
_DECODER = json.JSONDecoder()


def parse(text: str, name: str) -> Json:
    """The object in a settings file; an empty file holds an empty one."""
    text = _plain(text) if name.endswith(_WITH_COMMENTS) else text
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


def _plain(text: str) -> str:
    """The JSON text with its comments replaced by spaces, so that offsets stay the same."""

    def blank(found: re.Match[str]) -> str:
        return found[0] if found[0][0] == '"' else re.sub(r"[^\n]", " ", found[0])

    return re.sub(rf'"(?:[^"\\]|\\.)*"|{_COMMENT}', blank, text)


def rewrite(text: str, value: Json) -> str:
    """`value` as JSON, keeping the spelling and layout of all that `text` already says."""
    start = _skip(text, 0)
    if start == len(text):
        return text + ("\n" if "//" in text else "") + _Layout("  ", "\n").dump(value, "") + "\n"
    indent = re.search(r'\n([ \t]+)"', text)
    layout = _Layout(indent[1] if indent else "  ", line_ending(text))
    end = _DECODER.raw_decode(_plain(text), start)[1]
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
    at, plain = 1, _plain(text)
    while text[start := _skip(text, at)] not in "]}":
        key, value_at = "", start
        if text[0] == "{":
            key, colon = _DECODER.raw_decode(text, start)
            value_at = _skip(text, _skip(text, colon) + 1)
        end = _DECODER.raw_decode(plain, value_at)[1]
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
        """`value` as indented JSON. A group of hooks takes one line, where it would take nine."""
        is_group = isinstance(value, dict) and isinstance(value.get("hooks"), list)
        if is_group or not value or not isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=False)
        inner = margin + self.indent
        parts = [
            self.eol + inner + _head(key, value) + self.dump(item, inner)
            for key, item in _items(value)
        ]
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        return opening + ",".join(parts) + self.eol + margin + closing

    def merge(self, text: str, value: object, margin: str) -> str:
        old = json.loads(_plain(text))
        if old == value and type(old) is type(value):
            return text
        if type(old) is not type(value) or not isinstance(value, dict | list):
            return self.dump(value, margin)
        members, tail = _members(text)
        if not (old and value) and not tail.strip():
            return self.dump(value, margin)
        last = members[-1].lead if members else self.eol + margin + self.indent
        lead = self.eol + re.sub(r"(?s).*\n([ \t]*).*", r"\1", last) if "\n" in last else last
        lead = " " if lead.strip() else lead
        inner = lead.rpartition("\n")[2] if "\n" in lead else margin
        parts = []
        for key, item in _items(value):
            same = (one for one in members if one.key == key)
            kept = next(
                (one for one in same if text[0] == "{" or json.loads(_plain(one.text)) == item),
                None,
            )
            if kept:
                members.remove(kept)
                parts.append(
                    kept.lead + kept.head + self.merge(kept.text, item, inner) + kept.trail
                )
            else:
                parts.append(lead + _head(key, value) + self.dump(item, inner))
        # Keep the user's comments that stood before a removed member.
        comments = "".join(one.lead for one in members if one.lead.strip())
        return text[0] + ",".join(parts) + comments + tail + text[-1]


def _items(value: Json | list[object]) -> list[tuple[str, object]]:
    return list(value.items()) if isinstance(value, dict) else [("", one) for one in value]


def _head(key: str, holder: object) -> str:
    return json.dumps(key, ensure_ascii=False) + ": " if isinstance(holder, dict) else ""
