"""A session's claim: a small local file that says "an agent is at work here".

It also holds the little that hooks must remember between two calls. When the session ends the
file is renamed, and what `sessions` and `stats` need goes to the activity log.
"""

from __future__ import annotations

import os
import time

from ..base import files, times
from ..base.files import Json
from . import activity, hooked_repos, processes
from .repo import Repo

LIVE, ENDED = ".live", ".ended"
# Seconds of silence after which a session counts as dead: the first if its process cannot be
# checked, the second if the process runs (it may be a daemon).
_SILENT, _SILENT_BUT_RUNNING = 2 * 3600, 3 * times.DAY
_KEPT = 30 * times.DAY


class Claim:
    def __init__(self, repo: Repo, session: str) -> None:
        self.repo = repo
        self.session = session
        self.name = "".join(one for one in session[:80] if one.isalnum() or one in "-_") or "manual"
        self._base = repo.in_local("sessions", self.name)
        self.data: Json = files.read_object(self._base + LIVE)
        self.is_open = bool(self.data)
        self.data = self.data or files.read_object(self._base + ENDED)
        self._saved = files.encode(self.data)

    @property
    def path(self) -> str:
        return self._base + (LIVE if self.is_open else ENDED)

    @property
    def last_seen(self) -> float:
        return (files.stamp(self.path) or [0, 0])[1] / 1e9

    def open(self, host: str, transcript: str, **details: str) -> None:
        """Open or reopen the claim, and log the session's start. Does nothing without a session id,
        as when a hook is run by hand."""
        if self.is_open or not self.session:
            return
        self.is_open = True
        self.data.update(
            session=self.session, host=host, process=processes.host_process(), **details
        )
        self.data.setdefault("started", times.now())
        self.data.setdefault("offset", files.size(transcript))
        self.save()
        files.remove(self._base + ENDED)
        hooked_repos.add(self.repo.main or self.repo.root)
        fields = {"session": self.session, "host": host, "transcript": transcript, **details}
        activity.record(self.repo, "session_start", **fields)

    def close(self, reason: str) -> None:
        if not self.is_open:
            return
        when = times.iso(self.last_seen) if reason == "died" else times.now()
        self.save()
        try:
            files.rename(self.path, self._base + ENDED)
        except OSError:
            return  # Another hook closed it first, or this is a sandbox.
        self.is_open = False
        fields = {key: self.data.get(key, "") for key in ("host", "type", "handoff")}
        activity.record(
            self.repo, "session_end", session=self.session, ts=when, reason=reason, **fields
        )

    def save(self) -> None:
        """Write the claim if it changed, and otherwise touch it: its time is the session's last
        sign of life."""
        data = files.encode(self.data)
        if data != self._saved:
            files.save_cache(self.path, data)
            self._saved = data
        elif self.is_open and os.access(self.path, os.W_OK):
            os.utime(self.path)

    def is_alive(self) -> bool:
        silence = time.time() - self.last_seen
        running = processes.is_running(self.data.get("process"))
        if running is None:
            return self.is_open and silence < _SILENT
        return self.is_open and running and silence < _SILENT_BUT_RUNNING


def opened(repo: Repo, but: str = "") -> list[Claim]:
    """The claims that nobody closed: live sessions, and those that died."""
    names = [name for name in files.names_in(repo.in_local("sessions")) if name.endswith(LIVE)]
    found = [Claim(repo, name.removesuffix(LIVE)) for name in names if name != but + LIVE]
    for claim in found:
        claim.session = str(claim.data.get("session", claim.session))
    return [claim for claim in found if claim.is_open]


def close_dead(repo: Repo, but: str) -> None:
    """Close the claims of sessions that died."""
    for claim in opened(repo, but):
        if not claim.is_alive():
            claim.close("died")


def prune(repo: Repo) -> None:
    folder = repo.in_local("sessions")
    for name in files.names_in(folder):
        changed = (files.stamp(os.path.join(folder, name)) or [0, 0])[1] / 1e9
        if not name.endswith(LIVE) and time.time() - changed > _KEPT:
            files.remove(os.path.join(folder, name))
