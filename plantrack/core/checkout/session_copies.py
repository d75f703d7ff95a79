"""Delete what the hooks copied from sessions into a repository's local folder."""

from __future__ import annotations

import os
import re

from ..base import files
from . import live_sessions
from .repo import Repo


def archive_folder(repo: Repo) -> str:
    return repo.in_local("transcripts")


def forget(repo: Repo, before: str | None) -> None:
    """Delete the archives and last requests, or only those from before an ISO time in UTC."""
    for name in files.names_in(archive_folder(repo)):
        path = os.path.join(archive_folder(repo), name)
        stamps = re.findall(r'"timestamp":"(\d{4}-[^"]+)"', files.read_text(path))
        if before is None or min(stamps, default="") < before:
            files.remove(path)
    for name in files.names_in(repo.in_local("sessions")):
        if name.endswith((live_sessions.LIVE, live_sessions.ENDED)):
            _forget_request(repo.in_local("sessions", name), before)


def _forget_request(claim: str, before: str | None) -> None:
    data, status = files.read_object(claim), os.stat(claim)
    kept = {key: value for key, value in data.items() if key not in ("asked", "checkpoint")}
    if kept != data and (before is None or str(data.get("started", "")) < before):
        files.replace(claim, files.encode(kept))
        # The file's time is the session's last sign of life.
        os.utime(claim, ns=(status.st_atime_ns, status.st_mtime_ns))
