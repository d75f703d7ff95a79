"""Checkpoints: where the work stands, for a warm restart."""

from __future__ import annotations

from ..base.text import one_line
from ..checkout.caller import Caller
from ..model import events
from ..model.state import Event, State, on
from .commands import Reply, command


@on("checkpoint")
def _marked(state: State, event: Event) -> None:
    checkpoint = state.checkpoints.add(event)
    checkpoint.thread = events.text(event, "thread")
    state.checkpoint_at[events.text(event, "checkout")] = checkpoint.uid


def checkpoint_event(state: State, caller: Caller, note: str) -> Event:
    thread = state.active_thread(caller)
    return events.new(
        "checkpoint",
        id=state.checkpoints.next_id(),
        text=note,
        checkout=caller.checkout,
        thread=thread and thread.uid,
    )


@command("checkpoint NOTE...", prompt=True)
def checkpoint(state: State, caller: Caller, note: str) -> Reply:
    """Say where the work stands, for a warm restart after a compaction or tomorrow."""
    event = checkpoint_event(state, caller, note)
    return Reply(f"Checkpoint {event['id']} saved: {one_line(note)}", [event])
