"""What the state has to say in the block, section by section."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, TypeVar

from . import block
from .caller import Caller
from .entries import Bug, Step
from .state import State
from .table import OPEN, URGENT, Entry, Table
from .text import one_line, plural
from .topics import bugs

Json = dict[str, Any]
E = TypeVar("E", bound=Entry)
_FAILURES_SHOWN = 3
_MOST_LINES = 80


def build(state: State, caller: Caller) -> list[Json]:
    """The sections that have something to say, in the block's order."""
    writer = _Writer(state, caller.cli)
    found = [
        writer.newest(
            "blockers", "Blockers, before anything else:", state.bugs, writer.bug, URGENT
        ),
        *writer.threads(caller),
        writer.newest("bugs", "Open bugs (do not retry what failed):", state.bugs, writer.bug),
        writer.newest("decisions", "Decisions (they bind; never undo one):", state.decisions),
        writer.newest("pitfalls", "Pitfalls:", state.pitfalls),
        writer.newest("questions", "Questions that await the person's answer:", state.questions),
        writer.steps(),
        writer.inbox(),
    ]
    return [one for one in found if one["lines"]]


def short(text: str) -> str:
    """One character more than the block ever shows, so that it knows that it cut."""
    return one_line(text[: block.WIDEST * 4], block.WIDEST + 1)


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
        weight = 2 if key in ("blockers", "bugs", "decisions") else 1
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
