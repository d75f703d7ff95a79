"""From bytes to records: encodings, damaged lines, and telling which host wrote a file."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import IO, Any

import msgspec

from plantrack.transcripts import documents
from plantrack.transcripts.readers import READERS
from plantrack.transcripts.readers.base import Reader

LINE_LIMIT = 100 * 2**20
_BUFFER = 2**17
_SNIFFED_LINES = 200

NOT_JSON = "not one JSON object"
WRONG_TYPE = "a field of the wrong type"
TOO_LONG = f"longer than {LINE_LIMIT // 2**20} MB"
TOO_DEEP = "nested too deeply"
TORN = "an unfinished last line"

_ZSTD = b"\x28\xb5\x2f\xfd"
_UTF16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# An escaped backslash, a whole pair, or half of one: only the last is captured.
_SURROGATE = re.compile(
    rb"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE
)


class _Typed(msgspec.Struct):
    type: Any = None


class _Utf8(io.RawIOBase):
    """A file that another program saved again, read as UTF-8 with ordinary line breaks."""

    def __init__(self, file: IO[bytes], encoding: str) -> None:
        self._text = io.TextIOWrapper(file, encoding=encoding, errors="replace")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._text.read(max(len(buffer) // 4, 1)).encode()
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def opened(path: str) -> Iterator[tuple["io.BufferedReader[Any]", bool]]:
    """The file as UTF-8 bytes, and whether a later pass can go on from an offset in them."""
    with io.BufferedReader(io.FileIO(path), _BUFFER) as file:
        start = file.peek(4)
        if start.startswith(_ZSTD):
            import zstandard

            stream: Any = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            try:
                yield io.BufferedReader(stream, _BUFFER), False
            except zstandard.ZstdError as error:
                raise OSError(0, "damaged zstd data") from error
        elif start.startswith(_UTF16):
            yield io.BufferedReader(_Utf8(file, "utf-16"), _BUFFER), False
        elif b"\n" not in start and b"}\r{" in start:
            yield io.BufferedReader(_Utf8(file, "utf-8"), _BUFFER), False
        else:
            yield file, not documents.is_one(start)


def repaired(line: bytes) -> bytes:
    """The line without a BOM, invalid UTF-8, halves of surrogate pairs or a crash's zeros."""
    line = line.lstrip(b"\0").removeprefix(codecs.BOM_UTF8).decode(errors="replace").encode()
    return _SURROGATE.sub(lambda match: b"\\ufffd" if match[1] else match[0], line)


def read_damaged(reader: Reader[Any], line: bytes) -> str | None:
    """Give a second chance to a line that did not decode. Returns why it is skipped, if it is."""
    line = repaired(line)
    if not line.strip():
        return None
    try:
        try:
            reader.read(reader.decoder.decode(line))
        except msgspec.ValidationError:
            kind = msgspec.json.decode(line, type=_Typed).type
            if not isinstance(kind, str) or kind in reader.read_types:
                return WRONG_TYPE
            # A record that we do not read may use our fields' names for anything.
            reader.other(kind)
    except msgspec.DecodeError:
        return NOT_JSON
    except RecursionError:
        return TOO_DEEP
    return None


def recognise(path: str) -> str | None:
    """The host that wrote this file, from its content."""
    with opened(path) as (file, _):
        records: Iterator[bytes] = iter(partial(file.readline, LINE_LIMIT), b"")
        if documents.is_one(file.peek(1)):
            records = (record for _, record in documents.records(repaired(file.read(LINE_LIMIT))))
        return next(filter(None, map(_host_of, islice(records, _SNIFFED_LINES))), None)


def _host_of(data: bytes) -> str | None:
    try:
        record = msgspec.json.decode(repaired(data), type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return None
    return next((host for host, reader in READERS.items() if reader.recognises(record)), None)
