"""What the hooks enforce: guards, which stop a call, and gates, which want a check first."""

from __future__ import annotations

import os

from .. import dialects
from ..base import files
from ..base.errors import Refusal
from ..base.files import Json
from ..base.redact import MASK
from ..base.text import one_line
from ..checkout import config, touches
from ..checkout.caller import Caller
from ..checkout.repo import Repo
from ..model import events
from ..model.entries import Gate, Guard
from ..model.state import Event, State, on
from .commands import Reply, command, line, listing, record

NOT_ENFORCED = "Nothing enforces it yet: no hooks are installed here. Run `plantrack init`."
_LONGEST = 500

# Every journal command loads this module, so the reading of command lines is imported late.


@on("guard")
def _guarded(state: State, event: Event) -> None:
    guard = state.guards.add(event)
    guard.pattern, guard.text = events.mapping(event, "pattern"), events.text(event, "message")


@on("gate")
def _gated(state: State, event: Event) -> None:
    gate = state.gates.add(event)
    gate.check, gate.before = events.text(event, "check"), events.text(event, "before")
    gate.changed, gate.when = events.texts(event, "changed"), events.texts(event, "when")
    gate.text = events.text(event, "message")


def hooks_are_installed(repo: Repo, caller: Caller) -> bool:
    if caller.in_prompt or os.path.exists(config.plugin_mark(repo)):
        return True
    main = repo.main or repo.root
    paths = [path for one in dialects.every() for path in one.hook_files(repo.root, main)]
    return any(b"hook-guard" in files.read_bytes(path) for path in paths)


def _globs(repo: Repo, typed: str) -> list[str]:
    if len(typed) > _LONGEST:
        raise Refusal(f"A path has at most {_LONGEST} characters.", status=2)
    return touches.globs_from_the_root(repo, typed) if typed else []


def _for_guard(repo: Repo, caller: Caller, arguments: Json) -> Json:
    globs = _globs(repo, arguments.pop("path", ""))
    return {**arguments, "globs": globs, "is_enforced": hooks_are_installed(repo, caller)}


def _for_gate(repo: Repo, caller: Caller, arguments: Json) -> Json:
    from ..enforcement import branch

    globs = {key: _globs(repo, arguments.get(key, "")) for key in ("changed", "when")}
    base = branch.default_name(repo.root) if any(globs.values()) else ""
    return {**arguments, **globs, "base": base, "is_enforced": hooks_are_installed(repo, caller)}


def _pattern(typed: str, example: str) -> dict[str, list[str]]:
    from ..shell import patterns

    pattern = patterns.stored(typed) if len(typed) <= _LONGEST else None
    if pattern is None:
        raise Refusal(
            f"`{one_line(typed, 80)}` is not one plain command.",
            "Give a program with its subcommands and options, and no pipe, `&&`, `*` or `$`: "
            + example,
            status=2,
        )
    _refuse_secret(typed)
    return pattern


def _refuse_secret(typed: str) -> None:
    if MASK in typed:
        raise Refusal(
            f"`{one_line(typed, 80)}` holds what looks like a secret, which is never stored.",
            "Leave that argument out.",
            status=2,
        )


def _understood(pattern: Json) -> str:
    from ..enforcement import descriptions
    from ..shell.patterns import Pattern

    return one_line(descriptions.of_command(Pattern(pattern).forms[0]), 1000)


def _added(event: Event, effect: str, reading: str, is_enforced: bool) -> Reply:
    name = f"{event['kind'].title()} {event['id']}"
    head = f"{name} added: {effect}." if is_enforced else f"{name} added. {NOT_ENFORCED}"
    reply = Reply(f"{head}\n{reading}", [event])
    reply.then = ["retro", "backtest", event["id"]]
    return reply


@command(
    "guard add [COMMAND...] [--path GLOB] [-m|--why WHY...]",
    prompt=True,
    human_only=True,
    prepare=_for_guard,
)
def add_guard(
    state: State,
    caller: Caller,
    globs: list[str],
    is_enforced: bool,
    command: str = "",
    why: str = "",
) -> Reply:
    """Stop the agent from running a command, or from editing the files that a glob matches."""
    example = 'guard add "git push --force" -m WHY'
    if bool(command) == bool(globs):
        raise Refusal("Give a command, or --path.", f"For example: {example}", status=2)
    pattern = {"paths": globs} if globs else _pattern(command, example)
    for guard in state.guards.live():
        if guard.pattern == pattern:
            return Reply(f"Guard {state.label(guard)} does that already.")
    if globs:
        what = "edit " + " or ".join(f"`{one_line(glob)}`" for glob in globs)
        depth = "from the repository's root" if "/" in globs[0].rstrip("/") else "in any folder"
        reading = f"It stops the edit tools at that path, {depth}, and no shell command."
    else:
        what, reading = f"run `{one_line(command)}`", f"It stops {_understood(pattern)}."
    message = why or f"Do not {what}."
    event = events.new("guard", id=state.guards.next_id(), pattern=pattern, message=message)
    return _added(event, f"an agent cannot {what}", reading, is_enforced)


@command(
    "gate add [CHECK...] [--changed GLOB] [--when GLOB] [--before COMMAND...] [-m|--why WHY...]",
    prompt=True,
    human_only=True,
    prepare=_for_gate,
)
def add_gate(
    state: State,
    caller: Caller,
    changed: list[str],
    when: list[str],
    base: str,
    is_enforced: bool,
    check: str = "",
    before: str = "",
    why: str = "",
) -> Reply:
    """Have a check pass, or a file change, before the agent runs a command or is `done`."""
    from ..enforcement import descriptions
    from ..shell import checks, patterns

    example = 'gate add "npm test" --before "git push"'
    if not check and not changed:
        raise Refusal("A gate needs a check, or --changed with a glob.", example, status=2)
    if not before:
        raise Refusal("A gate needs --before, with a command or `done`.", example, status=2)
    if check:
        _refuse_unwatchable(check)
    check, before = one_line(check), one_line(before)
    if before.lower() == checks.DONE:
        before, moment = checks.DONE, "ends a turn that changed code"
        reading = "It asks the session that changed the code, once for each of your prompts."
    else:
        pattern, moment = _pattern(before, example), f"runs `{before}`"
        if patterns.Pattern(pattern).is_in(check):
            raise Refusal(f"That gate would stop its own check, `{check}`.", status=2)
        reading = f"It stands before {_understood(pattern)}."
    for one in state.gates.live():
        if (one.check, one.before, one.changed, one.when) == (check, before, changed, when):
            return Reply(f"Gate {state.label(one)} does that already.")
    gate = checks.Gate(check, before, changed, when)
    event = events.new("gate", id=state.gates.next_id(), check=check, before=before, message=why)
    event.update({key: globs for key, globs in (("changed", changed), ("when", when)) if globs})
    effect = one_line(f"{descriptions.demand(gate)} before an agent {moment}")
    reading = one_line(f"{reading} {descriptions.of_gate(gate, base)}")
    return _added(event, effect, reading, is_enforced)


def _refuse_unwatchable(check: str) -> None:
    from ..shell import checks, places

    if len(check) > _LONGEST or not checks.can_be_watched(check):
        raise Refusal(
            f"`{one_line(check, 80)}` is no check whose result can be watched.",
            "Give one command, or several joined by `&&`, with no pipe and no variable.",
            status=2,
        )
    _refuse_secret(check)
    for part in checks.parts(check):
        if places.is_absolute(part.folder) or part.folder.startswith(".."):
            raise Refusal(
                f"`{one_line(part.folder, 80)}` would not be the same folder in every checkout.",
                'Name it from the repository\'s root, as in "cd web && npm test".',
                status=2,
            )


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
    from ..shell import patterns

    found, gates = state.guards.live(), state.gates.live()
    lines = [line(state, one, one_line(patterns.describe(one.pattern))) for one in found]
    lines += [line(state, one, one_line(one.summary)) for one in gates]
    lines += [f"To lift one: {caller.cli} guard remove ID"] if lines else []
    records = [record(state, one, kind="guard", pattern=dict(one.pattern)) for one in found]
    records += [
        record(state, one, kind="gate", pattern={}, check=one.check, before=one.before)
        | {"changed": list(one.changed), "when": list(one.when)}
        for one in gates
    ]
    return listing("guards", lines, records, "No guard or gate. See `guard --help`.")
