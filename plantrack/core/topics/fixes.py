"""What a retro leaves in the journal: its accepted fixes."""

from __future__ import annotations

from ..model import events
from ..model.state import Event, State, on


@on("fix")
def _accepted(state: State, event: Event) -> None:
    state.fixes.add(event).data = events.mapping(event, "data")


@on("fix_undone")
def _undone(state: State, event: Event) -> None:
    fix = state.fixes.get(events.text(event, "ref"))
    if fix:
        fix.undone_ts = event["ts"]


@on("fix_counts")
def _counted(state: State, event: Event) -> None:
    fix = state.fixes.get(events.text(event, "ref"))
    if fix:
        shared = {**events.mapping(event, "counts"), "author": events.text(event, "author")}
        fix.counts = {**fix.counts, events.text(event, "clone"): shared}
