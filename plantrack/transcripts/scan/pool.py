"""The standard library's process pool, set up for a command that people interrupt."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from types import ModuleType

from plantrack.core.base.errors import PlanTrackError


class Pool:
    def __init__(self, workers: int) -> None:
        self.running: set[Future[bytes]] = set()
        with _starting():
            # Forking is unsafe beside threads, and polars has started some.
            context = multiprocessing.get_context("spawn")
            self._executor = ProcessPoolExecutor(workers, context, _follow_the_parent)

    def submit(self, work: Callable[[bytes], bytes], request: bytes) -> None:
        with _explained(), _starting():
            self.running.add(self._executor.submit(work, request))

    def answers(self) -> list[bytes]:
        """Wait until at least one job has ended, and return the results of all that have."""
        ended, self.running = wait(self.running, return_when=FIRST_COMPLETED)
        with _explained():
            return [future.result() for future in ended]

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (BrokenExecutor, MemoryError) as error:
        raise PlanTrackError(
            "A process that was reading transcripts stopped, perhaps for lack of memory.",
            "Run the command again: it goes on from what was stored.",
        ) from error


@contextmanager
def _starting() -> Iterator[None]:
    """A context for starting workers, so that they get no Ctrl-C and import neither the caller's
    main module nor anything from the current folder."""
    with ExitStack() as undo:
        undo.callback(sys.modules.update, __main__=sys.modules["__main__"])
        sys.modules["__main__"] = ModuleType("__main__")
        if "PYTHONSAFEPATH" not in os.environ:
            undo.callback(os.environ.pop, "PYTHONSAFEPATH")
            os.environ["PYTHONSAFEPATH"] = "1"
        if sys.platform != "win32":
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield


def _follow_the_parent() -> None:
    """Set up a worker: ignore Ctrl-C, which the parent handles, and exit when the parent dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()


def _end_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
