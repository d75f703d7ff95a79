"""The log of routine activity. It stays on this clone, because it would swamp the journal."""

from __future__ import annotations

import os

from ..base import files, times
from ..base.files import Json
from .repo import Repo

# Two files of this size are kept: about a year of heavy use.
LIMIT = 4_000_000


def _append(path: str, record: Json, limit: int) -> None:
    try:
        if files.size(path) > limit:
            os.replace(path, path + ".1")
        files.append_lines(path, [files.encode(record)])
    except OSError:
        pass  # Losing a count is better than disturbing an agent.


def record(repo: Repo, kind: str, /, **fields: object) -> None:
    if os.path.isdir(repo.local):
        _append(repo.in_local("activity.jsonl"), {"ts": times.now(), "kind": kind, **fields}, LIMIT)


def read(repo: Repo) -> list[Json]:
    """Every record, oldest first. Each has `ts` and `kind`; docs/journal-format.md lists them."""
    path = repo.in_local("activity.jsonl")
    found = files.read_records(path + ".1") + files.read_records(path)
    return [one for one in found if all(isinstance(one.get(key), str) for key in ("ts", "kind"))]


def record_failure(repo: Repo, hook: str, error: BaseException) -> None:
    """Keep a hook's failure for `doctor`."""
    import traceback

    from ..base.redact import redact

    frames = traceback.extract_tb(error.__traceback__)
    place = f"{os.path.basename(frames[-1].filename)}:{frames[-1].lineno}" if frames else ""
    problem = redact(f"{type(error).__name__}: {error}")[:300]
    if os.path.isdir(repo.local):
        failure = {"ts": times.now(), "hook": hook, "error": problem, "at": place}
        _append(repo.in_local("failures.jsonl"), failure, 100_000)


def trail_path(repo: Repo, thread: str) -> str:
    return repo.in_local("threads", f"{thread}.jsonl")


def extend_trail(repo: Repo, thread: str, key: str, values: list[str]) -> None:
    """Add files or commits (`key` is `file` or `commit`) to an active thread's local trail. Parking
    the thread copies them to the journal."""
    files.append_lines(trail_path(repo, thread), [files.encode({key: one}) for one in values])


def trail(repo: Repo, thread: str, key: str, recent: int = 0) -> list[str]:
    """A thread's files or commits, each once, the latest last. With `recent`, only that many bytes
    at the end of the trail are read."""
    path = trail_path(repo, thread)
    start = max(files.size(path) - recent, 0) if recent else 0
    lines = dict.fromkeys(reversed(files.read_bytes(path, start).split(b"\n")))
    values = [(files.parse_object(line) or {}).get(key) for line in lines if line]
    return [value for value in reversed(values) if isinstance(value, str)]
