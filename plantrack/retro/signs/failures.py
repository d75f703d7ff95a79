"""Each failed call that could recur in another session, with what its repeats have in common.

A failure that says nothing of the next session is left out: a slip of an edit tool, a search that
found nothing, a report from CI, an outage of the host, a gap on another machine.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from plantrack.analysis.causes import Cause, call_cause
from plantrack.analysis.language import commands
from plantrack.analysis.records import Call, Moment
from plantrack.core.shell import kinds
from plantrack.retro.project import Project
from plantrack.retro.signs import paths
from plantrack.retro.signs.remedies import culprit

COMMIT_REFUSED = "commit refused"
_COMMIT_HOOK = re.compile(r"(?i)\.{4}Failed|husky|lefthook|lint-staged|pre-commit|commit-msg")
_MOST_PHRASES = 4


@dataclass(frozen=True, slots=True, eq=False)
class Failure:
    moment: Moment
    cause: Cause
    actor: str  # the command, tool or MCP server that failed
    key: str  # what its repeats share. Accepted fixes store its hash, so keep it stable.

    @property
    def call(self) -> Call:
        return self.moment.calls[0]

    @property
    def program(self) -> str:
        return self.actor.partition(" ")[0]


def says_nothing(moment: Moment) -> bool:
    """Whether a failed call is mere noise, such as an edit tool's slip, polling CI or a search with
    no match."""
    call = moment.calls[0]
    if moment.kind != "tool_error":
        return False
    if call.kind == "edit":
        return commands.is_slip(call.detail)
    line = commands.read(call.command, call.shell)
    if any(run.command.name in kinds.CI_REPORTS for run in line.runs):
        return not re.search(r"(?m)\tfail\t|^X ", call.detail)  # the checks are still running
    is_silent = call_cause(call).kind == "silent"
    return call.exit_code == 1 and is_silent and kinds.is_answer(line, call.detail)


def _actor(call: Call) -> str:
    if call.command:
        words = culprit(call)
        return commands.name(words) if words else ""
    return "__".join(call.tool.split("__")[:2])


def _command_key(call: Call, cause: Cause, actor: str) -> str:
    ran = commands.parse(call.command)
    if call.outcome == "interrupted" or (call.exit_code in (137, 143) and cause.kind == "silent"):
        return f"cut short: {actor}"
    if "git commit" in map(commands.name, ran) and _COMMIT_HOOK.search(call.detail):
        return COMMIT_REFUSED
    # With no exit code the host failed, and the command never ran.
    if cause.kind == "silent" or (call.exit_code is None and cause.kind == "other"):
        return ""
    if any(commands.reports_ci(words) or commands.is_remote(words) for words in ran):
        return ""
    if cause.name and (cause.name.isupper() or f"`{cause.name}`" in call.command):
        return ""  # bad quoting made the shell run a piece of text
    if cause.kind == "quoting":
        return "quoting"
    if cause.kind == "code":
        # Only the very same complaint, about the same place, says more than that code has faults.
        return re.sub(r"\d+(?:\.\d+)?", "", cause.line)
    return cause.signature


def _key(call: Call, cause: Cause, actor: str) -> str:
    if call.outcome == "denied":
        is_their_hook = "hook" in cause.line and "plantrack" not in call.detail.lower()
        return f"hook: {cause.signature}" if is_their_hook else ""
    if call.command:
        return _command_key(call, cause, actor) if actor else ""
    if call.outcome != "error" or cause.kind == "silent":
        return ""
    if call.kind == "edit":
        return f"edit refused: {cause.signature[:24]}"
    if call.kind == "read":
        # A file that cannot be read says something about files like it, and not about the tool.
        folder, name = posixpath.split(call.relative(call.target))
        alike = posixpath.join(folder, "*" + posixpath.splitext(name)[1])
        is_inside = call.relative(call.target) != call.target
        return f"{alike}: {cause.signature[:40]}" if is_inside else ""
    if call.kind == "skill":
        return "skill" if "nknown" in cause.line else ""
    return cause.signature if call.kind == "search" or actor.startswith("mcp__") else ""


def failures(project: Project) -> list[Failure]:
    found = []
    for moment in project.of_kind("tool_error", "denial", "call"):
        if moment.id not in project.once(paths.misses) and not says_nothing(moment):
            call = moment.calls[0]
            cause, actor = call_cause(call), _actor(call)
            if key := _key(call, cause, actor):
                found.append(Failure(moment, cause, actor, key))
    return found


def commonest(values: Iterable[str], most: int = 1) -> list[str]:
    return [value for value, _ in Counter(filter(None, values)).most_common(most)]


def _particular(cause: Cause, causes: list[Cause]) -> str:
    """The part of the error message that identifies it: its phrase, and a file name that all like
    errors share. `…` stands for any text."""
    if cause.phrase and cause.line.endswith("....Failed"):
        return f"{cause.phrase}…Failed"  # pre-commit prints the hook's name when it passes too.
    alike = [other.line for other in causes if other.phrase == cause.phrase]
    names = [set(re.findall(r"[/\\]([\w.-]*\w)(?![\w./\\-]*\w)", line)) for line in alike]
    shared = min(set.intersection(*names), default="")
    if not cause.phrase or not shared or shared in cause.phrase:
        return cause.phrase
    return "…".join(sorted((cause.phrase, shared), key=cause.line.find))


def hint_errors(moments: list[Moment]) -> list[str]:
    """Up to four pieces of error messages at which a hook should give the hint. Empty unless they
    match 80% of these moments."""
    causes = [call_cause(moment.calls[0]) for moment in moments if moment.kind == "tool_error"]
    # That a file is missing or a command timed out does not say which.
    telling = [
        cause
        for cause in causes
        if cause.is_message and cause.kind != "timeout" and not paths.ABSENT.search(cause.phrase)
    ]
    examples = {cause.phrase: cause for cause in telling}
    particular = {phrase: _particular(cause, telling) for phrase, cause in examples.items()}
    phrases = [particular[cause.phrase] for cause in telling]
    usual = commonest(phrases, _MOST_PHRASES)
    return usual if sum(phrase in usual for phrase in phrases) >= 0.8 * len(moments) else []
