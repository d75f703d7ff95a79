"""`guard test`: what the guards and the gates would make of a command, without running it."""

from __future__ import annotations

import os

from .. import dialects
from ..base.text import one_line
from ..checkout.caller import Caller
from ..checkout.repo import Repo
from ..journal import replay
from ..topics.commands import Reply, command
from ..topics.guards import NOT_ENFORCED, hooks_are_installed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..enforcement.disk import Disk
    from ..model.state import State
    from ..shell.line import Line, Run

    # An id, `stops`, `allows`, `counts` or `does not count`, and the reason.
    Verdict = tuple[str, str, str]

_RUNS_SHOWN = 20


@command("guard test COMMAND... [--powershell]", mode="repo", prompt=True)
def test_guards(repo: Repo, caller: Caller, command: str, powershell: bool = False) -> Reply:
    """Say what the guards and gates would do if an agent ran a command here, and why."""
    from ..enforcement.disk import Disk
    from ..shell import flow

    shell = dialects.named(caller.host).shell("PowerShell" if powershell else "", repo.cwd)
    state, line, where = replay.load(repo), flow.read(command, shell), Disk(repo, repo.cwd)
    verdicts = [*_of_guards(state, line), *_of_gates(state, line, where)]
    is_stopped = any(verdict == "stops" for _, verdict, _ in verdicts)
    runs = [_described(run, where) for run in line.runs]
    shown = [f"  {one_line(run, 200)}" for run in runs[:_RUNS_SHOWN]]
    lines = ["It would be stopped." if is_stopped else "It would be allowed."]
    lines += [f"  {id}: {one_line(why, 1000)}" for id, _, why in verdicts]
    lines += [] if verdicts else ["  No guard or gate concerns it."]
    lines += ["It runs:", *shown] if shown else ["It runs no program."]
    if verdicts and not hooks_are_installed(repo, caller):
        lines.append(NOT_ENFORCED)
    reasons = [{"id": id, "verdict": verdict, "why": why} for id, verdict, why in verdicts]
    return Reply("\n".join(lines), data={"stopped": is_stopped, "reasons": reasons, "runs": runs})


def _described(run: Run, where: Disk) -> str:
    options = [name if value is None else f"{name}={value}" for name, value in run.command.options]
    said = " ".join([run.command.name, *options, *run.command.operands])
    if len(run.layers) > 1:
        said += f" (through {', '.join(layer.name for layer in run.layers[:-1])})"
    folder = where.absolute(run.folder)
    if folder is None:
        return f"{said}, in a folder that cannot be told"
    return said if os.path.realpath(folder) == where.repo.cwd else f"{said}, in {folder}"


def _of_guards(state: State, line: Line) -> Iterator[Verdict]:
    from ..shell import patterns

    for guard in state.guards.live():
        if runs := patterns.Pattern(guard.pattern, guard.text).runs_in(line):
            typed, ran = patterns.describe(guard.pattern), " ".join(runs[0].words)
            why = f"`{one_line(ran, 200)}` falls under the guard on `{typed}`. {guard.text}"
            yield state.label(guard), "stops", why


def _of_gates(state: State, line: Line, where: Disk) -> Iterator[Verdict]:
    from ..enforcement import file_gates, refusals
    from ..enforcement.results import Results
    from ..shell import checks

    results = Results(where.repo)
    for entry in state.gates.live():
        gate, id = (
            checks.Gate(entry.check, entry.before, entry.changed, entry.when),
            state.label(entry),
        )
        if why := refusals.of_line(gate, line, where, results):
            yield id, "stops", why
        elif (gate.changed or gate.when) and (judged := file_gates.of_line(gate, line, where)):
            applies = any(one.applies for one in judged.values())
            unconcerned = f"the work has not changed {checks.any_of(gate.when)}."
            yield id, "allows", "the work has all that it asks for." if applies else unconcerned
        elif checks.demands(gate, line, where):
            yield id, "allows", f"`{gate.check}` has passed on the files as they are."
        for attempt in checks.attempts(gate.parts, line, where):
            part = attempt.part.text
            if not attempt.flaw:
                yield id, "counts", f"it counts as `{part}`, if it ends with 0."
                continue
            counting = refusals.line_that_counts(
                gate, gate.parts, attempt.checkout, where, line.shell
            )
            advice = refusals.advice(counting, attempt.flaw, line.shell)
            yield id, "does not count", f"it does not count as `{part}`: {attempt.flaw}. {advice}."
