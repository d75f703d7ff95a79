"""What the agent did after a failed call that then worked."""

import re
from dataclasses import dataclass
from itertools import takewhile

from rapidfuzz import fuzz

from plantrack.analysis.causes import Cause, call_cause
from plantrack.analysis.history import History
from plantrack.analysis.language import commands
from plantrack.analysis.language.subjects import subject
from plantrack.analysis.records import Call
from plantrack.core.shell import kinds
from plantrack.core.shell.commands import program as program_of

NEXT_CALLS = 8
# No edit of the project's code makes these go away.
_OUTSIDE_THE_CODE = ("program", "service", "setup", "busy", "quoting", "usage")
_PREFIX = re.compile(r"(?:(?:source|\.|cd) [^/\s~]\S* && |\w+=[\w./:-]+ )+")


@dataclass(frozen=True, slots=True)
class Remedy:
    # edit (the code was changed), steps (these came first), instead (another command or skill),
    # flags (the same command without one), tool (a program in place of a tool), again (a retry)
    kind: str
    names: tuple[str, ...] = ()  # what repeats of the remedy share
    failed: str = ""  # the two commands as they would be quoted; steps are a line each
    worked: str = ""


def culprit(call: Call) -> list[str]:
    """The words of the command that most likely failed, among those that the call ran."""
    ran, cause = commands.parse(call.command), call_cause(call)
    acting = [words for words in ran if not commands.is_search(words)] or ran
    said = subject(cause.line)
    missing = [words for words in ran if program_of(words[0]) == cause.name]
    named = [words for words in acting if subject(commands.head(words)[-1]) & said]
    return (missing or named or acting[-1:] or [[]])[0]


def hides_failure(script: str) -> bool:
    """Whether the script may end well although a command of it failed: `pytest | tail`."""
    line = commands.read(script)
    acting = [run for run in line.runs if run.command.name not in kinds.INCIDENTAL]
    return not all(map(line.proves, acting))


def _program(word: str) -> str:
    return re.sub(r"(?<=^python)[\d.]+$", "", program_of(word))


def _flags(words: list[str]) -> list[str]:
    return [word.partition("=")[0] for word in words if re.match(r"--?[A-Za-z]", word)]


def _other_way(words: list[str], later: list[str], cause: Cause) -> Remedy | None:
    """The remedy, if the `later` command does the job of the failed one (`words`) in another
    way."""
    tried, named = commands.head(words), commands.head(later)

    def instead(*worked: str) -> Remedy:
        return Remedy("instead", (" ".join(worked),), " ".join(tried), " ".join(worked))

    if _program(named[-1]) == _program(tried[-1]) and (
        _program(words[0]) in map(_program, named) or commands.is_test(later)
    ):
        # A runner's own options may be what made it work, as in `uv run --with yaml python`.
        start = later[: later.index(named[-1]) + 1] if named[-1] in later else named
        return Remedy("instead", (" ".join(named),), " ".join(tried), commands.spelled(start))
    if named[0] in commands.rivals(program_of(words[0])) and later[1:2] == words[1:2]:
        return instead(named[0], *tried[1:])
    if len(tried) > 1 and later[1:] == words[1:]:
        return instead(later[0], *tried[1:])
    # The same command in a wrapper, such as `docker compose exec web`.
    extra = len(later) - len(words)
    if extra > 0 and later[extra:] == words and not commands.is_search(later):
        return instead(*later[:extra], *tried)
    if _program(later[0]) != _program(words[0]) or commands.is_read_only(later):
        return None
    checks = commands.is_check(words) and commands.is_check(later)
    given = [word for word in commands.operands(words) if "/" in word]
    if checks and not given and commands.job(later) in (commands.job(words), "all"):
        # With a file of its own it runs a part of the job, and leaves out the part that failed.
        return None if commands.operands(later) else instead(*named)
    # Another subcommand, on the same files or about the one that does not exist.
    unknown = subject(" ".join(tried[1:])) & subject(cause.line) if cause.kind == "usage" else None
    if (checks and set(given) & set(later)) or (unknown and unknown & subject(" ".join(later))):
        failed = " ".join(tried) if unknown else commands.spelled(words)
        return Remedy("instead", (" ".join(named),), failed, commands.spelled(later))
    return None


def _same_command(failed: Call, words: list[str], call: Call, later: list[str]) -> Remedy | None:
    """The remedy when the failed command later worked: a prefix that was added, a flag that was
    dropped, or a plain retry."""
    name = commands.name(words)
    before, after = (
        re.sub(r"^cd /\S+ && ", "", one.command).partition(name)[0] for one in (failed, call)
    )
    if _PREFIX.fullmatch(after) and before != after:
        return Remedy("instead", (after + name,), name, after + name)
    message = re.findall(r"[\w-]+", call_cause(failed).line)
    blamed = [flag for flag in _flags(words) if flag in message]
    if blamed and call_cause(failed).kind == "usage" and blamed[0] not in _flags(later):
        added = [flag for flag in _flags(later) if flag not in _flags(words)]
        # Of a tool that we do not know, `name` is the program alone, and not its subcommand.
        typed = takewhile(lambda word: word.isalpha(), words[len(commands.head(words)) :])
        refusing = [name, *([] if commands.is_known(words) else typed), blamed[0]]
        return Remedy("flags", (" ".join(refusing),), blamed[0], " ".join(added))
    return Remedy("again") if later == words else None


def _after_command(failed: Call, later: list[Call]) -> Remedy | None:
    words, cause = culprit(failed), call_cause(failed)
    if not words:
        return None
    steps: dict[str, str] = {}
    for at, call in enumerate(later):
        if call.edited and cause.kind not in _OUTSIDE_THE_CODE:
            return Remedy("edit")
        # It may fail for its own reasons, as a test does, and still show the way to run it.
        fails_in_the_code = call.outcome == "error" and call_cause(call).kind == "code"
        got_further = fails_in_the_code and cause.kind != "code"
        if call.outcome != "ok" and not got_further:
            continue
        hidden = hides_failure(call.command)
        if hidden and any(c.outcome == "error" and call_cause(c) == cause for c in later[at:]):
            continue
        for other in commands.parse(call.command):
            if commands.overrides(other) - commands.overrides(words):
                return None
            same = commands.name(other) == commands.name(words)
            if steps and (same or (commands.is_check(other) and not commands.prepares(other))):
                if same or commands.job(other) == commands.job(words):
                    return Remedy(
                        "steps", tuple(steps), commands.name(words), "\n".join(steps.values())
                    )
            elif commands.prepares(other) and not same and not _other_way(words, other, cause):
                steps[commands.name(other)] = commands.spelled(other)
            elif not (hidden and commands.is_check(other) and cause.kind != "program"):
                found = (
                    _same_command(failed, words, call, other)
                    if same
                    else _other_way(words, other, cause)
                )
                if found:
                    return found
    return None


def _after_tool(failed: Call, later: list[Call]) -> Remedy | None:
    about = subject(re.sub(r"^mcp__.*?__|_", " ", failed.tool))
    for call in (call for call in later if call.outcome == "ok"):
        if call.tool == failed.tool and call.kind == "skill":
            if fuzz.partial_ratio(call.target, failed.target) >= 80:
                return Remedy("instead", (call.target,), failed.target, call.target)
        elif call.tool == failed.tool:
            return Remedy("again")
        for words in commands.parse(call.command)[:1] or commands.every(call.command)[:1]:
            if about & subject(commands.name(words)):
                return Remedy("tool", (program_of(words[0]),), failed.tool)
    return None


def _repeats_a_step(found: Remedy, failed: Call, history: History) -> bool:
    """Whether the agent had already taken all the remedy's steps just before the call failed."""
    earlier = history.calls_in(failed.file, 0, failed.line - 1)[-NEXT_CALLS:]
    done = (call.command for call in earlier if call.outcome == "ok")
    taken = {commands.spelled(words) for script in done for words in commands.parse(script)}
    return taken.issuperset(found.worked.splitlines())


def remedy(failed: Call, history: History) -> Remedy | None:
    later = history.after(failed, NEXT_CALLS)
    found = _after_command(failed, later) if failed.command else _after_tool(failed, later)
    if found and found.kind == "steps" and _repeats_a_step(found, failed, history):
        return None
    return found
