"""Calls, moments and costs: the values that the facts are turned into."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

import msgspec

from plantrack.core import dialects
from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line

_WORKTREE = re.compile(r".*/\.?worktrees/[^/]+(?=/|$)")


def digest(*parts: str) -> str:
    """A short, stable hash of these strings."""
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:10]


def iso(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Source(msgspec.Struct, frozen=True, gc=False):
    host: str
    session: str
    file: str
    line: int
    ts: datetime

    def json(self) -> Json:
        place = {"host": self.host, "session": self.session, "file": self.file, "line": self.line}
        return place | {"ts": iso(self.ts)}


@lru_cache(maxsize=4096)
def _root(*folders: str) -> str:
    cwd, project, start = (folder.replace("\\", "/") for folder in folders)
    top = next((up for up in (project, start) if up and f"{cwd}/".startswith(f"{up}/")), cwd)
    # A worktree is a root of its own, even where it lies inside the main checkout.
    inner = _WORKTREE.match(cwd, len(top))
    return cwd[: inner.end()] if inner else top


@lru_cache(maxsize=16384)
def _relative(path: str, root: str) -> str:
    path = path.replace("\\", "/")
    if not root or not path.startswith(root + "/"):
        return path
    inner = _WORKTREE.match(path, len(root))
    return path[(inner.end() if inner else len(root)) + 1 :]


class Call(msgspec.Struct, frozen=True, gc=False):
    """A row of the `calls` table."""

    id: str
    host: str
    session: str
    agent_type: str
    cwd: str
    project: str
    ts: datetime
    file: str
    line: int
    tool: str
    kind: str
    target: str
    outcome: str
    detail: str
    exit_code: int | None
    result_line: int
    result_ts: datetime
    approval: str
    start: str  # the folder in which its session began

    @property
    def command(self) -> str:
        return self.target if self.kind == "shell" else ""

    @property
    def shell(self) -> str:
        """The shell that read its command."""
        return dialects.named(self.host).shell(self.tool, self.cwd)

    @property
    def edited(self) -> list[str]:
        """The files that the call changes, relative to the repository where they lie in it."""
        return list(map(self.relative, self.target.splitlines())) if self.kind == "edit" else []

    @property
    def action(self) -> str:
        """What the call acts on: its command, or its files relative to the repository."""
        files = self.kind in ("edit", "read")
        return ", ".join(map(self.relative, self.target.splitlines())) if files else self.target

    @property
    def description(self) -> str:
        return one_line(f"{self.tool}: {self.action[:1000]}" if self.target else self.tool, 200)

    @property
    def root(self) -> str:
        """The top of the checkout in which it ran, as far as the transcript shows."""
        return _root(self.cwd, self.project, self.start)

    def relative(self, path: str) -> str:
        return _relative(path, self.root)


class Span(msgspec.Struct, frozen=True, gc=False):
    """Lines of one transcript, both ends included."""

    file: str
    first: int
    last: int


@dataclass(frozen=True, slots=True)
class Cost:
    turns: int = 0
    minutes: float = 0.0
    tokens: int = 0
    usd: float | None = 0.0  # None when a model has no price


class Moment(msgspec.Struct, frozen=True, eq=False, gc=False):
    """One thing that happened, with what led to it."""

    id: str
    # correction, prompt, tool_error, rejection, interruption, shell (run by hand), command (a
    # slash command), denial (by a hook or a policy), call (any other), review
    kind: str
    source: Source
    project: str
    text: str  # verbatim: the person's words, the line that names an error's cause, or a command
    setting: str = ""  # what it answered, if that was no call
    calls: tuple[Call, ...] = ()  # what the agent had just done, the latest last
    signs: frozenset[str] = frozenset()
    span: Span | None = None  # the work that it caused
    group: str = ""  # the id that like errors share, and like rejections
    said: str = ""  # the end of what the agent had just said

    @property
    def doing_before(self) -> str:
        return self.calls[-1].description if self.calls else one_line(self.setting, 200)

    @property
    def signal(self) -> str:
        """The id under which `extract` lists it: its group's if it has one, and otherwise its
        own."""
        return self.group or self.id

    @property
    def typed(self) -> bool:
        """Whether its text is a person's own words."""
        spoken = self.kind in ("correction", "prompt", "rejection", "review")
        return spoken and "untyped" not in self.signs

    @property
    def session(self) -> str:
        return self.source.session

    @property
    def file(self) -> str:
        return self.source.file


def sessions(moments: Iterable[Moment]) -> int:
    return len({moment.source.session for moment in moments})


def in_order(moments: Iterable[Moment]) -> list[Moment]:
    """Each moment once, oldest first."""
    unique = {moment.id: moment for moment in moments}.values()
    return sorted(unique, key=lambda m: (m.source.ts, m.source.file, m.source.line, m.id))
