"""What a shell's own commands do to its state, and the scripts that commands hand to a shell."""

from __future__ import annotations

from . import places
from .commands import Command
from .state import Outcome, ShellState, succeeding

_MAX_VARIABLES = 100
_MAX_VALUE = 2000  # characters; a longer value stays unknown, so that doubling one costs nothing
_MAX_PUSHED = 20
_DECLARATIONS = ("export", "declare", "local", "readonly", "typeset")
_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")


def value_of(name: str, state: ShellState) -> str:
    """A variable's value at this point of the line, or `$NAME` if the line has not set it."""
    if name == "PWD":
        return places.join(places.START, state.folder)
    if name == "OLDPWD":
        return places.join(places.START, state.previous_folder)
    return state.variables.get(name, f"${name}")


def assigned(state: ShellState, name: str, value: str, before: Outcome) -> ShellState:
    variables = {key: text for key, text in state.variables.items() if key != name}
    statuses = {key: runs for key, runs in state.statuses.items() if key != name}
    if len(variables) + len(statuses) < _MAX_VARIABLES:
        if value == "$?":
            statuses[name] = before.ok.passed
        elif len(value) <= _MAX_VALUE:
            variables[name] = value
    return state.but(variables=variables, statuses=statuses)


def outcome_of(command: Command, usual: Outcome, before: Outcome) -> Outcome:
    state, name = usual.failed, command.name
    if name in ("true", ":"):
        return usual.if_ok()
    if name == "false":
        return usual.if_failed()
    if name == "set":
        return succeeding(with_shell_options(state, command.words[1:]))
    if name in ("cd", "pushd", "popd"):
        # A failed `cd` spoils the line anyway, so both outcomes assume that it moved.
        return Outcome(_moved(usual.ok, command), _moved(state, command), usual.suspects)
    if name in _DECLARATIONS:
        return succeeding(_declared(state, command, before))
    if name in ("read", "unset"):
        for variable in command.operands[:_MAX_VARIABLES]:
            state = assigned(state, variable, f"${variable}", before)
        return Outcome(state, state)
    if name in ("test", "[", "[["):
        return _status_test(command, usual, before)
    return usual


def with_shell_options(state: ShellState, words: list[str]) -> ShellState:
    """The state with `errexit` and `pipefail` as these options set them, as in `set -euo pipefail`,
    `set +e` or `bash -e`."""
    for word, following in zip(words, [*words[1:], ""]):
        if word == "--":
            break
        if not word.startswith(("-", "+")) or not word[1:].isalpha():
            continue
        named = following if "o" in word else ""
        if "e" in word or named == "errexit":
            state = state.but(errexit=word[0] == "-")
        if named == "pipefail":
            state = state.but(pipefail=word[0] == "-")
    return state


def _moved(state: ShellState, command: Command) -> ShellState:
    pushed = state.earlier_folders
    operands = [word for word in command.operands if word.lower() != "/d"]  # cmd's `cd /d`
    target = operands[0] if operands else "~"
    if command.name == "popd":
        folder, pushed = (pushed[-1], pushed[:-1]) if pushed else (state.folder, ())
    elif target == "-":
        folder = state.previous_folder
    else:
        folder = places.join(state.folder, target)
    if command.name == "pushd":
        pushed = (*pushed[-_MAX_PUSHED:], state.folder)
    is_certain = state.folder_is_certain or (command.name != "popd" and places.is_absolute(target))
    return state.but(
        folder=folder,
        folder_is_certain=is_certain,
        previous_folder=state.folder,
        earlier_folders=pushed,
    )


def _declared(state: ShellState, command: Command, before: Outcome) -> ShellState:
    for operand in command.operands[:_MAX_VARIABLES]:
        name, equals, value = operand.partition("=")
        if equals:
            state = assigned(state, name, value, before)
        if command.name == "export" and name in state.variables:
            state = state.but(exported={**state.exported, name: state.variables[name]})
    return state


def _when_zero(word: str, before: Outcome) -> Outcome | None:
    """For `$?` or a variable that saved it, the states when it is 0 and when it is not. None for
    any other word."""
    state = before.either
    if word == "$?":
        return before
    if word.startswith("$") and word[1:] in state.statuses:
        return Outcome(state.knowing(state.statuses[word[1:]]), state)
    return None


def exit_status(command: Command, before: Outcome) -> Outcome:
    state, word = before.either, (command.words[1:] or ["$?"])[0]
    if word == "0":
        return succeeding(state)
    if word.isascii() and word.isdigit() and len(word) < 4 and int(word) < 256:
        return Outcome(state.unreachable(), state, before.suspects)
    return _when_zero(word, before) or Outcome(state, state, before.suspects)


def _status_test(command: Command, usual: Outcome, before: Outcome) -> Outcome:
    """The outcome of a test on an exit status, such as `[ $? -eq 0 ]`. `usual` for any other
    test."""
    words = [word for word in command.words[1:] if word != "]"]
    status = _when_zero(words[0], before) if len(words) == 3 and words[2] == "0" else None
    if status and words[1] in ("-eq", "=", "=="):
        return status
    if status and words[1] in ("-ne", "!=", "-gt"):
        return Outcome(status.failed, status.ok)
    return usual


def inner_script(command: Command, given: str | None) -> str | None:
    """The script that a command hands to a shell, in an argument or as its `given` input."""
    if command.name in ("eval", "iex"):
        return " ".join(command.words[1:]) or given
    if command.name == "cmd":
        flags = [word.lower() for word in command.words]
        at = next((at for at, flag in enumerate(flags) if flag in ("/c", "//c", "/k")), None)
        return None if at is None else " ".join(command.words[at + 1 :])
    if command.name == "pwsh" and command.has("-c"):
        flags = [word.lower() for word in command.words]
        at = next(at for at, flag in enumerate(flags) if flag.startswith("-c"))
        return " ".join(command.words[at + 1 :])
    if command.name not in ("sh", "pwsh") or command.has("--noexec"):
        return None
    if command.has("-c"):
        return command.operands[0] if command.operands else None
    return given


def printed_by(command: Command, given: str | None) -> str | None:
    """What a command prints, where the line spells it out, as in `echo 'git push' | sh`."""
    if command.name in ("echo", "printf"):
        return " ".join(command.operands).replace("\\n", "\n")
    return given if command.name == "cat" and not command.operands else None


def started_by_find(command: Command) -> list[list[str]]:
    """The commands of `find -exec`."""
    found: list[list[str]] = []
    is_inside = False
    for word in command.words if command.name == "find" else ():
        if is_inside and word in (";", "+"):
            is_inside = False
        elif is_inside:
            found[-1].append(word)
        elif word in _FIND_ACTIONS:
            is_inside = True
            found.append([])
    return [words for words in found if words]
