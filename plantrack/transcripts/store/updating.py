"""Bring a store up to date with the files that were found."""

import os
import time
from collections.abc import Callable
from contextlib import closing
from datetime import datetime

from plantrack.transcripts.scan import workers
from plantrack.transcripts.scan.cursor import Cursor
from plantrack.transcripts.scan.discovery import Found
from plantrack.transcripts.store import segments
from plantrack.transcripts.store.index import Source, Store

Progress = Callable[[int, int], None]  # bytes read, and bytes to read

_SEGMENT_BYTES = 10 * 2**20
_ENDING_BYTES = 100 * 2**20
# A scan that dies loses about this much work. A commit writes the whole index, twice.
_COMMIT_SECONDS = 3
# A copy or a wrong clock can date a file somewhat before its own content.
_CLOCK_SLACK_SECONDS = 86_400


def update(store: Store, found: Found, since: datetime | None, progress: Progress) -> None:
    """Read what is new in the found files into the store. A file that the store does not know is
    skipped if it was last written before `since`."""
    jobs = _jobs(store, found, since)
    if not jobs:
        return
    left = {job.path: job.remaining for job in jobs}
    total, read = sum(left.values()), 0
    pending: list[workers.Batch] = []
    size, committed = 0, time.monotonic()
    with closing(workers.run(jobs)) as batches:
        for batch in batches:
            for done in batch.passes:
                now_left = 0 if done.finished else min(done.job.remaining, left[done.job.path])
                read += left[done.job.path] - now_left
                left[done.job.path] = now_left
            progress(read, total)
            pending.append(batch)
            size += sum(map(len, batch.tables.values()))
            # Near the end, store what there is while the workers still keep the other cores busy.
            is_ending = 0 < total - read < _ENDING_BYTES and size >= _SEGMENT_BYTES // 3
            if size >= _SEGMENT_BYTES or is_ending:
                _add(store, pending)
                pending, size = [], 0
                if time.monotonic() - committed >= _COMMIT_SECONDS:
                    store.commit()
                    committed = time.monotonic()
    _add(store, pending, last=True)
    store.commit()


def _jobs(store: Store, found: Found, since: datetime | None) -> list[workers.Job]:
    oldest = (since.timestamp() - _CLOCK_SLACK_SECONDS) * 1e9 if since else float("-inf")
    jobs = []
    for path, (stamp, host) in found.files.items():
        source = store.index.sources.get(os.fsencode(path))
        if source is None and stamp.modified_ns < oldest:
            continue
        if source is None or not source.cursor.is_current(stamp):
            cursor = source.cursor if source else Cursor(host=host)
            jobs.append(workers.Job(os.fsencode(path), stamp, cursor))
    return jobs


def _add(store: Store, batches: list[workers.Batch], last: bool = False) -> None:
    """Add rows and the cursors that follow them, so that the next commit stores both."""
    pieces: dict[str, list[tuple[list[int], bytes]]] = {}
    for batch in batches:
        numbers = []
        for done in batch.passes:
            source = store.index.sources.get(done.job.path)
            number = store.new_number() if source is None or done.restarted else source.number
            store.index.sources[done.job.path] = Source(number, done.job.cursor)
            numbers.append(number)
        for table, data in batch.tables.items():
            pieces.setdefault(table, []).append((numbers, data))
    for table, rows in pieces.items():
        segments.write(store, table, rows)
    if last:
        segments.merge_small(store)
