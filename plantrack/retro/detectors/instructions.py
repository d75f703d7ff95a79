"""Instructions that hold beyond their task: said to stand, or given again in another session."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from plantrack.core.text import one_line
from plantrack.retro.detectors import habits
from plantrack.retro.language import commands, cues, wording
from plantrack.retro.model import Signal, Theme, sessions
from plantrack.retro.signals.moments import in_order

# In a longer prompt, "always" and "never" describe the task at hand.
_BRIEF = 500
_SENTENCE = 220
# Whole sentences between quotation marks are copy for the product, or someone else's words.
_QUOTED = re.compile(r'["“«][^"”»]*[.!] ?["”»]')
# Each word leads to this many groups at most, which keeps the grouping linear.
_FAN_OUT = 12


@dataclass(frozen=True, slots=True)
class _Order:
    signal: Signal
    text: str
    about: frozenset[str]
    negative: bool
    standing: bool
    # A complaint ("too many comments") supports an order, and cannot be a rule's text.
    imperative: bool
    banned: str  # a code word that it forbids, which is the same in every language


def _bans(text: str, word: str) -> bool:
    """Whether it says "no X", or "remove X", which is the same once X is there."""
    return wording.forbids(text, word, reach=2) or wording.follows("removes", text, word, reach=1)


def _code(text: str, signal: Signal) -> list[str]:
    """Code words, and compounds that quote the last command: "the co-authored-by line"."""
    ran = signal.calls[-1].command.lower() if signal.calls else ""
    compounds = re.findall(r"\b\w+(?:-\w+)+", text)
    return wording.code_words(text) + [word for word in compounds if word.lower() in ran]


def _orders(signal: Signal) -> Iterator[_Order]:
    if not signal.typed or "resent" in signal.signs or len(wording.own_words(signal.text)) > _BRIEF:
        return
    for sentence in wording.sentences(_QUOTED.sub(".", signal.text)):
        # A reviewer's "could you add a test?" is an order, and counts only when it recurs.
        review = signal.kind == "review"
        if (wording.is_question(sentence) and not review) or len(sentence) > _SENTENCE:
            continue
        text = wording.as_instruction(sentence.rstrip("?"))
        # A reviewer's "missing test" asks for one. In a prompt it reports a symptom.
        if not review and cues.has("remark", text):
            continue
        standing = not review and (wording.is_standing(sentence) or wording.is_standing(text))
        imperative = standing or cues.has("imperative", text)
        if not imperative and signal.kind == "prompt":
            continue
        about = wording.subjects(text)
        banned = next((word.lower() for word in _code(text, signal) if _bans(text, word)), "")
        if (about or banned) and not any(
            cues.has(name, text) for name in ("not_standing", "deictic")
        ):
            yield _Order(
                signal, text, about, wording.is_negative(text), standing, imperative, banned
            )


def _groups(orders: list[_Order]) -> list[list[_Order]]:
    groups: list[list[_Order]] = []
    by_word: dict[str, list[list[_Order]]] = defaultdict(list)
    for order in sorted(orders, key=lambda order: not order.imperative):
        keys = [f"`{order.banned}`"] * bool(order.banned) + sorted(order.about)
        near = (group for key in keys for group in by_word[key][-_FAN_OUT:])
        group = next((group for group in near if _same(order, group[0])), None)
        if group is None and not order.imperative:
            continue
        if group is None:
            groups.append(group := [])
            for key in keys:
                by_word[key].append(group)
        group.append(order)
    return groups


def _same(one: _Order, other: _Order) -> bool:
    if one.banned and one.banned == other.banned:
        return True
    agrees = one.negative == other.negative or not one.imperative
    # One word is subject enough for a ban ("no emojis"), and not for a request ("add a test").
    least = 1 if other.negative else 2
    # Two short requests that each have a word of their own ("left", "right") ask for two things.
    short = not other.negative and max(len(one.about), len(other.about)) <= 3
    if short and one.about - other.about and other.about - one.about:
        return False
    return agrees and wording.alike(one.about, other.about, least)


def _holds(group: list[_Order], signals: list[Signal]) -> bool:
    if any(order.standing for order in group):
        return True
    # "Run the tests" comes daily and is a request. It is a rule once the person has to insist.
    insisted = any(order.negative or order.signal.kind != "prompt" for order in group)
    repeated = sessions(signals) >= 2 or sum(signal.kind == "correction" for signal in signals) >= 3
    # Fixing one thing twice is no rule: a ban, or at least a stated way of working, is.
    return (
        insisted
        and repeated
        and not all(cues.has("one_time", order.text) for order in group if order.imperative)
    )


def _type(group: list[_Order]) -> str:
    for name, type in (("personal", "memory"), ("own", "memory"), ("decision", "decision")):
        if any(cues.has(name, order.text) for order in group):
            return type
    return "rule"


def _as_habit(text: str) -> commands.Habit | None:
    """An instruction that forbids a command can be recognised in later calls, and guarded."""
    return next(iter(wording.forbidden(text)), None)


def _fitness(order: _Order) -> tuple[int, ...]:
    """The fullest wording, from among those that were meant to last; in English if any is."""
    lasting = not cues.has("one_time", order.text)
    english = cues.is_english("imperative", order.text)
    return order.standing, order.imperative, lasting, english, min(len(order.text), 120)


def themes(signals: list[Signal]) -> Iterator[Theme]:
    for group in _groups([order for signal in signals for order in _orders(signal)]):
        found = in_order(list({order.signal for order in group}))
        if not _holds(group, found):
            continue
        best = max(group, key=_fitness)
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
