"""The state: what the events say, once replayed in order."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from ..base.errors import Refusal
from ..checkout.caller import Caller
from . import entries, events
from .entry_table import Entry, Table

Event = dict[str, Any]
Effect = Callable[["State", Event], None]
EFFECTS: dict[str, Effect] = {}


def on(*kinds: str) -> Callable[[Effect], Effect]:
    """A decorator that registers how events of these kinds change the state. Such an effect must
    never refuse an event."""

    def register(effect: Effect) -> Effect:
        EFFECTS.update(dict.fromkeys(kinds, effect))
        return effect

    return register


class State:
    # What a snapshot keeps besides the tables.
    SCALARS = ("testcheck", "active", "checkpoint_at", "touching", "hinting")

    def __init__(self) -> None:
        self.threads = Table(entries.Thread)
        self.bugs = Table(entries.Bug)
        self.attempts = Table(entries.Attempt)
        self.decisions = Table(entries.Decision)
        self.pitfalls = Table(entries.Pitfall)
        self.questions = Table(entries.Question)
        self.notes = Table(entries.Note)
        self.guides = Table(entries.Guide)
        self.steps = Table(entries.Step)
        self.guards = Table(entries.Guard)
        self.gates = Table(entries.Gate)
        self.fixes = Table(entries.Fix)
        self.phases = Table(entries.Phase)
        self.criteria = Table(entries.Criterion)
        self.tasks = Table(entries.Task)
        self.checkpoints = Table(entries.Checkpoint)
        self.testcheck = False
        self.active: dict[str, str] = {}  # checkout → thread
        self.checkpoint_at: dict[str, str] = {}  # checkout → its last checkpoint
        self.touching: list[str] = []  # the decisions and pitfalls that name files or symbols
        self.hinting: list[str] = []  # the pitfalls that remember their error

    @property
    def tables(self) -> dict[str, Table[Any]]:
        return {name: value for name, value in vars(self).items() if isinstance(value, Table)}

    def apply(self, event: Event) -> None:
        """Apply an event to the state. One of an unknown kind or a later format is ignored."""
        effect = EFFECTS.get(event["kind"])
        if effect and event["v"] <= events.FORMAT:
            effect(self, event)

    def table_of(self, entry: Entry) -> Table[Any]:
        tables = (value for value in vars(self).values() if isinstance(value, Table))
        return next(table for table in tables if table.kind is type(entry))

    def label(self, entry: Entry) -> str:
        return self.table_of(entry).label(entry)

    def entry(self, uid: str) -> Entry | None:
        found = (table.get(uid) for table in self.tables.values())
        return next((entry for entry in found if entry is not None), None)

    def find(self, word: str, retracted: bool = False) -> Entry:
        """The entry of any kind that a short id names."""
        for table in self.tables.values():
            if table.kind.is_id(word):
                entry: Entry = table.find(word, retracted)
                return entry
        raise Refusal(f"{word} is no id: ids look like b1, d2 or pg3.", command="search WORD")

    def active_thread(self, caller: Caller) -> entries.Thread | None:
        inherited = "" if "/" in caller.checkout else self.active.get("1.x", "")
        thread = self.threads.get(self.active.get(caller.checkout, inherited))
        return thread if thread and thread.is_live else None

    def own_threads(self, caller: Caller) -> list[entries.Thread]:
        """The caller's open and parked threads, on any of their machines."""
        clone = caller.checkout.partition("/")[0]
        return [
            thread
            for thread in self.threads.live()
            if thread.clone in (clone, "1.x") or (thread.owner and thread.owner == caller.email)
        ]

    def current_phase(self) -> entries.Phase | None:
        """The active phase that comes last in the plan, or else the first planned one."""
        return next(self._by_urgency(), None)

    def next_tasks(self, most: int = 40) -> list[entries.Task]:
        """Up to `most` open tasks: those begun first, then the current phase's, then the others."""
        found = [one for one in islice(self.tasks.newest(), 10 * most) if not one.phase][::-1]
        for phase in self._by_urgency():
            found += [task for task in self.tasks.some(phase.tasks) if task.is_open]
            if len(found) > most and phase.status != "active":
                break
        return sorted(found, key=lambda task: (task.status == "todo", not task.phase))[:most]

    def _by_urgency(self) -> Iterator[entries.Phase]:
        phases = self.phases.live()
        yield from (one for one in reversed(phases) if one.status == "active")
        yield from (one for one in phases if one.status != "active")
