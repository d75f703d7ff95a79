"""Records in a file that is not one record a line.

That is a session as one indented document with a list of `messages`, or a transcript that went
through `jq`. Each record comes with the line where it starts.
"""

import re
from collections.abc import Iterator

import msgspec
from msgspec import Raw

_PREAMBLE = rb"(?:\xef\xbb\xbf)?\s*(?:(?:```|//|#).*\n\s*)*"
_START = re.compile(_PREAMBLE + rb'(?:\{[ \t\r]*\n\s*"|\[\s*\{(?!.*\n\{))')
_MESSAGES = re.compile(rb'^([ \t]+)"messages": *\[\s*?\n([ \t]+)\{', re.MULTILINE)


def is_one(start: bytes) -> bool:
    return _START.match(start) is not None


def records(data: bytes) -> Iterator[tuple[int, bytes]]:
    try:
        header, parts = _parsed(data)
    except (msgspec.DecodeError, RecursionError):
        header, parts = _by_indentation(data)
    if header:
        yield 1, header
    offset, line = 0, 1
    for part in parts:
        start = data.find(part, offset)
        line += data.count(b"\n", offset, start)
        yield line, part
        line += part.count(b"\n")
        offset = start + len(part)


def _parsed(data: bytes) -> tuple[bytes, list[bytes]]:
    whole = msgspec.json.decode(data, type=list[Raw] | dict[str, Raw])
    if isinstance(whole, list):
        return b"", [bytes(part) for part in whole]
    messages = msgspec.json.decode(whole.pop("messages", b"[]"), type=list[Raw])
    return msgspec.json.encode(whole), [bytes(part) for part in messages]


def _by_indentation(data: bytes) -> tuple[bytes, list[bytes]]:
    """Where the whole is not valid JSON, its layout still shows where each record lies."""
    header, indent, start = b"", b"", 0
    messages = _MESSAGES.search(data)
    if messages and not re.search(rb"\n\}", data[: messages.start()]):
        header = data[data.find(b"{") : messages.start()].rstrip().removesuffix(b",") + b"}"
        indent, start = messages[2], messages.start(2)
    elif first := re.search(rb"^([ \t]*)\{", data, re.MULTILINE):
        indent = first[1]
    opened, parts = None, []
    for brace in re.compile(rb"^" + indent + rb"([{}])", re.MULTILINE).finditer(data, start):
        if opened is not None:
            parts.append(data[opened : brace.end() if brace[1] == b"}" else brace.start()])
        opened = brace.start(1) if brace[1] == b"{" else None
    return header, parts if opened is None else [*parts, data[opened:]]
