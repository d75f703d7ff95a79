"""The per-user store: Parquet segments, and an index of the files that they came from.

A segment is never changed. The index names the segments that count and is replaced in one step,
so a run that dies leaves at worst a file that nothing names. Each reading of a transcript has a
number, which its rows carry: when a transcript is rewritten, rows with its old number are dead.
"""

import os
import shutil
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from plantrack.core import files
from plantrack.core.errors import PlanTrackError
from plantrack.core.lock import Lock
from plantrack.core.text import plural
from plantrack.core.userdir import user_dir
from plantrack.transcripts.scan.cursor import Cursor

T = TypeVar("T")

FORMAT = 2  # 1 had no `us_only` among the columns of turns, and opens as it is
# Without its index no row can be used, so it is kept twice.
_INDEXES = ("index.msgpack", "index-copy.msgpack")
_LOCK = "lock"
_LOCK_SECONDS = 600


class Source(msgspec.Struct):
    number: int
    cursor: Cursor


class Segment(msgspec.Struct):
    name: str
    rows: int
    checksum: int


class Beaten(msgspec.Struct):
    """The rows that are dead or repeat another, found when the store changes."""

    rows: dict[str, list[int]]  # by table: their positions
    marks: dict[int, int]  # by source: a number that changes when its share of them does
    models: list[str] = []  # of all turns, which pricing needs to know before it reads any


class Damaged(Exception):
    """A file of the store is not what was written."""


class Index(msgspec.Struct):
    format: int = FORMAT
    sources: dict[bytes, Source] = {}  # by path
    segments: dict[str, list[Segment]] = {}  # by table
    beaten: Beaten | None = None  # None when the rows have changed since
    repositories: dict[bytes, bytes] = {}  # a folder's repository, learnt while it existed
    next_number: int = 0
    redaction: int = 0  # stands for the rules that every stored text has been through


class _Version(msgspec.Struct):
    format: int


def folder() -> Path:
    return Path(user_dir(), "facts")


class Store:
    """Facts in memory, for transcripts that must not enter the user's history."""

    def __init__(self) -> None:
        self.index = Index()
        self.notices: list[str] = []
        self.folder: Path | None = None  # where what is derived from these facts may be kept
        self._held: dict[str, bytes] = {}

    def new_number(self) -> int:
        self.index.next_number += 1
        return self.index.next_number

    def add(self, table: str, parquet: bytes, rows: int) -> None:
        name = f"{table}-{self.new_number():08d}.parquet"
        self._write(name, parquet)
        self.index.segments.setdefault(table, []).append(Segment(name, rows, zlib.crc32(parquet)))
        self.index.beaten = None

    def read_all_again(self) -> None:
        """Have each transcript that still exists read from its start. The others' rows stay."""
        self.index.beaten = None
        for source in self.index.sources.values():
            source.cursor.version, source.cursor.state = 0, b""

    def read(self, segment: Segment) -> bytes:
        return self._held[segment.name]

    def commit(self) -> None:
        """Make what was added since the last commit count."""

    def _write(self, name: str, data: bytes) -> None:
        self._held[name] = data


class Snapshot(Store):
    """The stored history, with what is new kept in memory: for a folder that is read-only."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self.restored = False  # the index came from its copy
        damaged = False
        for name in _INDEXES:
            try:
                self.index = _decoded_index(path / name)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                raise unusable(path, error) from error
            except (msgspec.DecodeError, UnicodeDecodeError):
                damaged = True
            else:
                self.restored = name != _INDEXES[0]
                return
        if damaged:
            raise Damaged(_INDEXES[0])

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
        """Held in memory, the bytes stay readable when another run merges this segment away."""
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
    """The user's history. Only the holder of the lock has one."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.folder = path

    def commit(self) -> None:
        self.index.format = FORMAT
        data = msgspec.msgpack.encode(self.index)
        for name in _INDEXES:
            self._write(name, data)
        named = {one.name for segments in self.index.segments.values() for one in segments}
        for file in self.path.iterdir():
            if file.suffix in (".parquet", ".part", ".tmp") and file.name not in named:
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


def _set_aside(*patterns: str) -> Path:
    """Move damaged files out of the way: they may be all that is left of old sessions."""
    path = folder()
    aside = path / f"damaged-{time.time_ns()}"
    try:
        aside.mkdir(mode=0o700)
        for file in [file for pattern in patterns for file in path.glob(pattern)]:
            file.rename(aside / file.name)
    except OSError as error:
        raise unusable(path, error) from error
    return aside


def remove(*patterns: str) -> None:
    """Delete these files and folders of the store. The caller holds the lock."""
    try:
        for path in (path for pattern in patterns for path in folder().glob(pattern)):
            if path.is_dir():
                shutil.rmtree(path)
            elif path.name != _LOCK:
                path.unlink(missing_ok=True)
    except OSError as error:
        raise unusable(folder(), error) from error


def unusable(path: Path, error: OSError) -> PlanTrackError:
    return PlanTrackError(
        f"Cannot use the store of facts in {path}: {error.strerror}.",
        "Check that folder's free space and permissions, or set PLANTRACK_HOME to another.",
    )


@contextmanager
def locked(on_wait: Callable[[], None] = lambda: None) -> Iterator[OSError | None]:
    """Hold the store's lock. Gives the error instead, where the folder cannot be written."""
    path = folder()
    with ExitStack() as stack:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.mkdir(mode=0o700, exist_ok=True)
            (path / _LOCK).touch(mode=0o600)
            stack.enter_context(_when_free(path, on_wait))
        except OSError as error:
            yield error
        else:
            yield None


@contextmanager
def _when_free(path: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """A scan holds the lock far longer than a writer of the journal would wait for it."""
    deadline = time.monotonic() + _LOCK_SECONDS
    with ExitStack() as stack:
        while time.monotonic() < deadline:
            try:
                stack.enter_context(Lock(str(path), patience=0.1))
            except PlanTrackError:
                on_wait()
            else:
                yield
                return
    raise PlanTrackError(
        f"Another PlanTrack has been using {path} for ten minutes.",
        "Let it finish or stop it, then run the command again.",
    )


def use(work: Callable[[Store], T], on_wait: Callable[[], None] = lambda: None) -> T:
    """Do some work on the user's store, alone. Damage costs only the rows that it touches."""
    with locked(on_wait) as error:
        try:
            return work(_opened(error))
        except Damaged:
            return work(_repaired(error))


def _opened(read_only: OSError | None) -> Snapshot:
    if read_only is None:
        store: Snapshot = DiskStore(folder())
    else:
        # A sandboxed agent may read the user's folder but not write there.
        store = Snapshot(folder())
        store.notices.append(
            f"Cannot write to {folder()} ({read_only.strerror}), so nothing new was stored."
        )
    if store.restored:
        store.commit()
    return store


def _repaired(read_only: OSError | None) -> Store:
    try:
        store = _opened(read_only)
    except Damaged:
        return _started_again(read_only)
    if lost := store.drop_damaged():
        names = [segment.name for segment in lost]
        kept = "" if read_only else f" What is left of it is in {_set_aside(*names)}."
        store.commit()
        store.notices.append(
            f"A part of the store was damaged ({', '.join(names)}). Of its "
            f"{plural(sum(segment.rows for segment in lost), 'row')}, those whose transcripts "
            f"still exist were read again.{kept}"
        )
    return store


def _started_again(read_only: OSError | None) -> Store:
    kept = "" if read_only else f" The old one is in {_set_aside('*.parquet', *_INDEXES)}."
    store = Store() if read_only else DiskStore(folder())
    store.notices.append(
        "The store's index and its copy were damaged, so the store was rebuilt from the "
        f"transcripts that still exist.{kept}"
    )
    return store
