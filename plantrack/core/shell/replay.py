"""What a gate would have done to past calls, where the files' content is no longer known.

An edit tool's call, or a command that is known to change files, stands for a change of content.
"""

from __future__ import annotations

from . import checks, patterns, writes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .checks import Demand, Gate
    from .line import Line
    from .places import Places


def added_worktrees(line: Line, where: Places) -> list[str]:
    """The checkouts that a line adds. A transcript may show them in no other way."""
    found = []
    for run in line.runs:
        is_here = where.locate(where.absolute(run.folder) or where.start) is not None
        if is_here and run.command.name == "git worktree add" and run.command.operands:
            found.append(where.absolute(run.folder, run.command.operands[0]))
    return [path for path in found if path]


class Replay:
    """Simulates a gate over one repository's past calls, in order. For each line, call `unmet` and
    then `ran`."""

    def __init__(self, gate: Gate) -> None:
        self.gate = gate
        # By checkout and part, since the last change: True if it passed, False if it ran whole in
        # a way that hid its result.
        self._results: dict[str, dict[str, bool]] = {}
        self._screens = [gate.pattern.screen(), *(part.screen() for part in gate.parts)]

    def concerns(self, text: str) -> bool:
        """Whether a line may affect this gate. If not, it need not be parsed."""
        if any(self._results.values()):
            return True
        return any(patterns.may_match(screen, text) for screen in self._screens)

    def is_gated(self, line: Line, where: Places) -> bool:
        """Whether the line runs the gated command in this repository."""
        gated = filter(self.gate.stands_before, line.runs)
        return any(where.locate(where.absolute(run.folder) or where.start) for run in gated)

    def edited(self, checkout: str) -> None:
        self._results.pop(checkout, None)

    def has_passed(self, checkout: str) -> bool:
        results = self._results.get(checkout, {})
        return all(results.get(part.key) for part in self.gate.parts)

    def has_run(self, checkout: str) -> bool:
        """Whether each part has passed, or has run whole with its result hidden."""
        return all(part.key in self._results.get(checkout, {}) for part in self.gate.parts)

    def unmet(self, line: Line, where: Places) -> list[Demand]:
        """Why the gate would have stopped this line. Empty if it would not have."""
        return [
            demand
            for demand in checks.demands(self.gate, line, where)
            if demand.change or not self._results.get(demand.checkout, {}).get(demand.part.key)
        ]

    def ran(self, line: Line, where: Places, ended_well: bool | None) -> None:
        """Record a line's file changes and check results. `ended_well` is None if its exit status
        is unknown."""
        last_change: dict[str, int] = {}
        for change in writes.changes(line, where):
            if change.is_certain and change.checkout:
                self.edited(change.checkout)
                last_change[change.checkout] = change.index
        for attempt in checks.attempts(self.gate.parts, line, where):
            if not attempt.is_whole or last_change.get(attempt.checkout, -1) > attempt.run.index:
                continue
            results = self._results.setdefault(attempt.checkout, {})
            if ended_well and not attempt.flaw:
                results[attempt.part.key] = True
            elif ended_well is False and attempt.fails_with_line:
                results.pop(attempt.part.key, None)
            elif ended_well is not False:
                results.setdefault(attempt.part.key, False)
