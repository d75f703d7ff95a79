"""Bugs, the attempts at fixing them, and a person's verdict on each fix."""

from __future__ import annotations

from typing import Any

from ..base.errors import Refusal
from ..base.text import one_line
from ..checkout.caller import Caller
from ..model import events
from ..model.entries import Attempt, Bug
from ..model.state import Event, State, on
from .commands import Reply, command, humans_only, line, listing, record, signature

STATUSES = ("open", "in_progress", "to_verify", "validated", "wont_fix")
SEVERITIES = ("blocker", "high", "normal", "low")
TOO_SIMILAR = 0.85


@on("bug")
def _opened(state: State, event: Event) -> None:
    bug = state.bugs.add(event)
    bug.severity = events.choice(event, "severity", SEVERITIES, "normal")
    bug.thread = events.text(event, "thread")


@on("bug_status")
def _moved(state: State, event: Event) -> None:
    bug = state.bugs.get(events.text(event, "ref"))
    if bug is None:
        return
    bug.status = events.choice(event, "status", STATUSES, bug.status)
    bug.reason = events.text(event)
    if event.get("rejected"):
        bug.rejections = [*bug.rejections, bug.reason]
        # The event names its attempt, because a merge may put a later attempt before it.
        judged = bug.attempts[-1:] if event.get("legacy") else [events.text(event, "attempt")]
        for attempt in state.attempts.some(judged):
            attempt.rejected = bug.reason
    settle_pitfalls(state, bug)


def settle_pitfalls(state: State, bug: Bug) -> None:
    for pitfall in state.pitfalls.some(bug.pitfalls):
        pitfall.lapsed = not bug.is_live


@on("attempt")
def _attempted(state: State, event: Event) -> None:
    attempt = state.attempts.add(event)
    attempt.bug, attempt.differs = events.text(event, "bug"), events.text(event, "differs")
    bug = state.bugs.get(attempt.bug)
    if bug:
        bug.attempts = [*bug.attempts, attempt.uid]


def opening(state: State, caller: Caller, text: str, severity: str = "normal") -> Event:
    thread = state.active_thread(caller)
    return events.new(
        "bug", id=state.bugs.next_id(), text=text, severity=severity, thread=thread and thread.uid
    )


@command(
    "bug ID open|in_progress|to_verify|wont_fix|validated [-m|--why WHY...]",
    prompt=True,
    about=Bug,
)
def move_bug(state: State, caller: Caller, entry_id: str, choice: str, why: str = "") -> Reply:
    """Change a bug's status. wont_fix is a person's call, and needs a reason."""
    bug = state.bugs.find(entry_id)
    name = state.label(bug)
    if choice == "validated":
        return verify(state, caller, entry_id)
    if choice == "wont_fix":
        humans_only(caller, "give up on a bug", f"bug {name} wont_fix -m WHY")
        if not why:
            raise Refusal("wont_fix needs a reason.", command=f"bug {name} wont_fix -m WHY")
    if not bug.is_open:
        humans_only(caller, f"reopen {name}, which is {bug.status}", f"bug {name} open")
    if bug.status == choice:
        return Reply(f"{name} is already {choice}.")
    waits = " It now waits for a person's verdict." if choice == "to_verify" else ""
    moved = events.new("bug_status", ref=bug.uid, status=choice, text=why)
    return Reply(f"{name} is {choice}.{waits}", [moved])


@command("bug TEXT... [--low] [--high] [--blocker]", prompt=True)
def open_bug(state: State, caller: Caller, text: str, **severities: bool) -> Reply:
    """Note a bug, to be recalled at every session until a person verifies its fix."""
    if len(severities) > 1:
        raise Refusal("A bug has one severity: --low, --high or --blocker.", status=2)
    severity = next(iter(severities), "normal")
    event = opening(state, caller, text, severity)
    mark = "" if severity == "normal" else f" [{severity}]"
    lines = [f"Bug {event['id']}{mark} noted: {one_line(text)}"]
    first, *rest = text.split() or [""]
    if Bug.is_id(first) and 0 < len(rest) <= 2:
        lines += [
            f"That is a new bug, and {first} has not changed. If you meant its status:",
            f"  {caller.cli} retract {event['id']} -m mistake",
            f"  {caller.cli} bug {first} open|in_progress|to_verify",
        ]
    return Reply("\n".join(lines), [event])


@command("attempt ID HYPOTHESIS... [--differs WHY...]")
def attempt(
    state: State, caller: Caller, entry_id: str, hypothesis: str, differs: str = ""
) -> Reply:
    """Say what you will try on a bug. What was already tried is refused."""
    from ..base.similarity import similarity

    bug = state.bugs.find(entry_id)
    name = state.label(bug)
    if not bug.is_open:
        raise Refusal(f"{name} is {bug.status}: nothing to fix.", command=f"bug {name} open")
    earlier = attempts_of(state, bug)
    history = ["Tried before:", *_history(state, bug)] if earlier or bug.rejections else []
    scores = [similarity(hypothesis, one.text) for one in earlier]
    if not differs and scores and max(scores) > TOO_SIMILAR:
        twin = state.label(earlier[scores.index(max(scores))])
        refusal = Refusal(
            "\n".join([f"Already tried: this is {max(scores):.0%} like {twin}.", *history]),
            "Try another cause, or say what is new with --differs WHY.",
        )
        refusal.activity = {"kind": "attempt_refused", "bug": bug.uid, "id": name}
        raise refusal
    event = events.new(
        "attempt", id=state.attempts.next_id(), bug=bug.uid, text=hypothesis, differs=differs
    )
    said = f"Attempt {event['id']} on {name} noted. Once fixed: {caller.cli} bug {name} to_verify"
    return Reply("\n".join([said, *history]), [event])


@command("attempts ID", mode="read")
def attempts(state: State, caller: Caller, entry_id: str) -> Reply:
    """Show what was tried on a bug, and why each fix was rejected."""
    bug = state.bugs.find(entry_id)
    lines = _history(state, bug) or ["  Nothing was tried yet."]
    found = _record(state, bug)
    data = {"bug": found["id"], "attempts": found["attempts"], "rejections": found["rejections"]}
    return Reply("\n".join([_line(state, bug), *lines]), data=data)


@command("verify ID", prompt=True, human_only=True)
def verify(state: State, caller: Caller, entry_id: str) -> Reply:
    """Confirm that a bug is fixed."""
    humans_only(caller, "confirm a fix", f"verify {entry_id}")
    bug = _awaiting_verdict(state, entry_id)
    verdict = events.new("bug_status", ref=bug.uid, status="validated")
    return Reply(f"{state.label(bug)} is validated: {one_line(bug.text)}", [verdict])


@command("reject ID [REASON...] [-m|--why WHY...]", prompt=True, human_only=True)
def reject(state: State, caller: Caller, entry_id: str, reason: str = "", why: str = "") -> Reply:
    """Turn a fix down. The reason stays with the attempt, for every later session."""
    bug = _awaiting_verdict(state, entry_id)
    name, why = state.label(bug), required_reason(reason, why, f"reject {entry_id}")
    last = [one.uid for one in attempts_of(state, bug)[-1:] if not one.rejected]
    verdict = events.new(
        "bug_status", ref=bug.uid, status="open", rejected=True, text=why, attempt="".join(last)
    )
    return Reply(f"{name} is open again: {one_line(why)}", [verdict])


@command("bugs [--all]", mode="read")
def bugs(state: State, caller: Caller, everything: bool = False) -> Reply:
    """List the open bugs, with their attempts."""
    found = list(state.bugs) if everything else state.bugs.live()
    found.sort(key=lambda bug: bug.severity != "blocker")
    lines = [
        text
        for bug in found
        for text in (_line(state, bug) + signature(bug), *_history(state, bug))
    ]
    return listing("bugs", lines, [_record(state, bug) for bug in found], "No open bug.")


def required_reason(bare: str, flagged: str, call: str) -> str:
    """The reason given as plain text or after `-m`. Refuses if there is none. If there are both,
    the `-m` was a word of the text, and is put back."""
    if not bare and not flagged:
        raise Refusal("A reason is required.", command=f"{call} -m WHY")
    return " -m ".join(filter(None, [bare, flagged]))


def attempts_of(state: State, bug: Bug) -> list[Attempt]:
    return state.attempts.some(bug.attempts)


def loose_rejections(state: State, bug: Bug) -> list[str]:
    """The reasons for a bug's rejected fixes that have no recorded attempt."""
    attached = {one.rejected for one in attempts_of(state, bug)}
    return [reason for reason in bug.rejections if reason not in attached]


def _awaiting_verdict(state: State, entry_id: str) -> Bug:
    bug = state.bugs.find(entry_id)
    if bug.status != "to_verify":
        name = state.label(bug)
        raise Refusal(
            f"{name} is {bug.status}: no fix awaits a verdict.", command=f"bug {name} to_verify"
        )
    return bug


def _line(state: State, bug: Bug) -> str:
    reason = f" ({one_line(bug.reason)})" if bug.status == "wont_fix" else ""
    return line(state, bug, bug.status, "" if bug.severity == "normal" else bug.severity) + reason


def _history(state: State, bug: Bug) -> list[str]:
    lines = []
    for one in attempts_of(state, bug):
        differs = f" (differs: {one_line(one.differs)})" if one.differs else ""
        verdict = f" -> rejected: {one_line(one.rejected)}" if one.rejected else ""
        lines.append(f"  {line(state, one)}{differs}{verdict}")
    return lines + [
        f"  a fix was rejected: {one_line(why)}" for why in loose_rejections(state, bug)
    ]


def _record(state: State, bug: Bug) -> dict[str, Any]:
    tried = [
        record(state, one, differs=one.differs or None, rejected=one.rejected or None)
        for one in attempts_of(state, bug)
    ]
    fields = {"status": bug.status, "severity": bug.severity, "reason": bug.reason or None}
    return record(state, bug, **fields, attempts=tried, rejections=list(bug.rejections))
