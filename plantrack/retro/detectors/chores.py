"""Checks that the person keeps running by hand, keeps asking for, or keeps having to name."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from sys import maxsize as END

from plantrack.core import shell
from plantrack.retro.language import commands, cues, wording
from plantrack.retro.model import Call, Signal, Theme, sessions
from plantrack.retro.signals.history import History

_SHORT = 160
# The agent may read a file or two before it does as it was told.
_LOOKS = 3


def _names(calls: list[Call] | tuple[Call, ...]) -> list[str]:
    return [commands.name(words) for call in calls for words in commands.parse(call.command)]


def _is_chore(name: str) -> bool:
    words = name.split()
    return commands.is_plain(name) and (commands.is_check(words) or commands.is_formatter(words))


def _answer(signal: Signal, history: History) -> list[str]:
    """The checks in the agent's first command after a short remark, if it edited nothing first."""
    if not signal.typed or not signal.span or len(signal.text) > _SHORT:
        return []
    calls = history.calls_in(signal.span.file, signal.span.first, signal.span.last)
    acts = [call for call in calls[:_LOOKS] if call.command or call.edited]
    return list(filter(_is_chore, _names(acts[:1])))


def _already_ran(name: str, signal: Signal) -> bool:
    """Whether the agent had run it since its last edit, and so had left nothing undone."""
    edits = [at for at, call in enumerate(signal.calls) if call.edited]
    return name in _names(signal.calls[max(edits, default=0) :])


def _forgot(signal: Signal) -> bool:
    insists = signal.kind == "correction" and cues.has("insists", signal.text)
    return insists or {"reminder", "after_work"} <= signal.signs


def _asked(signal: Signal, history: History) -> list[str]:
    """The checks that the person ran in shell mode, or asked for once the agent had stopped."""
    if signal.kind == "shell":
        ran = commands.parse(signal.text)
        return [commands.name(words) for words in ran if commands.is_check(words)]
    asks = "after_work" in signal.signs and cues.has("asks_check", signal.text)
    asks = asks and (signal.kind == "correction" or not wording.is_negative(signal.text))
    return [
        name
        for name in _answer(signal, history)
        if asks
        or (_forgot(signal) and wording.mentions(signal.text, shell.program(name.split()[-1])))
        if not _already_ran(name, signal)
    ]


def _last_run(signal: Signal) -> list[Call]:
    return [call for call in signal.calls if call.command][-1:]


def _in_place_of(name: str, signal: Signal) -> str:
    """The other command that the agent had just tried for the same job."""
    job = commands.job(name.split())
    others = [one for one in _names(_last_run(signal)) if one != name and _is_chore(one)]
    return next((one for one in others if commands.job(one.split()) == job), "")


def _named(signal: Signal, history: History) -> list[str]:
    """The commands that the person gave as the way to run a check, and that the agent then ran."""

    def is_the_way(name: str) -> bool:
        if not wording.mentions(signal.text, name) or wording.forbids(signal.text, name, reach=1):
            return False
        if not _in_place_of(name, signal):
            return commands.job(name.split()) == "test" and wording.follows(
                "way", signal.text, name, 0
            )
        # After a check that passed, a plain request for another one is the next step.
        objects = signal.kind != "prompt" or _last_run(signal)[0].outcome != "ok"
        return objects or wording.follows("way", signal.text, name, reach=0)

    answer = _answer(signal, history)
    return list(filter(is_the_way, answer)) if answer and not cues.has("also", signal.text) else []


def checks(signal: Signal, history: History) -> list[str]:
    """The checks that the person had to run, ask for or name."""
    return list(dict.fromkeys(_asked(signal, history) + _named(signal, history)))


def _way(name: str, group: list[Signal]) -> Theme:
    wrong = Counter(filter(None, (_in_place_of(name, signal) for signal in group)))
    others = " or ".join(f"`{other}`" for other, _ in wrong.most_common(2))
    use = "Run the tests with" if commands.job(name.split()) == "test" else "Use"
    return Theme(
        key=f"way:{name}",
        title=f"You keep pointing the agent to `{name}`",
        type="rule",
        text=f"{use} `{name}`, not {others}." if others else f"{use} `{name}`.",
        signals=group,
        friction={"kind": "chore", "command": name},
    )


def _chore(name: str, group: list[Signal]) -> Theme | None:
    by_hand = [s for s in group if s.kind == "shell" and s.span and s.span.first != END]
    asked = len(by_hand) + sum(signal.typed for signal in group)
    if asked < 3 and sessions(by_hand) < 2 and sum(map(_forgot, group)) < 2:
        return None
    then = " and fix what it reports" * commands.is_check(name.split())
    return Theme(
        key=f"chore:{name}",
        title=f"You run `{name}` by hand and hand back its output"
        if by_hand
        else f"You keep asking for `{name}`",
        type="rule",
        text=f"Before you say that a change is done, run `{name}`{then}.",
        signals=group,
        friction={"kind": "chore", "command": name},
    )


def themes(signals: list[Signal], history: History) -> Iterator[Theme]:
    named: dict[str, list[Signal]] = defaultdict(list)
    asked: dict[str, list[Signal]] = defaultdict(list)
    for signal in signals:
        for name in dict.fromkeys(_named(signal, history)):
            named[name].append(signal)
        for name in dict.fromkeys(_asked(signal, history)):
            asked[name].append(signal)
    ways = {name: group for name, group in named.items() if sessions(group) >= 2}
    yield from (_way(name, group) for name, group in ways.items())
    for name, group in asked.items():
        told = set(ways.get(name, []))
        if theme := _chore(name, [signal for signal in group if signal not in told]):
            yield theme
