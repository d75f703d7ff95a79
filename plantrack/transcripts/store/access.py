"""Open the user's store: one run at a time, and repaired if it is damaged."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.lock import Lock
from plantrack.core.base.text import plural
from plantrack.core.base.userdir import user_dir
from plantrack.transcripts.store.index import INDEXES, Damaged, DiskStore, Snapshot, Store, unusable

T = TypeVar("T")

_LOCK = "lock"
_LOCK_SECONDS = 600


def folder() -> Path:
    return Path(user_dir(), "facts")


def _set_aside(*patterns: str) -> Path:
    """Move the store's files that match into a new folder, and return it. They are kept because
    they may be all that is left of old sessions."""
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


@contextmanager
def locked(on_wait: Callable[[], None] = lambda: None) -> Iterator[OSError | None]:
    """Hold the store's lock. Yields None, or the error if the folder cannot be written to."""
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
    """Hold the store's lock, waiting up to ten minutes for another scan, and calling `on_wait`
    meanwhile."""
    deadline = time.monotonic() + _LOCK_SECONDS
    with ExitStack() as stack:
        while time.monotonic() < deadline:
            try:
                stack.enter_context(Lock(str(path), stall_seconds=0.1))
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
    """Run `work` on the user's store under its lock, and return the result. If the store is
    damaged, repair it and run `work` again."""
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
    kept = "" if read_only else f" The old one is in {_set_aside('*.parquet', *INDEXES)}."
    store = Store() if read_only else DiskStore(folder())
    store.notices.append(
        "The store's index and its copy were damaged, so the store was rebuilt from the "
        f"transcripts that still exist.{kept}"
    )
    return store
