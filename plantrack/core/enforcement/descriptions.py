"""Say how a typed command was understood."""

from __future__ import annotations

from ..shell.checks import Gate, any_of
from ..shell.commands import Command
from ..shell.patterns import TypedCommand


def _listed(words: list[str]) -> str:
    quoted = [f"`{word}`" for word in words]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), quoted[-1]]))


def _arguments(command: Command) -> list[str]:
    options = [name if value is None else f"{name} {value}" for name, value in command.options]
    is_push = "refspecs" in command.tool.traits and len(command.operands) > 1
    return options + (command.operands[1:] if is_push else command.operands)


def of_command(typed: TypedCommand) -> str:
    """Describe in words which calls match a command that a guard or a gate names."""
    settings = [f"{name}={value}" for name, value in typed.environment.items()]
    if not typed.layers:
        return f"any command that runs with {_listed(settings)}"
    *outer, command = typed.layers
    if command.has_unknown_options and command.words[-2].startswith("-"):
        command = command.readings()[1]
    name = command.name if len(command.words) > 1 else command.program
    arguments = _arguments(command)
    said = f"`{name}` with {_listed(arguments)}" if arguments else f"every `{name}`"
    if "refspecs" in command.tool.traits and len(command.operands) > 1:
        said += ", to any remote"
    if settings:
        said += f", only where {_listed(settings)} is set"
    if outer:
        return f"{said}, only when it is started through {_listed([one.name for one in outer])}"
    if len(command.words) == 1 and command.tool.starts == "interpreter":
        return f"{said}, unless a runner such as `uv run` starts it"
    return f"{said}, also through wrappers and runners such as `sudo` and `npx`"


def demand(gate: Gate) -> str:
    wants = [f"`{gate.check}` must pass"] if gate.check else []
    wants += [f"the branch must change {any_of(gate.changed)}"] if gate.changed else []
    return " and ".join(wants)


def of_gate(gate: Gate, base: str) -> str:
    """Describe in words what opens a gate, and which work it concerns. `base` is the default
    branch, if there is one."""
    parts = [
        f"`{part.text}` " + ("at the root" if part.start == "." else f"in `{part.start}`")
        for part in gate.parts
    ]
    said = [f"It opens after a whole run of {', and of '.join(parts)}."] if parts else []
    if gate.when:
        said.append(f"It concerns only work that changed {any_of(gate.when)}.")
    if base:
        said.append(f"Changes count since the branch left `{base}`.")
    elif gate.changed or gate.when:
        said.append("There is no default branch here, so only uncommitted changes count.")
    return " ".join(said)
