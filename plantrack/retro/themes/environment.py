"""Errors that come from the machine or the project, and that the next session would meet again.

A failing test or a lint finding is the ordinary work of an edit-test cycle, and a built-in tool's
complaint costs seconds: neither makes a theme.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from plantrack.core import shell
from plantrack.retro import commands
from plantrack.retro.friction import error_key
from plantrack.retro.history import History
from plantrack.retro.model import Call, Signal, Theme, sessions
from plantrack.retro.signals import call_cause
from plantrack.retro.signature import Cause

_NEXT_CALLS = 5
# What may be copied from a call into a proposal: a short command with no quoting or substitution.
_PLAIN = re.compile(r"[\w ./@:=&+-]{1,100}")


def _bare(script: str) -> str:
    """A command without the redirections and pagers that agents append."""
    return re.sub(r"^cd /\S+ && | *(?:2>&1|\| *(?:head|tail)\b).*$", "", script.strip()).strip("()")


def _workaround(failed: Call, history: History) -> str:
    """How the same command was then made to work: `pytest -x` became `uv run pytest …`."""
    ran = commands.parse(failed.command)
    if not ran:
        return ""
    missing = call_cause(failed).name
    words = next((words for words in ran if shell.program(words[0]) == missing), ran[-1])
    program, before = shell.program(words[0]), _bare(failed.command)
    for call in history.calls_in(failed.file, failed.result_line)[:_NEXT_CALLS]:
        script = _bare(call.command)
        if not script or script == before:
            continue
        # It may fail for its own reasons, as a test does, and still show the way to run it.
        if call.outcome != "ok" and (call.outcome != "error" or call_cause(call).kind != "code"):
            continue
        for later in commands.parse(script):
            named = commands.head(later)
            if (
                program in map(shell.program, named)
                and named != commands.head(words)
                and named[-1] == commands.head(words)[-1]
            ):
                return " ".join(named)
            if named[0] in commands.rivals(program) and later[1:2] == words[1:2]:
                return named[0]
        prefix, found, _ = script.partition(commands.name(words))
        if (
            found
            and re.fullmatch(r"(?:(?:source|\.|cd) [^/\s]\S* && |\w+=\S+ )+", prefix)
            and not before.startswith(prefix)
        ):
            return prefix + found
    return ""


def _is_mended(signals: list[Signal], calls: list[Call]) -> bool:
    """Whether the command that failed last has since run as it was."""
    last = signals[-1].calls[0]
    missing = call_cause(last).name

    def names(call: Call) -> set[str]:
        return {commands.name(words) for words in commands.parse(call.command)}

    failed = {name for name in names(last) if name.split()[0] == missing} or names(last)
    return any(
        call.outcome == "ok"
        # Behind a pipe, an "or" or an activated environment, a success proves nothing.
        and not re.search(r"[|;]|activate|\w=", call.command)
        and (failed <= names(call) if missing else _bare(call.command) == _bare(last.command))
        for call in calls
        if call.ts > last.ts
    )


def _ran(call: Call) -> str:
    return "".join(map(commands.name, commands.parse(call.command)[-1:]))


def _fails(ran: str, cause: Cause) -> str:
    # Masks group the repeats of an error, and mean nothing to the reader of a rule.
    masked = re.search(r"<(?:n|id|path|url)>", cause.signature)
    return f"`{ran}` fails here" + ("" if masked else f" with `{cause.signature}`")


def _service(failed: Call) -> str:
    port = re.search(r"(?:ECONNREFUSED \S*:|, port )(\d{1,5})\b", failed.detail)
    if "Docker daemon" in call_cause(failed).signature:
        return "The Docker daemon"
    return f"The service on port {port[1]}" if port else "A service that the project needs"


def _fix(failed: Call, ran: str, instead: str) -> tuple[str, str] | None:
    """The type and the text of the fix."""
    cause = call_cause(failed)
    if cause.kind == "program" and instead:
        return "environment", f"`{cause.name}` is not on the PATH here: run `{instead}` instead."
    if instead and ran:
        return "pitfall", f"{_fails(ran, cause)}: run `{instead}` instead."
    if cause.kind == "setup" and ran:
        advice = "do not retry it, and look up how this project does it."
        return "pitfall", f"{_fails(ran, cause)}: {advice}"
    if cause.kind == "program":
        advice = "Do not run it or retry it: say that it is missing, and go on another way."
        return "environment", f"`{cause.name}` is not installed here. {advice}"
    if cause.kind == "module":
        advice = "Ask before installing it, or do without it."
        return "environment", f"The module `{cause.name}` is not installed here. {advice}"
    if cause.kind == "service":
        advice = "Say so instead of retrying."
        return "environment", f"{_service(failed)} is out of reach here. {advice}"
    if cause.kind == "timeout" and ran:
        advice = "run it in the background, or with a longer timeout."
        return "pitfall", f"`{ran}` outlasts the shell tool's time limit: {advice}"
    return None


def _is_own_module(cause: Cause, calls: list[Call]) -> bool:
    """A module that the agent is writing is missing only until it is written."""
    parts = set(cause.name.split("."))
    paths = (path for call in calls for path in call.edited)
    return cause.kind == "module" and any(parts & set(re.split(r"[/.]", path)) for path in paths)


def themes(signals: list[Signal], calls: list[Call], history: History) -> Iterator[Theme]:
    groups: dict[str, list[Signal]] = defaultdict(list)
    for signal in signals:
        if signal.kind == "tool_error" and signal.calls[0].command:
            # Hosts name their shell differently, so the signature is the key, and not the id.
            groups[signal.text].append(signal)
    for signature, group in groups.items():
        first = group[0].calls[0]
        cause = call_cause(first)
        if len(group) < 2 or cause.kind in ("code", "silent"):
            continue
        if cause.kind != "program" and sessions(group) < 2 and len(group) < 3:
            continue
        ways = Counter(_workaround(signal.calls[0], history) for signal in group)
        instead = next((way for way, _ in ways.most_common() if _PLAIN.fullmatch(way)), "")
        # A masked signature may join the failures of unrelated commands.
        if cause.kind == "setup" and len({_ran(signal.calls[0]) for signal in group}) > 1:
            continue
        if cause.kind in ("other", "exception") and ways[instead] < 2:
            continue
        ran = _ran(first)
        fix = _fix(first, ran if _PLAIN.fullmatch(ran) else "", instead)
        if fix is None or (
            not instead and (_is_mended(group, calls) or _is_own_module(cause, calls))
        ):
            continue
        yield Theme(
            key=f"error:{signature}",
            title=signature,
            type=fix[0],
            text=fix[1],
            signals=group,
            friction={"kind": "error", "signature": error_key(signature)},
            options={"missing": cause.name},
        )
