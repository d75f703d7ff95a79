"""Plans: phases with a goal and acceptance criteria, and their tasks. Done takes evidence."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..base.errors import Refusal
from ..base.text import one_line, plural
from ..checkout.caller import Caller
from ..checkout.repo import Repo
from ..model import events, evidence
from ..model.entries import Criterion, Phase, Task
from ..model.state import Event, State, on
from .bugs import required_reason
from .commands import Reply, command, humans_only, line

TASK_STATUSES = ("todo", "in_progress", "to_verify", "done", "cancelled", "replaced")
PHASE_STATUSES = ("planned", "active", "done", "cancelled")
TAGS = ("background", "subagent")
_PROOFS = "[--run COMMAND...] [--commit SHA] [--pr URL] [--claim TEXT...]"


@on("phase")
def _planned(state: State, event: Event) -> None:
    state.phases.add(event).goal = events.text(event, "goal")


@on("phase_status", "phase_goal")
def _phase_moved(state: State, event: Event) -> None:
    phase = state.phases.get(events.text(event, "ref"))
    if phase and event["kind"] == "phase_goal":
        phase.goal = events.text(event)
    elif phase:
        phase.status = events.choice(event, "status", PHASE_STATUSES, phase.status)
        phase.reason, phase.status_ts = events.text(event), event["ts"]


@on("criterion")
def _required(state: State, event: Event) -> None:
    criterion = state.criteria.add(event)
    phase = state.phases.get(events.text(event, "phase"))
    if phase:
        criterion.phase, phase.criteria = phase.uid, [*phase.criteria, criterion.uid]


@on("criterion_met")
def _met(state: State, event: Event) -> None:
    criterion = state.criteria.get(events.text(event, "ref"))
    if criterion:
        criterion.evidence = [*criterion.evidence, *evidence.of(event)]


@on("task")
def _added(state: State, event: Event) -> None:
    task = state.tasks.add(event)
    task.group = events.text(event, "group")
    task.tags = [tag for tag in TAGS if tag in events.texts(event, "tags")]
    phase = state.phases.get(events.text(event, "phase"))
    if phase:
        task.phase, phase.tasks = phase.uid, [*phase.tasks, task.uid]


@on("task_status")
def _task_moved(state: State, event: Event) -> None:
    task = state.tasks.get(events.text(event, "ref"))
    if task is None:
        return
    task.status = events.choice(event, "status", TASK_STATUSES, task.status)
    task.reason, task.status_ts = events.text(event), event["ts"]
    task.replaced_by = events.text(event, "replaced_by")
    if task.status == "done":
        task.evidence = evidence.of(event) or task.evidence
    elif task.evidence:
        task.evidence = []


@command("phase add TITLE... [--goal TEXT...] [--criterion TEXT...]...")
def add_phase(
    state: State, caller: Caller, title: str, goal: str = "", criterion: Sequence[str] = ()
) -> Reply:
    """Plan a phase, with its goal and what must be true for it to be done."""
    phase = events.new("phase", id=state.phases.next_id(), text=title, goal=goal)
    criteria = [
        events.new("criterion", id=state.criteria.next_id(count), phase=phase["uid"], text=text)
        for count, text in enumerate(criterion)
    ]
    lines = [f"Phase {phase['id']} planned: {one_line(title)}"]
    lines += [f"  {one['id']} {one_line(one['text'])}" for one in criteria]
    return Reply("\n".join(lines), [phase, *criteria])


@command("phase goal ID TEXT...")
def set_goal(state: State, caller: Caller, entry_id: str, text: str) -> Reply:
    """Give a phase its goal."""
    phase = state.phases.find(entry_id)
    if phase.goal and phase.by == "human":
        humans_only(caller, "change the goal of a person's phase", f"phase goal {entry_id} TEXT")
    event = events.new("phase_goal", ref=phase.uid, text=text)
    return Reply(f"The goal of {state.label(phase)} is: {one_line(text)}", [event])


@command("phase start ID")
def start_phase(state: State, caller: Caller, entry_id: str) -> Reply:
    """Begin a phase, or open it again."""
    return _move(state, state.phases.find(entry_id), "active")


@command("phase done ID")
def close_phase(state: State, caller: Caller, entry_id: str) -> Reply:
    """Close a phase. Each criterion needs evidence that was checked, or a person's verdict."""
    phase = state.phases.find(entry_id)
    unmet = [one for one in state.criteria.some(phase.criteria) if not evidence.holds(one.evidence)]
    if unmet:
        lines = [f"  {line(state, one, 'only claimed' if one.evidence else '')}" for one in unmet]
        first = state.label(unmet[0])
        raise Refusal(
            "\n".join([f"{state.label(phase)} has criteria with no evidence:", *lines]),
            f"A person may also give their verdict, with `criterion met {first}` alone.",
            command=f"criterion met {first} --run COMMAND",
        )
    remaining = [one for one in state.tasks.some(phase.tasks) if one.is_open]
    if remaining:
        lines = [f"  {line(state, one, one.status)}" for one in remaining]
        raise Refusal(
            "\n".join([f"{state.label(phase)} has {plural(len(lines), 'open task')}:", *lines]),
            "Finish them, or cancel them with a reason.",
            command=f"task done {state.label(remaining[0])} --run COMMAND",
        )
    return _move(state, phase, "done")


@command("phase cancel ID [REASON...] [-m|--why WHY...]")
def cancel_phase(
    state: State, caller: Caller, entry_id: str, reason: str = "", why: str = ""
) -> Reply:
    """Give a phase up, with a reason."""
    phase = state.phases.find(entry_id)
    if phase.by == "human":
        humans_only(caller, "cancel a person's phase", f"phase cancel {entry_id} -m WHY")
    return _move(
        state, phase, "cancelled", required_reason(reason, why, f"phase cancel {entry_id}")
    )


def _move(state: State, entry: Phase | Task, status: str, why: str = "") -> Reply:
    if entry.status == status and not why:
        return Reply(f"{state.label(entry)} is already {status}.")
    event = events.new(f"{entry.noun}_status", ref=entry.uid, status=status, text=why)
    return Reply(f"{state.label(entry)} is {status}: {one_line(entry.text)}", [event])


def _prove(repo: Repo, caller: Caller, arguments: dict[str, Any]) -> dict[str, Any]:
    """Gather the evidence that the arguments ask for. This runs before the lock is taken, because
    tests may take minutes."""
    from . import proofs

    return {"entry_id": arguments["entry_id"], "proofs": proofs.gather(repo, caller, arguments)}


@command("criterion add PHASE TEXT...")
def add_criterion(state: State, caller: Caller, phase: str, text: str) -> Reply:
    """Say what must be true for a phase to be done."""
    within = state.phases.find(phase)
    event = events.new("criterion", id=state.criteria.next_id(), phase=within.uid, text=text)
    return Reply(
        f"Criterion {event['id']} added to {state.label(within)}: {one_line(text)}", [event]
    )


@command(f"criterion met ID {_PROOFS}", prepare=_prove, about=Criterion)
def meet(state: State, caller: Caller, entry_id: str, proofs: list[Mapping[str, Any]]) -> Reply:
    """Attach evidence to a criterion. With none, it is a person's verdict."""
    criterion = state.criteria.find(entry_id)
    if not proofs:
        what = "give a verdict with no evidence (an agent gives --run or --commit)"
        humans_only(caller, what, f"criterion met {entry_id}")
    if not caller.agent and not evidence.holds(proofs):
        proofs = [*proofs, {"type": "verdict", "text": caller.name, "checked": True}]
    event = events.new("criterion_met", ref=criterion.uid, evidence=proofs)
    verdict = "is met" if evidence.holds(proofs) else "still needs a check or a person's verdict"
    return Reply(f"{state.label(criterion)} {verdict}: {evidence.describe(proofs)}", [event])


_TASK_FLAGS = "[--group NAME...] [--background] [--subagent]"


@command(f"task add TEXT... {_TASK_FLAGS}")
@command(f"task add ID TEXT... {_TASK_FLAGS}", about=Phase)
def add_task(
    state: State, caller: Caller, text: str, entry_id: str = "", group: str = "", **tags: bool
) -> Reply:
    """Add a task to a phase, by default the current one."""
    phase = state.phases.find(entry_id) if entry_id else state.current_phase()
    if phase and not phase.is_open:
        raise Refusal(f"{entry_id} is {phase.status}.", command=f"phase start {entry_id}")
    event = events.new(
        "task",
        id=state.tasks.next_id(),
        phase=phase and phase.uid,
        text=text,
        group=group,
        tags=sorted(tags),
    )
    place = f" to {state.label(phase)}" if phase else ""
    return Reply(f"Task {event['id']} added{place}: {one_line(text)}", [event])


@command("task start ID")
def start_task(state: State, caller: Caller, entry_id: str) -> Reply:
    """Begin a task, or open it again."""
    task = state.tasks.find(entry_id)
    reply = _move(state, task, "in_progress")
    reply.events += phase_started(state, task)
    return reply


def phase_started(state: State, task: Task) -> list[Event]:
    """The event that makes a task's phase active, if that is still only planned."""
    phases = [one for one in state.phases.some([task.phase]) if one.status == "planned"]
    return [events.new("phase_status", ref=one.uid, status="active") for one in phases]


@command("task note ID TEXT...")
def note_task(state: State, caller: Caller, entry_id: str, text: str) -> Reply:
    """Say where a task stands."""
    task = state.tasks.find(entry_id)
    event = events.new("task_status", ref=task.uid, text=text)
    return Reply(f"{state.label(task)} stands at: {one_line(text)}", [event])


@command(f"task done ID {_PROOFS}", prepare=_prove, about=Task)
def finish_task(
    state: State, caller: Caller, entry_id: str, proofs: list[Mapping[str, Any]]
) -> Reply:
    """Close a task with evidence. --run runs the command here and now, and a failure refuses."""
    task = state.tasks.find(entry_id)
    name = state.label(task)
    if not proofs:
        raise Refusal(
            f"{name} is done only with evidence: --run COMMAND, --commit SHA or --pr URL.",
            "--claim TEXT records what could not be checked, and is labelled as a claim.",
            command=f"task done {name} --run COMMAND",
        )
    event = events.new("task_status", ref=task.uid, status="done", evidence=proofs)
    said = f"{name} is done: {one_line(task.text)}\nEvidence: {evidence.describe(proofs)}"
    return Reply(said, [event, *phase_started(state, task)])


@command("task cancel ID [REASON...] [-m|--why WHY...] [--replaced-by TASK]")
def cancel_task(
    state: State,
    caller: Caller,
    entry_id: str,
    reason: str = "",
    why: str = "",
    replaced_by: str = "",
) -> Reply:
    """Give a task up, with a reason."""
    task = state.tasks.find(entry_id)
    why = required_reason(reason, why, f"task cancel {entry_id}")
    reply = _move(state, task, "replaced" if replaced_by else "cancelled", why)
    if replaced_by:
        reply.events[0]["replaced_by"] = state.tasks.find(replaced_by).uid
    return reply
