"""Records in a file that is not one record a line in UTF-8.

That is a session as one document with a list of `messages`, or a transcript that another program
saved again. `json` finds the encoding, and where each record ends.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from plantrack.transcripts import limits

_LAID_OUT = re.compile(r"\A\s*\[|^\{ *\r?\n", re.MULTILINE)
_START_BYTES = 256
_HEADER = re.compile(r'[^{\[]*(\{(?:[^{\[]*|\s*"info"\s*:.*?)"messages"\s*:\s*\[)', re.DOTALL)
# No JSON string holds a line break, so after damage reading can resume at a line's first brace.
_NEXT = re.compile(r"[\s,\[\]]*+\{")
_NEXT_LINE = re.compile(r"\n[ \t]*+\{")
_decode = json.JSONDecoder().raw_decode


def is_document(start: bytes) -> bool:
    """Whether a file with these first bytes must be read whole, rather than line by line."""
    if not json.detect_encoding(start).startswith("utf-8"):
        return True
    if b"\n" not in start and b"}\r{" in start:
        return True
    return _LAID_OUT.search(_text(start[:_START_BYTES])) is not None


def records(data: bytes) -> Iterator[tuple[int, Any]]:
    """Each record with the line where it starts. A damaged one is None."""
    text = re.sub(r"\r\n?", "\n", _text(data))
    position, counted, line, damage = 0, 0, 1, 0
    if header := _HEADER.match(text):
        yield 1, _record(header[1] + "]}", 0)[0]
        position = header.end()
    while found := _NEXT.match(text, position) or _NEXT_LINE.search(text, position):
        start = found.end() - 1
        line, counted = line + text.count("\n", counted, start), start
        record, position = _record(text, start)
        yield line, record
        damage += record is None
        if damage == limits.DOCUMENT_DAMAGE:
            return


def _text(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), errors="replace")


def _record(text: str, start: int) -> tuple[Any, int]:
    """Decode the record at `start`, and return it with the position after it. A damaged one is
    None."""
    try:
        return _decode(text, start)
    except (ValueError, RecursionError):
        # What is indented further belongs to the damaged record.
        indent = start - text.rfind("\n", 0, start) - 1
        following = re.compile(rf"\n[ \t]{{0,{indent}}}\{{").search(text, start)
        return None, following.start() if following else len(text)
