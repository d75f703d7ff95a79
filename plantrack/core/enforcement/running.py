"""The calls that run a check, from their start until their end is known.

Each has a file in the cache. Another call that changes files meanwhile leaves a mark beside it.
"""

from __future__ import annotations

import os
import time

from ..base import files
from ..base.files import Json
from ..checkout.repo import Repo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..shell.checks import CheckAttempt
    from .results import Results

_KEPT = 12 * 3600  # seconds; a call that the person refused never ends
_EDITED, _MAYBE_EDITED = ".edited", ".maybe"
_MOST_NAMED = 200
_CHANGED = "the files changed while it ran"


def _folder(repo: Repo) -> str:
    return repo.in_local("cache", "running")


class RunningCall:
    """A tool call that runs a check, kept in a cache file. `data` holds what was parsed from the
    command line, never the line itself."""

    def __init__(self, repo: Repo, name: str) -> None:
        self.name = name
        self._path = os.path.join(_folder(repo), name)
        self.data: Json = files.read_object(self._path)

    @property
    def ticket(self) -> str:
        """The host's id for this call, if it may end without a hook being called. Otherwise
        empty."""
        return str(self.data.get("ticket", ""))

    def runs(self, part: str, checkout: str) -> bool:
        """Whether this call runs a part of a check in a checkout, in a way that counts if it
        passes."""
        wanted = part, checkout, ""
        return any((one["part"], one["checkout"], one["flaw"]) == wanted for one in self._attempts)

    @property
    def _attempts(self) -> list[Json]:
        attempts: list[Json] = self.data.get("attempts", [])
        return attempts

    def start(self, attempts: list[CheckAttempt], results: Results, **more: object) -> None:
        self._remove()
        self.data = {"attempts": [_at_start(one, results) for one in attempts], **more}

    def save(self) -> None:
        files.save_cache(self._path, files.encode(self.data))

    def note_edits(self, checkout: str, is_certain: bool, results: Results) -> None:
        """Record that another call changed a checkout's files, or may have, while this one ran."""
        here = [one for one in self._attempts if one["checkout"] == checkout and not one["flaw"]]
        if here:
            files.save_cache(self._path + (_EDITED if is_certain else _MAYBE_EDITED), b"")
        # Without a ticket, the call may be one that the person refused, and that never ran.
        for attempt in here if is_certain and self.ticket else ():
            results.did_not_count(attempt["part"], checkout, _CHANGED)

    def end(self, ended_well: bool | None, results: Results) -> list[tuple[str, str, str]]:
        """Record the call's results and delete its file. Returns the part, checkout and flaw of
        each run that did not count."""
        uncounted = []
        for attempt in self._attempts:
            part, checkout = attempt["part"], attempt["checkout"]
            if ended_well is False and attempt["fails_with_line"]:
                results.failed(part, checkout)
                continue
            if attempt["flaw"]:
                flaw = attempt["flaw"]
            elif ended_well is None:
                flaw = "the host did not say how it ended"
            elif not ended_well:
                flaw = "its line failed"
            else:
                flaw = self._count(attempt, results)
            if flaw:
                results.did_not_count(part, checkout, flaw)
                uncounted.append((part, checkout, flaw))
        self._remove()
        return uncounted

    def _count(self, attempt: Json, results: Results) -> str:
        """Record a pass for the files that the check ran on, and return "". If they changed during
        the run, return that as the reason why it does not count."""
        if os.path.exists(self._path + _EDITED):
            return _CHANGED
        part, checkout = attempt["part"], attempt["checkout"]
        now = results.contents(checkout)
        whole, code = now.hashes()
        same_whole, same_code = (
            name in attempt["names"] for name in now.hashes(attempt["outputs"])
        )
        # In `sed -i … && pytest`, the check starts on the files that the line ends with.
        changed_first = attempt["changes_before"] and not attempt["changes_after"]
        if same_whole or (changed_first and not os.path.exists(self._path + _MAYBE_EDITED)):
            results.passed(part, checkout, [whole, code])
            return ""
        if same_code:
            results.passed(part, checkout, [code])
        then = attempt["unstaged"]
        changed = [path for path, id in now.unstaged.items() if then.get(path) != id]
        named = [path for path in changed if path not in attempt["outputs"]]
        if len(then) == _MOST_NAMED or not named:
            return _CHANGED
        return f"{_CHANGED}, such as `{named[0]}` (if every run writes that, have git ignore it)"

    def _remove(self) -> None:
        for suffix in ("", _EDITED, _MAYBE_EDITED):
            files.remove(self._path + suffix)


def _at_start(attempt: CheckAttempt, results: Results) -> Json:
    found: Json = {
        "part": attempt.part.key,
        "checkout": attempt.checkout,
        "flaw": attempt.flaw,
        "fails_with_line": attempt.fails_with_line,
    }
    if attempt.flaw:
        from ..base.redact import redact
        from ..base.text import one_line

        return {**found, "flaw": one_line(redact(attempt.flaw), 300)}
    now = results.contents(attempt.checkout)
    return {
        **found,
        "changes_before": attempt.changes_before,
        "changes_after": attempt.changes_after,
        "outputs": attempt.outputs,
        "names": now.hashes(attempt.outputs),
        "unstaged": dict(list(now.unstaged.items())[:_MOST_NAMED]),
    }


def calls(repo: Repo) -> list[RunningCall]:
    """The running calls, of every session, that no edit has invalidated."""
    names = files.names_in(_folder(repo))
    return [
        RunningCall(repo, name) for name in names if "." not in name and name + _EDITED not in names
    ]


def prune(repo: Repo) -> None:
    for name in files.names_in(_folder(repo)):
        path = os.path.join(_folder(repo), name)
        if time.time() - (files.stamp(path) or [0, 0])[1] / 1e9 > _KEPT:
            files.remove(path)
