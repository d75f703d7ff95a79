"""Read one file from where the last pass stopped."""

import io
import zlib
from datetime import timedelta
from functools import partial
from typing import Any

import msgspec

from plantrack.transcripts import limits
from plantrack.transcripts.readers import READERS
from plantrack.transcripts.readers.base import Notes, Reader
from plantrack.transcripts.rows import EPOCH, Rows
from plantrack.transcripts.scan import documents, lines

_PROBE = 4_096


class Stamp(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What shows, without opening a file, that it has not changed."""

    size: int
    modified_ns: int
    inode: int


class Cursor(msgspec.Struct, omit_defaults=True):
    """How far a file has been read, and what that showed."""

    host: str | None = None
    version: int = 0
    stamp: Stamp | None = None  # None until the file has been read to its end
    offset: int = 0
    line: int = 0
    probe: int = 0  # a checksum of the bytes at the start and just before `offset`
    state: bytes = b""
    notes: Notes = msgspec.field(default_factory=Notes)
    skipped: dict[str, tuple[int, int]] = {}  # a reason: how many lines, and the first
    torn: bool = False
    rows: int = 0  # leaving out the marks that only say that a session started
    last: float = 0  # the time of its latest row, in seconds
    error: str | None = None  # why the file could not be read

    def is_current(self, stamp: Stamp) -> bool:
        reader = READERS.get(self.host or "")
        return self.stamp == stamp and (reader is None or reader.version == self.version)


class Pass(msgspec.Struct):
    cursor: Cursor
    rows: Rows
    restarted: bool  # the rows of earlier passes no longer describe this file


def advance(path: str, stamp: Stamp, cursor: Cursor, budget: int) -> Pass:
    """Read about `budget` more bytes of a file, and return its rows and the new cursor. The cursor
    gets its stamp only once the file's end is reached."""
    before = msgspec.msgpack.encode(cursor)
    try:
        return _advance(path, stamp, cursor, budget)
    except OSError as error:
        cursor = msgspec.msgpack.decode(before, type=Cursor)
        cursor.stamp, cursor.error = None, error.strerror or type(error).__name__
        return Pass(cursor, Rows(), restarted=False)


def _advance(path: str, stamp: Stamp, cursor: Cursor, budget: int) -> Pass:
    with lines.opened(path) as (file, document, resumable):
        restarted = not (resumable and _resume(file, stamp, cursor))
        if restarted:
            cursor = Cursor(host=cursor.host or lines.recognise(path))
        if cursor.host is None:
            return Pass(Cursor(stamp=stamp), Rows(), restarted)
        modified = EPOCH + timedelta(microseconds=stamp.modified_ns // 1000)
        reader = READERS[cursor.host](path, modified, cursor.state, cursor.notes)
        cursor.torn, cursor.error, cursor.version = False, None, reader.version
        if document:
            _read_document(file, reader, cursor)
            ended = True
        elif not resumable:
            if not _read_lines(file, reader, cursor, limits.UNPACKED_BYTES):
                _skip(cursor, lines.TOO_FAR, cursor.line + 1)
            ended = True
        else:
            ended = _read_lines(file, reader, cursor, cursor.offset + budget)
        if resumable:
            cursor.probe, cursor.state = _probe(file, cursor.offset), reader.save()
    rows = reader.rows
    tables = (rows.prompts, rows.turns, rows.calls, rows.marks)
    times = [row.at.ts for table in tables for row in table]
    cursor.last = max(cursor.last, max(times, default=EPOCH).timestamp())
    cursor.rows += len(times)
    cursor.rows -= sum(mark.kind == "start" for mark in rows.marks)
    cursor.stamp = stamp if ended else None
    return Pass(cursor, rows, restarted)


def _probe(file: "io.BufferedReader[Any]", offset: int) -> int:
    """A checksum of the file's first bytes and of those just before `offset`. It bypasses the
    buffer, which would read far more, and restores the position."""
    raw, size = file.raw, min(offset, _PROBE)
    position = raw.tell()
    raw.seek(0)
    checksum = zlib.crc32(raw.read(size))
    raw.seek(offset - size)
    checksum = zlib.crc32(raw.read(size), checksum)
    raw.seek(position)
    return checksum


def _resume(file: "io.BufferedReader[Any]", stamp: Stamp, cursor: Cursor) -> bool:
    """Seek to the cursor and return True if the file has only grown since. Otherwise stay at its
    start and return False."""
    reader = READERS.get(cursor.host or "")
    if not cursor.state or not cursor.offset or reader is None or reader.version != cursor.version:
        return False
    old = cursor.stamp
    grown = old is None or (old.inode == stamp.inode and old.size < stamp.size)
    if grown and stamp.size >= cursor.offset and _probe(file, cursor.offset) == cursor.probe:
        file.seek(cursor.offset - 1)
        # A last line may have been whole before its line break was written.
        if file.read(1) == b"\n" or not file.readline(3).strip():
            cursor.offset = file.tell()
            return True
    file.seek(0)
    return False


def _read_lines(
    file: "io.BufferedReader[Any]", reader: Reader[Any], cursor: Cursor, stop: int
) -> bool:
    """Feed the reader up to the offset `stop`. Returns whether the file's end was reached."""
    decode, read, limit = reader.decoder.decode, reader.read, limits.LINE_BYTES
    offset, number, ended = cursor.offset, cursor.line, True
    for line in iter(partial(file.readline, limit), b""):
        reader.line = number + 1
        size = len(line)
        try:
            read(decode(line))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            whole = line.endswith(b"\n")
            if size == limit and not whole:
                del line
                size += _skip_line(file)
                _skip(cursor, lines.TOO_LONG, reader.line)
            elif reason := lines.read_damaged(reader, line):
                if not whole and reason == lines.NOT_JSON:
                    # The host may be writing it now, so the next pass starts here.
                    cursor.torn = True
                    break
                _skip(cursor, reason, reader.line)
        offset += size
        number += 1
        if offset >= stop:
            ended = not file.peek(1)
            break
    cursor.offset, cursor.line = offset, number
    return ended


def _skip_line(file: "io.BufferedReader[Any]") -> int:
    size = 0
    for piece in iter(partial(file.readline, 2**20), b""):
        size += len(piece)
        if piece.endswith(b"\n"):
            break
    return size


def _read_document(file: "io.BufferedReader[Any]", reader: Reader[Any], cursor: Cursor) -> None:
    data = file.read(limits.DOCUMENT_BYTES)
    if file.peek(1):
        _skip(cursor, lines.TOO_LARGE, 1)
        return
    for number, record in documents.records(data):
        reader.line = number
        if reason := lines.read_record(reader, record):
            _skip(cursor, reason, number)


def _skip(cursor: Cursor, reason: str, line: int) -> None:
    count, first = cursor.skipped.get(reason, (0, line))
    cursor.skipped[reason] = (count + 1, first)
