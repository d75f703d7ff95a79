"""Read a command's words: its program, subcommands, options and operands, and what it starts."""

from __future__ import annotations

import re

from . import tool as tools
from .tool import Tool
from .tools import PROGRAMS

Option = tuple[str, "str | None"]  # its usual spelling, and its value

_MAX_WRAPPERS = 12
_EXTENSIONS = (".exe", ".cmd", ".bat", ".com")
_VERSIONED = re.compile(r"(python|pip|php|ruby)[\d.]+")
_SUBCOMMAND = re.compile(r"[A-Za-z][\w:.-]*")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


def program(word: str) -> str:
    """The program that a first word names: `.venv\\Scripts\\pytest.exe` is `pytest`."""
    name = word.replace("\\", "/").rpartition("/")[2]
    if name.lower().endswith(_EXTENSIONS):
        return name[:-4].lower()
    if name.lower() in ("npm.ps1", "npx.ps1", "pnpm.ps1", "yarn.ps1"):
        return name[:-4].lower()
    return name.partition("@")[0] or name  # as in `npx prisma@latest`


def usual_program(word: str) -> str:
    """A program's canonical name: `python` for `python3.12` and `py`, `rm` for `Remove-Item`."""
    name = program(word).lower()
    if versioned := _VERSIONED.fullmatch(name):
        return versioned[1]
    return PROGRAMS.get(name, name)


class Command:
    """One program with its arguments. In `sudo git push`, `sudo` is one and `git push` another."""

    def __init__(self, words: list[str], unknown_options_take_values: bool = False) -> None:
        self.words = words  # as they were typed, with those of any command that it starts
        self.program = program(words[0])
        self.head = [words[0]]  # the words that name it, as they were typed
        self.options: list[Option] = []
        self.roles: dict[Option, str] = {}  # each option's role in the table of tools
        self.operands: list[str] = []
        self.environment: dict[str, str] = {}  # what it sets for the command that it starts
        self.started: list[str] = []  # the words of that command
        self.has_unknown_options = False
        first, *subcommands = usual_program(words[0]).split(" ")
        self.tool: Tool = tools.of_program(first)
        for name in subcommands:
            self.tool = self.tool.subcommand(name)
        self.guesses_values = unknown_options_take_values
        self._subcommand_at = 0
        self._at = 1
        self._read_arguments()

    @property
    def name(self) -> str:
        """The usual spelling of the program and its subcommands: `npm run test` for `npm t`."""
        return self.tool.name

    @property
    def tasks(self) -> list[str]:
        """The scripts or targets of the project that it runs."""
        if "tasks" not in self.tool.traits:
            return []
        if " " in self.name:
            return self.name.split(" ")[2:]
        targets = [word for word in self.operands if "=" not in word]
        return targets if "many-tasks" in self.tool.traits else targets[:1]

    def has(self, *names: str) -> bool:
        """Whether one of these options, in its usual spelling, is given."""
        return any(name in names for name, _ in self.options)

    def values(self, name: str) -> list[str]:
        return [value for given, value in self.options if given == name and value is not None]

    def with_role(self, role: str) -> list[Option]:
        return [option for option in self.options if self.roles.get(option) == role]

    @property
    def is_dry_run(self) -> bool:
        return any(value not in ("false", "none") for _, value in self.with_role("dry_run"))

    @property
    def asks_for_help(self) -> bool:
        """Whether it only prints its help or its version."""
        if self.has("--help") or self.words[1:] == ["-V"]:
            return True
        if self.options == [("--version", None)] and not self.operands and not self.started:
            return True
        # `docker -v` prints a version, where `pytest -v` runs the tests.
        if self.words[1:] == ["-v"] and (self.tool.subcommands or self.tool.starts):
            return True
        return self.words[len(self.head) :] == ["-h"]

    def readings(self) -> list[Command]:
        """This command, and what else its words may mean where the table cannot tell.

        In `tool --env prod deploy`, `prod` may be a value. In `pnpm prisma db push`, `prisma` may
        be a script of the project or a program of a dependency.
        """
        found = [self]
        if self.has_unknown_options:
            found.append(Command(self.words, unknown_options_take_values=True))
        if program := self.as_dependency():
            found.append(program)
        return found

    def as_dependency(self) -> Command | None:
        """The command read as a dependency's program: `pnpm prisma db push` gives `prisma db push`.
        None unless it is a script run by pnpm, yarn or bun."""
        if not self.name.startswith(("pnpm run ", "yarn run ", "bun run ")):
            return None
        return Command(self.words[self._subcommand_at :])

    def _read_arguments(self) -> None:
        only_operands, is_forwarded = False, False
        while self._at < len(self.words):
            word = self.words[self._at]
            self._at += 1
            if word in self.tool.command_after:
                self.started = self.words[self._at :]
                return
            if word == "--" and not only_operands:
                is_forwarded = "forwards" in self.tool.traits
                only_operands = not is_forwarded
            elif word.startswith("-") and word != "-" and not only_operands:
                self._read_option(word, is_forwarded)
            elif self.tool.subcommands > 0 and not self.operands and word.startswith("+"):
                self._add_option(word, None)  # a toolchain, as in `cargo +nightly test`
            elif self.tool.subcommands > 0 and not self.operands and _SUBCOMMAND.fullmatch(word):
                self.tool = self.tool.subcommand(word)
                self.head.append(word)
                self._subcommand_at = self._at - 1
            elif word in self.tool.filler and not self.operands and word not in self.head:
                self.head.append(word)
            elif self.tool.starts and _ASSIGNMENT.match(word) and not self.with_role("no_command"):
                name, _, value = word.partition("=")
                self.environment[name] = value
            elif self._starts_a_command_at(word):
                self.started = self.words[self._at - 1 :]
                return
            else:
                self._add_operand(word)

    def _starts_a_command_at(self, word: str) -> bool:
        if not self.tool.starts or self.tool.command_after or self.with_role("no_command"):
            return False
        return word != "-" and len(self.operands) == self.tool.skips

    def _read_option(self, word: str, is_forwarded: bool) -> None:
        known = self.tool.options
        spelling, equals, value = word.partition("=")
        if is_forwarded and spelling == "--dry-run":
            self.options.append((spelling, None))
            self.roles[spelling, None] = "dry_run"
        elif name := known.usual(spelling):
            self._add_option(name, value if equals else self._take_value(name))
        elif not self._is_cluster(spelling):
            self._add_unknown_option(spelling, value if equals else None)
        else:
            self._read_cluster(word)

    def _is_cluster(self, spelling: str) -> bool:
        """Whether a word holds several short options, as `-rf` does, or one and its value."""
        if spelling.startswith("--") or len(spelling) < 3 or not spelling[1].isalpha():
            return False
        if "single-dash" in self.tool.traits:
            return False
        return self.tool.is_known or len(spelling) < 5 or spelling[2:].isdigit()

    def _read_cluster(self, word: str) -> None:
        for at in range(1, len(word)):
            spelling, rest = "-" + word[at], word[at + 1 :]
            name = self.tool.options.usual(spelling)
            takes_a_value = bool(name and self.tool.options.values[name])
            if rest and (takes_a_value or not rest[0].isalpha()):
                self._add_option(name or spelling, rest.removeprefix("="))
                return
            self._add_option(name or spelling, self._take_value(name) if name else None)

    def _take_value(self, name: str) -> str | None:
        kind = self.tool.options.values[name]
        if self._at == len(self.words) or kind in ("", "?"):
            return None
        if kind == "#" and self.words[self._at].startswith("-"):
            return None
        if kind == "#" and "tasks" in self.tool.traits and not self.words[self._at].isdigit():
            return None
        self._at += 1
        return self.words[self._at - 1]

    def _add_unknown_option(self, spelling: str, value: str | None) -> None:
        following = self.words[self._at] if self._at < len(self.words) else "-"
        if value is None and not following.startswith("-") and not self.tool.starts:
            self.has_unknown_options = True
            if self.guesses_values:
                value, self._at = following, self._at + 1
        self._add_option(spelling, value)

    def _add_option(self, name: str, value: str | None) -> None:
        for meant in self.tool.means.get(name, [name]):
            self.options.append((meant, value))
            self.roles[meant, value] = self.tool.options.role(meant, value)

    def _add_operand(self, word: str) -> None:
        if "refspecs" in self.tool.traits and "://" not in word and "@" not in word:
            word = self._branch_of(word)
        for meant in self.tool.means.get(word, [word]):
            if meant != word and meant.startswith("-"):
                self._add_option(meant, None)
            else:
                self.operands.append(meant)

    def _branch_of(self, refspec: str) -> str:
        """The remote branch that a refspec changes. `+` forces, and an empty source deletes."""
        if refspec.startswith("+"):
            self._add_option("--force", None)
        if refspec.startswith(":"):
            self._add_option("--delete", None)
        return refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/")


def unwrap(words: list[str]) -> list[Command]:
    """The commands in these words, from the outermost wrapper to the program that does the work."""
    found = [Command(words)]
    while found[-1].started and len(found) < _MAX_WRAPPERS:
        found.append(Command(found[-1].started))
    return found


def without_wrappers(commands: list[Command]) -> list[Command]:
    """The commands without leading wrappers: `timeout 60 uv run pytest` gives `uv run pytest`."""
    for at, command in enumerate(commands[:-1]):
        if command.tool.starts not in ("wrapper", "repeater"):
            return commands[at:]
    return commands[-1:]


def head(commands: list[Command]) -> list[str]:
    """The words that name a command as it was typed: `git add`, `uv run ty check`, `make test`."""
    words = []
    for command in without_wrappers(commands):
        words += command.head
        if command.has("--module") and command.started:
            words.append("-m")
        elif command.tool.starts == "interpreter" and not commands[-1].tool.is_known:
            return words  # The name of a script is an argument, as a file's would be.
    last = commands[-1]
    if " " not in last.name:
        words += [task for task in last.tasks[:1] if _SUBCOMMAND.fullmatch(task)]
    return words
