"""The lock of a folder, which one writer holds from reading its files to writing them."""

from __future__ import annotations

import errno
import os
import sys
import time

from . import files
from .errors import PlanTrackError

STALL_SECONDS = 3.0  # seconds without a write to the log, after which the holder is stuck
MAX_WAIT_SECONDS = 30.0  # the longest wait in seconds, even while others keep writing

if sys.platform == "win32":
    import msvcrt

    def _take(file: int) -> None:
        msvcrt.locking(file, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _take(file: int) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


class Lock:
    """An exclusive lock on a folder. The system releases it when its holder dies, so it is never
    stale."""

    def __init__(self, folder: str, stall_seconds: float = STALL_SECONDS) -> None:
        self._path = os.path.join(folder, "lock")
        self._log = os.path.join(folder, "events.jsonl")
        self._stall_seconds = stall_seconds
        self._file = -1

    def __enter__(self) -> None:
        self._file = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            self._wait()
        except BaseException:
            os.close(self._file)
            raise

    def __exit__(self, *_: object) -> None:
        os.close(self._file)

    def _wait(self) -> None:
        started = moved = time.monotonic()
        written = files.size(self._log)
        while not self._taken():
            now, size = time.monotonic(), files.size(self._log)
            if size != written:
                written, moved = size, now
            if now - moved >= self._stall_seconds or now - started >= max(
                MAX_WAIT_SECONDS, self._stall_seconds
            ):
                raise PlanTrackError(
                    f"Another process holds PlanTrack's lock ({self._path}).",
                    "Try again in a moment.",
                )
            # Poll faster after a second, so that newer waiters do not starve this one.
            time.sleep(0.02 if now - started < 1 else 0.003)

    def _taken(self) -> bool:
        try:
            _take(self._file)
        except OSError as error:
            if error.errno in (errno.EAGAIN, errno.EACCES, errno.EDEADLK):
                return False
            raise
        return True
