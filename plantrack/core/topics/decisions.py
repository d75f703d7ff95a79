"""Decisions, which bind; pitfalls, which warn; and questions, which wait for a person."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..base.errors import Refusal
from ..base.text import one_line
from ..checkout.caller import Caller
from ..checkout.repo import Repo
from ..model import events
from ..model.entries import Decision, Pitfall
from ..model.state import Event, State, on
from . import pins, rivals
from .commands import Reply, command, humans_only, label_of, line, listing, record, signature

_LIKE_SHOWN = 3


@on("decision")
def _decided(state: State, event: Event) -> None:
    decision = state.decisions.add(event)
    _note_touches(state, decision, event)
    old = state.decisions.get(events.text(event, "supersedes"))
    if old and old is not decision:
        decision.supersedes = old.uid
        old.superseded_by = [*old.superseded_by, decision.uid]
    if event.get("pinned"):
        decision.pinned_by = decision.by
    if shown := events.texts(event, "resembles"):
        decision.resembles = shown
    phase = state.phases.get(events.text(event, "phase"))
    if phase:
        decision.phase = phase.uid
        phase.decisions = [*phase.decisions, decision.uid]


@on("supersede")
def _superseded(state: State, event: Event) -> None:
    new, old = (state.decisions.get(events.text(event, key)) for key in ("ref", "supersedes"))
    # If two people each superseded the other's decision, the first event wins.
    if new and old and new is not old and new.is_live:
        new.also_supersedes = [*new.also_supersedes, old.uid]
        new.pinned_by = new.pinned_by or old.pinned_by
        old.superseded_by = [*old.superseded_by, new.uid]


@on("pitfall")
def _warned(state: State, event: Event) -> None:
    pitfall = state.pitfalls.add(event)
    _note_touches(state, pitfall, event)
    if errors := [one for one in events.texts(event, "errors") if one.strip()]:
        pitfall.errors, state.hinting = errors, [*state.hinting, pitfall.uid]
    bug = state.bugs.get(events.text(event, "until"))
    if bug:
        pitfall.until, pitfall.lapsed = bug.uid, not bug.is_live
        bug.pitfalls = [*bug.pitfalls, pitfall.uid]


def _note_touches(state: State, entry: Decision | Pitfall, event: Event) -> None:
    touches = events.texts(event, "touches")
    if touches:
        entry.touches = touches
        state.touching.append(entry.uid)


@on("pitfall_closed")
def _closed(state: State, event: Event) -> None:
    pitfall = state.pitfalls.get(events.text(event, "ref"))
    if pitfall:
        pitfall.closed = True


@on("question")
def _asked(state: State, event: Event) -> None:
    state.questions.add(event)


@on("answer", "question_duplicate")
def _answered(state: State, event: Event) -> None:
    question = state.questions.get(events.text(event, "ref"))
    if question:
        question.settled, question.answer = True, events.text(event) or question.answer


def _from_the_root(repo: Repo, caller: Caller, arguments: dict[str, Any]) -> dict[str, Any]:
    if "touches" in arguments:
        from ..checkout import touches

        arguments["touches"] = touches.as_stored(repo, arguments["touches"])
    return arguments


@command(
    "decide TEXT... [--pin] [--supersedes ID] [--touches PATH]... [--phase ID]",
    prompt=True,
    prepare=_from_the_root,
)
def decide(
    state: State,
    caller: Caller,
    text: str,
    supersedes: str = "",
    touches: Sequence[str] = (),
    phase: str = "",
    pin: bool = False,
) -> Reply:
    """Record a decision. It binds every later session."""
    old = state.decisions.find(supersedes) if supersedes else None
    if old and old.superseded_by:
        latest = label_of(state, old.superseded_by[-1])
        raise Refusal(
            f"{state.label(old)} was already superseded by {latest}.",
            command=f"decide TEXT --supersedes {latest}",
        )
    if old and "human" in (old.by, old.pinned_by):
        instead = f"decide TEXT --supersedes {state.label(old)}"
        humans_only(caller, "supersede a person's decision", instead)
    made = _already_made(state, text, old) if old else None
    if old and made:
        return _replace(state, old, made, pin)
    pin = pin or bool(old and old.pinned_by)
    if pin:
        pins.refuse_if_spent(state, text, but=old)
    like = [one for one in rivals.resembling(state, text) if one is not old]
    within = state.phases.find(phase) if phase else state.current_phase()
    event = events.new(
        "decision",
        id=state.decisions.next_id(),
        text=text,
        supersedes=old and old.uid,
        touches=list(touches),
        phase=within and within.uid,
        pinned=pin or None,
        resembles=[one.uid for one in like[:20]],
    )
    replaces = f", in place of {state.label(old)}" if old else ""
    done = "recorded and pinned" if pin else "recorded"
    lines = [f"Decision {event['id']} {done}{replaces}: {one_line(text)}"]
    for one in like[:_LIKE_SHOWN]:
        lines.append(f"It resembles {one_line(line(state, one), 200)}{signature(one)}")
    if like:
        typed = f"decide {event['id']} --supersedes {state.label(like[0])}"
        lines.append(f"Both bind. If the new one replaces it: {caller.cli} {typed}")
    return Reply("\n".join(lines), [event])


def _already_made(state: State, text: str, old: Decision) -> Decision | None:
    """The existing decision that a text names, by its id or its exact words. None if there is
    none."""
    if Decision.is_id(text):
        return state.decisions.find(text)
    return next(
        (one for one in rivals.in_force(state) if one.text == text and one is not old), None
    )


def _replace(state: State, old: Decision, new: Decision, pin: bool) -> Reply:
    if new is old or not new.is_open:
        raise Refusal(f"{state.label(new)} cannot replace {state.label(old)}.", command="decisions")
    if (pin or old.pinned_by) and not new.pinned_by:
        pins.refuse_if_spent(state, new.text, but=old)
    batch = [events.new("supersede", ref=new.uid, supersedes=old.uid)]
    batch += [events.new("pin", ref=new.uid)] if pin and not new.pinned_by else []
    return Reply(f"{state.label(new)} replaces {state.label(old)}: {one_line(new.text)}", batch)


@command("decisions [--all]", mode="read")
def decisions(state: State, caller: Caller, everything: bool = False) -> Reply:
    """List the decisions in force."""
    lines, records, like = [], [], dict[str, list[str]]()
    for old, new in rivals.possible_conflicts(state):
        like.setdefault(new.uid, []).append(state.label(old))
    for one in state.decisions if everything else state.decisions.live():
        successor = label_of(state, one.superseded_by[-1]) if one.superseded_by else None
        pinned, others = bool(one.pinned_by) and one.is_live, like.get(one.uid, [])
        marks = (
            f"superseded by {successor}" if successor else ("pinned" if pinned else ""),
            f"resembles {' and '.join(others[:_LIKE_SHOWN])}" if others else "",
        )
        lines.append(line(state, one, *marks) + _at(one) + signature(one))
        more = {"superseded_by": successor, "pinned": pinned, "resembles": others}
        records.append(record(state, one, touches=list(one.touches), **more))
    return listing("decisions", lines, records, "No decision yet.")


@command("pitfall close ID [REASON...] [-m|--why WHY...]", prompt=True, about=Pitfall)
def close_pitfall(
    state: State, caller: Caller, entry_id: str, reason: str = "", why: str = ""
) -> Reply:
    """Close a pitfall that no longer holds."""
    pitfall = state.pitfalls.find(entry_id)
    if pitfall.closed:
        return Reply(f"{state.label(pitfall)} is already closed.")
    event = events.new("pitfall_closed", ref=pitfall.uid, text=why or reason)
    return Reply(f"{state.label(pitfall)} is closed.", [event])


@command(
    "pitfall TEXT... [--touches PATH]... [--until BUG]",
    prompt=True,
    aliases=("piege", "piège"),
    prepare=_from_the_root,
)
def pitfall(
    state: State, caller: Caller, text: str, touches: Sequence[str] = (), until: str = ""
) -> Reply:
    """Note a technical trap, for good or until a bug is settled."""
    bug = state.bugs.find(until).uid if until else ""
    event = events.new(
        "pitfall", id=state.pitfalls.next_id(), text=text, touches=list(touches), until=bug
    )
    return Reply(f"Pitfall {event['id']} noted: {one_line(text)}", [event])


@command("pitfalls [--all]", mode="read")
def pitfalls(state: State, caller: Caller, everything: bool = False) -> Reply:
    """List the open pitfalls."""
    lines, records = [], []
    for one in state.pitfalls if everything else state.pitfalls.live():
        until = label_of(state, one.until)
        mark = "closed" if not one.is_open else f"until {until}" if until else ""
        lines.append(line(state, one, mark) + _at(one) + signature(one))
        records.append(record(state, one, open=one.is_open, touches=list(one.touches), until=until))
    return listing("pitfalls", lines, records, "No open pitfall.")


def _at(entry: Decision | Pitfall) -> str:
    return f" (touches {one_line(', '.join(entry.touches))})" if entry.touches else ""


@command("question TEXT...", prompt=True)
def question(state: State, caller: Caller, text: str) -> Reply:
    """Ask a question, to be recalled until a person answers it."""
    event = events.new("question", id=state.questions.next_id(), text=text)
    return Reply(f"Question {event['id']} noted: {one_line(text)}", [event])


@command("answer ID TEXT...", prompt=True, human_only=True)
def answer(state: State, caller: Caller, entry_id: str, text: str) -> Reply:
    """Answer a question."""
    asked = state.questions.find(entry_id)
    event = events.new("answer", ref=asked.uid, text=text)
    return Reply(f"{state.label(asked)} is answered: {one_line(text)}", [event])


@command("questions [--all]", mode="read")
def questions(state: State, caller: Caller, everything: bool = False) -> Reply:
    """List the questions that wait; with --all, the answers too."""
    found = list(state.questions) if everything else state.questions.live()
    lines = [
        line(state, one) + (one.answer and f" -> {one_line(one.answer)}") + signature(one)
        for one in found
    ]
    records = [record(state, one, answer=one.answer or None) for one in found]
    return listing("questions", lines, records, "No question waits for an answer.")
