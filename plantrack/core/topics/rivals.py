"""Decisions that seem to be about the same thing, and so may contradict each other."""

from __future__ import annotations

import re
from itertools import combinations, islice

from ..base.similarity import plain, ratio
from ..model.entries import Decision
from ..model.entry_table import OPEN, URGENT
from ..model.state import State

_COMPARED = 300  # the latest decisions in force, besides the pinned ones
_READ, _SHORT, _STEM = 400, 30, 5
_FILLERS = frozenset(
    "a all always an and any are as at be because but by do don every for from has have in "  # noqa: SIM905
    "instead is it its keep must never no not of on only or our over prefer should so than that "
    "the their this through to use used uses using via we when will with "
    "au aux avec car dans de des du en est et jamais la le les ne ou par pas plus pour que qui "
    "sur toujours un une utilise utiliser".split()
)


class _Subject:
    def __init__(self, text: str) -> None:
        self.text = plain(text[:_READ])
        # Languages written without spaces are compared by pairs of characters.
        pairs = re.findall(r"(?=([\u3040-\u9fff]{2}))", self.text)
        words = [
            one for one in re.findall(r"[^\W\u3040-\u9fff]{2,}", self.text) if one not in _FILLERS
        ]
        self.stems = {*pairs, *(word.removesuffix("s")[:_STEM] for word in words)}

    def resembles(self, other: _Subject) -> bool:
        shared = len(self.stems & other.stems)
        fewer, more = sorted((len(self.stems), len(other.stems)))
        if shared and shared * 2 >= (fewer if shared > 1 else more):
            return True
        # `use npm` and `use pnpm` have no word to share.
        is_short = more < 2 and max(len(self.text), len(other.text)) <= _SHORT
        return is_short and ratio(self.text, other.text) > 0.85


def in_force(state: State) -> list[Decision]:
    """The decisions to compare with: the pinned ones, then the latest others, newest first."""
    return [*state.decisions.newest(URGENT), *islice(state.decisions.newest(OPEN), _COMPARED)]


def resembling(state: State, text: str) -> list[Decision]:
    """The decisions in force that resemble a text, the closest first."""
    subject = _Subject(text)
    found = [(one, _Subject(one.text)) for one in in_force(state)]
    found.sort(key=lambda pair: -len(subject.stems & pair[1].stems))
    return [one for one, other in found if subject.resembles(other)]


def possible_conflicts(state: State) -> list[tuple[Decision, Decision]]:
    """The (older, newer) pairs of decisions that may conflict after a merge: both replace the same
    one, or they look alike and were made without seeing each other."""
    found = [(one, _Subject(one.text)) for one in sorted(in_force(state), key=lambda one: one.ts)]
    return [
        (old, new)
        for (old, first), (new, second) in combinations(found, 2)
        if (old.supersedes and old.supersedes == new.supersedes)
        or (_were_made_apart(old, new) and first.resembles(second))
    ]


def _were_made_apart(old: Decision, new: Decision) -> bool:
    if old.uid in new.resembles or new.uid in old.resembles:
        return False
    # Whoever has seen a decision gives the next one a higher number.
    return old.author != new.author or (old.number(old.id) or 0) >= (new.number(new.id) or 0)
