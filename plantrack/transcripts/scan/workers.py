"""Read files in batches, on every core when there is enough to read."""

import os
from collections.abc import Generator, Iterator
from contextlib import closing, suppress

import msgspec

from plantrack.transcripts.rows import Rows
from plantrack.transcripts.scan import columns
from plantrack.transcripts.scan.cursor import Cursor, Stamp, advance
from plantrack.transcripts.scan.pool import Pool

_AHEAD = 16  # the most batches in flight, so that workers cannot outrun the parent
BATCH_BYTES = 16 * 2**20
_MAX_WORKERS = 8  # each takes about 30 MB, and with more the parent is the bottleneck


class Job(msgspec.Struct):
    path: bytes  # a file's name need not be valid text
    stamp: Stamp
    cursor: Cursor

    @property
    def remaining(self) -> int:
        return max(self.stamp.size - self.cursor.offset, 0)


class FilePass(msgspec.Struct):
    """One pass over one file."""

    job: Job
    restarted: bool

    @property
    def finished(self) -> bool:
        return self.job.cursor.stamp is not None or self.job.cursor.error is not None


class Batch(msgspec.Struct):
    passes: list[FilePass]
    tables: dict[str, bytes]  # their rows, as `columns` packs them

    @property
    def unfinished(self) -> list[Job]:
        return [done.job for done in self.passes if not done.finished]


def run(jobs: list[Job]) -> Generator[Batch, None, None]:
    """Read the files to their end, and yield the results in batches. One file's passes come in
    order."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    batches = _batches(jobs)
    count = min(cores or 1, len(batches), _MAX_WORKERS)
    pool = None
    if sum(job.remaining for job in jobs) > BATCH_BYTES:
        # A sandbox may forbid the semaphores that a pool needs.
        with suppress(OSError, NotImplementedError):
            pool = Pool(count)
    if pool is not None:
        yield from _in_workers(pool, batches)
        return
    for batch in batches:
        while batch:
            read = _work(batch)
            yield read
            batch = read.unfinished


def _batches(jobs: list[Job]) -> list[list[Job]]:
    """Group jobs into batches, the largest files first, so that no core ends alone on a large
    one."""
    batches: list[list[Job]] = []
    size = BATCH_BYTES
    for job in sorted(jobs, key=lambda job: -job.remaining):
        if size >= BATCH_BYTES // 2:
            batches.append([])
            size = 0
        batches[-1].append(job)
        size += job.remaining
    return batches


def _work(batch: list[Job]) -> Batch:
    steps = [advance(os.fsdecode(job.path), job.stamp, job.cursor, BATCH_BYTES) for job in batch]
    passes = [
        FilePass(Job(job.path, job.stamp, step.cursor), step.restarted)
        for job, step in zip(batch, steps, strict=True)
    ]
    rows = {name: [getattr(step.rows, name) for step in steps] for name in Rows.__struct_fields__}
    return Batch(passes, {name: columns.pack(files) for name, files in rows.items() if any(files)})


def _in_workers(pool: Pool, batches: list[list[Job]]) -> Iterator[Batch]:
    waiting = batches[::-1]
    with closing(pool):
        while waiting or pool.running:
            while waiting and len(pool.running) < _AHEAD:
                pool.submit(_packed_work, msgspec.msgpack.encode(waiting.pop()))
            for answer in pool.answers():
                read = msgspec.msgpack.decode(answer, type=Batch)
                if rest := read.unfinished:
                    pool.submit(_packed_work, msgspec.msgpack.encode(rest))
                yield read


def _packed_work(batch: bytes) -> bytes:
    """Run `_work` in a worker process, on a batch encoded with msgspec, which is much faster than
    pickle."""
    return msgspec.msgpack.encode(_work(msgspec.msgpack.decode(batch, type=list[Job])))
