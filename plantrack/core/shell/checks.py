"""What a line shows about a gate: whether it runs the whole check, and whether the gate stops it.

The hooks and the backtests share this. Neither the files' content nor the line's exit status is
known here: the caller adds those.
"""

from __future__ import annotations

import posixpath
import re

from . import flow, kinds, patterns, syntax, writes
from .bash import parse
from .commands import Command, Option

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .line import Line, Run
    from .places import Place, Places
    from .writes import Change

DONE = "done"  # what a gate stands before, when that is the end of a turn

_SETTING_UP = ("cd", "pushd", "popd", "export", "source", ".", "set")
# Variables that add arguments to a check, and words in the names of those that select its tests.
_ARGUMENT_VARIABLES = ("PYTEST_ADDOPTS", "GOFLAGS", "MAKEFLAGS")
_SELECTING = {"SKIP", "ONLY", "FILTER", "GREP", "PATTERN", "SPEC", "TESTS", "ARGS", "SHARD", "PKG"}


class Part:
    """One command of a check. Each must pass."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.folder = posixpath.normpath(run.folder or ".")  # from the checkout's root
        self.words = run.layers[0].words
        settings = [f"{name}={value}" for name, value in run.environment.items()]
        self.text = " ".join(map(quoted, [*settings, *self.words]))
        self.key = f"{self.folder} {self.text}"

    def screen(self) -> list[list[str]]:
        """See `patterns.may_match`."""
        command = self.run.command.readings()[-1]
        return patterns.Typed([*command.head, *command.tasks[:1]]).screen()


class Gate:
    def __init__(self, check: str, before: str) -> None:
        self.check = check
        self.before = before
        self.parts = parts(check)
        self.pattern = patterns.of_typed("" if before == DONE else before)

    def stands_before(self, run: Run) -> bool:
        if not self.pattern.matches(run):
            return False
        typed = self.pattern.forms[0].layers[-1:]
        return not _only_deletes(run.command) or any(map(_only_deletes, typed))


def parts(check: str) -> list[Part]:
    runs = flow.read(check).runs
    return [Part(run) for run in runs if run.command.name not in _SETTING_UP]


def can_be_watched(check: str) -> bool:
    """Whether a check is commands that must all pass, with nothing left for a shell to fill in."""
    line, script = flow.read(check), parse(check)
    statements = script.body.statements if isinstance(script.body, syntax.Block) else []
    wanted = [run for run in line.runs if run.command.name not in _SETTING_UP]
    if "$" in check or "`" in check or len(statements) != 1:
        return False
    return bool(wanted) and all(map(line.proves, wanted))


def quoted(word: str) -> str:
    """A word as bash and PowerShell both take it."""
    if re.fullmatch(r"[\w@%+=:,./*-]+", word):
        return word
    return f'"{word}"' if "'" in word else f"'{word}'"


def _only_deletes(command: Command) -> bool:
    """A push that sends no code."""
    if command.name != "git push" or not command.has("--delete"):
        return False
    typed = [word for word in command.words if word.startswith(":")]
    return not typed or len(typed) == len(command.operands[1:])


# Is a run the whole check?


def _is_attempt(wanted: Command, given: Command) -> bool:
    """Whether a command is the check's, whole or not. `make lint` is no attempt at `make test`."""
    if wanted.name != given.name or given.asks_for_help:
        return False
    if wanted.tasks:
        return bool(set(wanted.tasks) & set(given.tasks))
    return wanted.tool.is_known or wanted.operands[:1] in ([], given.operands[:1])


def _spelled(option: Option) -> str:
    name, value = option
    return name if value is None else f"{name} {quoted(value)}"


def _operands(command: Command, folder: str, where: Places) -> dict[str, str]:
    """Each operand as it was typed, by what it would be as a path. `.` is the default."""
    here = where.absolute(folder)
    found = {where.absolute(folder, word) or word: word for word in command.operands}
    return {path: word for path, word in found.items() if path != here}


def _argument_flaw(wanted: Command, given: Command, folder: str, where: Places) -> str:
    for option in given.options:
        is_harmless = given.roles.get(option) in ("incidental", "stricter", "folder")
        if option not in wanted.options and not is_harmless:
            return f"it adds `{_spelled(option)}`, which may leave out a part of the check"
    for option in wanted.options:
        if option not in given.options and wanted.roles.get(option) not in ("incidental", "folder"):
            return f"it lacks `{_spelled(option)}`"
    needed, named = _operands(wanted, folder, where), _operands(given, folder, where)
    for path, word in named.items():
        is_another_task = word in given.tasks and "many-tasks" in given.tool.traits
        if path not in needed and not is_another_task:
            return f"it adds `{quoted(word)}`, which may leave out a part of the check"
    missing = [word for path, word in needed.items() if path not in named]
    return f"it lacks `{quoted(missing[0])}`" if missing else ""


def _surroundings_flaw(part: Part, run: Run) -> str:
    """What the variables, wrappers and runners around a command change."""
    for name, value in part.run.environment.items():
        if run.environment.get(name) != value:
            return f"it lacks `{name}={quoted(value)}`"
    for name, value in run.environment.items():
        if value and name not in part.run.environment and _selects(name, value, run.command):
            return f"it sets `{name}`, which may leave out a part of the check"
    for layer in part.run.layers[:-1]:
        if layer.tool.starts == "environment" and all(one.name != layer.name for one in run.layers):
            return f"it lacks `{layer.name}`"
    wanted = [option for layer in part.run.layers for option in layer.with_role("narrowing")]
    given = [option for layer in run.layers for option in layer.with_role("narrowing")]
    for option in given:
        if option not in wanted:
            return f"it adds `{_spelled(option)}`, which may leave out a part of the check"
    missing = [option for option in wanted if option not in given]
    return f"it lacks `{_spelled(missing[0])}`" if missing else ""


def _selects(name: str, value: str, command: Command) -> bool:
    if name in _ARGUMENT_VARIABLES:
        added = Command([*command.head, *value.split()])
        roles = {added.roles.get(option) for option in added.options}
        return bool(added.operands) or not roles <= {"incidental", "stricter"}
    return name == "TEST" or bool(_SELECTING.intersection(name.upper().split("_")))


def _folder_flaw(part: Part, run: Run, place: Place, where: Places) -> str:
    if not run.folder_is_certain:
        return "the folder in which it ran cannot be told"
    if place.path == part.folder:
        return ""
    tool = run.command.tool
    projects = where.projects(place.checkout, tool.project) if tool.project else None
    if projects:
        # npm, run in a folder without a package.json, works on the nearest one above.
        above = [one for one in projects if one == "." or f"{place.path}/".startswith(f"{one}/")]
        nearest = max(above, key=lambda one: len(one.strip(".")), default=None)
        ran_on = nearest if "finds-project" in tool.traits else place.path
        # A gate that names no folder means the only project of its kind, wherever that is.
        if ran_on == part.folder or (part.folder == "." and projects == {ran_on}):
            return ""
    ran, wanted = (("the root" if one == "." else f"`{one}`") for one in (place.path, part.folder))
    return f"it ran in {ran}, and the check is for {wanted}"


def _is_another_script(part: Part, run: Run, where: Places) -> bool:
    """`scripts/test.sh` is not `web/test.sh`."""
    wanted, given = part.run.command, run.command
    if wanted.tool.is_known or "." not in wanted.program or wanted.name != given.name:
        return False
    return where.absolute(run.folder, wanted.words[0]) != where.absolute(run.folder, given.words[0])


def flaw(part: Part, run: Run, place: Place, where: Places) -> str | None:
    """Why a run is not this part of the check. Empty if it is, and None if it is another thing."""
    flaws = [
        _argument_flaw(wanted, given, run.folder, where)
        for wanted in part.run.command.readings()
        for given in run.command.readings()
        if _is_attempt(wanted, given)
    ]
    if not flaws:
        return None
    if all(flaws):
        return flaws[0]
    found = _surroundings_flaw(part, run) or _folder_flaw(part, run, place, where)
    if not found and _is_another_script(part, run, where):
        return None
    return found


# What does a line do about checks and gates?


class Attempt:
    """A run of one part of a check. Unless it has a flaw, it passed if its line ended with 0."""

    def __init__(self, part: Part, run: Run, checkout: str, flaw: str) -> None:
        self.part = part
        self.run = run
        self.checkout = checkout
        self.flaw = flaw  # why it cannot count, as words for the agent
        self.is_whole = not flaw  # a whole run may still hide its result
        self.fails_with_line = False  # if the line fails, it is this run that failed
        self.changes_before = False  # the line may change the checkout's files before this run
        self.changes_after = False


def _own_attempts(wanted: list[Part], line: Line, where: Places) -> list[Attempt]:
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
            unknown = "the folder in which it ran cannot be told"
            flaws = [(part, None if why is None else unknown) for part, why in flaws]
        # A run that is one part is not also a flawed run of another.
        whole = [(part, why) for part, why in flaws if why == ""]
        found += [
            Attempt(part, run, place.checkout, why)
            for part, why in whole or flaws
            if why is not None
        ]
    return found


def _changes_besides(attempts: list[Attempt], line: Line, where: Places) -> list[Change]:
    """A check is taken to change no file, unless it is known to, as a formatter is."""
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
        return "the pipe hides its exit status"
    return "the line's exit status does not show whether it passed"


def attempts(wanted: list[Part], line: Line, where: Places) -> list[Attempt]:
    """The runs of these parts in a line: for each part and checkout, the one that shows most."""
    found = _own_attempts(wanted, line, where)
    changes = _changes_besides(found, line, where) if found else []
    best: dict[tuple[str, str], Attempt] = {}
    for attempt in found:
        key = attempt.part.key, attempt.checkout
        if key not in best or _rank(attempt, line) >= _rank(best[key], line):
            best[key] = attempt
    causes = kinds.likely_causes(line) or line.suspects
    for attempt in best.values():
        run = attempt.run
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


def _rank(attempt: Attempt, line: Line) -> tuple[bool, bool]:
    return attempt.is_whole, line.proves(attempt.run)


def _is_concurrent(change: Change) -> bool:
    return change.run is not None and change.run.is_background


class Demand:
    """A gated command that may run only if a part of the check has passed before its line."""

    def __init__(self, run: Run, part: Part, checkout: str) -> None:
        self.run = run
        self.part = part
        self.checkout = checkout
        self.change: Change | None = None  # comes first in the line, so no earlier pass will do
        self.flaw = ""  # why this line's own run of the part does not count, if it has one


def demands(gate: Gate, line: Line, where: Places) -> list[Demand]:
    """What must have passed already. Of like demands, only the first is given."""
    gated = {run.index for run in line.runs if gate.stands_before(run)}
    if not gated:
        return []
    tried = _own_attempts(gate.parts, line, where)
    changes = _changes_besides(tried, line, where)
    latest_change: dict[str | None, Change] = {}  # by checkout
    latest_run: dict[tuple[str, str], Attempt] = {}  # by part and checkout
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
    run: Run, part: Part, place: Place, own: Attempt | None, change: Change | None, line: Line
) -> Demand | None:
    """None where the line itself runs the part first, and stops if that fails."""
    is_stale = own is not None and change is not None and change.index > own.run.index
    if own and own.is_whole and line.requires(run, own.run) and not is_stale:
        return None
    demand = Demand(run, part, place.checkout)
    demand.change = change
    if own and not is_stale:
        demand.flaw = own.flaw or f"`{' '.join(run.head)}` would run even if it failed"
    return demand
