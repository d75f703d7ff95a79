"""Recognise a fix's friction in any stretch of history, and count the chances that it had.

A fix stores one of these, which holds no text of a transcript:

    {"kind": "habit", "pattern": …, "instead": …, "asks": …}   a command or an edit
    {"kind": "error", "signature": HASH}                       a failed command
    {"kind": "chore", "command": …}                            a check run by hand
    {"kind": "said", "text": …}                                the fix's own words, said again
    {"kind": "loop"}                                           a fix reported as still failing
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from plantrack.core import patterns, shell
from plantrack.retro.detectors import chores, habits
from plantrack.retro.language import commands, wording
from plantrack.retro.model import Call, Json, Signal, digest
from plantrack.retro.signals.history import History


@dataclass(frozen=True, slots=True)
class Chance:
    """A moment at which the friction could have happened."""

    ts: datetime
    session: str
    happened: bool
    stopped: bool = False  # by a guard


def is_whole(friction: Json) -> bool:
    """Whether a stored friction has what its kind needs. A pulled journal may hold anything."""
    needs = {"error": "signature", "chore": "command", "said": "text"}
    kind = friction.get("kind")
    if kind == "habit":
        return isinstance(friction.get("pattern"), dict) and isinstance(
            friction.get("instead"), str
        )
    return "pattern" not in friction and (
        kind == "loop" or isinstance(friction.get(needs.get(str(kind), "")), str)
    )


def error_key(signature: str) -> str:
    return digest(signature)


def objected_to(pattern: Json, signals: list[Signal]) -> dict[str, Signal]:
    """The calls matching a pattern that the person corrected or rejected, by id."""
    found = {}
    for habit, named, wordless in habits.objections(signals):
        for signal in named + wordless:
            for call in signal.calls:
                if habits.does(call, habit) and patterns.matches(
                    pattern, call.command, call.edited
                ):
                    found[call.id] = signal
    return found


def asked_for(pattern: Json, signals: list[Signal], calls: list[Call]) -> set[str]:
    """The ids of the calls matching a pattern that the request in hand had spelled out."""
    requests: dict[str, list[Signal]] = defaultdict(list)
    for signal in signals:
        if signal.kind in ("prompt", "correction"):
            requests[signal.source.file].append(signal)
    found = set()
    for call in calls:
        if not patterns.matches(pattern, call.command):
            continue
        earlier = [one for one in requests[call.file] if one.source.line < call.line]
        text = earlier[-1].text if earlier else ""
        for words in shell.commands(call.command):
            flags = [flag for flag in pattern.get("any") or [] if flag in words]
            name = " ".join([*commands.head(words), *flags[:1]])
            if patterns.words_match(pattern, words) and wording.asks_to_run(text, name):
                found.add(call.id)
    return found


def _habit(friction: Json, signals: list[Signal], calls: list[Call]) -> Iterator[Chance]:
    """The chances are the calls of the same kind: any `git add`, `npm` or `pnpm`, any edit."""
    pattern = friction["pattern"]
    alike = [{"command": pattern.get("command")}, {"command": friction.get("instead", "").split()}]
    # A command that is fine when asked for is friction only where the person objected.
    objected = objected_to(pattern, signals) if friction.get("asks") else None
    asked = asked_for(pattern, signals, calls)
    for call in calls:
        if call.id in asked:
            continue
        does = patterns.matches(pattern, call.command, call.edited)
        edits = "paths" in pattern and call.kind == "edit"
        if does or edits or any(patterns.matches(one, call.command) for one in alike):
            stopped = does and call.outcome == "denied"
            happened = does and not stopped and (objected is None or call.id in objected)
            yield Chance(call.ts, call.session, happened, stopped)


def _is_said_again(text: str, signal: Signal) -> bool:
    about = wording.subjects(text)
    parts = wording.sentences(signal.text[:500])
    return any(
        wording.alike(about, wording.subjects(part), min(2, len(about)) or 1) for part in parts
    )


def _by_session(signals: list[Signal], happened: list[Signal]) -> Iterator[Chance]:
    """For friction that a session meets once, and then remembers: each session is one chance."""
    first = {signal.source.session: signal for signal in reversed(signals) if signal.typed}
    met = {signal.source.session: signal for signal in reversed(happened)}
    for session, signal in (first | met).items():
        yield Chance(signal.source.ts, session, session in met)


def chances(
    friction: Json, signals: list[Signal], calls: list[Call], history: History
) -> list[Chance]:
    """Every chance in one project's signals and calls. An unknown kind has none."""
    kind = friction.get("kind")
    if kind == "habit":
        return list(_habit(friction, signals, calls))
    if kind == "error":
        errors = [
            s
            for s in signals
            if s.kind == "tool_error" and error_key(s.text) == friction["signature"]
        ]
        working = {call.session for call in calls if commands.parse(call.command)}
        return list(_by_session([s for s in signals if s.source.session in working], errors))
    if kind == "chore":
        return list(
            _by_session(
                signals, [s for s in signals if friction["command"] in chores.checks(s, history)]
            )
        )
    if kind == "said":
        return list(
            _by_session(
                signals, [s for s in signals if s.typed and _is_said_again(friction["text"], s)]
            )
        )
    if kind == "loop":
        failures = [
            s
            for s in signals
            if s.kind == "correction" and s.signs & {"persists", "symptom", "pasted_error"}
        ]
        failed = set(failures)
        replies = [s for s in signals if "after_work" in s.signs]
        return [Chance(s.source.ts, s.source.session, s in failed) for s in replies]
    return []
