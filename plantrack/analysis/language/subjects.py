"""What a text is about, in any script, and whether two texts are about the same thing."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain
from typing import TypeVar

from rapidfuzz import process
from rapidfuzz.distance import OSA

from plantrack.analysis.language import cues

T = TypeVar("T")
Subject = frozenset[str]

CJK = r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]"  # scripts that are written with no spaces
_WORD = re.compile(
    rf"(?P<run>{CJK}+)|(?P<file>(?<![\w-])[a-z_][a-z0-9_-]++\.[a-z]{{2,5}}\b)"
    rf"|[^\W\d_](?:(?!{CJK})[^\W_])+"
)
# A link says little, and a path no more than its last part.
_LINK = re.compile(r"(?<!\S)\S*?\w://\S+|(?<![\w.@~/-])[\w.@~/-]*/(?=[\w-]+\.\w|[\w-]+/)")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$|(?<=^pr)s$")
# Each word leads to this many groups at most, which keeps the grouping linear.
_FAN_OUT = 12
_TYPO_LETTERS = 6
_SPELLINGS = 500


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    return re.sub(r"(?<=\w\w)([tpgn])\1$", r"\1", _ENDING.sub("", word))


@lru_cache(maxsize=65536)
def terms(text: str) -> tuple[str, ...]:
    """The words that carry a text's subject, in order and less their endings.

    A file's name is one word. Where a script has no spaces, each pair of characters is a word.
    """
    return tuple(chain.from_iterable(map(_terms_in, text.split())))


@lru_cache(maxsize=65536)
def _terms_in(piece: str) -> tuple[str, ...]:
    """The terms in one space-free piece of text. Pieces recur far more often than whole texts
    do."""
    common = cues.words("common")
    found: list[str] = []
    for word in _WORD.finditer(cues.fold(_LINK.sub(" ", piece))):
        if run := word["run"]:
            pairs = (run[at : at + 2] for at in range(len(run) - 1))
            found += (pair for pair in pairs if pair not in common)
        elif word[0] not in common:
            found.append(word["file"] or stem(word[0]))
    return tuple(found)


@lru_cache(maxsize=8)
def stems(name: str) -> Subject:
    """The stems of the words in the cue list of this name."""
    return frozenset(map(stem, cues.words(name)))


def subject(text: str) -> Subject:
    return frozenset(terms(text)) - stems("light")


def same_thing(one: Subject, other: Subject, least: int = 2) -> bool:
    """Whether the shorter of two subjects is mostly in the other, and the other adds little."""
    shared, (fewer, more) = len(one & other), sorted((len(one), len(other)))
    return shared >= max(least, 1) and 3 * shared >= 2 * fewer and 3 * shared >= more


def grouped(
    items: Iterable[T], about: Callable[[T], Subject], same: Callable[[T, T], bool]
) -> list[list[T]]:
    """Group the items: each joins the first group whose first item is the `same`, or starts a new
    one. Only items that share a word of their subject (`about`) are compared."""
    groups: list[list[T]] = []
    by_word: dict[str, list[list[T]]] = defaultdict(list)
    for item in items:
        words = sorted(about(item))
        near = {id(group): group for word in words for group in by_word[word][-_FAN_OUT:]}
        group = next((group for group in near.values() if same(item, group[0])), None)
        if group is None:
            groups.append(group := [])
            for word in words:
                by_word[word].append(group)
        group.append(item)
    return groups


def typos(counts: Counter[str]) -> dict[str, str]:
    """Map each likely typo to its right spelling: a word seen once or twice that is one slip away
    from a much commoner word."""
    usual: dict[tuple[str, int], list[str]] = defaultdict(list)  # by a slip's start and length
    for word, count in counts.most_common(_SPELLINGS):
        if count >= 3 and len(word) >= _TYPO_LETTERS:
            for length in range(len(word) - 1, len(word) + 2):
                usual[word[0], length].append(word)
    found = {}
    for word, count in counts.items():
        if count <= 2 and len(word) >= _TYPO_LETTERS - 1 and word.isalpha():
            alike = usual[word[0], len(word)]
            near = process.extractOne(word, alike, scorer=OSA.distance, score_cutoff=1)
            if near and counts[near[0]] >= 3 * count:
                found[word] = near[0]
    return found
