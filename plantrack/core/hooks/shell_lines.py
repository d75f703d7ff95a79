"""The lines that a person typed in a host's shell mode, as its transcript holds them."""

from __future__ import annotations

import re

from ..base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..base.files import Json

    # A key that the line keeps when it is copied, its time, its text, and its output if known.
    Line = tuple[str, str, str, str | None]

_OPENING, _CLOSING = "<bash-input>", "</bash-input>"
_GEMINI = r"(?s)I ran the following shell command:\n```sh\n(.*?)\n```\n(.*)"
# After its summary, a compression writes the latest messages again, under new ids and times.
_GEMINI_COPIES = rb'(?s)"<state_snapshot>.*?\n\{"\$patch"'


def typed_in(host: str, transcript: bytes) -> list[Line]:
    if host not in _READERS or _READERS[host][0] not in transcript:
        return []
    sign, read = _READERS[host]
    if host == "gemini":
        transcript = re.sub(_GEMINI_COPIES, b"", transcript)
    records = [files.parse_object(raw) for raw in transcript.split(b"\n") if sign in raw]
    return read([record for record in records if record])


def outputs_with(sign: str, transcript: bytes) -> int:
    """How many shell outputs in Claude Code's transcript, a person's or the agent's, hold this."""
    wanted = sign.encode()
    records = [files.parse_object(raw) for raw in transcript.split(b"\n") if wanted in raw]
    return sum(_at(record, "type") == "user" for record in records)


def _at(value: object, *path: str | int) -> object:
    """What lies at the end of a path of keys and indexes; None when it leads nowhere."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        else:
            value = (
                value[step] if isinstance(step, int) and isinstance(value, list) and value else None
            )
    return value


def _claude(records: list[Json]) -> list[Line]:
    """The output is the next record. A tool's result is a list, so it cannot pass for either."""
    own = [one for one in records if one.get("type") == "user" and not one.get("isSidechain")]
    said = [(one, text) for one in own if isinstance(text := _at(one, "message", "content"), str)]
    return [
        (
            str(record.get("uuid") or record),
            str(record.get("timestamp", "")),
            text.removeprefix(_OPENING).rpartition(_CLOSING)[0],
            after if after.startswith("<bash-stdout>") else None,
        )
        for (record, text), (_, after) in zip(said, [*said[1:], ({}, "")])
        if text.startswith(_OPENING)
    ]


def _codex(records: list[Json]) -> list[Line]:
    return [
        (
            str(_at(item, "id")),
            str(record.get("timestamp", "")),
            str(_at(item, "command", -1)),
            str(_at(item, "aggregated_output")),
        )
        for record in records
        if _at(item := _at(record, "payload", "item"), "source") == "user_shell"
    ]


def _gemini(records: list[Json]) -> list[Line]:
    found: list[Line] = []
    for record in records:
        match = re.fullmatch(_GEMINI, str(_at(record, "content", 0, "text")))
        if match and record.get("type") == "user":
            when, text = str(record.get("timestamp", "")), re.sub(r"\\([\\`])", r"\1", match[1])
            found.append((str(record.get("id")), when, text, match[2]))
    return found


# What such a line holds, which spares decoding the others; and its reader.
_READERS = {
    "claude": (b"<bash-", _claude),
    "codex": (b'"user_shell"', _codex),
    "gemini": (b"I ran the following shell command:", _gemini),
}
