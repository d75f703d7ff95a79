"""Threads of work: one is active in a checkout, and the others are parked with a note."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..base.errors import Refusal
from ..base.text import one_line
from ..checkout import activity
from ..checkout.caller import Caller
from ..checkout.repo import Repo
from ..model import events
from ..model.entries import Task, Thread
from ..model.state import Event, State, on
from .commands import Reply, command, label_of, line, listing, record

MOST_OPEN = 3


@on("thread")
def _opened(state: State, event: Event) -> None:
    thread = state.threads.add(event)
    thread.task = events.text(event, "task")
    _activate(state, thread, event)


@on("focus")
def _resumed(state: State, event: Event) -> None:
    thread = state.threads.get(events.text(event, "ref"))
    if thread:
        _activate(state, thread, event)


def _activate(state: State, thread: Thread, event: Event) -> None:
    """Make a thread the active one in the event's checkout, owned by whoever took it up."""
    checkout = events.text(event, "checkout")
    thread.status, thread.owner = "open", events.text(event, "owner")
    thread.clone = checkout.partition("/")[0]
    state.active[checkout] = thread.uid


@on("park", "close", "thread_work")
def _left(state: State, event: Event) -> None:
    thread = state.threads.get(events.text(event, "ref"))
    if thread is None:
        return
    for path in events.texts(event, "files"):
        thread.touched[path] = thread.touched.pop(path, None)
    thread.commits += events.texts(event, "commits")
    if event["kind"] == "thread_work":
        return
    if event["kind"] == "park":
        thread.status, thread.note, thread.parked_ts = "parked", events.text(event), event["ts"]
    else:
        thread.status = "closed"
    state.active = {key: uid for key, uid in state.active.items() if uid != thread.uid}


def _with_trails(repo: Repo, caller: Caller, arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments plus `trails`: the files and commits that the hooks noted for each active
    thread."""
    from ..base.files import names_in

    uids = [name.removesuffix(".jsonl") for name in names_in(repo.in_local("threads"))]
    trails = {
        uid: {f"{key}s": activity.trail(repo, uid, key) for key in ("file", "commit")}
        for uid in uids
    }
    return {**arguments, "trails": trails}


@command("focus TITLE|ID...", prompt=True)
def focus(state: State, caller: Caller, title: str) -> Reply:
    """Open a thread of work, or resume one. A task's id opens a thread for that task."""
    own = state.own_threads(caller)
    task = state.tasks.find(title) if Task.is_id(title) else None
    thread = _meant(state, own, title, task)
    active = state.active_thread(caller)
    if active and active is thread:
        return Reply(f"{line(state, active)} is already active.")
    if active:
        raise Refusal(
            f"{line(state, active)} is still active.",
            "Park it with a note that says where it stands, or close it.",
            command="park NOTE",
        )
    if thread not in own and len(own) >= MOST_OPEN:
        lines = [f"  {line(state, one, one.status)}" for one in own]
        raise Refusal(
            "\n".join([f"You already have {len(own)} open threads:", *lines]),
            "Resume one of them, or close one.",
            command=f"close {state.label(own[0])}",
        )
    place = {"checkout": caller.checkout, "owner": caller.email}
    started = []
    if task and task.status == "todo":
        from .plans import phase_started

        started = [events.new("task_status", ref=task.uid, status="in_progress")]
        started += phase_started(state, task)
    if thread:
        return _resume(state, thread, [events.new("focus", ref=thread.uid, **place), *started])
    title = task.text if task else title
    opened = events.new(
        "thread", id=state.threads.next_id(), text=title, task=task and task.uid, **place
    )
    return Reply(f"Thread {opened['id']} is active: {one_line(title)}", [opened, *started])


def _meant(state: State, own: list[Thread], title: str, task: Task | None) -> Thread | None:
    if Thread.is_id(title):
        return state.threads.find(title)
    for thread in own:
        if thread.task == task.uid if task else thread.text.casefold() == title.casefold():
            return thread
    return None


def _resume(state: State, thread: Thread, batch: list[Event]) -> Reply:
    lines = [f"Thread {state.label(thread)} is active again: {one_line(thread.text)}"]
    if thread.note:
        lines.append(f"Where it stood: {one_line(thread.note)}")
    if thread.files:
        lines.append(f"Files: {one_line(', '.join(thread.files[-8:]))}")
    reply = Reply("\n".join(lines), batch)
    reply.activity = {"kind": "thread_resumed", "thread": thread.uid}
    return reply


@command("park [NOTE...]", prompt=True, prepare=_with_trails)
def park(
    state: State, caller: Caller, note: str = "", trails: dict[str, Any] | None = None
) -> Reply:
    """Set the active thread aside. The note, which says where it stands, is required."""
    thread = _active(state, caller)
    if not note:
        raise Refusal("Parking needs a note: it is how the work is picked up.", command="park NOTE")
    name = state.label(thread)
    event = events.new("park", ref=thread.uid, text=note, **(trails or {}).get(thread.uid, {}))
    return Reply(f"Thread {name} is parked. To resume: {caller.cli} focus {name}", [event])


@command("close [ID]", prompt=True, prepare=_with_trails)
def close(
    state: State, caller: Caller, entry_id: str = "", trails: dict[str, Any] | None = None
) -> Reply:
    """Close the active thread, or another by its id."""
    thread = state.threads.find(entry_id) if entry_id else _active(state, caller)
    if not thread.is_open:
        return Reply(f"Thread {state.label(thread)} is already closed.")
    event = events.new("close", ref=thread.uid, **(trails or {}).get(thread.uid, {}))
    return Reply(f"Thread {state.label(thread)} is closed: {one_line(thread.text)}", [event])


def _active(state: State, caller: Caller) -> Thread:
    thread = state.active_thread(caller)
    if thread is None:
        raise Refusal("No thread is active in this checkout.", command="focus TITLE")
    return thread


@command("threads [--all]", mode="read", prepare=_with_trails)
def threads(
    state: State, caller: Caller, everything: bool = False, trails: dict[str, Any] | None = None
) -> Reply:
    """List the open threads, other people's too."""
    active, own = state.active_thread(caller), state.own_threads(caller)
    lines, records = [], []
    for thread in state.threads if everything else state.threads.live():
        status = "active" if thread is active else thread.status
        whose = thread.owner if thread.is_live and thread not in own else ""
        lines.append(line(state, thread, status, one_line(whose)))
        trail = (trails or {}).get(thread.uid, {})
        touched = _joined(thread.files, trail.get("files", []))
        commits = _joined(thread.commits, trail.get("commits", []))
        for name, value in (("note", thread.note), ("files", ", ".join(touched[-8:]))):
            lines += [f"  {name}: {one_line(value)}"] if value else []
        fields = {"note": thread.note or None, "owner": thread.owner or None, "files": touched}
        task = label_of(state, thread.task)
        records.append(record(state, thread, status=status, **fields, commits=commits, task=task))
    return listing("threads", lines, records, "No open thread.")


def _joined(stored: Sequence[str], recent: list[str]) -> list[str]:
    return list(dict.fromkeys(reversed([*stored, *recent])))[::-1]
