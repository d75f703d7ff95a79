"""What is known at one point of a line, whichever path led there.

A set of runs is an integer, with one bit for each run. Where two paths meet, only what holds on
both is kept. At an unreachable point every run counts as passed, so merging with it loses nothing.
"""

from __future__ import annotations

_EVERY_RUN = -1


class ShellState:
    def __init__(self) -> None:
        self.passed = 0  # the runs that must have ended with 0
        self.folder = ""  # where `cd` has most likely led, as it was written
        self.folder_is_certain = True
        self.earlier_folders: tuple[str, ...] = ()  # for `popd`
        self.previous_folder = "$OLDPWD"  # for `cd -`
        self.errexit = False
        self.pipefail = False
        self.variables: dict[str, str] = {}
        self.exported: dict[str, str] = {}
        # For `rc=$?`: the runs that must have passed if that variable is 0.
        self.statuses: dict[str, int] = {}

    def but(self, **changes: object) -> ShellState:
        """A changed copy. A state itself never changes."""
        copy = ShellState.__new__(ShellState)
        copy.__dict__ = {**self.__dict__, **changes}
        return copy

    @property
    def is_reachable(self) -> bool:
        return self.passed != _EVERY_RUN

    def unreachable(self) -> ShellState:
        return self.but(passed=_EVERY_RUN)

    def knowing(self, passed: int) -> ShellState:
        return self.but(passed=self.passed | passed)

    def merged(self, other: ShellState) -> ShellState:
        """The state that holds after either this one or `other`. If their folders differ, this
        one's is kept and marked uncertain."""
        if not other.is_reachable or other is self:
            return self
        if not self.is_reachable:
            return other
        is_same_folder = self.folder == other.folder and other.folder_is_certain
        return self.but(
            passed=self.passed & other.passed,
            folder_is_certain=self.folder_is_certain and is_same_folder,
            errexit=self.errexit and other.errexit,
            pipefail=self.pipefail and other.pipefail,
            variables={k: v for k, v in self.variables.items() if other.variables.get(k, v) == v},
            statuses={k: v for k, v in self.statuses.items() if other.statuses.get(k) == v},
        )


class Outcome:
    """The state after a command, if it ended with 0 and if it did not."""

    def __init__(self, ok: ShellState, failed: ShellState, suspects: int = 0) -> None:
        self.ok = ok
        self.failed = failed
        # The runs whose failure may be the reason.
        self.suspects = suspects if failed.is_reachable else 0

    @property
    def either(self) -> ShellState:
        return self.ok.merged(self.failed)

    def if_ok(self) -> Outcome:
        return succeeding(self.ok)

    def if_failed(self) -> Outcome:
        return Outcome(self.failed.unreachable(), self.failed, self.suspects)

    def merged(self, other: Outcome) -> Outcome:
        suspects = self.suspects | other.suspects
        return Outcome(self.ok.merged(other.ok), self.failed.merged(other.failed), suspects)

    def seen_from(self, parent: ShellState) -> Outcome:
        """A subshell's outcome as its parent sees it: only the exit status carries over."""
        ok, failed = parent.knowing(self.ok.passed), parent.knowing(self.failed.passed)
        return Outcome(ok, failed, self.suspects)


def succeeding(state: ShellState) -> Outcome:
    return Outcome(state, state.unreachable())


def never(state: ShellState) -> Outcome:
    """The outcome of a command that does not return, such as `exit`."""
    return succeeding(state.unreachable())
