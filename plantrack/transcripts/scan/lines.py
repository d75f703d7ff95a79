"""From bytes to records: damaged lines, and telling which host wrote a file."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import msgspec
import zstandard

from plantrack.transcripts import limits
from plantrack.transcripts.readers import READERS
from plantrack.transcripts.readers.base import Reader
from plantrack.transcripts.scan import databases, documents

_BUFFER = 2**17
_ZSTD = b"\x28\xb5\x2f\xfd"

NOT_JSON = "not one JSON object"
WRONG_TYPE = "a field of the wrong type"
TOO_LONG = f"longer than {limits.LINE_BYTES // 2**20} MB"
TOO_LARGE = f"starts a file of over {limits.DOCUMENT_BYTES // 2**20} MB that must be read whole"
TOO_FAR = f"at {limits.UNPACKED_BYTES // 2**30} GB of a compressed file, whose rest is not read"
TOO_DEEP = "nested too deeply"
TORN = "an unfinished last line"


class Opened(NamedTuple):
    file: "io.BufferedReader[Any]"
    document: bool  # it must be read whole
    resumable: bool = False  # a later pass can go on from where this one stops


@contextmanager
def opened(path: str) -> Iterator[Opened]:
    if in_database := databases.split(path):
        yield Opened(io.BufferedReader(io.BytesIO(databases.lines(*in_database))), False)
        return
    with io.BufferedReader(io.FileIO(path), _BUFFER) as file:
        if not (start := file.peek(4)).startswith(_ZSTD):
            is_document = documents.is_document(start)
            yield Opened(file, is_document, resumable=not is_document)
            return
        stream: Any = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
        try:
            unpacked = io.BufferedReader(stream, _BUFFER)
            yield Opened(unpacked, documents.is_document(unpacked.peek(1)))
        except zstandard.ZstdError as error:
            raise OSError(0, "damaged zstd data") from error


def read_damaged(reader: Reader[Any], line: bytes) -> str | None:
    """Retry, more leniently, a line that did not decode. Returns why it is skipped, or None."""
    try:
        return read_record(reader, _lenient(line)) if line.strip(b" \t\r\n\0") else None
    except RecursionError:
        return TOO_DEEP


def _lenient(line: bytes) -> Any:
    """Decode a line with `json`, or return None. Unlike msgspec, this accepts half a surrogate
    pair, invalid UTF-8, and the leading zeros that a crash leaves."""
    try:
        return json.loads(line.lstrip(b"\0").decode("utf-8-sig", errors="replace"))
    except ValueError:
        return None


def read_record(reader: Reader[Any], record: Any) -> str | None:
    """Give the reader a record that `json` decoded. Returns why it is skipped, or None."""
    if not isinstance(record, dict):
        return NOT_JSON
    try:
        halves = json.dumps(record, ensure_ascii=False).encode("utf-16", errors="surrogatepass")
        text = halves.decode("utf-16", errors="replace")
        reader.read(reader.decoder.decode(text))
    except msgspec.ValidationError:
        kind = record.get("type")
        if not isinstance(kind, str) or kind in reader.read_types:
            return WRONG_TYPE
        # A record that we do not read may use our fields' names for anything.
        reader.note_unknown(kind.encode(errors="replace").decode())
    except msgspec.DecodeError:
        return NOT_JSON
    except RecursionError:
        return TOO_DEEP
    return None


def recognise(path: str) -> str | None:
    """The host that wrote this file, from its content."""
    with opened(path) as (file, document, _):
        if document:
            records = (record for _, record in documents.records(file.read(limits.DOCUMENT_BYTES)))
        else:
            records = (
                _sniffed(line) for line in iter(partial(file.readline, limits.LINE_BYTES), b"")
            )
        return next(filter(None, map(_host_of, islice(records, limits.SNIFFED_RECORDS))), None)


def _sniffed(line: bytes) -> Any:
    try:
        return _lenient(line)
    except RecursionError:
        return None


def _host_of(record: Any) -> str | None:
    if not isinstance(record, dict):
        return None
    return next((host for host, reader in READERS.items() if reader.recognises(record)), None)
