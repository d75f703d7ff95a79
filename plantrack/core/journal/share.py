"""Put this clone's events where git can carry them: one new file, which is never modified."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Sequence

from ..base import files, git
from ..base.lock import Lock
from ..checkout.repo import FOLDER, Repo
from ..model import events
from ..model.state import Event
from . import backup, replay

# An environment variable that keeps journal events out of a commit.
NO_SHARE = "PLANTRACK_NO_SHARE"
_UID = re.compile(rb'^\{"v":\d+,"uid":"([\w-]+)"', re.MULTILINE)


def unshared(repo: Repo) -> list[Event]:
    """The events written on this clone that this checkout's files lack."""
    start = _shared_up_to(repo) if repo.log_holds_backup() else 0
    shared: set[bytes] = set()
    for path in () if start else replay.share_files([repo.shared]).values():
        shared.update(_whole_uids(files.read_bytes(path)))
    lacking = []
    for data in [files.read_bytes(repo.log, start), *map(files.read_bytes, repo.other_logs())]:
        for line in data.split(b"\n"):
            # Decoding every line of a long journal would slow each commit down.
            known = _UID.match(line)
            if not (known and known[1] in shared):
                lacking += events.parse(line)
    unique = {event["uid"]: event for event in lacking if event["uid"].encode() not in shared}
    # A personal event concerns only this machine, and is never shared.
    return sorted((one for one in unique.values() if not one.get("personal")), key=events.order)


def _mark(repo: Repo) -> str:
    return repo.in_local("cache", "shared.json")


def _seen(repo: Repo, offset: int) -> list[object]:
    tail = files.read_bytes(repo.log, max(offset - 200, 0), min(offset, 200))
    return [files.stamp(repo.shared), len(files.names_in(repo.shared)), tail.hex()]


def _shared_up_to(repo: Repo) -> int:
    """The log's offset up to which the last `share` went. 0 if the log or the shared folder no
    longer matches what it left."""
    last = files.read_object(_mark(repo))
    offset = last.get("offset")
    if not isinstance(offset, int) or offset <= 0 or last.get("seen") != _seen(repo, offset):
        return 0
    return offset if files.read_bytes(repo.log, offset - 1, 1) == b"\n" else 0


def _whole_uids(data: bytes) -> list[bytes]:
    found: list[bytes] = _UID.findall(data)
    if len(found) == data.count(b"}\n") + data.count(b"}\r\n"):
        return found
    return [event["uid"].encode() for event in events.parse(data)]


def write(repo: Repo, chosen: Sequence[Event]) -> str:
    """Write these stamped events to a new file. Returns its path in the repository."""
    name = f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{os.urandom(4).hex()}.jsonl"
    data = b"".join(files.encode(event) + b"\n" for event in chosen)
    files.replace(os.path.join(repo.shared, name), data)
    return f"{FOLDER}/events/{name}"


def keep_reverted(repo: Repo) -> None:
    """After a revert, copy the events of the shared files that it deleted into this clone's log, so
    that the next commit shares them again."""
    gone = ("--name-only", "--no-renames", "--diff-filter=D", "HEAD^", "HEAD")
    paths = git.paths(repo.root, "diff", *gone, "--", f"{FOLDER}/events/*.jsonl")
    held = "\n".join(git.run(repo.root, "cat-file", "blob", f"HEAD^:{one}") or "" for one in paths)
    own = set(_UID.findall(files.read_bytes(repo.log))) if held else ()
    lost = [event for event in events.parse(held.encode()) if event["uid"].encode() not in own]
    if lost:
        repo.prepare()
        with Lock(repo.local):
            files.append_lines(repo.log, [files.encode(event) for event in lost], locked=True)
            backup.synchronise(repo)


def is_ignored(repo: Repo) -> bool:
    return git.run(repo.root, "check-ignore", "-q", f"{FOLDER}/events/new.jsonl") is not None


def share(repo: Repo) -> tuple[int, bool]:
    """Write the unshared events to a new file, and stage it. Returns how many there were, and
    whether staging succeeded."""
    logged = files.size(repo.log)
    lacking = unshared(repo)
    if lacking:
        write(repo, lacking)
    # Also the file of a commit that was abandoned after its pre-commit hook.
    waiting = git.paths(repo.root, "ls-files", "--others", "--", f"{FOLDER}/events/*.jsonl")
    staged = not waiting or git.run(repo.root, "add", "--", *waiting) is not None
    if staged and os.path.isdir(repo.local):
        files.save_cache(_mark(repo), files.encode({"offset": logged, "seen": _seen(repo, logged)}))
    return len(lacking), staged
