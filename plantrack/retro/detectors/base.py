"""What every detector is given, what it returns, and the protocol that it satisfies."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Protocol, TypeVar

import msgspec

from plantrack.analysis.history import History
from plantrack.analysis.records import Call, Moment, sessions
from plantrack.core.base.files import Json
from plantrack.instructions.rules import Rule

T = TypeVar("T")


@dataclass
class Project:
    """One project's moments and calls, oldest first, and what its agents are told."""

    name: str
    history: History
    moments: list[Moment] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    guards: list[Json] = field(default_factory=list)  # the patterns that are enforced already
    root: Path | None = None  # its checkout, where that is on this machine

    def since(self, start: datetime | None) -> "Project":
        if start is None:
            return self
        moments = [m for m in self.moments if m.source.ts >= start or m.kind == "review"]
        calls = [call for call in self.calls if call.ts >= start]
        if (len(moments), len(calls)) == (len(self.moments), len(self.calls)):
            return self
        return replace(self, moments=moments, calls=calls)

    def of_kind(self, *kinds: str) -> list[Moment]:
        return [moment for moment in self.moments if moment.kind in kinds]

    @cached_property
    def _derived(self) -> dict[object, Any]:
        return {}

    def derived(self, work_out: Callable[["Project"], T]) -> T:
        """What a function makes of the project, worked out once for all who ask."""
        if work_out not in self._derived:
            self._derived[work_out] = work_out(self)
        found: T = self._derived[work_out]
        return found


@dataclass(frozen=True, slots=True)
class Chance:
    """A moment at which the friction could have happened."""

    ts: datetime
    session: str
    happened: bool
    stopped: bool = False  # by a guard
    unsure: bool = False  # it may have happened in a way that cannot be recognised


class Recogniser(msgspec.Struct, tag_field="kind", frozen=True):
    """Finds a friction again. A fix stores one, so it holds no text of a transcript."""

    # Whether it can be trusted to have found its own evidence, when it was stored long ago.
    sound: ClassVar[bool] = True

    def occurrences(self, project: Project) -> Iterable[Moment]:
        raise NotImplementedError

    def chances(self, project: Project) -> Iterable[Chance]:
        """For friction that a session meets once, and then remembers: each is one chance."""
        return by_session(project, self.occurrences(project), self.at_risk(project))

    def at_risk(self, project: Project) -> set[str]:
        """The sessions in which it could have happened."""
        return {call.session for call in project.calls}


def by_session(project: Project, happened: Iterable[Moment], at_risk: set[str]) -> Iterator[Chance]:
    met = {moment.session: moment.source.ts for moment in reversed(list(happened))}
    first = {c.session: c.ts for c in reversed(project.calls) if c.session in at_risk}
    first |= {m.session: m.source.ts for m in reversed(project.moments) if m.session in at_risk}
    for session, ts in (first | met).items():
        yield Chance(ts, session, session in met)


class Backtest(msgspec.Struct):
    """What a guard or a gate would have done to a project's past calls."""

    corrected: int
    others_stopped: int
    others: int
    summary: str


class Means(msgspec.Struct, omit_defaults=True):
    """What some types of fix need beside their text."""

    guard: Json = {}  # a pattern of `core.patterns`
    backtest: Backtest | None = None
    written: bool = False  # a rule says it already, so a guard or a gate needs no line of its own
    touches: list[str] = []
    missing: str = ""  # a program or a module
    skill_file: str = ""
    allow: list[str] = []
    exact: bool = False
    hosts: list[str] = []
    check: str = ""  # of a gate, with the command that it comes before, or `done`
    before: str = ""
    errors: list[str] = []  # parts of the messages at which a pitfall is given to the agent
    name: str = ""  # of a saved command


@dataclass(slots=True)
class Finding:
    """Moments that are about one thing."""

    key: str  # what they are about, where that has a name that lasts
    title: str  # what keeps happening
    moments: list[Moment]
    fix: str = ""  # empty for a pattern: no fix follows from the facts
    type: str = "rule"
    recogniser: Recogniser | None = None
    means: Means = field(default_factory=Means)
    notes: list[str] = field(default_factory=list)
    # What follows a moment soon stops being its consequence, and becomes the next piece of work.
    steps: int | None = 10
    in_passing: bool = False  # a plain prompt of it came with a task, and cost nothing
    detector: "Detector | None" = None
    read: bool = False  # a model found it, reading every moment
    same_as: str = ""  # the id of the earlier finding that the model took it for

    @property
    def project(self) -> str:
        return self.moments[0].project

    @property
    def text(self) -> str:
        return self.fix or self.title

    @property
    def sessions(self) -> int:
        return sessions(self.moments)

    @property
    def evidence(self) -> list[str]:
        return list(dict.fromkeys(moment.signal for moment in self.moments))


class Detector(Protocol):
    """A module that knows one kind of finding."""

    RECOGNISERS: tuple[type[Recogniser], ...]

    def find(self, project: Project) -> Iterable[Finding]:
        """The groups that recur, each worded, and with a recogniser where one is possible."""

    def covers(self, rule: Rule, finding: Finding) -> bool:
        """Whether a written rule already says what the finding calls for."""
