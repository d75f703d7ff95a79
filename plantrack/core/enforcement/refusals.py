"""Whether a gate stops a line or the end of a turn, and the words that say why."""

from __future__ import annotations

import os

from ..shell import checks, flow
from ..shell.checks import Demand, Gate, Part
from ..shell.parts import quoted
from . import running

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..shell.line import Line
    from .disk import Disk
    from .results import Results

STILL_RUNNING = "It is still running, or its end has not been reported: wait for it."


def line_that_counts(gate: Gate, parts: list[Part], checkout: str, where: Disk, shell: str) -> str:
    """A line that runs these parts of the check so that they count, from where the agent is."""
    is_there = os.path.realpath(where.start) == checkout
    root = checkout.replace("\\", "/")
    if shell == flow.POWERSHELL:
        return _powershell_line(parts, root, root if is_there else "")
    only_parts = len(flow.read(gate.check).runs) == len(gate.parts)
    is_some = only_parts and len(parts) < len(gate.parts)
    check = " && ".join(part.text for part in parts) if is_some else gate.check
    return check if is_there else f"cd {quoted(root)} && {check}"


def _powershell_line(parts: list[Part], root: str, current: str) -> str:
    """The PowerShell line that runs these parts and stops at a failure. Version 5.1 has no `&&`."""
    steps: list[str] = []
    for part in parts:
        if steps:
            steps.append("if (-not $?) { exit 1 }")
        folder = root if part.start == "." else f"{root}/{part.start}"
        if folder != current:
            steps.append(f"cd {quoted(folder)}")
            current = folder
        steps += [f"$env:{name}='{value}'" for name, value in part.run.environment.items()]
        steps.append(" ".join(map(quoted, part.words)))
    return "; ".join(steps)


def advice(line: str, reason: str, shell: str) -> str:
    """The sentence that tells the agent to run `line`. If it had piped the check, this also offers
    a form with short output that counts."""
    said = f"For it to count, run `{line}`"
    if checks.PIPED not in reason or shell == flow.POWERSHELL:
        return said
    grouped = f"({line})" if "&&" in line else line
    return f"{said}, or `set -o pipefail; {grouped} 2>&1 | tail -n 40`"


def why_unmet(part: Part, checkout: str, where: Disk, results: Results, code_only: bool) -> str:
    """Why a part has no pass on the files as they are. Empty if it has."""
    why = results.why_not(part.key, checkout, code_only)
    if why and any(
        one.ticket and one.runs(part.key, checkout) for one in running.calls(where.repo)
    ):
        return STILL_RUNNING
    return why


def _why_stopped(demand: Demand, where: Disk, results: Results) -> str:
    unmet = why_unmet(demand.part, demand.checkout, where, results, code_only=False)
    if demand.flaw and (unmet or demand.change):
        return f"Its run in this line does not count: {demand.flaw}."
    if demand.change is None:
        return unmet
    verb = "changes" if demand.change.is_certain else "may change"
    return (
        f"In this line, `{demand.change.cause}` {verb} files before `{' '.join(demand.run.head)}`: "
        "do that in a call of its own, and check afterwards."
    )


def of_line(gate: Gate, line: Line, where: Disk, results: Results) -> str:
    """Why the gate stops a line. Empty if it does not."""
    demands = checks.demands(gate, line, where) if gate.parts else []
    if gate.changed or gate.when:
        from . import file_gates

        judged = file_gates.of_line(gate, line, where)
        if lack := next((one.lack for one in judged.values() if one.lack), ""):
            return lack
        demands = [demand for demand in demands if judged[demand.checkout].applies]
    stopped = [(one, _why_stopped(one, where, results)) for one in demands]
    stopped = [(demand, why) for demand, why in stopped if why]
    if not stopped:
        return ""
    checkout = stopped[0][0].checkout
    unmet = {demand.part: why for demand, why in reversed(stopped) if demand.checkout == checkout}
    return refusal_text(gate, f"before `{gate.before}`", unmet, checkout, where, line.shell)


def refusal_text(
    gate: Gate, when: str, unmet: dict[Part, str], checkout: str, where: Disk, shell: str
) -> str:
    parts = [part for part in gate.parts if part in unmet]
    why = unmet[parts[0]]
    if len(gate.parts) > 1:
        folder = "" if parts[0].folder == "." else f" in `{parts[0].folder}`"
        why = f"`{parts[0].text}`{folder} has not. {why}"
    place = "" if checkout == where.repo.root else f" in the worktree {checkout}"
    line = line_that_counts(gate, parts, checkout, where, shell)
    return f"`{gate.check}` must pass{place} {when}. {why} {advice(line, why, shell)}."
