"""The commands that a guard stops, or that a gate stands before.

A guard is stored as data, and never as code:

    {"command": ["kubectl", "--context", "prod"]}         the words, as they were typed
    {"command": ["git", "add"], "any": ["-A", "--all"]}   with one of these arguments
    {"command": ["rm"], "all": ["-r", "-f"]}              with all of these
    {"paths": ["migrations/**"]}                          an edit to one of these files

It may have come from a pulled journal, so one of the wrong shape matches nothing.
"""

from __future__ import annotations

import posixpath
import re

from ..base.globs import path_matches
from . import commands, flow, screens, syntax
from .bash import parse
from .commands import Command
from .screens import Screen
from .screens import may_match as may_match
from .tool import of_program
from .tools import PROGRAMS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from .line import Line, Run

_LOOK_UPS = ("help", "view", "info", "show", "search")
_RECOMMENDATION = r"(?i)(?<!not )(?<!n't )(?<!never )\b(?:use `?|prefer `?|run `)([\w./-]*\w)"


def words_of(typed: str) -> list[str] | None:
    """The words of one plain command as a person types it. None for anything else."""
    script = parse(typed)
    statements = script.body.statements if isinstance(script.body, syntax.Block) else []
    if script.is_malformed or len(statements) != 1 or any(sign in typed for sign in "*$`<>"):
        return None
    command = statements[0]
    if not isinstance(command, syntax.Command):
        return None
    assignments = [f"{name}={value.literal}" for name, value in command.assignments]
    return [*assignments, *(word.literal for word in command.words)] or None


def stored(typed: str) -> dict[str, list[str]] | None:
    """What the journal keeps for a typed command. None if it is not one plain command."""
    words = words_of(typed)
    return {"command": words} if words else None


def continues_with(typed: list[str], following: list[str]) -> bool | None:
    """Whether `-m WORD` belongs to a command typed without quotes. None if that is ambiguous."""
    if any(" " in word or word.startswith(('"', "'")) for word in typed):
        return False
    if not re.fullmatch(r"[a-z_][\w.]*", following[-1]):
        return False
    before, after = commands.unwrap(typed)[-1], commands.unwrap(typed + following)[-1]
    if before.tool.options.usual("-m") == "--module" and not before.operands:
        return True if after.tool.is_known else None
    return None if before.name == "pytest" else False


def strings(value: object) -> list[str]:
    is_valid = isinstance(value, list) and all(isinstance(item, str) for item in value)
    return list(value) if is_valid and isinstance(value, list) else []


def describe(pattern: Mapping[str, object]) -> str:
    """A stored pattern as a person would type it: its command, or its first glob."""
    words = strings(pattern.get("command")) + strings(pattern.get("all"))
    words += strings(pattern.get("any"))[:1]
    quoted = [f'"{word}"' if " " in word else word for word in words]
    return " ".join(quoted or strings(pattern.get("paths"))[:1])


class TypedCommand:
    """One command as a person typed it, with the variables and the wrappers before it."""

    def __init__(self, words: list[str]) -> None:
        self.environment: dict[str, str] = {}
        while words and re.match(r"[A-Za-z_]\w*=", words[0]):
            name, _, value = words[0].partition("=")
            self.environment[name], words = value, words[1:]
        self.layers = commands.unwrap(words) if words else []
        if len(self.layers) > 1 and self.layers[0].name == "env" and not self.layers[0].options:
            self.environment.update(self.layers.pop(0).environment)

    def matches(self, run: Run) -> bool:
        if any(run.environment.get(name) != value for name, value in self.environment.items()):
            return False
        if self._is_an_interpreter_alone() and _is_through_a_runner(run, self.layers[0]):
            return False
        given = iter(run.layers)
        # Each typed command must be among the run's, in the same order.
        return all(any(_is_same(wanted, one, run) for one in given) for wanted in self.layers)

    def _is_an_interpreter_alone(self) -> bool:
        is_one_word = len(self.layers) == 1 and len(self.layers[0].words) == 1
        return is_one_word and self.layers[0].tool.starts == "interpreter"

    def screen(self) -> Screen:
        groups = [[name] for name in self.environment]
        for layer in self.layers:
            program, *subcommands = layer.name.split(" ")
            others = [other for other, usual in PROGRAMS.items() if usual.split()[0] == program]
            groups.append([program, *others])
            tool = of_program(program)
            aliases = tool.aliases
            for name in subcommands:
                # `pnpm test` and `npm test` run a script without saying `run`.
                if name != "run" or "tasks" not in layer.tool.traits:
                    groups.append([name, *(one for one in aliases if name in aliases[one])])
                tool = tool.subcommand(name)
                aliases = {**aliases, **tool.aliases}
        return [[name.lower() for name in group] for group in groups]


class Pattern:
    """The commands, or the edits, that a stored pattern describes."""

    def __init__(self, pattern: Mapping[str, object], reason: str = "") -> None:
        """`reason` is the guard's message. A command that it recommends is not stopped."""
        self.forms = [TypedCommand(words) for words in _forms(pattern)]
        self.globs = strings(pattern.get("paths"))
        self._reason = reason
        each = [form.screen() for form in self.forms] or [screens.NOTHING]
        self._screen = [group for group in each[0] if all(group in other for other in each)]

    def covers(self, paths: Iterable[str]) -> bool:
        """Whether an edit of one of these files, named from the checkout's root, is stopped."""
        return any(path_matches(glob, path) for path in paths for glob in self.globs)

    def matches(self, run: Run) -> bool:
        return any(form.matches(run) and not self._is_recommended(form, run) for form in self.forms)

    def runs_in(self, line: Line) -> list[Run]:
        return [run for run in line.runs if self.matches(run)]

    def is_in(self, text: str, shell: str = flow.BASH) -> bool:
        return may_match(self.screen(), text) and bool(self.runs_in(flow.read(text, shell)))

    def screen(self) -> Screen:
        """The screen that a line must pass to match this pattern. See `screens`."""
        return self._screen

    def _is_recommended(self, form: TypedCommand, run: Run) -> bool:
        """Whether the guard's message recommends this run, as "Use `uv run pytest`" does in a guard
        on `pytest`."""
        if len(form.layers) != 1 or form.layers[0].tool.starts in ("wrapper", "repeater"):
            return False
        if run.words[0] == form.layers[0].words[0]:
            return False
        return run.words[0] in re.findall(_RECOMMENDATION, self._reason)


def of_typed(typed: str) -> Pattern:
    return Pattern(stored(typed) or {})


def _forms(pattern: Mapping[str, object]) -> list[list[str]]:
    """Each command, as words, that a stored pattern stands for."""
    words = strings(pattern.get("command"))
    if not words or any(pattern.get(key) and not strings(pattern[key]) for key in ("any", "all")):
        return []
    options = strings(pattern.get("all"))
    forms = []
    for choice in [[one] for one in strings(pattern.get("any"))] or [[]]:
        forms.append(words + options + choice)
        # The first releases stored `kubectl -n prod delete` as `kubectl prod delete` with `-n`.
        for option in lacking_values(forms[-1]):
            rest = [one for one in options + choice if one != option]
            forms += [[*words[:at], option, *words[at:], *rest] for at in range(1, len(words))]
    return forms


def lacking_values(words: list[str]) -> list[str]:
    """The options among these words that take a value, and have none."""
    known = Command(words).tool.options
    return [
        word
        for word, following in zip(words, [*words[1:], "-"])
        if following.startswith("-") and known.values.get(known.usual(word)) == "="
    ]


def _is_same(wanted: Command, given: Command, run: Run) -> bool:
    """Whether a command is the typed one, perhaps with more arguments."""
    if len(wanted.words) == 1 and not _is_that_program(wanted, given):
        return False
    pairs = [(wanted, other) for other in given.readings()]
    if wanted.has_unknown_options:
        # Either both take the word after such an option for its value, or neither does.
        guessed = [Command(one.words, unknown_options_take_values=True) for one in (wanted, given)]
        pairs = [pair for pair in pairs if not pair[1].guesses_values] + [(guessed[0], guessed[1])]
    return any(
        _has_arguments(one, other) and _is_same_script(one, other, run) and _acts(one, other)
        for one, other in pairs
    )


def _is_through_a_runner(run: Run, interpreter: Command) -> bool:
    """Whether a runner starts the interpreter, as in `uv run python`, which a guard on `python`
    allows."""
    names = [layer.name for layer in run.layers]
    outer = run.layers[: names.index(interpreter.name)] if interpreter.name in names else []
    return any(layer.tool.starts == "runner" for layer in outer)


def _is_that_program(wanted: Command, given: Command) -> bool:
    """Whether a command uses the very program that a one-word guard names.

    Such a guard is about how a tool is started, so `gradle` is not `./gradlew`, and `python` is not
    `python3`.
    """
    if wanted.tool.starts == "interpreter":
        return wanted.program.lower() == given.program.lower()
    if wanted.name == "rm":
        return True  # `Remove-Item` is how PowerShell spells it.
    spelled = {one.program.lower().rstrip("0123456789.") for one in given.readings()}
    return wanted.program.lower().rstrip("0123456789.") in spelled


def _has_arguments(wanted: Command, given: Command) -> bool:
    if not f"{given.name} ".startswith(f"{wanted.name} "):
        return False
    for name, value in wanted.options:
        if not given.has(name) or (value is not None and value not in given.values(name)):
            return False
    operands = [_plain(word) for word in wanted.operands]
    others = [_plain(word) for word in given.operands]
    if "refspecs" in wanted.tool.traits and len(operands) > 1:
        return set(operands[1:]) <= set(others)  # The remote may have any name.
    if not wanted.tool.is_known and operands[:1] not in ([], others[:1]):
        return False  # Its first operand is probably a subcommand.
    return set(operands) <= set(others)


def _plain(operand: str) -> str:
    return posixpath.normpath(operand.replace("\\", "/")) if operand else operand


def _is_same_script(wanted: Command, given: Command, run: Run) -> bool:
    """False if the typed command names a script by its path and the run starts another, as with
    `scripts/a/run.sh` and `scripts/b/run.sh`."""
    typed = _plain(wanted.words[0])
    if wanted.tool.is_known or "/" not in typed:
        return True
    ran = _plain(posixpath.join(run.folder, given.words[0]))
    return f"/{ran}".endswith(f"/{typed.lstrip('/')}") or f"/{typed}".endswith(f"/{ran}")


def _acts(wanted: Command, given: Command) -> bool:
    """Whether the given command really does what the typed one does, rather than a dry run, or
    printing help, a version or a listing."""
    if given.is_dry_run and not wanted.is_dry_run:
        return False
    if given.asks_for_help and not wanted.asks_for_help:
        return False
    if given.name in (f"{wanted.name} list", f"{wanted.name} show"):
        return False  # `git stash list` stashes nothing.
    if len(wanted.words) > 1 or (wanted.tool.is_known and not wanted.tool.subcommands):
        return True
    asked = [*given.head[1:], *given.operands]
    return asked != ["version"] and not any(word in _LOOK_UPS for word in asked[:1])
