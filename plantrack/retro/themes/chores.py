"""Checks that the person keeps running by hand, or keeps having to ask for."""

from collections import defaultdict
from collections.abc import Iterator
from sys import maxsize as END

from plantrack.retro import commands, cues, wording
from plantrack.retro.history import History
from plantrack.retro.model import Signal, Theme, sessions

_SHORT = 120


def checks(signal: Signal, history: History) -> list[str]:
    """The checks that the person ran in shell mode, or asked for once the agent had stopped."""
    scripts = []
    if signal.kind == "shell":
        scripts = [signal.text]
    elif (
        signal.typed and signal.span and len(signal.text) <= _SHORT and "after_work" in signal.signs
    ):
        asks = cues.has("asks_check", signal.text) and not wording.is_negative(signal.text)
        calls = history.calls_in(signal.span.file, signal.span.first, signal.span.last)
        scripts = [
            call.command
            for call in calls[:1]
            if asks or (signal.kind == "correction" and cues.has("asks_check", signal.text))
        ]
    ran = (words for script in scripts for words in commands.parse(script))
    return list(dict.fromkeys(commands.name(words) for words in ran if commands.is_check(words)))


def themes(signals: list[Signal], history: History) -> Iterator[Theme]:
    groups: dict[str, list[Signal]] = defaultdict(list)
    for signal in signals:
        for name in checks(signal, history):
            groups[name].append(signal)
    for name, group in groups.items():
        by_hand = [s for s in group if s.kind == "shell" and s.span and s.span.first != END]
        forgotten = [s for s in group if s.kind == "correction" and cues.has("insists", s.text)]
        asked = len(by_hand) + sum(signal.typed for signal in group)
        if asked < 3 and sessions(by_hand) < 2 and len(forgotten) < 2:
            continue
        yield Theme(
            key=f"chore:{name}",
            title=f"You run `{name}` by hand and hand back its output"
            if by_hand
            else f"You keep asking for `{name}`",
            type="rule",
            text=f"Before you say that a change is done, run `{name}` and fix what it reports.",
            signals=group,
            friction={"kind": "chore", "command": name},
        )
