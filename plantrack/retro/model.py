"""The values that pass between the steps of a retro."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

Json = dict[str, Any]


def digest(*parts: str) -> str:
    """A short name for these parts, the same on every run."""
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:10]


def iso(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass(frozen=True, slots=True)
class Source:
    host: str
    session: str
    file: str
    line: int
    ts: datetime

    def json(self) -> Json:
        place = {"host": self.host, "session": self.session, "file": self.file, "line": self.line}
        return place | {"ts": iso(self.ts)}


@dataclass(frozen=True, slots=True)
class Call:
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

    @property
    def command(self) -> str:
        return self.target if self.kind == "shell" else ""

    @property
    def edited(self) -> list[str]:
        """The files that the call changes, relative to the repository where they lie in it."""
        return [self.relative(path) for path in self.target.splitlines() if self.kind == "edit"]

    def relative(self, path: str) -> str:
        path, cwd, root = (part.replace("\\", "/") for part in (path, self.cwd, self.project))
        below = cwd.removeprefix(root + "/") if cwd.startswith(root + "/") else ""
        # A worktree is a root of its own, even where it lies inside the main checkout.
        base = root if below and "worktrees/" not in below else cwd
        return path.removeprefix(base + "/") if base else path


@dataclass(frozen=True, slots=True)
class Span:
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


@dataclass(frozen=True, slots=True, eq=False)
class Signal:
    """One moment worth a look. Like errors share an id, and so do like rejections."""

    id: str
    kind: str  # correction, prompt, tool_error, rejection, interruption, shell, call, review
    source: Source
    project: str
    text: str  # the person's words, an error's signature, or a command
    doing_before: str = ""
    calls: tuple[Call, ...] = ()  # what the agent had just done, the latest last
    signs: frozenset[str] = frozenset()
    span: Span | None = None  # the work that it caused

    @property
    def typed(self) -> bool:
        return self.kind in ("correction", "prompt", "rejection", "review")


@dataclass(slots=True)
class Theme:
    """Signals that are about one thing, and the fix that they call for."""

    key: str  # what they are about, the same from week to week
    title: str
    type: str
    text: str
    signals: list[Signal]
    # How to recognise the friction again: see `friction.py`.
    friction: Json = field(default_factory=dict)
    # What some fix types need: `guard`, `allow`, `skill_file`, `touches`.
    options: Json = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def project(self) -> str:
        return self.signals[0].project

    @property
    def sessions(self) -> int:
        return sessions(self.signals)

    @property
    def evidence(self) -> list[str]:
        return list(dict.fromkeys(signal.id for signal in self.signals))


def sessions(signals: list[Signal]) -> int:
    return len({signal.source.session for signal in signals})
