"""Read files on every core.

A worker is a plain child process that answers batches over its pipes. Unlike multiprocessing it
neither forks a process that runs polars' threads, nor imports the caller's main module again.
"""

import gc
import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import IO

import msgspec

from plantrack.core.errors import PlanTrackError
from plantrack.transcripts import columns
from plantrack.transcripts.cursor import Cursor, Stamp, advance
from plantrack.transcripts.rows import Rows

BATCH_BYTES = 16 * 2**20
_MAX_WORKERS = 8  # each costs about 30 MB, and beyond this many the parent is what they wait for


class Job(msgspec.Struct):
    path: bytes  # a file's name need not be valid text
    stamp: Stamp
    cursor: Cursor

    @property
    def remaining(self) -> int:
        return max(self.stamp.size - self.cursor.offset, 0)


class Done(msgspec.Struct):
    """One pass over one file. `tables` holds its rows, as `columns` packs them."""

    job: Job
    restarted: bool
    tables: dict[str, bytes]

    @property
    def finished(self) -> bool:
        return self.job.cursor.stamp is not None or self.job.cursor.error is not None


def run(jobs: list[Job]) -> Generator[Done, None, None]:
    """Every pass that these files need. Those of one file come in order."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    batches = _batches(jobs)
    if sum(job.remaining for job in jobs) > BATCH_BYTES:
        yield from _in_workers(batches, min(cores or 1, len(batches), _MAX_WORKERS))
        return
    for batch in batches:
        while batch:
            passes = _work(batch)
            yield from passes
            batch = [done.job for done in passes if not done.finished]


def _batches(jobs: list[Job]) -> list[list[Job]]:
    """The largest files first, so that no core is left alone with one at the end."""
    batches: list[list[Job]] = []
    size = BATCH_BYTES
    for job in sorted(jobs, key=lambda job: -job.remaining):
        if size >= BATCH_BYTES // 2:
            batches.append([])
            size = 0
        batches[-1].append(job)
        size += job.remaining
    return batches


def _work(batch: list[Job]) -> list[Done]:
    passes = []
    for job in batch:
        step = advance(os.fsdecode(job.path), job.stamp, job.cursor, BATCH_BYTES)
        tables = {
            name: columns.pack(rows)
            for name in Rows.__struct_fields__
            if (rows := getattr(step.rows, name))
        }
        passes.append(Done(Job(job.path, job.stamp, step.cursor), step.restarted, tables))
    return passes


def _in_workers(batches: list[list[Job]], count: int) -> Iterator[Done]:
    # Bounded, so that workers wait when the parent falls behind.
    answers: queue.Queue[list[Done] | Exception | None] = queue.Queue(maxsize=16)
    waiting = batches[::-1]
    command = [sys.executable, "-P", "-m", __name__]
    # In a session of its own, a worker does not hear Ctrl-C even while it starts.
    children = [
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        for _ in range(count)
    ]
    try:
        for child in children:
            threading.Thread(target=_drive, args=(child, waiting, answers), daemon=True).start()
        while count:
            answer = answers.get()
            if isinstance(answer, Exception):
                raise PlanTrackError(
                    "A process that was reading transcripts stopped, perhaps for lack of memory.",
                    "Run the command again: it goes on from what was stored.",
                ) from answer
            count -= answer is None
            yield from answer or ()
    finally:
        for child in children:
            child.kill()
            child.wait()


def _drive(
    child: "subprocess.Popen[bytes]",
    waiting: list[list[Job]],
    answers: "queue.Queue[list[Done] | Exception | None]",
) -> None:
    assert child.stdin is not None and child.stdout is not None
    try:
        with child.stdin, child.stdout, suppress(IndexError):
            batch: list[Job] = []
            while True:
                _send(child.stdin, batch or waiting.pop())
                passes = msgspec.msgpack.decode(_receive(child.stdout), type=list[Done])
                answers.put(passes)
                batch = [done.job for done in passes if not done.finished]
        answers.put(None)
    except (OSError, msgspec.DecodeError) as error:
        answers.put(error)


def _send(pipe: IO[bytes], value: object) -> None:
    data = msgspec.msgpack.encode(value)
    pipe.write(len(data).to_bytes(8) + data)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    return pipe.read(int.from_bytes(pipe.read(8)))


def _serve() -> None:
    # Windows has no sessions: there Ctrl-C reaches the whole console.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as out:
        while request := _receive(sys.stdin.buffer):
            _send(out, _work(msgspec.msgpack.decode(request, type=list[Job])))
            gc.collect(0)


if __name__ == "__main__":
    _serve()
