"""The per-user store: Parquet segments, and an index of the files that they came from.

A segment is never changed. The index names the segments that count and is replaced in one step,
so a run that dies leaves at worst a file that nothing names. Each reading of a transcript has a
number, which its rows carry: when a transcript is rewritten, rows with its old number are dead.
"""

import os
import zlib
from contextlib import suppress
from pathlib import Path

import msgspec

from plantrack.core.base import files
from plantrack.core.base.errors import PlanTrackError
from plantrack.transcripts.scan.cursor import Cursor

# Earlier formats open as they are, with nulls for what they lack: 1 has no `us_only`, and 2 no
# `loads`, branches, skills or sizes.
FORMAT = 3
# Without its index no row can be used, so it is kept twice.
INDEXES = ("index.msgpack", "index-copy.msgpack")
# Files that a commit deletes unless the index names them. Release 2.1 wrote the last kind.
_LEFTOVERS = (".parquet", ".part", ".tmp", ".cache")


class Source(msgspec.Struct):
    number: int
    cursor: Cursor


class Segment(msgspec.Struct):
    name: str
    rows: int
    checksum: int


class Damaged(Exception):
    """A file of the store is not what was written."""


class Index(msgspec.Struct):
    format: int = FORMAT
    sources: dict[bytes, Source] = {}  # by path
    segments: dict[str, list[Segment]] = {}  # by table
    repositories: dict[bytes, bytes] = {}  # a folder's repository, learnt while it existed
    next_number: int = 0
    redaction: int = 0  # the `rules_stamp` of the rules that redacted the stored texts


class _Version(msgspec.Struct):
    format: int


class Store:
    """Facts in memory, for transcripts that must not enter the user's history."""

    def __init__(self) -> None:
        self.index = Index()
        self.notices: list[str] = []
        self._held: dict[str, bytes] = {}

    def new_number(self) -> int:
        self.index.next_number += 1
        return self.index.next_number

    def add(self, table: str, parquet: bytes, rows: int) -> None:
        name = f"{table}-{self.new_number():08d}.parquet"
        self._write(name, parquet)
        self._held[name] = parquet
        self.index.segments.setdefault(table, []).append(Segment(name, rows, zlib.crc32(parquet)))

    def read_all_again(self) -> None:
        """Have each transcript that still exists read from its start. The others' rows stay."""
        for source in self.index.sources.values():
            source.cursor.version, source.cursor.state = 0, b""

    def read(self, segment: Segment) -> bytes:
        return self._held[segment.name]

    def commit(self) -> None:
        """Make the changes since the last commit permanent. In memory, there is nothing to do."""

    def _write(self, name: str, data: bytes) -> None:
        """Write a file of the store. In memory, there is nothing to do."""


class Snapshot(Store):
    """The stored history, with what is new kept in memory: for a folder that is read-only."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self.restored = False  # the index came from its copy
        damaged = False
        for name in INDEXES:
            try:
                self.index = _decoded_index(path / name)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                raise unusable(path, error) from error
            except (msgspec.DecodeError, UnicodeDecodeError):
                damaged = True
            else:
                self.restored = name != INDEXES[0]
                return
        if damaged:
            raise Damaged(INDEXES[0])

    def drop_damaged(self) -> list[Segment]:
        """Forget the segments that are not what was written. Their transcripts are read again."""
        lost = []
        for segments in self.index.segments.values():
            for segment in list(segments):
                try:
                    self.read(segment)
                except Damaged:
                    segments.remove(segment)
                    lost.append(segment)
        if lost:
            self.read_all_again()
        return lost

    def read(self, segment: Segment) -> bytes:
        """A segment's bytes, or `Damaged` if they fail their checksum. They are kept in memory,
        because another run may merge the file away."""
        if segment.name not in self._held:
            try:
                data = (self.path / segment.name).read_bytes()
            except FileNotFoundError as error:
                raise Damaged(segment.name) from error
            except OSError as error:
                raise unusable(self.path, error) from error
            if zlib.crc32(data) != segment.checksum:
                raise Damaged(segment.name)
            self._held[segment.name] = data
        return self._held[segment.name]


class DiskStore(Snapshot):
    """The user's store on disk, writable. Open it only while holding the lock."""

    def commit(self) -> None:
        self.index.format = FORMAT
        data = msgspec.msgpack.encode(self.index)
        for name in INDEXES:
            self._write(name, data)
        named = {one.name for segments in self.index.segments.values() for one in segments}
        for file in self.path.iterdir():
            if file.suffix in _LEFTOVERS and file.name not in named:
                with suppress(OSError):
                    file.unlink()

    def _write(self, name: str, data: bytes) -> None:
        try:
            files.replace(str(self.path / name), data, 0o600)
            # What this file replaces is deleted next, so it must outlast a power cut.
            with open(self.path / name, "ab") as file:
                os.fsync(file.fileno())
        except OSError as error:
            raise unusable(self.path, error) from error


def _decoded_index(path: Path) -> Index:
    data = path.read_bytes()
    if msgspec.msgpack.decode(data, type=_Version).format > FORMAT:
        raise PlanTrackError(
            f"The facts in {path.parent} were stored by a newer PlanTrack.",
            "Upgrade PlanTrack, or set PLANTRACK_HOME to another folder.",
        )
    return msgspec.msgpack.decode(data, type=Index)


def unusable(path: Path, error: OSError) -> PlanTrackError:
    return PlanTrackError(
        f"Cannot use the store of facts in {path}: {error.strerror}.",
        "Check that folder's free space and permissions, or set PLANTRACK_HOME to another.",
    )
