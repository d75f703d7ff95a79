"""One project as the finders see it: its moments and calls, and what its agents are told."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

from plantrack.analysis.history import History
from plantrack.analysis.records import Call, Moment
from plantrack.core.base.files import Json
from plantrack.instructions.rules import Rule
from plantrack.instructions.tree import Tree

T = TypeVar("T")


@dataclass
class Project:
    name: str
    history: History
    moments: list[Moment] = field(default_factory=list)  # oldest first
    calls: list[Call] = field(default_factory=list)  # oldest first
    rules: list[Rule] = field(default_factory=list)
    guards: list[Json] = field(default_factory=list)  # the patterns that are enforced already
    tree: Tree | None = None  # its checkout as it is today, where that is on this machine

    def since(self, start: datetime | None) -> "Project":
        """The project without what happened earlier. Review comments count at any age."""
        if start is None:
            return self
        if start not in self._results:
            self._results[start] = self._cut_at(start)
        later: Project = self._results[start]
        return later

    def _cut_at(self, start: datetime) -> "Project":
        moments = [m for m in self.moments if m.source.ts >= start or m.kind == "review"]
        calls = [call for call in self.calls if call.ts >= start]
        if (len(moments), len(calls)) == (len(self.moments), len(self.calls)):
            return self
        return replace(self, moments=moments, calls=calls)

    def of_kind(self, *kinds: str) -> list[Moment]:
        return [moment for moment in self.moments if moment.kind in kinds]

    @cached_property
    def _results(self) -> dict[object, Any]:
        return {}

    def once(self, compute: Callable[["Project"], T]) -> T:
        """Call `compute(project)` the first time, and return the same result afterwards."""
        if compute not in self._results:
            self._results[compute] = compute(self)
        result: T = self._results[compute]
        return result
