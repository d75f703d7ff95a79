"""What a command is: its name, and whether it checks, only reads, or is a known bad habit."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from itertools import groupby, takewhile
from operator import itemgetter

from plantrack.core.base import shell_words
from plantrack.core.base.files import Json
from plantrack.core.base.guard_patterns import operands, words_match
from plantrack.transcripts.screening import Screened

_KNOWN = tomllib.loads((files(__package__) / "commands.toml").read_text(encoding="utf-8"))
RIVALS: list[list[str]] = _KNOWN["rivals"]
TOOLS = list(dict.fromkeys(tool for group in RIVALS for tool in group))
EVERYDAY: list[str] = _KNOWN["everyday"]
GENERATED: list[str] = _KNOWN["generated"]
_RUNNERS = {
    program: list(runners)
    for program, runners in groupby(sorted(map(str.split, _KNOWN["runners"])), itemgetter(0))
}
_CHECK_WORD = Screened(
    rf"(?ix)\b(?:{_KNOWN['checks'].removeprefix('(?x)')}|{_KNOWN['check_targets']}"
    rf"|{_KNOWN['formatters']})\b"
)
_WORD = re.compile(r"[A-Za-z][\w:.-]*")


@dataclass(frozen=True, slots=True)
class Habit:
    """Something that an agent does, as a guard's pattern, and the rule against it."""

    name: str
    pattern: Json
    text: str
    asks: bool = False  # fine when asked for
    instead: str = ""  # the program to use in its place

    def covers(self, words: list[str]) -> bool:
        return words_match(self.pattern, words)


HABITS = [
    Habit(
        row["name"],
        {key: row[key] for key in ("command", "any") if key in row},
        row["text"],
        row.get("asks", False),
    )
    for row in _KNOWN["habits"]
]


every = lru_cache(maxsize=65536)(shell_words.commands)


@lru_cache(maxsize=65536)
def parse(script: str) -> list[list[str]]:
    """The commands of a script that do something."""
    found = [words for words in every(script) if words[0].strip()]
    return [words for words in found if shell_words.program(words[0]) not in _KNOWN["incidental"]]


def head(words: list[str]) -> list[str]:
    """The words that name a command: `git add`, `uv run ty check`, `npm run lint`."""
    return _head(tuple(words))


@lru_cache(maxsize=65536)
def _head(given: tuple[str, ...]) -> list[str]:
    words = list(given)
    program = shell_words.program(words[0])
    for runner in _RUNNERS.get(program, ()):
        rest = words[len(runner) :]
        if rest[:1] == ["--filter"]:
            rest = rest[2:]
        if [program, *words[1 : len(runner)]] == runner and rest and _WORD.fullmatch(rest[0]):
            return [words[0], *runner[1:], *head(rest)]
    grouped = program == "gh" or " ".join([program, *operands(words)[:1]]) in _KNOWN["groups"]
    depth = 2 if grouped else int(program in _KNOWN["subcommands"])
    return [words[0], *(word for word in operands(words)[:depth] if _WORD.fullmatch(word))]


def name(words: list[str]) -> str:
    return " ".join(head(words))


def is_check(words: list[str]) -> bool:
    named = head(words)
    if named[0] in _KNOWN["no_checks"] or name(words) in _KNOWN["no_checks"]:
        return False
    is_target = len(named) > 1 and re.fullmatch(_KNOWN["check_targets"], named[-1])
    return bool(is_target or re.fullmatch(_KNOWN["checks"], shell_words.program(named[-1])))


def covers_jobs(checks: Iterable[str], wanted: str) -> bool:
    """Whether these checks do most of the jobs of that one, which may be several commands."""
    done = {job(words) for check in checks for words in parse(check)}
    jobs = set(map(job, parse(wanted)))
    return bool(done) and ("all" in done or 2 * len(jobs & done) > len(jobs) or not jobs)


@lru_cache(maxsize=65536)
def may_name_check(text: str) -> bool:
    """A quick screen: without one of these words, a text neither runs nor names a check."""
    return _CHECK_WORD.search(text) is not None


def is_formatter(words: list[str]) -> bool:
    return re.fullmatch(_KNOWN["formatters"], shell_words.program(head(words)[-1])) is not None


def is_read_only(words: list[str]) -> bool:
    return name(words) in _KNOWN["read_only"]


def is_search(words: list[str]) -> bool:
    return shell_words.program(words[0]) in _KNOWN["searches"]


def is_remote(words: list[str]) -> bool:
    """Whether a command runs another in a container, or on another machine."""
    return name(words) in _KNOWN["remote"]


def prepares(words: list[str]) -> bool:
    """Whether a command starts, installs or generates something."""
    starts = any(re.fullmatch(_KNOWN["prepares"], word) for word in operands(words)[:3])
    return starts and words[0] not in ("git", "gh") and not is_search(words)


def is_test(words: list[str]) -> bool:
    return is_check(words) and re.fullmatch(_KNOWN["tests"], head(words)[-1]) is not None


def job(words: list[str]) -> str:
    """What a check is for: two commands with one job are two ways to do it."""
    named = head(words)
    if named[-1] == "check" and len(named) > 1 and named[-2] in ("ruff", "biome"):
        return "lint"
    last = shell_words.program(named[-1])
    return next((job for job, names in _KNOWN["jobs"].items() if re.fullmatch(names, last)), last)


def is_slip(message: str) -> bool:
    """Whether an edit failed for a reason that the next call mends."""
    return re.search(_KNOWN["slips"], message[:200]) is not None


def reports_ci(words: list[str]) -> bool:
    return name(words) in _KNOWN["ci"]


def overrides(words: list[str]) -> set[str]:
    """The words with which a command forces its way."""
    return set(words).intersection(_KNOWN["overrides"])


def advice(message: str) -> tuple[str, str]:
    """What is known to help with this error, if anything, and the name in it that it concerns."""
    for part, text in _KNOWN["advice"].items():
        if found := re.search(part, message):
            return text, found[1] if found.re.groups else ""
    return "", ""


def is_task(words: list[str]) -> bool:
    """Whether the project itself defines the command: `mise run lint`, `make test`."""
    named = head(words)
    scripted = named[0] in ("npm", "pnpm", "yarn", "bun") and len(named) > 1
    return scripted or takes_many_targets(named) or "/" in named[0]


def spelled(words: list[str]) -> str:
    """As much of a command's start as can stand in a rule: no quoted text, no long line."""
    plain = list(takewhile(lambda word: " " not in word and is_plain(word), words))
    while plain and len(plain) < len(words) and plain[-1].startswith("-"):
        plain.pop()
    return " ".join(plain) if is_plain(" ".join(plain)) else name(words)


def takes_many_targets(words: list[str]) -> bool:
    return any(shell_words.program(word) in _KNOWN["multi_target"] for word in words)


def rivals(program: str) -> list[str]:
    return [other for group in RIVALS if program in group for other in group if other != program]


def displaced_by(program: str) -> list[str]:
    return list(_KNOWN["displaces"].get(program, []))


def is_known(words: list[str]) -> bool:
    return words[0] in _KNOWN["subcommands"] or bool(rivals(words[0]))


def is_plain(text: str) -> bool:
    """Whether words from a transcript can stand in a rule or a setting as they are."""
    return re.fullmatch(r"[\w ./@:+=*\[\]{}~-]{1,100}", text) is not None


def swap(program: str, instead: str) -> Habit:
    text = f"Use `{instead}`, not `{program}`."
    return Habit(program, {"command": [program]}, text, instead=instead)
