"""What a line shows about a gate: whether it runs the whole check, and whether the gate stops it.

The hooks and the backtests share this. Neither the files' content nor the line's exit status is
known here: the caller adds those.
"""

from __future__ import annotations

from ..base.globs import path_matches
from . import flow, kinds, patterns, syntax, writes
from .bash import parse
from .commands import Command
from .parts import UNKNOWN_FOLDER, flaw
from .parts import Part as Part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .line import Line, Run
    from .places import Place, Places
    from .writes import Change

DONE = "done"  # what a gate stands before, when that is the end of a turn
PIPED = "the pipe hides its exit status"

_SETTING_UP = ("cd", "pushd", "popd", "export", "source", ".", "set")


class Gate:
    def __init__(
        self, check: str, before: str, changed: Sequence[str] = (), when: Sequence[str] = ()
    ) -> None:
        self.check = check  # empty in a gate that only wants a file changed
        self.before = before
        self.changed = changed  # globs: the work must have changed such a file
        self.when = when  # globs: the gate concerns only work that changed such a file
        self.parts = parts(check)
        self.pattern = patterns.of_typed("" if before == DONE else before)

    def stands_before(self, run: Run) -> bool:
        if not self.pattern.matches(run):
            return False
        typed = self.pattern.forms[0].layers[-1:]
        return not _only_deletes(run.command) or any(map(_only_deletes, typed))


def matches(globs: Sequence[str], path: str) -> bool:
    return any(path_matches(glob, path) for glob in globs)


def any_of(globs: Sequence[str]) -> str:
    return " or ".join(f"`{glob}`" for glob in globs)


def parts(check: str) -> list[Part]:
    runs = flow.read(check).runs
    return [Part(run) for run in runs if run.command.name not in _SETTING_UP]


def can_be_watched(check: str) -> bool:
    """Whether a gate can use this check: one statement whose commands must all pass, with no
    variable or substitution."""
    line, script = flow.read(check), parse(check)
    statements = script.body.statements if isinstance(script.body, syntax.Block) else []
    wanted = [run for run in line.runs if run.command.name not in _SETTING_UP]
    if "$" in check or "`" in check or len(statements) != 1:
        return False
    return bool(wanted) and all(map(line.proves, wanted))


def _only_deletes(command: Command) -> bool:
    """Whether a command is a `git push` that only deletes branches, and so sends no code."""
    if command.name != "git push" or not command.has("--delete"):
        return False
    typed = [word for word in command.words if word.startswith(":")]
    return not typed or len(typed) == len(command.operands[1:])


class CheckAttempt:
    """A run of one part of a check. Unless it has a flaw, it passed if its line ended with 0."""

    def __init__(self, part: Part, run: Run, checkout: str, flaw: str) -> None:
        self.part = part
        self.run = run
        self.checkout = checkout
        self.flaw = flaw  # why it cannot count, as words for the agent
        self.is_whole = not flaw  # it runs the whole part, even if its result is hidden
        self.fails_with_line = False  # if the line fails, it is this run that failed
        self.changes_before = False  # the line may change the checkout's files before this run
        self.changes_after = False
        self.outputs: list[str] = []  # the checkout's files into which the line sends its output


def _own_attempts(wanted: list[Part], line: Line, where: Places) -> list[CheckAttempt]:
    found = []
    programs = {one.name for part in wanted for one in part.run.command.readings()}
    for run in line.runs:
        if all(one.name not in programs for one in run.command.readings()):
            continue
        folder = where.absolute(run.folder)
        place = where.locate(folder or where.start)
        if place is None:
            continue
        flaws = [(part, flaw(part, run, place, where)) for part in wanted]
        if folder is None:
            flaws = [(part, None if why is None else UNKNOWN_FOLDER) for part, why in flaws]
        # A run that is one part is not also a flawed run of another.
        whole = [(part, why) for part, why in flaws if why == ""]
        found += [
            CheckAttempt(part, run, place.checkout, why)
            for part, why in whole or flaws
            if why is not None
        ]
    return found


def _changes_besides(attempts: list[CheckAttempt], line: Line, where: Places) -> list[Change]:
    """The line's file changes, without the check's own runs, unless those are known to write, as a
    formatter does."""
    checks = {attempt.run.index for attempt in attempts if attempt.is_whole}
    return [
        change
        for change in writes.changes(line, where)
        if change.index not in checks or (change.run and change.is_certain)
    ]


def _hidden_because(run: Run, line: Line) -> str:
    if run.is_background:
        return "`&` hides its exit status"
    sets_errexit = any(one.command.name == "set" and one.command.has("-e") for one in line.runs)
    if sets_errexit and line.shell == flow.BASH_WITHOUT_ERREXIT and not run.is_piped:
        return "this host's shell ignores `set -e`, so the line's exit status is not the check's"
    if run.is_piped and not run.has_pipefail:
        return PIPED
    return "the line's exit status does not show whether it passed"


def attempts(wanted: list[Part], line: Line, where: Places) -> list[CheckAttempt]:
    """The line's runs of these parts of a check. For each part and checkout only the best is kept:
    a whole run first, then one whose result the line's status shows."""
    found = _own_attempts(wanted, line, where)
    changes = _changes_besides(found, line, where) if found else []
    best: dict[tuple[str, str], CheckAttempt] = {}
    for attempt in found:
        key = attempt.part.key, attempt.checkout
        if key not in best or _rank(attempt, line) >= _rank(best[key], line):
            best[key] = attempt
    causes = kinds.likely_causes(line) or line.suspects
    for attempt in best.values():
        run = attempt.run
        attempt.outputs = _outputs(attempt, line, where)
        here = [one for one in changes if one.concerns(attempt.checkout) and one.run is not run]
        before = [one for one in here if one.index < run.index]
        after = [one for one in here if one.index > run.index or _is_concurrent(one)]
        attempt.changes_before, attempt.changes_after = bool(before), bool(after)
        attempt.fails_with_line = attempt.is_whole and causes == [run]
        undone = [one for one in after if one.is_certain]
        if attempt.is_whole and not line.proves(run):
            attempt.flaw = _hidden_because(run, line)
        elif attempt.is_whole and undone and any(one.is_certain for one in before):
            attempt.flaw = f"`{undone[0].cause}` changes the files after it"
    return list(best.values())


def _outputs(attempt: CheckAttempt, line: Line, where: Places) -> list[str]:
    run = attempt.run
    paths = [(one.folder, one.path) for one in line.redirections if one.index == run.index]
    for later in line.runs[run.index + 1 : run.index + 2] if run.is_piped else ():
        if later.command.name == "tee":
            paths += [(later.folder, path) for path in later.command.operands]
    found = [where.locate(where.absolute(*path) or "/") for path in paths]
    return [place.path for place in found if place and place.checkout == attempt.checkout]


def _rank(attempt: CheckAttempt, line: Line) -> tuple[bool, bool]:
    return attempt.is_whole, line.proves(attempt.run)


def _is_concurrent(change: Change) -> bool:
    return change.run is not None and change.run.is_background


class Demand:
    """A gated command that may run only if a part of the check has passed before its line."""

    def __init__(self, run: Run, part: Part, checkout: str) -> None:
        self.run = run
        self.part = part
        self.checkout = checkout
        self.change: Change | None = None  # a file change earlier in the line, voiding past passes
        self.flaw = ""  # why this line's own run of the part does not count, if it has one


def demands(gate: Gate, line: Line, where: Places) -> list[Demand]:
    """The parts of a gate's check that must have passed before this line may run. Duplicates for
    one part and checkout are left out."""
    gated = {run.index for run in line.runs if gate.stands_before(run)}
    if not gated:
        return []
    tried = _own_attempts(gate.parts, line, where)
    changes = _changes_besides(tried, line, where)
    latest_change: dict[str | None, Change] = {}  # by checkout
    latest_run: dict[tuple[str, str], CheckAttempt] = {}  # by part and checkout
    found: dict[tuple[str, str, bool], Demand] = {}
    changes.reverse()
    tried.reverse()
    for run in (line.runs[index] for index in sorted(gated)):
        while changes and changes[-1].index < run.index:
            change = changes.pop()
            if change.index not in gated or change.is_certain:
                latest_change[change.checkout] = change
        while tried and tried[-1].run.index < run.index:
            attempt = tried.pop()
            if attempt.is_whole or (attempt.part.key, attempt.checkout) not in latest_run:
                latest_run[attempt.part.key, attempt.checkout] = attempt
        # Where the folder cannot be told, it is most likely the one in which the line starts.
        place = where.locate(where.absolute(run.folder) or where.start)
        if place is None:
            continue
        known = [latest_change[key] for key in (place.checkout, None) if key in latest_change]
        last = max(known, key=lambda one: one.index, default=None)
        for part in gate.parts:
            demand = _demand(
                run, part, place, latest_run.get((part.key, place.checkout)), last, line
            )
            if demand:
                found.setdefault((part.key, place.checkout, demand.change is None), demand)
    return list(found.values())


def _demand(
    run: Run, part: Part, place: Place, own: CheckAttempt | None, change: Change | None, line: Line
) -> Demand | None:
    """What a gated run demands of one part. None if the line itself runs that part first, and stops
    if it fails."""
    is_stale = own is not None and change is not None and change.index > own.run.index
    if own and own.is_whole and line.requires(run, own.run) and not is_stale:
        return None
    demand = Demand(run, part, place.checkout)
    demand.change = change
    if own and not is_stale:
        demand.flaw = own.flaw or f"`{' '.join(run.head)}` would run even if it failed"
    return demand
