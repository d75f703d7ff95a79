"""What the hooks enforce: guards, which stop a call, and gates, which want a check first."""

from __future__ import annotations

from ..base import check_runs, guard_patterns, shell_words
from ..base.errors import Refusal
from ..base.text import one_line
from ..checkout.caller import Caller
from ..model import events
from ..model.entries import Gate, Guard
from ..model.state import Event, State, on
from .commands import Reply, command, line, listing, record

DONE = "done"
_LONGEST = 500


@on("guard")
def _guarded(state: State, event: Event) -> None:
    guard = state.guards.add(event)
    guard.pattern, guard.text = events.mapping(event, "pattern"), events.text(event, "message")


@on("gate")
def _gated(state: State, event: Event) -> None:
    gate = state.gates.add(event)
    gate.check, gate.before = events.text(event, "check"), events.text(event, "before")
    gate.text = events.text(event, "message")


def _pattern(typed: str, example: str) -> dict[str, list[str]]:
    pattern = guard_patterns.parse(typed) if len(typed) <= _LONGEST else None
    if pattern is None:
        raise Refusal(
            f"`{one_line(typed, 80)}` is not one plain command.",
            f"Give a program with its subcommands and options, and no pipe or `*`: {example}",
            status=2,
        )
    return pattern


def _added(event: Event, said: str) -> Reply:
    reply = Reply(said, [event])
    reply.then = ["retro", "backtest", event["id"]]
    return reply


@command("guard add [COMMAND...] [--path GLOB] [-m|--why WHY...]", prompt=True, human_only=True)
def add_guard(
    state: State, caller: Caller, command: str = "", path: str = "", why: str = ""
) -> Reply:
    """Stop the agent from running a command, or from editing the files that a glob matches."""
    example = 'guard add "git push --force" -m WHY'
    if bool(command) == bool(path):
        raise Refusal("Give a command, or --path.", f"For example: {example}", status=2)
    glob = path.replace("\\", "/").removeprefix("./")
    if path and (glob.startswith(("~", "../")) or not glob.strip("./") or len(glob) > _LONGEST):
        raise Refusal(f"{one_line(path, 80)} is no path inside the repository.", status=2)
    pattern = {"paths": [glob]} if path else _pattern(command, example)
    for guard in state.guards.live():
        if guard.pattern == pattern:
            return Reply(f"Guard {state.label(guard)} does that already.")
    what = f"edit `{glob}`" if path else f"run `{one_line(command)}`"
    message = why or f"Do not {what}."
    event = events.new("guard", id=state.guards.next_id(), pattern=pattern, message=message)
    return _added(event, f"Guard {event['id']} added: an agent cannot {what}.")


@command("gate add CHECK... [--before COMMAND...] [-m|--why WHY...]", prompt=True, human_only=True)
def add_gate(state: State, caller: Caller, check: str, before: str = "", why: str = "") -> Reply:
    """Have a check pass before the agent runs a command, or before it is `done`."""
    example = 'gate add "npm test" --before "git push"'
    if not before:
        raise Refusal("A gate needs --before, with a command or `done`.", example, status=2)
    calls = shell_words.calls(check[:_LONGEST])
    joins = {call.then for call in calls[:-1]}
    if len(check) > _LONGEST or not check_runs.parts(check) or joins - {"&&"} or "$" in check:
        raise Refusal(
            f"`{one_line(check, 80)}` is no check whose result can be watched.",
            "Give one command, or several joined by `&&`, with no pipe and no variable.",
            status=2,
        )
    check, before = one_line(check), DONE if before.lower() == DONE else one_line(before)
    if before != DONE and guard_patterns.matches(_pattern(before, example), check):
        raise Refusal(f"That gate would stop its own check, `{check}`.", status=2)
    for gate in state.gates.live():
        if (gate.check, gate.before) == (check, before):
            return Reply(f"Gate {state.label(gate)} does that already.")
    event = events.new("gate", id=state.gates.next_id(), check=check, before=before, message=why)
    when = "ends a turn that changed code" if before == DONE else f"runs `{before}`"
    return _added(event, f"Gate {event['id']} added: `{check}` must pass before an agent {when}.")


@command("guard remove ID [-m|--why WHY...]", prompt=True, human_only=True)
def remove_guard(state: State, caller: Caller, entry_id: str, why: str = "") -> Reply:
    """Lift a guard or a gate."""
    entry = state.find(entry_id)
    if not isinstance(entry, (Guard, Gate)):
        raise Refusal(f"{entry_id} is neither a guard nor a gate.", command="guards")
    event = events.new("retract", ref=entry.uid, text=why or "removed")
    return Reply(f"{entry.noun.title()} {state.label(entry)} is removed.", [event])


@command("gate remove ID [-m|--why WHY...]", prompt=True, human_only=True)
def remove_gate(state: State, caller: Caller, entry_id: str, why: str = "") -> Reply:
    """Lift a gate."""
    return remove_guard(state, caller, entry_id, why)


@command("guards", mode="read")
def guards(state: State, caller: Caller) -> Reply:
    """List the guards and the gates that stop an agent's tool calls."""
    found, gates = state.guards.live(), state.gates.live()
    lines = [line(state, one, one_line(guard_patterns.describe(one.pattern))) for one in found]
    lines += [line(state, one, one_line(f"{one.check} before {one.before}")) for one in gates]
    lines += [f"To lift one: {caller.cli} guard remove ID"] if lines else []
    records = [record(state, one, kind="guard", pattern=dict(one.pattern)) for one in found]
    records += [
        record(state, one, kind="gate", pattern={}, check=one.check, before=one.before)
        for one in gates
    ]
    return listing("guards", lines, records, "No guard or gate. See `guard --help`.")
