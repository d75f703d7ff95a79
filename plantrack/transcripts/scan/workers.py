"""Read files in batches, on every core when there is enough to read."""

import gc
import os
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from typing import TYPE_CHECKING

import msgspec

from plantrack.transcripts.rows import Rows
from plantrack.transcripts.scan import columns
from plantrack.transcripts.scan.cursor import Cursor, Stamp, advance

if TYPE_CHECKING:
    from plantrack.transcripts.scan.pool import Pool

_AHEAD = 16  # batches under way, so that workers wait when the parent falls behind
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
    count = min(cores or 1, len(batches), _MAX_WORKERS)
    pool = None
    if sum(job.remaining for job in jobs) > BATCH_BYTES:
        # Imported here, since most runs have too little to read.
        from plantrack.transcripts.scan.pool import Pool

        # A sandbox may forbid the semaphores that a pool needs.
        with suppress(OSError, NotImplementedError):
            pool = Pool(count)
    if pool is not None:
        yield from _in_workers(pool, batches)
        return
    for batch in batches:
        while batch:
            passes = _work(batch)
            yield from passes
            batch = _unfinished(passes)


def _unfinished(passes: list[Done]) -> list[Job]:
    return [done.job for done in passes if not done.finished]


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


def _in_workers(pool: "Pool", batches: list[list[Job]]) -> Iterator[Done]:
    waiting = batches[::-1]
    with closing(pool):
        while waiting or pool.running:
            while waiting and len(pool.running) < _AHEAD:
                pool.submit(_packed_work, msgspec.msgpack.encode(waiting.pop()))
            for answer in pool.answers():
                passes = msgspec.msgpack.decode(answer, type=list[Done])
                if rest := _unfinished(passes):
                    pool.submit(_packed_work, msgspec.msgpack.encode(rest))
                yield from passes


def _packed_work(batch: bytes) -> bytes:
    """What a worker does. It collects garbage once a batch, which is quicker than as it comes."""
    gc.disable()
    passes = msgspec.msgpack.encode(_work(msgspec.msgpack.decode(batch, type=list[Job])))
    gc.collect(0)
    return passes
