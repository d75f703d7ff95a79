"""Small file operations that the journal and the hooks share.

This module is on the path of every hook, where importing `typing` or `pathlib` would cost a
third of the time allowed. Hence `os.path`, and the hand-made `TYPE_CHECKING`.
"""

from __future__ import annotations

import json
import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]
else:
    Json = dict

# Without it, Windows turns each line break into two bytes, and offsets drift.
_BINARY: int = getattr(os, "O_BINARY", 0)
_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.5, 1.0)  # seconds


def stamp(path: str) -> list[int]:
    """A file's size, modification time and inode, to tell when it changes. Empty if it is
    missing."""
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return []
    return [found.st_size, found.st_mtime_ns, found.st_ino]


def size(path: str) -> int:
    return (stamp(path) or [0])[0]


def read_bytes(path: str, start: int = 0, length: int = -1) -> bytes:
    """A file's content from an offset; nothing when there is no such file."""
    try:
        with open(path, "rb") as file:
            file.seek(start)
            return file.read(length)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return b""


def read_text(path: str) -> str:
    return read_bytes(path).decode("utf-8-sig", "replace")


def parse_object(data: bytes) -> Json | None:
    """The JSON object in these bytes, or None when they hold anything else."""
    try:
        value = json.loads(data.decode("utf-8", "replace").lstrip("\ufeff"))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def read_object(path: str) -> Json:
    """The JSON object in a file. Empty if the file is missing, unreadable or damaged."""
    try:
        return parse_object(read_bytes(path)) or {}
    except OSError:
        return {}


def read_records(path: str, start: int = 0) -> list[Json]:
    """The JSON objects on a file's lines, from byte `start`. Damaged lines are skipped."""
    found = map(parse_object, read_bytes(path, start).split(b"\n"))
    return [record for record in found if record is not None]


def encode(value: object) -> bytes:
    """One line of compact JSON, without its line break."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "replace")


def replace(path: str, data: bytes, mode: int = 0o666) -> None:
    """Write a file atomically: a reader sees the old content or the new, never a part."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | _BINARY, mode), "wb") as file:
            file.write(data)
        rename(draft, path)
    except BaseException:
        remove(draft)
        raise


def rename(old: str, new: str) -> None:
    """`os.replace`, which on Windows must wait until no other program has either file open."""
    for pause in _PAUSES if os.name == "nt" else ():
        try:
            return os.replace(old, new)
        except PermissionError:
            time.sleep(pause)
    return os.replace(old, new)


def save_cache(path: str, data: bytes) -> None:
    """Write a cache file atomically, and ignore a failure, such as a full disk or a sandbox."""
    try:  # noqa: SIM105 (contextlib is slow to import)
        replace(path, data)
    except OSError:
        pass


def remove(path: str) -> None:
    try:  # noqa: SIM105 (contextlib is slow to import)
        os.unlink(path)
    except OSError:
        pass


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def append_lines(path: str, lines: list[bytes], locked: bool = False) -> None:
    """Append lines to a file, starting a new line if its last one is incomplete.

    With `locked`, the caller holds the lock, and either all the lines reach the disk or none does.
    """
    os.makedirs(os.path.dirname(path), exist_ok=True)
    file = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT | _BINARY, 0o666)
    try:
        end = os.lseek(file, 0, os.SEEK_END)
        data = b"".join(line + b"\n" for line in lines)
        if end:
            os.lseek(file, end - 1, os.SEEK_SET)
            if os.read(file, 1) != b"\n":
                data = b"\n" + data
        try:
            while data:
                data = data[os.write(file, data) :]
            if locked:
                os.fsync(file)
        except OSError:
            if locked:
                os.ftruncate(file, end)
            raise
    finally:
        os.close(file)
