"""Gates on changed files: whether `--when` applies to this work, and `--changed` is met."""

from __future__ import annotations

from ..base.text import one_line
from ..shell import writes
from ..shell.checks import Gate, any_of, matches
from .branch import BranchChanges

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..shell.line import Line, Run
    from .disk import Disk

# These hand over commits, so a file that is not committed is no part of what they send.
_SEND_COMMITS = ("git push", "gh pr create", "gh pr ready", "gh pr merge", "glab mr create")


class Judgement:
    def __init__(self, applies: bool, lack: str = "") -> None:
        self.applies = applies  # the work changed what `--when` names
        self.lack = lack  # why `--changed` is not met, as words for the agent


def judge(
    gate: Gate,
    checkout: str,
    when: str,
    only_commits: bool = False,
    coming: list[str] | None = None,
) -> Judgement:
    """Judge a checkout's changes against a gate's `--when` and `--changed`. `when` words the moment
    for the message, and `coming` lists the paths that the shell line will write first."""
    if not gate.changed and not gate.when:
        return Judgement(applies=True)
    work = BranchChanges(checkout)
    changed = dict(work.committed if only_commits else work.current)
    if not only_commits:
        changed.update(dict.fromkeys(coming or [], True))
    causes = [path for path in sorted(changed) if matches(gate.when, path)]
    if gate.when and not causes:
        return Judgement(applies=False)
    if not gate.changed or not changed:
        return Judgement(applies=True)
    if any(is_there and matches(gate.changed, path) for path, is_there in changed.items()):
        return Judgement(applies=True)
    because = f"It changes `{one_line(causes[0], 200)}`, so this" if causes else "This"
    lack = f"{because} branch must add or change {any_of(gate.changed)} {when}."
    waiting = [one for one in work.current if work.current[one] and matches(gate.changed, one)]
    remedy = f"Commit `{one_line(waiting[0], 200)}`." if waiting else "It has not: do that first."
    return Judgement(True, f"{lack} {remedy}")


def of_line(gate: Gate, line: Line, where: Disk) -> dict[str, Judgement]:
    """Judge a gate for each checkout in which a shell line runs the gated command, at the first
    such run."""
    found: dict[str, Judgement] = {}
    for run in filter(gate.stands_before, line.runs):
        place = where.locate(where.absolute(run.folder) or where.start)
        if place and place.checkout not in found:
            found[place.checkout] = _before_run(gate, run, place.checkout, line, where)
    return found


def _before_run(gate: Gate, run: Run, checkout: str, line: Line, where: Disk) -> Judgement:
    commits_first = any(one.command.name == "git commit" for one in line.runs[: run.index])
    only_commits = run.command.name in _SEND_COMMITS and not commits_first
    coming = [
        place.path
        for index, place in writes.named_places(line, where)
        if index < run.index and place.checkout == checkout
    ]
    return judge(gate, checkout, f"before `{gate.before}`", only_commits, coming)
