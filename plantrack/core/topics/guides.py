"""Test guides: an agent writes the steps, and a person gives each its verdict."""

from __future__ import annotations

from typing import Any

from ..base.errors import Refusal
from ..base.text import one_line
from ..checkout.caller import Caller
from ..model import events
from ..model.entries import Guide
from ..model.state import Event, State, on
from .bugs import required_reason
from .commands import Reply, command, humans_only, line, listing, record


@on("testcheck")
def _switched(state: State, event: Event) -> None:
    state.testcheck = bool(event.get("enabled"))


@on("guide")
def _begun(state: State, event: Event) -> None:
    state.guides.add(event)


@on("step")
def _added(state: State, event: Event) -> None:
    step = state.steps.add(event)
    step.guide, step.expect = events.text(event, "guide"), events.text(event, "expect")
    guide = state.guides.get(step.guide)
    if guide:
        guide.steps, step.orphan = [*guide.steps, step.uid], guide.retracted


@on("check")
def _checked(state: State, event: Event) -> None:
    step = state.steps.get(events.text(event, "ref"))
    if step:
        step.verdict = events.choice(event, "verdict", ("ok", "ko"), step.verdict)
        step.reason, step.quote = events.text(event), events.text(event, "quote")


@command("testcheck on|off", prompt=True)
def testcheck(state: State, caller: Caller, choice: str) -> Reply:
    """Turn test guides on or off. Off hides the steps, and deletes nothing."""
    enabled = choice == "on"
    changed = [events.new("testcheck", enabled=enabled)] if enabled != state.testcheck else []
    return Reply(f"Test guides are {choice}.", changed)


@command("guide ID", mode="read", prompt=True, about=Guide)
def show_guide(state: State, caller: Caller, entry_id: str) -> Reply:
    """Show a test guide."""
    found = state.guides.find(entry_id)
    return Reply("\n".join(_lines(state, found)), data={"guide": _record(state, found)})


@command("guide TITLE...", prompt=True)
def guide(state: State, caller: Caller, title: str) -> Reply:
    """Begin a test guide."""
    _require_on(state)
    event = events.new("guide", id=state.guides.next_id(), text=title)
    how = f"{caller.cli} step {event['id']} ACTION --expect RESULT"
    return Reply(f"Guide {event['id']} begun: {one_line(title)}\nAdd steps with: {how}", [event])


@command("guides", mode="read")
def guides(state: State, caller: Caller) -> Reply:
    """List the test guides, with their steps."""
    found = state.guides.live()
    lines = [text for one in found for text in _lines(state, one)]
    return listing("guides", lines, [_record(state, one) for one in found], "No test guide.")


@command("step GUIDE TEXT... [--expect|--attendu RESULT...]", prompt=True)
def step(state: State, caller: Caller, guide: str, text: str, expect: str = "") -> Reply:
    """Add a step to a guide: one action, and what it should show."""
    _require_on(state)
    within = state.guides.find(guide)
    event = events.new("step", id=state.steps.next_id(), guide=within.uid, text=text, expect=expect)
    return Reply(f"Step {event['id']} added to {state.label(within)}: {one_line(text)}", [event])


@command("check STEP ok|ko [REASON...] [-m|--why WHY...] [--from|--de QUOTE...]", prompt=True)
def check(
    state: State,
    caller: Caller,
    step: str,
    choice: str,
    reason: str = "",
    why: str = "",
    quote: str = "",
) -> Reply:
    """Give a step its verdict. An agent may only relay a person's, quoted with --from."""
    if not quote:
        what = "give a verdict (an agent relays theirs with --from QUOTE)"
        humans_only(caller, what, f"check {step} {choice}")
    _require_on(state)
    found = state.steps.find(step)
    if choice == "ko" or reason:
        why = required_reason(reason, why, f"check {step} ko")
    event = events.new("check", ref=found.uid, verdict=choice, text=why, quote=quote)
    return Reply(f"Step {state.label(found)} is {choice}: {one_line(found.text)}", [event])


def _require_on(state: State) -> None:
    if not state.testcheck:
        raise Refusal("Test guides are off.", command="testcheck on")


def _lines(state: State, guide: Guide) -> list[str]:
    lines = [line(state, guide)]
    for one in state.steps.some(guide.steps):
        details = (("expect", one.expect), ("why", one.reason), ("relayed", one.quote))
        more = "".join(f" | {name}: {one_line(value)}" for name, value in details if value)
        lines.append(f"  {line(state, one, one.verdict or 'unchecked')}{more}")
    return lines


def _record(state: State, guide: Guide) -> dict[str, Any]:
    keys = ("expect", "verdict", "reason", "quote")
    steps = [
        record(state, one, **{key: getattr(one, key) or None for key in keys})
        for one in state.steps.some(guide.steps)
    ]
    return record(state, guide, steps=steps)
