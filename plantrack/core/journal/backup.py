"""Keep a copy of this clone's log in git's own folder, and restore the log if git deletes it.

Normally the log starts with the copy's content. While it does not, readers take events from both.
"""

from __future__ import annotations

import os

from ..base import files
from ..checkout.repo import Repo
from ..model import events


def synchronise(repo: Repo) -> None:
    """Copy missing events both ways between the journal and its backup. Hold the lock first."""
    if repo.backup == repo.local:
        return
    diverged = not repo.log_holds_backup()
    try:
        if diverged:
            _restore(repo)
        _copy(repo, afresh=diverged)
    except OSError:
        pass  # A sandbox may forbid writing in git's folder. A later hook will do it.


def _restore(repo: Repo) -> None:
    present = {event["uid"] for event in events.parse(files.read_bytes(repo.log))}
    kept = events.parse(files.read_bytes(repo.backup_log))
    lost = [files.encode(event) for event in kept if event["uid"] not in present]
    if lost:
        files.append_lines(repo.log, lost, locked=True)


def _copy(repo: Repo, afresh: bool) -> None:
    name = os.path.join(repo.backup, "clone")
    if not files.size(name):
        files.replace(name, files.read_bytes(repo.in_local("clone")))
    if afresh:
        files.replace(repo.backup_log, files.read_bytes(repo.log))
        return
    # Copy bytes, incomplete lines included, so that an interrupted copy is still a prefix.
    with open(repo.backup_log, "ab") as copy:
        copy.write(files.read_bytes(repo.log, copy.tell()))
