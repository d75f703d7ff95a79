"""What the state has to say in the block, section by section."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import islice
from typing import TypeVar

from ..base import times
from ..base.files import Json
from ..base.text import one_line, plural
from ..checkout.caller import Caller
from ..model import evidence
from ..model.entries import Bug, Criterion, Step, Task
from ..model.entry_table import OPEN, URGENT, Entry, Table
from ..model.state import State
from ..topics import bugs, pins
from . import block

E = TypeVar("E", bound=Entry)
_FAILURES_SHOWN = 3
_MOST_LINES = 80
_NARROWEST_PIN = 20
_NEXT_TASKS = 8
_CHECKPOINT_DAYS = 14
# Each section's share of a block that overflows. A plan's criteria get the most.
_WEIGHTS = {"blockers": 3, "goal": 4, "criteria": 8, "tasks": 4, "bugs": 2, "decisions": 2}


def build(state: State, caller: Caller) -> list[Json]:
    """The sections that have something to say, in the block's order."""
    writer = _Writer(state, caller.cli)
    active, parked = writer.threads(caller)
    found = [
        writer.newest(
            "blockers", "Blockers, before anything else:", state.bugs, writer.bug, URGENT
        ),
        writer.pinned(),
        active,
        writer.checkpoint(caller),
        *writer.plan(),
        parked,
        writer.newest("bugs", "Open bugs (do not retry what failed):", state.bugs, writer.bug),
        writer.newest("decisions", "Decisions (they bind; never undo one):", state.decisions),
        writer.newest("pitfalls", "Pitfalls:", state.pitfalls),
        writer.newest("questions", "Questions that await the person's answer:", state.questions),
        writer.steps(),
        writer.inbox(),
    ]
    return [one for one in found if one["lines"]]


def short(text: str) -> str:
    """The text on one line, cut to one character more than the block shows, so that the block can
    tell that it was cut."""
    return one_line(text[: block.WIDEST * 4], block.WIDEST + 1)


def statusline(state: State, caller: Caller) -> str:
    thread, phase = state.active_thread(caller), state.current_phase()
    parts = [f"{state.label(thread)} {one_line(thread.text, 30)}"] if thread else []
    if phase:
        tasks = [
            one for one in state.tasks.some(phase.tasks) if one.is_open or one.status == "done"
        ]
        done = f" {sum(not one.is_open for one in tasks)}/{len(tasks)}" if tasks else ""
        parts.append(one_line(phase.text, 30) + done)
    parts += [f"next {state.label(one)} {one_line(one.text, 30)}" for one in state.next_tasks(1)]
    counts = (
        (state.bugs.count(URGENT), "blocker"),
        (state.bugs.count(), "bug"),
        (state.questions.count(), "question"),
    )
    parts += [plural(count, noun) for count, noun in counts if count]
    return " · ".join(parts) or "PlanTrack: nothing open"


class _Writer:
    def __init__(self, state: State, cli: str) -> None:
        self.state = state
        self.cli = cli

    def line(self, entry: Entry, *notes: str) -> list[str]:
        marks = ", ".join(filter(None, notes))
        head = self.state.label(entry) + (f" [{marks}] " if marks else " ")
        return [head, short(entry.text), " (agent)" if entry.by == "agent" else ""]

    def section(
        self, key: str, title: str, lines: Iterable[list[str]], total: int, more: str
    ) -> Json:
        weight = _WEIGHTS.get(key, 1)
        kept = list(islice(lines, _MOST_LINES))
        return block.section(key, title, kept, total, f"{self.cli} {more}", weight)

    def newest(
        self,
        key: str,
        title: str,
        table: Table[E],
        line: Callable[[E], list[str]] | None = None,
        flag: str = OPEN,
    ) -> Json:
        lines = map(line or self.line, table.newest(flag))
        return self.section(key, title, lines, table.count(flag), table.kind.listing.split()[0])

    def pinned(self) -> Json:
        """The section of pinned decisions. They are shown whole, unless a merge or an amendment has
        exceeded their budget: then the longest are cut."""
        found = pins.pinned(self.state)
        lengths = sorted(pins.cost(one.text) for one in found)
        left, width = pins.BUDGET, pins.BUDGET
        for at, length in enumerate(lengths):
            width = left // (len(lengths) - at)
            left -= min(length, width)
        most = max(width - pins.AROUND, _NARROWEST_PIN)
        lines = [
            [*self.line(one)[:1], one_line(one.text, most), *self.line(one)[2:]] for one in found
        ]
        title = "Pinned decisions (they bind; never undo one):"
        if pins.room(self.state) < 0:
            title = (
                f"Pinned decisions (they bind; over their budget, so see `{self.cli} decisions`):"
            )
        return self.section("pinned", title, lines, len(lines), "decisions")

    def bug(self, bug: Bug) -> list[str]:
        severity = bug.severity if bug.severity in ("low", "high") else ""
        parts = self.line(bug, bug.status.replace("open", ""), severity)
        failed = [(one.text, one.rejected) for one in bugs.attempts_of(self.state, bug)]
        failed = [(text, why) for text, why in failed if why]
        failed += [("a fix", why) for why in bugs.loose_rejections(self.state, bug)]
        for text, why in failed[-_FAILURES_SHOWN:]:
            parts += [f" | failed: {short(text)}", f" ({short(why)})"]
        if len(failed) > _FAILURES_SHOWN:
            earlier = len(failed) - _FAILURES_SHOWN
            parts += [f" | +{earlier} failed: ", f"`{self.cli} attempts ", parts[0].split()[0], "`"]
        return parts

    def threads(self, caller: Caller) -> list[Json]:
        active = self.state.active_thread(caller)
        others = [one for one in reversed(self.state.own_threads(caller)) if one is not active]
        here = []
        if active:
            note = f" | last note: {short(active.note)}" if active.note else ""
            here = [[*self.line(active), note]]
        parked = (
            [*self.line(one), f" | note: {short(one.note)}"]
            if one.status == "parked"
            else self.line(one, "open in another checkout")
            for one in others
        )
        title = "Parked threads (leave their files alone):"
        return [
            self.section("thread", "Active thread:", here, len(here), "threads"),
            self.section("parked", title, parked, len(others), "threads"),
        ]

    def checkpoint(self, caller: Caller) -> Json:
        """The section with this checkout's latest checkpoint. It is shown while its thread is
        active, for two weeks at most."""
        latest = self.state.checkpoints.some([self.state.checkpoint_at.get(caller.checkout, "")])
        active = self.state.active_thread(caller)
        shown = [one for one in latest if one.thread in ("", active and active.uid)]
        lines = [self.line(one, one_line(one.ts[:10])) for one in shown]
        found = self.section("checkpoint", "Checkpoint (resume from here):", lines, 0, "log")
        for one in shown:
            found["expires"] = times.iso(times.seconds(one.ts) + _CHECKPOINT_DAYS * times.DAY)
        return found

    def plan(self) -> list[Json]:
        """The plan's sections: goals, criteria and next tasks. They cover the current phase, the
        other active ones, and the next task's."""
        state, current = self.state, self.state.current_phase()
        tasks = state.next_tasks(_MOST_LINES)
        held = {task.phase for task in tasks[:1]}
        phases = [current] if current else []
        phases += [
            one
            for one in state.phases.live()
            if one is not current and (one.status == "active" or one.uid in held)
        ]
        goals = [
            [*self.line(one)[:2], one.goal and f" | goal: {short(one.goal)}"] for one in phases
        ]
        criteria = [one for phase in phases for one in state.criteria.some(phase.criteria)]
        criteria.sort(key=lambda one: evidence.holds(one.evidence))
        title = f"Next tasks (`{self.cli} task done ID --run COMMAND` closes one):"
        total = len(tasks) if len(tasks) < _MOST_LINES else state.tasks.count()
        return [
            self.section("goal", "Plan:", goals, len(goals), "plan"),
            self.section(
                "criteria", "Done when:", map(self.criterion, criteria), len(criteria), "plan"
            ),
            self.section("tasks", title, map(self.task, tasks[:_NEXT_TASKS]), total, "plan"),
        ]

    def criterion(self, criterion: Criterion) -> list[str]:
        met = evidence.holds(criterion.evidence)
        return self.line(criterion, "met" if met else "claimed" if criterion.evidence else "")[:2]

    def task(self, task: Task) -> list[str]:
        parts = self.line(task, task.status.replace("todo", ""), *task.tags)[:2]
        return [*parts, task.reason and f" | {short(task.reason)}"]

    def steps(self) -> Json:
        title = "Test steps with no verdict (only the person gives one):"
        found = self.newest("steps", title, self.state.steps, self.step)
        if not self.state.testcheck:
            found["lines"] = []
        return found

    def step(self, step: Step) -> list[str]:
        return [*self.line(step), f" | expect: {short(step.expect)}" if step.expect else ""]

    def inbox(self) -> Json:
        count = self.state.notes.count()
        lines = [[plural(count, "note"), " for the person to file", f" (`{self.cli} inbox`)"]]
        return block.section("inbox", "Inbox:", lines if count else [])
