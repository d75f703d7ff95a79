"""Instructions that hold beyond their task: said to stand, or given again in another session."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from plantrack.core.text import one_line
from plantrack.retro import commands, cues, wording
from plantrack.retro.model import Signal, Theme, sessions
from plantrack.retro.themes import habits

# In a longer prompt, "always" and "never" describe the task at hand.
_BRIEF = 500
_SENTENCE = 220
_ALIKE = 0.6
# Each word leads to this many groups at most, which keeps the grouping linear.
_FAN_OUT = 12


@dataclass(frozen=True, slots=True)
class _Order:
    signal: Signal
    text: str
    about: frozenset[str]
    negative: bool
    standing: bool
    banned: str  # a code word that it forbids, which is the same in every language


def _orders(signal: Signal) -> Iterator[_Order]:
    if not signal.typed or "resent" in signal.signs or len(wording.own_words(signal.text)) > _BRIEF:
        return
    for sentence in wording.sentences(signal.text):
        # A reviewer's "could you add a test?" is an order, and counts only when it recurs.
        review = signal.kind == "review"
        if (wording.is_question(sentence) and not review) or len(sentence) > _SENTENCE:
            continue
        text = wording.as_instruction(sentence.rstrip("?"))
        standing = not review and (wording.is_standing(sentence) or wording.is_standing(text))
        if not (standing or cues.has("imperative", text)):
            continue
        about = wording.subjects(text)
        if cues.has("not_standing", text) or cues.has("deictic", text) or not about:
            continue
        banned = [word for word in wording.code_words(text) if wording.forbids(text, word, reach=2)]
        yield _Order(signal, text, about, wording.is_negative(text), standing, "".join(banned[:1]))


def _groups(orders: list[_Order]) -> list[list[_Order]]:
    groups: list[list[_Order]] = []
    by_word: dict[str, list[list[_Order]]] = defaultdict(list)
    for order in orders:
        keys = [f"`{order.banned}`"] * bool(order.banned) + sorted(order.about)
        near = (group for key in keys for group in by_word[key][-_FAN_OUT:])
        group = next((group for group in near if _same(order, group[0])), None)
        if group is None:
            groups.append(group := [])
            for key in keys:
                by_word[key].append(group)
        group.append(order)
    return groups


def _same(one: _Order, other: _Order) -> bool:
    if one.banned and one.banned == other.banned:
        return True
    return one.negative == other.negative and wording.overlap(one.about, other.about) >= _ALIKE


def _holds(group: list[_Order], signals: list[Signal]) -> bool:
    if any(order.standing for order in group):
        return True
    # "Run the tests" comes daily and is a request. It is a rule once the person has to insist.
    insisted = any(order.negative or order.signal.kind != "prompt" for order in group)
    repeated = sessions(signals) >= 2 or sum(signal.kind == "correction" for signal in signals) >= 3
    return insisted and repeated and len(group[0].about) >= 2 - bool(group[0].banned)


def _type(group: list[_Order]) -> str:
    for name, type in (("personal", "memory"), ("decision", "decision")):
        if any(cues.has(name, order.text) for order in group):
            return type
    return "rule"


def _as_habit(text: str) -> commands.Habit | None:
    """ "Always use pnpm, not npm" can be recognised in later calls, and guarded."""
    return next(iter(wording.forbidden(text)), None)


def themes(signals: list[Signal]) -> Iterator[Theme]:
    for group in _groups([order for signal in signals for order in _orders(signal)]):
        found = list({id(order.signal): order.signal for order in group}.values())
        if not _holds(group, found):
            continue
        # The fullest wording, from among those that were meant to last.
        best = max(group, key=lambda order: (order.standing, min(len(order.text), 120)))
        if habit := _as_habit(best.text):
            theme = habits.theme(habit, found)
            theme.text = best.text
            yield theme
            continue
        paths = [
            word
            for word in wording.code_words(best.text)
            if "/" in word.strip("/") or word.endswith("/")
        ]
        yield Theme(
            key="said:" + (group[0].banned or " ".join(sorted(group[0].about))),
            title=one_line(("You repeat: " if len(found) > 1 else "You said: ") + best.text, 70),
            type=_type(group),
            text=best.text,
            signals=found,
            friction={"kind": "said", "text": best.text},
            options={"touches": paths},
        )
