"""What a retro leaves in the journal: accepted fixes, and guards that the hooks enforce."""

from __future__ import annotations

from ..base.text import one_line
from ..checkout.caller import Caller
from ..model import events
from ..model.state import Event, State, on
from .commands import Reply, command, line, listing, record


@on("fix")
def _accepted(state: State, event: Event) -> None:
    state.fixes.add(event).data = events.mapping(event, "data")


@on("fix_undone")
def _undone(state: State, event: Event) -> None:
    fix = state.fixes.get(events.text(event, "ref"))
    if fix:
        fix.undone_ts = event["ts"]


@on("guard")
def _guarded(state: State, event: Event) -> None:
    guard = state.guards.add(event)
    guard.pattern, guard.text = events.mapping(event, "pattern"), events.text(event, "message")


@command("guards", mode="read")
def guards(state: State, caller: Caller) -> Reply:
    """List the guards that stop an agent's tool calls."""
    from ..base.guard_patterns import describe

    found = state.guards.live()
    lines = [line(state, one, one_line(describe(one.pattern))) for one in found]
    lines += [f"To lift one: {caller.cli} retract ID -m WHY"] if found else []
    records = [record(state, one, pattern=dict(one.pattern)) for one in found]
    return listing("guards", lines, records, "No guard. A retro proposes them.")
