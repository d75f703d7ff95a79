"""Pinned decisions, which never leave the block, and so share a budget."""

from __future__ import annotations

from ..base.errors import Refusal
from ..base.text import one_line
from ..checkout.caller import Caller
from ..model import events
from ..model.entries import Decision
from ..model.entry_table import URGENT
from ..model.state import Event, State, on
from .commands import Reply, command, humans_only, line

BUDGET = 1000  # characters, a third of the block
AROUND = 15  # the characters that a line takes besides its text


def pinned(state: State) -> list[Decision]:
    return list(state.decisions.newest(URGENT))[::-1] if state.decisions.count(URGENT) else []


def cost(text: str) -> int:
    return len(one_line(text)) + AROUND


def room(state: State, but: Decision | None = None) -> int:
    return BUDGET - sum(cost(one.text) for one in pinned(state) if one is not but)


def refuse_if_spent(state: State, text: str, but: Decision | None = None) -> None:
    if cost(text) > room(state, but):
        left = max(room(state, but) - AROUND, 0)
        head = (
            f"The budget of pins is spent: this one has {cost(text) - AROUND:,} characters, and "
            f"{left:,} of {BUDGET:,} are left. Nothing was saved."
        )
        raise Refusal(
            "\n".join([head, *(f"  {one_line(line(state, one), 90)}" for one in pinned(state))]),
            "Shorten it, do without the pin, or free some room with `unpin ID`.",
        )


@on("pin", "unpin")
def _changed(state: State, event: Event) -> None:
    decision = state.decisions.get(events.text(event, "ref"))
    if decision:
        by = "agent" if event.get("by") == "agent" else "human"
        decision.pinned_by = by if event["kind"] == "pin" else ""


@command("pin ID", prompt=True)
def pin(state: State, caller: Caller, entry_id: str) -> Reply:
    """Keep a decision in the block, however many others follow."""
    decision = state.decisions.find(entry_id)
    name = state.label(decision)
    if not decision.is_open:
        raise Refusal(f"{name} was superseded.", command="decisions")
    if decision.pinned_by in ("human", caller.by):
        return Reply(f"{name} is already pinned.")
    refuse_if_spent(state, decision.text, but=decision)
    return Reply(
        f"{name} is pinned: {one_line(decision.text)}", [events.new("pin", ref=decision.uid)]
    )


@command("unpin ID", prompt=True)
def unpin(state: State, caller: Caller, entry_id: str) -> Reply:
    """Take a decision's pin away. It still binds."""
    decision = state.decisions.find(entry_id)
    name = state.label(decision)
    if not decision.pinned_by:
        return Reply(f"{name} is not pinned.")
    if decision.pinned_by == "human":
        humans_only(caller, "take away a person's pin", f"unpin {name}")
    return Reply(f"{name} is no longer pinned.", [events.new("unpin", ref=decision.uid)])
