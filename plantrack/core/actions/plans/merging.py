"""Compute the events that add an outline to the journal's plan, undoing and doubling nothing."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Generic, TypeVar

from ...base.files import Json
from ...base.similarity import plain
from ...base.text import one_line, plural
from ...checkout.caller import Caller
from ...model import events
from ...model.entries import Criterion, Phase, Task
from ...model.entry_table import Entry, Table
from ...model.state import Event, State

E = TypeVar("E", bound=Entry)


class _Pool(Generic[E]):
    """Journal entries not yet matched to the outline, looked up by their current or former text."""

    def __init__(self, entries: list[E]) -> None:
        self.left = {entry.uid: entry for entry in entries}
        self._waiting: dict[tuple[str, str | None], list[E]] = {}
        for entry in reversed(entries):
            for text in {plain(one) for one in (entry.text, *entry.former)}:
                for group in {None, getattr(entry, "group", None)}:
                    self._waiting.setdefault((text, group), []).append(entry)

    def take(self, text: str, group: str | None = None) -> E | None:
        """Remove and return the first entry with this text, preferring one in `group`."""
        for key in (plain(text), group), (plain(text), None):
            same = self._waiting.get(key)
            while same:
                entry = self.left.pop(same.pop().uid, None)
                if entry:
                    return entry
        return None


def _all(table: Table[E], uids: Iterable[str]) -> list[E]:
    """The entries with these uids, retracted ones included, so that an import does not add them
    again."""
    return [entry for entry in map(table.get, uids) if entry]


class Changes:
    def __init__(self, state: State, caller: Caller, outline: Json) -> None:
        self.events: list[Event] = []
        self._state = state
        self._caller = caller
        self._lines: list[str] = []
        self._left_out = outline["left_out"]
        self._made: dict[str, int] = {}
        self._decided = {plain(text) for one in state.decisions for text in (one.text, *one.former)}
        known = _Pool([phase for phase in state.phases if not phase.retracted])
        for phase in outline["phases"]:
            self._phase(phase, known.take(phase["title"]) if phase["title"] else None)

    def preview(self) -> str:
        numbers = ", ".join(map(str, self._left_out[:12])) + (", …" if self._left_out[12:] else "")
        left = f"Left out, as neither goal, criterion, task nor decision: lines {numbers}"
        made = ", ".join(plural(count, noun) for noun, count in self._made.items())
        total = f"New: {made.replace('criterions', 'criteria')}." if made else "Updates only."
        return "\n".join([*self._lines, *([left] if numbers else []), total])

    def _new(self, table: Table[Any], shown: str, **fields: object) -> str:
        noun = table.kind.noun
        event = events.new(noun, id=table.next_id(self._made.get(noun, 0)), **fields)
        self._made[noun] = self._made.get(noun, 0) + 1
        self.events.append(event)
        self._lines.append(f"+ {'' if noun == 'phase' else '  '}{event['id']} {one_line(shown)}")
        return str(event["uid"])

    def _change(self, kind: str, uid: str, shown: str, **fields: object) -> None:
        self.events.append(events.new(kind, ref=uid, imported=True, **fields))
        self._lines += [f"~   {one_line(shown)}"] if shown else []

    def _phase(self, wanted: Json, phase: Phase | None) -> None:
        state, uid = self._state, phase.uid if phase else ""
        if phase:
            self._lines.append(f"  {state.label(phase)} {one_line(phase.text)}")
        elif wanted["title"]:
            uid = self._new(
                state.phases, wanted["title"], text=wanted["title"], goal=wanted["goal"]
            )
            self._lines += [f"+   Goal: {one_line(wanted['goal'])}"] if wanted["goal"] else []
        locked = phase and phase.goal and phase.by == "human" and self._caller.agent
        if phase and not locked and plain(wanted["goal"]) not in ("", plain(phase.goal)):
            self._change("phase_goal", uid, f"Goal: {wanted['goal']}", text=wanted["goal"])
        criteria = _Pool(_all(state.criteria, phase.criteria if phase else ()))
        for one in wanted["criteria"]:
            self._criterion(one, criteria.take(one["text"]), uid)
        tasks = _all(state.tasks, phase.tasks if phase else ())
        tasks += [] if uid else [task for task in state.tasks if not task.phase]
        pool = _Pool(tasks)
        for one in wanted["tasks"]:
            self._task(one, pool.take(one["text"], one["group"]), uid)
        for text in wanted["decisions"]:
            if plain(text) not in self._decided:
                self._decided.add(plain(text))
                self._new(state.decisions, f"Decision: {text}", text=text, phase=uid)
        status = self._status(
            wanted, phase, remains=any(task.is_live for task in pool.left.values())
        )
        if uid and status:
            shown = f"{wanted['title']} is {status}" if phase else ""
            self._change("phase_status", uid, shown, status=status)

    def _status(self, wanted: Json, phase: Phase | None, remains: bool) -> str:
        """The status that the import gives a phase, or "" to leave it. A phase whose status was
        ever set keeps it. `remains` says that it has open tasks which the file does not list."""
        if phase and phase.status_ts:
            return ""
        parts = [*wanted["tasks"], *wanted["criteria"]]
        ticked = parts and all(one["status"] in ("done", "cancelled") for one in parts)
        said = wanted["status"] or ("done" if ticked and not phase else "")
        # A tick is a claim. Only a person's import can close a phase that has criteria.
        unproven = self._caller.agent and (wanted["criteria"] or (phase and phase.criteria))
        if said == "done" and (unproven or remains):
            return "active"
        return {"in_progress": "active", "todo": ""}.get(said, said)

    def _criterion(self, wanted: Json, criterion: Criterion | None, phase: str) -> None:
        shown = f"Done when: {wanted['text']}"
        uid = criterion.uid if criterion else ""
        uid = uid or self._new(self._state.criteria, shown, text=wanted["text"], phase=phase)
        if wanted["status"] == "done" and not (criterion and criterion.evidence):
            said = f"{self._state.label(criterion)} is claimed" if criterion else ""
            self._change("criterion_met", uid, said, evidence=_claimed(wanted))

    def _task(self, wanted: Json, task: Task | None, phase: str) -> None:
        status = wanted["status"]
        if task is None:
            marks = [*wanted["tags"], {"todo": "", "done": "done, claimed"}.get(status, status)]
            shown = (wanted["group"] and f"{wanted['group']}: ") + wanted["text"]
            shown += "".join(f" ({mark})" for mark in marks if mark)
            fields = {key: wanted[key] for key in ("text", "group", "tags")}
            uid, said = self._new(self._state.tasks, shown, phase=phase, **fields), ""
        elif task.is_live and status not in ("todo", task.status) and task.status != "to_verify":
            uid, said = task.uid, f"{self._state.label(task)} is {status}: {task.text}"
        else:
            return
        proofs = _claimed(wanted) if status == "done" else []
        note = wanted["note"] or ("" if proofs else wanted["evidence"])
        if status != "todo" or note:
            self._change("task_status", uid, said, status=status, text=note, evidence=proofs)


def _claimed(wanted: Json) -> list[Json]:
    return [{"type": "imported", "text": wanted["evidence"], "checked": False}]
