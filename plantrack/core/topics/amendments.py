"""Amend or retract an entry. Both are new events: nothing is ever deleted."""

from __future__ import annotations

from ..base.errors import Refusal
from ..base.text import one_line
from ..checkout.caller import Caller
from ..model import events
from ..model.entries import Bug, Decision, Fix, Gate, Guard, Guide
from ..model.entry_table import Entry
from ..model.state import Event, State, on
from .bugs import required_reason, settle_pitfalls
from .commands import Reply, command, humans_only


@on("amend")
def _amended(state: State, event: Event) -> None:
    entry = state.entry(events.text(event, "ref"))
    if entry and events.text(event):
        entry.former, entry.text = [*entry.former, entry.text], events.text(event)
        # The words are now a person's, and an agent may no longer change them.
        if event.get("by") != "agent":
            entry.by = "human"


@on("retract")
def _retracted(state: State, event: Event) -> None:
    entry = state.entry(events.text(event, "ref"))
    if entry is None:
        return
    entry.retracted = True
    if isinstance(entry, Bug):
        settle_pitfalls(state, entry)
    elif isinstance(entry, Guide):
        for step in state.steps.some(entry.steps):
            step.orphan = True
    elif isinstance(entry, Decision):
        # Restore the decisions that it replaced, unless it was itself replaced since.
        for old in state.decisions.some([entry.supersedes, *entry.also_supersedes]):
            others = [uid for uid in old.superseded_by if uid != entry.uid]
            old.superseded_by = [*others, *entry.superseded_by]
        for successor in state.decisions.some(entry.superseded_by):
            successor.supersedes = entry.supersedes


@command("amend ID TEXT...", prompt=True)
def amend(state: State, caller: Caller, entry_id: str, text: str) -> Reply:
    """Reword an entry. The old text stays in the log."""
    entry = _changeable(state, caller, entry_id, f"amend {entry_id} TEXT")
    event = events.new("amend", ref=entry.uid, text=text)
    return Reply(f"{state.label(entry)} now reads: {one_line(text)}", [event])


@command("retract ID [REASON...] [-m|--why WHY...]", prompt=True)
def retract(state: State, caller: Caller, entry_id: str, reason: str = "", why: str = "") -> Reply:
    """Withdraw an entry that was a mistake. It stays in the log."""
    entry = _changeable(state, caller, entry_id, f"retract {entry_id} -m WHY")
    why = required_reason(reason, why, f"retract {entry_id}")
    event = events.new("retract", ref=entry.uid, text=why)
    return Reply(f"{state.label(entry)} is retracted: {one_line(entry.text)}", [event])


def _changeable(state: State, caller: Caller, entry_id: str, instead: str) -> Entry:
    entry = state.find(entry_id)
    if isinstance(entry, Fix):
        raise Refusal(f"{entry_id} is a fix of the retro.", command=f"retro undo {entry_id}")
    if entry.by == "human" or isinstance(entry, (Guard, Gate)):
        humans_only(caller, "change what a person wrote", instead)
    if getattr(entry, "pinned_by", "") == "human":
        humans_only(caller, "change what a person pinned", instead)
    if any(getattr(entry, mark, "") for mark in ("rejected", "rejections", "verdict")):
        humans_only(caller, "change what a person has judged", instead)
    return entry
