"""What is worked out from stored facts, kept beside them as `*.cache`.

Such a file can always be made again. One that is damaged, or that other code wrote, is ignored.
"""

import os
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

import plantrack
from plantrack.core.base import files
from plantrack.transcripts.facts import Facts
from plantrack.transcripts.readers.base import digest

T = TypeVar("T")


class Kept(Generic[T]):
    """One file for each choice of repository and host. `basis` is all else that it depends on."""

    def __init__(self, facts: Facts, name: str, kind: type[T], basis: object = None) -> None:
        scope = digest(facts.repository, facts.selection.host)
        self._path = facts.folder / f"{name}-{scope}.cache" if facts.folder else None
        self._facts, self._kind, self._basis = facts, kind, basis

    def read(self) -> T | None:
        with suppress(OSError, ValueError, msgspec.DecodeError):
            if self._path:
                seal, _, body = self._path.read_bytes().partition(b"\n")
                if seal == self._seal(body):
                    return msgspec.msgpack.decode(body, type=self._kind)
        return None

    def write(self, value: T) -> None:
        if self._path:
            body = msgspec.msgpack.encode(value)
            with suppress(OSError):
                files.replace(str(self._path), self._seal(body) + b"\n" + body, 0o600)
                if self._facts.are_forgotten():
                    self._path.unlink()

    def _seal(self, body: bytes) -> bytes:
        return digest(_code(), self._basis, zlib.crc32(body)).encode()


@cache
def _code() -> str:
    """Changes with any of PlanTrack's files: unlike a version, nobody can forget to raise it."""
    stamps = []
    for folder, inner, names in os.walk(Path(plantrack.__file__).parent):
        inner[:] = sorted(set(inner) - {"__pycache__"})
        found = (os.stat(os.path.join(folder, name)) for name in sorted(names))
        stamps += [(status.st_size, status.st_mtime_ns) for status in found]
    return digest(stamps)
