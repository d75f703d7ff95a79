"""One command of a gate's check, and whether a run is the whole of it."""

from __future__ import annotations

import posixpath
import re

from . import patterns
from .commands import Command, Option
from .places import is_absolute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .line import Run
    from .places import Place, Places

UNKNOWN_FOLDER = "the folder in which it ran cannot be told"

# A path that leads to an installed program, and to no script of the project.
_INSTALLED = r"^[/~]|^\w:|env[\w.-]*/|node_modules/|vendor/"

# Variables that add arguments to a check, and words in the names of those that select its tests.
_ARGUMENT_VARIABLES = ("PYTEST_ADDOPTS", "GOFLAGS", "MAKEFLAGS")
_SELECTING = {"SKIP", "ONLY", "FILTER", "GREP", "PATTERN", "SPEC", "TESTS", "ARGS", "SHARD", "PKG"}


class Part:
    """One command of a check. Each must pass."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.folder = posixpath.normpath(run.folder or ".")  # from the checkout's root
        self.start = posixpath.normpath(run.shell_folder or ".")  # the same, before any `-C`
        self.words = run.own_layers[0].words
        settings = [f"{name}={value}" for name, value in run.environment.items()]
        self.text = " ".join(map(quoted, [*settings, *self.words]))
        self.key = f"{self.folder} {self.text}"

    def screen(self) -> list[list[str]]:
        """The screen that a line must pass to run this part. See `screens`."""
        command = _known_dependency(self.run.command) or self.run.command
        return patterns.TypedCommand([*command.head, *command.tasks[:1]]).screen()


def quoted(word: str) -> str:
    """A word quoted, if it needs to be, in a way that both bash and PowerShell accept."""
    if re.fullmatch(r"[\w@%+=:,./*-]+", word):
        return word
    return f'"{word}"' if "'" in word else f"'{word}'"


def _is_attempt(wanted: Command, given: Command) -> bool:
    """Whether a command is the check's, whole or not. `make lint` is no attempt at `make test`."""
    if wanted.name != given.name or given.asks_for_help:
        return False
    if wanted.tasks:
        return bool(set(wanted.tasks) & set(given.tasks))
    return wanted.tool.is_known or wanted.operands[:1] in ([], given.operands[:1])


def _spelled(option: Option) -> str:
    name, value = option
    return name if value is None else f"{name} {quoted(value)}"


def _operands(command: Command, folder: str, where: Places) -> dict[str, str]:
    """A command's operands as typed, keyed by their absolute path. One that names the current
    folder is left out, since that is the default."""
    here = where.absolute(folder)
    found = {where.absolute(folder, word) or word: word for word in command.operands}
    return {path: word for path, word in found.items() if path != here}


def _argument_flaw(wanted: Command, given: Command, folder: str, where: Places) -> str:
    for option in given.options:
        is_harmless = given.roles.get(option) in ("incidental", "stricter", "folder")
        if option not in wanted.options and not is_harmless:
            return f"it adds `{_spelled(option)}`, which may leave out a part of the check"
    for option in wanted.options:
        if option not in given.options and wanted.roles.get(option) not in ("incidental", "folder"):
            return f"it lacks `{_spelled(option)}`"
    needed, named = _operands(wanted, folder, where), _operands(given, folder, where)
    for path, word in named.items():
        is_another_task = word in given.tasks and "many-tasks" in given.tool.traits
        if path not in needed and not is_another_task:
            return f"it adds `{quoted(word)}`, which may leave out a part of the check"
    missing = [word for path, word in needed.items() if path not in named]
    return f"it lacks `{quoted(missing[0])}`" if missing else ""


def _surroundings_flaw(part: Part, run: Run) -> str:
    """Why the variables, wrappers or runners around a run keep it from counting as this part. Empty
    if they do not."""
    for name, value in part.run.environment.items():
        if run.environment.get(name) != value:
            return f"it lacks `{name}={quoted(value)}`"
    for name, value in run.environment.items():
        if value and name not in part.run.environment and _selects(name, value, run.command):
            return f"it sets `{name}`, which may leave out a part of the check"
    for layer in part.run.layers[:-1]:
        if layer.tool.starts == "environment" and all(one.name != layer.name for one in run.layers):
            return f"it lacks `{layer.name}`"
    wanted = [option for layer in part.run.layers for option in layer.with_role("narrowing")]
    given = [option for layer in run.layers for option in layer.with_role("narrowing")]
    for option in given:
        if option not in wanted:
            return f"it adds `{_spelled(option)}`, which may leave out a part of the check"
    missing = [option for option in wanted if option not in given]
    return f"it lacks `{_spelled(missing[0])}`" if missing else ""


def _selects(name: str, value: str, command: Command) -> bool:
    if name in _ARGUMENT_VARIABLES:
        added = Command([*command.head, *value.split()])
        roles = {added.roles.get(option) for option in added.options}
        return bool(added.operands) or not roles <= {"incidental", "stricter"}
    return name == "TEST" or bool(_SELECTING.intersection(name.upper().split("_")))


def _folder_flaw(part: Part, run: Run, place: Place, where: Places) -> str:
    if not run.folder_is_certain:
        return UNKNOWN_FOLDER
    named = where.locate(where.absolute(part.folder) or "/") if is_absolute(part.folder) else None
    if place.path == (named.path if named else part.folder):
        return ""
    tool = run.command.tool
    projects = where.projects(place.checkout, tool.project) if tool.project else None
    if projects:
        # npm, run in a folder without a package.json, works on the nearest one above.
        above = [one for one in projects if one == "." or f"{place.path}/".startswith(f"{one}/")]
        nearest = max(above, key=lambda one: len(one.strip(".")), default=None)
        ran_on = nearest if "finds-project" in tool.traits else place.path
        # A gate that names no folder means the only project of its kind, wherever that is.
        if ran_on == part.folder or (part.folder == "." and projects == {ran_on}):
            return ""
    ran, wanted = (("the root" if one == "." else f"`{one}`") for one in (place.path, part.folder))
    return f"it ran in {ran}, and the check is for {wanted}"


def _is_another_script(part: Part, run: Run, where: Places) -> bool:
    """Whether a run starts another script than the part's, despite the same name: `web/test.sh` for
    `scripts/test.sh`, or the shell's `test` for `script/test`."""
    wanted, given = part.run.command, run.command
    path = wanted.words[0].replace("\\", "/")
    is_a_script = "/" in path or "." in wanted.program
    if wanted.tool.is_known or not is_a_script or re.search(_INSTALLED, path):
        return False
    place = where.locate(where.absolute(run.folder, given.words[0]) or "/")
    return place is None or place.path != posixpath.normpath(f"{part.folder}/{path}")


def _known_dependency(command: Command) -> Command | None:
    """The known program that a package manager's command starts, such as `vitest` for `pnpm
    vitest`. None for a project's script, such as `pnpm test`."""
    program = command.as_dependency()
    return program if program and program.tool.is_known else None


def _pairs(wanted: Command, given: Command) -> list[tuple[Command, Command]]:
    """The pairs of interpretations under which two commands are compared."""
    if wanted.name != given.name:
        return [(_known_dependency(wanted) or wanted, _known_dependency(given) or given)]
    pairs = [(wanted, given)]
    if wanted.has_unknown_options or given.has_unknown_options:
        guessed = [Command(one.words, unknown_options_take_values=True) for one in (wanted, given)]
        pairs.append((guessed[0], guessed[1]))
    return pairs


def flaw(part: Part, run: Run, place: Place, where: Places) -> str | None:
    """Why a run does not count as this part of the check. Empty if it counts, and None if it is an
    unrelated command."""
    pairs = [pair for pair in _pairs(part.run.command, run.command) if _is_attempt(*pair)]
    if not pairs or _is_another_script(part, run, where):
        return None
    flaws = [_argument_flaw(wanted, given, run.folder, where) for wanted, given in pairs]
    if all(flaws):
        return flaws[0]
    return _surroundings_flaw(part, run) or _folder_flaw(part, run, place, where)
