"""One row of the table of tools, together with what it inherits.

A row is named by a program and its subcommands, as in `git push`. Its fields are texts.

These list options. `--force|-f` gives the usual spelling, then the others. After it, `=` means
that it takes a value, `?` that a value may be attached (`-uno`), and `#` that a value is optional
(`-j`, `-j 4`). In `-count=1`, the field holds for that value alone. A spelling such as `-Recurse`
is PowerShell's: it may be shortened, and written in any case.

| field | its options |
|---|---|
| `options` | are known, and nothing more |
| `incidental` | do not change what a check checks: verbosity, workers, caches |
| `stricter` | make a check check more |
| `narrowing` | make a runner work on a part of the project |
| `folder` | name the folder in which the tool works |
| `dry_run` | make the tool do nothing |
| `no_command` | keep a wrapper or an interpreter from starting the word that follows |

| other field | meaning |
|---|---|
| `subcommands` | how many levels of subcommands follow |
| `aliases` | other names of its subcommands: `i=install`, `t=run,test` |
| `builtins` | its own subcommands, where any other word is short for `run WORD` |
| `means` | arguments that stand for others: `-D=--delete,--force` |
| `filler` | a first operand that changes nothing, as in `vitest run` |
| `project` | the files that mark a project of this tool |
| `starts` | that it starts the command that follows, and how (below) |
| `skips` | how many operands stand before that command |
| `command_after` | the word after which that command stands, where it needs one |

| `starts` | example | |
|---|---|---|
| `wrapper` | `sudo` | changes nothing that matters here |
| `runner` | `uv run` | finds the program in the project's environment |
| `interpreter` | `python` | runs a script or a module |
| `environment` | `doppler run` | gives the program something that a check may need |
| `repeater` | `xargs` | may run it any number of times, and does not pass on its status |

| `traits` | the tool |
|---|---|
| `own-options` | has options that its subcommands do not share |
| `single-dash` | has long options with one dash, so `-race` is not four options |
| `forwards` | hands the options after `--` to what it runs |
| `tasks` | runs tasks that the project defines |
| `many-tasks` | runs every task that it is given |
| `finds-project` | looks for its project in the folders above |
| `refspecs` | takes a remote, then git's refspecs |
"""

from __future__ import annotations

from .tools import COMMON, TOOLS, Row

_ROLES = ("options", "incidental", "stricter", "narrowing", "folder", "dry_run", "no_command")
_INHERITED_TRAITS = {"single-dash", "forwards", "tasks", "finds-project"}


class Options:
    def __init__(self, row: Row, inherited: Options | None) -> None:
        # Maps each spelling of an option to its usual one.
        self.names: dict[str, str] = dict(inherited.names) if inherited else {}
        # How each option takes a value: `=`, `?`, `#`, or empty for a plain flag.
        self.values: dict[str, str] = dict(inherited.values) if inherited else {}
        # Each option's role, by its name or by `name=value`.
        self.roles: dict[str, str] = dict(inherited.roles) if inherited else {}
        for role in _ROLES:
            for entry in row.get(role, "").split():
                self._add(entry, role)

    def _add(self, entry: str, role: str) -> None:
        spellings, _, value = entry.partition("=")
        name = spellings.rstrip("?#").partition("|")[0]
        if value:
            self.roles[f"{name}={value}"] = role
            return
        self.names.update(dict.fromkeys(spellings.rstrip("?#").split("|"), name))
        self.values[name] = entry[-1] if entry[-1] in "=?#" else ""
        self.roles[name] = role

    def usual(self, spelling: str) -> str:
        """An option's usual spelling. Empty if the table lacks the option."""
        if spelling in self.names:
            return self.names[spelling]
        if len(spelling) > 3 or spelling.lower() == "-fo":
            for known, name in self.names.items():
                if known[1:2].isupper() and known.lower().startswith(spelling.lower()):
                    return name
        return ""

    def role(self, name: str, value: str | None) -> str:
        """An option's role, or "". A role for its value comes first: `-o cache_dir=x` is looked up
        as `-o=cache_dir`."""
        with_value = f"{name}={(value or '').partition('=')[0]}"
        return self.roles.get(with_value) or self.roles.get(name, "")


_COMMON_OPTIONS = Options(COMMON, None)


class Tool:
    def __init__(self, name: str, parent: Tool | None) -> None:
        row = TOOLS.get(name, {})
        self.name = name
        self.is_known = name in TOOLS or parent is not None
        self.traits = set(row.get("traits", "").split())
        self.subcommands = int(row.get("subcommands", 0))
        self.project = row.get("project", "").split()
        self.means = _pairs(row.get("means", ""))
        inherited = _COMMON_OPTIONS
        if parent:
            self.traits |= parent.traits & _INHERITED_TRAITS
            self.subcommands = int(row.get("subcommands", parent.subcommands - 1))
            self.project = self.project or parent.project
            self.means = self.means or parent.means
            if "own-options" not in parent.traits:
                inherited = parent.options
        self.options: Options = Options(row, inherited)
        self.aliases = _pairs(row.get("aliases", ""))
        self.builtins = row.get("builtins", "").split()
        self.filler = row.get("filler", "").split()
        self.starts = row.get("starts", "")
        self.skips = int(row.get("skips", 0))
        self.command_after = row.get("command_after", "").split()
        self._children: dict[str, Tool] = {}

    def subcommand(self, word: str) -> Tool:
        """The row of a subcommand, under its usual name: `pnpm test` is `pnpm run test`."""
        if word not in self._children:
            names = self.aliases.get(word, [word])
            if self.builtins and names[0] not in self.builtins:
                names = ["run", *names]
            child = self
            for name in names:
                child = Tool(f"{child.name} {name}", child)
            self._children[word] = child
        return self._children[word]


def _pairs(text: str) -> dict[str, list[str]]:
    pairs = (entry.partition("=") for entry in text.split())
    return {key: values.split(",") for key, _, values in pairs}


_programs: dict[str, Tool] = {}


def of_program(name: str) -> Tool:
    if name not in _programs:
        _programs[name] = Tool(name, None)
    return _programs[name]
