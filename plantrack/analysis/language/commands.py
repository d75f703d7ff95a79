"""What a command is: its name, and whether it checks, only reads, or is a known bad habit."""

import re
import shlex
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from itertools import takewhile

import msgspec

from plantrack.core.base.files import Json
from plantrack.core.shell import commands as shell_commands
from plantrack.core.shell import flow, kinds, patterns
from plantrack.core.shell.commands import Command
from plantrack.core.shell.line import Line

_KNOWN = tomllib.loads((files(__package__) / "commands.toml").read_text(encoding="utf-8"))
RIVALS: list[list[str]] = _KNOWN["rivals"]
TOOLS = list(dict.fromkeys(tool for group in RIVALS for tool in group))
EVERYDAY: list[str] = _KNOWN["everyday"]
GENERATED: list[str] = _KNOWN["generated"]
_SETS_OPTIONS = re.compile(r"\bset\s|sh\s+-")
_CHECK_WORDS = " ".join(" ".join(names) for names in kinds.JOBS.values()).split()
_CHECK_WORD = re.compile(rf"(?i)\b(?:{'|'.join(_CHECK_WORDS)})(?:\b|_)")


@dataclass(frozen=True, slots=True)
class Habit:
    """Something that an agent does, as a guard's pattern, and the rule against it."""

    name: str
    pattern: Json
    text: str
    asks: bool = False  # fine when asked for
    instead: str = ""  # the program to use in its place

    def covers(self, words: list[str]) -> bool:
        return pattern_of(self.pattern).is_in(shlex.join(words))


HABITS = [
    Habit(
        row["name"],
        {key: row[key] for key in ("command", "any") if key in row},
        row["text"],
        row.get("asks", False),
    )
    for row in _KNOWN["habits"]
]


def read(script: str, shell: str = flow.BASH) -> Line:
    # The two kinds of bash differ only after `set -e`, so most lines can share one reading.
    is_plain_bash = shell == flow.BASH_WITHOUT_ERREXIT and not _SETS_OPTIONS.search(script)
    return _read(script, flow.BASH if is_plain_bash else shell)


@lru_cache(maxsize=8192)
def _read(script: str, shell: str) -> Line:
    """Parse a shell line, and remember the result. Several finders read the same lines, and this
    saves about five seconds in a retro of 1 GB."""
    return flow.read(script, shell)


def pattern_of(stored: Json) -> patterns.Pattern:
    return _pattern(msgspec.json.encode(stored))


@lru_cache(maxsize=1024)
def _pattern(stored: bytes) -> patterns.Pattern:
    return patterns.Pattern(msgspec.json.decode(stored))


def every(script: str) -> list[list[str]]:
    """The words of each command of a script."""
    return [run.words for run in read(script).runs if run.words[0].strip()]


def parse(script: str) -> list[list[str]]:
    """The words of each command of a script, leaving out incidental ones such as `cd` and
    `echo`."""
    runs = [run for run in read(script).runs if run.command.name not in kinds.INCIDENTAL]
    return [run.words for run in runs if run.words[0].strip()]


@lru_cache(maxsize=65536)
def _layers(words: tuple[str, ...]) -> list[Command]:
    return shell_commands.unwrap(list(words))


def _command(words: list[str]) -> Command:
    return _layers(tuple(words))[-1]


def head(words: list[str]) -> list[str]:
    """The words that name a command: `git add`, `uv run ty check`, `npm run lint`."""
    return shell_commands.head(_layers(tuple(words)))


def name(words: list[str]) -> str:
    return " ".join(head(words))


def operands(words: list[str]) -> list[str]:
    """The arguments after its name that are neither options nor their values."""
    named = head(words)
    return [word for word in _command(words).operands if word != named[-1]]


def is_check(words: list[str]) -> bool:
    return kinds.is_check(_command(words))


def covers_jobs(checks: Iterable[str], wanted: str) -> bool:
    """Whether the `checks` do most of the jobs (lint, test…) that the command line `wanted`
    does."""
    done = {job(words) for check in checks for words in parse(check)}
    jobs = set(map(job, parse(wanted)))
    return bool(done) and ("all" in done or 2 * len(jobs & done) > len(jobs) or not jobs)


@lru_cache(maxsize=65536)
def may_name_check(text: str) -> bool:
    """Whether the text holds a word such as "test" or "lint". Without one, it names no check."""
    return _CHECK_WORD.search(text) is not None


def is_formatter(words: list[str]) -> bool:
    return kinds.job(_command(words)) == "format"


def is_read_only(words: list[str]) -> bool:
    return _command(words).name in kinds.READ_ONLY


def is_search(words: list[str]) -> bool:
    return _command(words).name in kinds.SEARCHES


def is_remote(words: list[str]) -> bool:
    return _command(words).name in kinds.REMOTE


def prepares(words: list[str]) -> bool:
    return kinds.prepares(_command(words))


def is_test(words: list[str]) -> bool:
    """Whether the command only runs tests. A task such as `test:e2e` may do more, and does not
    count."""
    tasks = _command(words).tasks[:1]
    is_plain_task = all(re.fullmatch(r"tests?(:(unit|ci))?", task) for task in tasks)
    return job(words) == "test" and is_plain_task


def job(words: list[str]) -> str:
    """The kind of check that the command is, such as "lint" or "test", or else its program's
    name."""
    return kinds.job(_command(words)) or shell_commands.program(head(words)[-1])


def is_slip(message: str) -> bool:
    """Whether an edit tool's error is a passing slip, such as text that was not found."""
    return re.search(_KNOWN["slips"], message[:200]) is not None


def reports_ci(words: list[str]) -> bool:
    return _command(words).name in kinds.CI_REPORTS


def overrides(words: list[str]) -> set[str]:
    """The words of the command that force its way past a safeguard, such as `--force` or `sudo`."""
    return set(words).intersection(_KNOWN["overrides"])


def advice(message: str) -> tuple[str, str]:
    """The stock advice for this error message, and the name in the message that it concerns. Both
    are empty if there is none."""
    for part, text in _KNOWN["advice"].items():
        if found := re.search(part, message):
            return text, found[1] if found.re.groups else ""
    return "", ""


def is_task(words: list[str]) -> bool:
    """Whether the project itself defines the command: `mise run lint`, `make test`."""
    return bool(_command(words).tasks) or "/" in words[0]


def spelled(words: list[str]) -> str:
    """The command as a rule may quote it: its words up to the first that is quoted text or
    unusual."""
    plain = list(takewhile(lambda word: " " not in word and is_plain(word), words))
    while plain and len(plain) < len(words) and plain[-1].startswith("-"):
        plain.pop()
    return " ".join(plain) if is_plain(" ".join(plain)) else name(words)


def takes_many_targets(words: list[str]) -> bool:
    """Whether the runner takes further words as more tasks, so that `make test …` could also
    deploy."""
    command = _command(words)
    return "many-tasks" in command.tool.traits or command.name.split(" ")[0] in ("just", "mise")


def rivals(program: str) -> list[str]:
    return [other for group in RIVALS if program in group for other in group if other != program]


def is_chosen(program: str, rival: str, files_named: Callable[[str], list[str]]) -> bool:
    """Whether a repository's lock files show that it uses this program, and not its rival."""

    def is_locked(tool: str) -> bool:
        return any(map(files_named, _KNOWN["lock_files"].get(tool, [])))

    return is_locked(program) and not is_locked(rival)


def displaced_by(program: str) -> list[str]:
    return list(_KNOWN["displaces"].get(program, []))


def is_known(words: list[str]) -> bool:
    tool = Command(words[:1]).tool
    return bool(tool.subcommands or "tasks" in tool.traits or rivals(words[0]))


def is_plain(text: str) -> bool:
    """Whether the text is short and has no special character, and so is safe in a rule or a
    setting."""
    return re.fullmatch(r"[\w ./@:+=*\[\]{}~-]{1,100}", text) is not None


def swap(program: str, instead: str) -> Habit:
    text = f"Use `{instead}`, not `{program}`."
    return Habit(program, {"command": [program]}, text, instead=instead)
