"""Errors that come from the machine or the project, and that the next session would meet again.

A failing test or a lint finding is the ordinary work of an edit-test cycle, and a built-in tool's
complaint costs seconds: neither makes a theme.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from plantrack.core import shell
from plantrack.retro.detectors.friction import error_key
from plantrack.retro.language import commands
from plantrack.retro.model import Call, Signal, Theme, sessions
from plantrack.retro.signals.causes import Cause
from plantrack.retro.signals.history import History
from plantrack.retro.signals.moments import call_cause

_NEXT_CALLS = 5
# What may be copied from a call into a proposal: a short command with no quoting or substitution.
_PLAIN = re.compile(r"[\w ./@:=&+-]{1,100}")


def _bare(script: str) -> str:
    """A command without the redirections and pagers that agents append."""
    return re.sub(r"^cd /\S+ && | *(?:2>&1|\| *(?:head|tail)\b).*$", "", script.strip()).strip("()")


def _program(word: str) -> str:
    return re.sub(r"(?<=^python)[\d.]+$", "", shell.program(word))


def _other_way(words: list[str], later: list[str]) -> str:
    """How the later command does what the first could not, if it is the same job."""
    tried, named = commands.head(words), commands.head(later)
    if named == tried:
        return ""
    if _program(named[-1]) == _program(tried[-1]) and (
        _program(words[0]) in map(_program, named) or commands.job(named) == "test" != named[-1]
    ):
        return " ".join(named)
    if named[0] in commands.rivals(shell.program(words[0])) and later[1:2] == words[1:2]:
        return named[0]
    if len(tried) > 1 and later[1:] == words[1:]:
        return " ".join([later[0], *tried[1:]])
    # The same command in a wrapper, such as `docker compose exec web`.
    extra = len(later) - len(words)
    wraps = extra > 0 and later[extra:] == words and not commands.is_search(later)
    return " ".join([*later[:extra], *tried]) if wraps else ""


def _workaround(failed: Call, history: History) -> str:
    """How the same command was then made to work: `pytest -x` became `uv run pytest …`."""
    ran = commands.parse(failed.command)
    if not ran:
        return ""
    cause = call_cause(failed)
    words = next((words for words in ran if shell.program(words[0]) == cause.name), ran[-1])
    before = _bare(failed.command)
    for call in history.calls_in(failed.file, failed.result_line)[:_NEXT_CALLS]:
        if call.edited and cause.kind in ("other", "exception"):
            break  # The edit may be what mended it.
        script = _bare(call.command)
        if not script or script == before:
            continue
        # It may fail for its own reasons, as a test does, and still show the way to run it.
        if call.outcome != "ok" and (call.outcome != "error" or call_cause(call).kind != "code"):
            continue
        for later in commands.parse(script):
            if way := _other_way(words, later):
                return way
        prefix, found, _ = script.partition(commands.name(words))
        if (
            found
            and re.fullmatch(r"(?:(?:source|\.|cd) [^/\s]\S* && |\w+=\S+ )+", prefix)
            and not before.startswith(prefix)
        ):
            return prefix + found
    return ""


def _first_step(failed: Call, history: History) -> str:
    """The one thing that was done before the same command worked: `docker compose up -d db`."""
    steps: list[str] = []
    for call in history.calls_in(failed.file, failed.result_line)[:_NEXT_CALLS]:
        script, ran = _bare(call.command), commands.parse(call.command)
        if call.edited:
            break
        if script == _bare(failed.command) and call.outcome == "ok":
            return steps[0] if len(steps) == 1 else ""
        looks = all(commands.is_read_only(words) or commands.is_search(words) for words in ran)
        if call.outcome == "ok" and not looks:
            # What removes or stops something is never advised.
            steps.append(script if all(map(commands.prepares, ran)) else "")
    return ""


def _commonest(ways: list[str], least: int) -> str:
    counted = Counter(filter(_PLAIN.fullmatch, ways))
    return next((way for way, count in counted.most_common(1) if count >= least), "")


def _is_mended(signals: list[Signal], calls: list[Call]) -> bool:
    """Whether the command that failed last has since run as it was."""
    last = signals[-1].calls[0]
    missing = call_cause(last).name
    later = [call for call in calls if call.ts > last.ts and call.outcome == "ok"]
    if call_cause(last).kind == "timeout":
        # With no edit between, it was only given more time.
        own = [call for call in later if call.file == last.file][:_NEXT_CALLS]
        runs = [at for at, call in enumerate(own) if _bare(call.command) == _bare(last.command)]
        return bool(runs) and any(call.edited for call in own[: runs[0]])
    ran = (words for call in later for words in commands.parse(call.command))
    if missing and any(missing in words and {"install", "add"} & set(words) for words in ran):
        return True

    def names(call: Call) -> set[str]:
        return {commands.name(words) for words in commands.parse(call.command)}

    failed = {name for name in names(last) if name.split()[0] == missing} or names(last)
    return any(
        # Behind a pipe, an "or" or an activated environment, a success proves nothing.
        not re.search(r"[|;]|activate|\w=", call.command)
        and (failed <= names(call) if missing else _bare(call.command) == _bare(last.command))
        for call in later
    )


def _ran(call: Call) -> str:
    return "".join(map(commands.name, commands.parse(call.command)[-1:]))


def _fails(ran: str, cause: Cause) -> str:
    # Masks group the repeats of an error, and mean nothing to the reader of a rule.
    masked = re.search(r"<(?:n|id|path|url)>|`", cause.signature)
    return f"`{ran}` fails here" + ("" if masked else f" with `{cause.signature}`")


def _service(cause: Cause) -> str:
    if "Docker daemon" in cause.signature:
        return "The Docker daemon"
    return f"The service on port {cause.port}" if cause.port else "A service that the project needs"


def _in_place_of(missing: str, ran: str, instead: str) -> str:
    words = instead.split()
    for at, word in enumerate(words):
        if _program(word) == _program(missing):
            return f"run `{' '.join(words[: at + 1])}` instead."
    # `uv run pytest` takes the place of `python -m pytest`, and not of `python`.
    whole = len(words) > 1 and ran.startswith(missing + " ")
    return f"run `{instead}`, not `{ran}`." if whole else f"run `{instead}` instead."


def _fix(cause: Cause, ran: str, instead: str, step: str) -> tuple[str, str] | None:
    """The type and the text of the fix."""
    if cause.kind == "busy":
        port = f"Port {cause.port}" if cause.port else "Its port"
        advice = "check whether the server is already running before you start another."
        return ("pitfall", f"{port} is often taken when `{ran}` starts: {advice}") if ran else None
    if step and cause.kind == "service":
        return "pitfall", f"{_service(cause)} is not always up: start it with `{step}`."
    if step and ran:
        return "pitfall", f"If {_fails(ran, cause)}, run `{step}`, then try again."
    if cause.kind == "program" and instead:
        advice = _in_place_of(cause.name, ran, instead)
        return "environment", f"`{cause.name}` is not on the PATH here: {advice}"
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
        return "environment", f"{_service(cause)} is out of reach here. {advice}"
    if cause.kind == "timeout" and ran:
        advice = "run it in the background, or with a longer timeout."
        return "pitfall", f"`{ran}` outlasts the shell tool's time limit: {advice}"
    return None


def _is_own_module(cause: Cause, calls: list[Call]) -> bool:
    """A module that the agent is writing is missing only until it is written."""
    parts = set(re.split(r"[/.]", cause.name))
    paths = (path for call in calls for path in call.edited)
    return cause.kind == "module" and any(parts & set(re.split(r"[/.]", path)) for path in paths)


def _is_about_here(call: Call) -> bool:
    """Another machine's gap is not, nor is text that bad quoting made the shell run."""
    name = call_cause(call).name
    misquoted = name.isupper() or f"`{name}`" in call.command
    return not any(map(commands.is_remote, commands.parse(call.command))) and not (
        name and misquoted
    )


def themes(signals: list[Signal], calls: list[Call], history: History) -> Iterator[Theme]:
    groups: dict[str, list[Signal]] = defaultdict(list)
    for signal in signals:
        if (
            signal.kind == "tool_error"
            and signal.calls[0].command
            and _is_about_here(signal.calls[0])
        ):
            # Hosts name their shell differently, so the signature is the key, and not the id.
            groups[signal.text].append(signal)
    shown: set[tuple[str, frozenset[str]]] = set()
    for signature, group in groups.items():
        first = group[0].calls[0]
        cause = call_cause(first)
        if len(group) < 2 or cause.kind in ("code", "silent"):
            continue
        if cause.kind != "program" and sessions(group) < 2 and len(group) < 3:
            continue
        failed = [signal.calls[0] for signal in group]
        vague = cause.kind in ("other", "exception")
        instead = _commonest([_workaround(call, history) for call in failed], 2 if vague else 1)
        step = "" if instead else _commonest([_first_step(call, history) for call in failed], 2)
        # A masked signature may join the failures of unrelated commands.
        if cause.kind == "setup" and len(set(map(_ran, failed))) > 1:
            continue
        if vague and not (instead or (step and sessions(group) >= 2)):
            continue
        ran = _ran(first)
        fix = _fix(cause, ran if _PLAIN.fullmatch(ran) else "", instead, step)
        if fix is None or (
            not (instead or step) and (_is_mended(group, calls) or _is_own_module(cause, calls))
        ):
            continue
        # The second wrong guess on the way to one command needs no fix of its own.
        way = (instead, frozenset(call.session for call in failed))
        if instead and way in shown:
            continue
        shown.add(way)
        yield Theme(
            key=f"error:{signature}",
            title=signature,
            type=fix[0],
            text=fix[1],
            signals=group,
            friction={"kind": "error", "signature": error_key(signature)},
            options={"missing": cause.name},
        )
