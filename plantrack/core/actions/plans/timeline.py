"""The plan as data and as text: what is done, in progress and planned."""

from __future__ import annotations

from collections.abc import Sequence

from ...base.files import Json
from ...base.text import one_line
from ...model import evidence
from ...model.entries import Criterion, Phase, Task
from ...model.state import State

_STATES = {"todo": "planned", "to_verify": "in_progress", "active": "in_progress"}
# Each state's mark and ANSI colour. The marks differ, so the output reads without colour.
_LOOKS = {
    "done": ("[x]", "32"),
    "in_progress": ("[>]", "33"),
    "planned": ("[ ]", "90"),
    "cancelled": ("[-]", "90"),
}


def rows(state: State) -> list[Json]:
    """The phases in order, as dictionaries. Tasks without a phase come first, as a phase with no
    id."""
    found = [_phase(state, phase) for phase in state.phases if not phase.retracted]
    loose = [task for task in state.tasks if not task.phase and not task.retracted]
    if loose:
        unnamed = Phase()
        unnamed.text, unnamed.tasks = "Tasks", [task.uid for task in loose]
        unnamed.status = "planned" if any(task.is_open for task in loose) else "done"
        found.insert(0, {**_phase(state, unnamed), "id": None})
    return found


def _state(status: str) -> str:
    return "cancelled" if status == "replaced" else _STATES.get(status, status)


def _phase(state: State, phase: Phase) -> Json:
    tasks = [_task(state, task) for task in state.tasks.some(phase.tasks)]
    begun = phase.status == "planned" and any(
        one["state"] in ("done", "in_progress") for one in tasks
    )
    decisions = [one for one in state.decisions.some(phase.decisions) if one.is_open]
    return {
        "id": state.label(phase),
        "title": phase.text,
        "goal": phase.goal,
        "status": phase.status,
        "state": "in_progress" if begun else _state(phase.status),
        "note": phase.reason,
        "criteria": [_criterion(state, one) for one in state.criteria.some(phase.criteria)],
        "tasks": tasks,
        "decisions": [{"id": state.label(one), "text": one.text} for one in decisions],
    }


def _criterion(state: State, criterion: Criterion) -> Json:
    met = evidence.holds(criterion.evidence)
    return {"id": state.label(criterion), "text": criterion.text, "met": met, **_proof(criterion)}


def _task(state: State, task: Task) -> Json:
    return {
        "id": state.label(task),
        "text": task.text,
        "group": task.group,
        "tags": list(task.tags),
        "status": task.status,
        "state": _state(task.status),
        "note": task.reason,
        **_proof(task),
    }


def _proof(entry: Task | Criterion) -> Json:
    unproven = isinstance(entry, Task) and entry.status == "done" and not entry.evidence
    return {
        "evidence": "claimed, with no evidence" if unproven else evidence.describe(entry.evidence),
        "claimed": unproven or (bool(entry.evidence) and not evidence.holds(entry.evidence)),
        "proofs": [dict(one) for one in entry.evidence],
    }


def progress(tasks: Sequence[Json]) -> str:
    counted = [task for task in tasks if task["state"] != "cancelled"]
    return f"{sum(task['state'] == 'done' for task in counted)}/{len(counted)}" if counted else ""


def tree(phases: Sequence[Json]) -> str:
    """The whole plan as indented text, with its criteria, evidence and decisions."""
    lines = []
    for phase in phases:
        lines += ["", _heading(phase)]
        lines += [f"  Goal: {one_line(phase['goal'])}"] if phase["goal"] else []
        lines += ["  Done when:"] if phase["criteria"] else []
        for one in phase["criteria"]:
            lines += [f"    [{'x' if one['met'] else ' '}] {one['id']} {one_line(one['text'])}"]
            lines += [f"        {one['evidence']}"] if one["evidence"] else []
        for task, group in _grouped(phase["tasks"]):
            lines += [] if group is None else [f"  {group or 'Tasks'}:"]
            lines += [f"    {_task_line(task)}"]
            lines += [f"        {one_line(task[key])}" for key in ("note", "evidence") if task[key]]
        lines += ["  Decisions:"] if phase["decisions"] else []
        lines += [f"    {one['id']} {one_line(one['text'])}" for one in phase["decisions"]]
    return "\n".join(lines[1:])


def draw(phases: Sequence[Json], colour: bool = False, width: int | None = None) -> str:
    """The timeline as text, with one line for each phase and task, cut to `width`."""

    def paint(text: str, state: str, indent: str = "") -> str:
        text = indent + one_line(text, width and max(width - len(indent), 10))
        return f"\x1b[{_LOOKS[state][1]}m{text}\x1b[0m" if colour else text

    lines = []
    for phase in phases:
        lines.append(paint(_heading(phase), phase["state"]))
        for task, group in _grouped(phase["tasks"]):
            lines += [paint(group, "planned", "  ")] if group else []
            indent = "    " if task["group"] else "  "
            claimed = " (claimed)" if task["claimed"] else ""
            lines.append(paint(_task_line(task) + claimed, task["state"], indent))
    key = [paint(f"{_LOOKS[one][0]} {one.replace('_', ' ')}", one) for one in list(_LOOKS)[:3]]
    return "\n".join([*lines, "", "  ".join(key)])


def _heading(phase: Json) -> str:
    details = ", ".join(filter(None, [phase["state"].replace("_", " "), progress(phase["tasks"])]))
    return one_line(f"{_LOOKS[phase['state']][0]} {phase['id'] or ''} {phase['title']} ({details})")


def _task_line(task: Json) -> str:
    tags = "".join(f" ({tag})" for tag in task["tags"])
    return f"{_LOOKS[task['state']][0]} {task['id']} {one_line(task['text'])}{tags}"


def _grouped(tasks: Sequence[Json]) -> list[tuple[Json, str | None]]:
    """Pair each task with its group's name if it starts a new group, and otherwise with None."""
    before = [None, *(task["group"] for task in tasks)]
    return [
        (task, None if task["group"] == last else one_line(task["group"]))
        for task, last in zip(tasks, before)
    ]
