"""The inbox: what a person throws in without deciding yet what it is."""

from __future__ import annotations

from ..base.errors import Refusal
from ..base.text import one_line
from ..checkout.caller import Caller
from ..model import events
from ..model.state import Event, State, on
from . import bugs
from .commands import Reply, command, line, listing, record, signature


@on("note")
def _noted(state: State, event: Event) -> None:
    state.notes.add(event)


@on("note_filed")
def _filed(state: State, event: Event) -> None:
    note = state.notes.get(events.text(event, "ref"))
    if note:
        note.filed = True


@command("note TEXT...", prompt=True, aliases=("btw",))
def note(state: State, caller: Caller, text: str) -> Reply:
    """Put an aside in the inbox, without leaving the thread."""
    event = events.new("note", id=state.notes.next_id(), text=text)
    return Reply(f"Note {event['id']} is in the inbox: {one_line(text)}", [event])


@command("inbox", mode="read", prompt=True)
def inbox(state: State, caller: Caller) -> Reply:
    """List the notes that wait to be filed."""
    found = state.notes.live()
    lines = [line(state, one) + signature(one) for one in found]
    lines += [f"To file one: {caller.cli} file ID bug|decision|pitfall|task"] if found else []
    return listing("notes", lines, [record(state, one) for one in found], "The inbox is empty.")


@command("file ID bug|decision|pitfall|piege|task", prompt=True)
def file(state: State, caller: Caller, entry_id: str, choice: str) -> Reply:
    """Turn a note of the inbox into a bug, a decision, a pitfall or a task."""
    noted = state.notes.find(entry_id)
    if noted.filed:
        raise Refusal(f"{state.label(noted)} is already filed.", command="inbox")
    kind = "pitfall" if choice == "piege" else choice
    if kind == "bug":
        made = bugs.opening(state, caller, noted.text)
    else:
        table = next(table for table in state.tables.values() if table.kind.noun == kind)
        phase = state.current_phase() if kind != "pitfall" else None
        made = events.new(kind, id=table.next_id(), text=noted.text, phase=phase and phase.uid)
    filed = events.new("note_filed", ref=noted.uid, entry=made["uid"])
    return Reply(
        f"{state.label(noted)} is now {kind} {made['id']}: {one_line(noted.text)}", [made, filed]
    )
