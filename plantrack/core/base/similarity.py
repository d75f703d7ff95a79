"""How alike two hypotheses are, in any script."""

from __future__ import annotations

import unicodedata


def ratio(first: str, second: str) -> float:
    """Twice the longest common subsequence over the total length: rapidfuzz's `ratio`, in 0…1."""
    if not first and not second:
        return 1.0
    # One bit a character of `first`, so that a row of the usual table is one addition.
    places: dict[str, int] = {}
    for at, character in enumerate(first):
        places[character] = places.get(character, 0) | 1 << at
    unmatched = every = (1 << len(first)) - 1
    for character in second:
        hits = unmatched & places.get(character, 0)
        unmatched = ((unmatched + hits) | (unmatched - hits)) & every
    common = len(first) - bin(unmatched).count("1")
    return 2 * common / (len(first) + len(second))


def similarity(first: str, second: str) -> float:
    """`ratio`, blind to case, spacing and the several ways of encoding one letter."""
    return ratio(plain(first), plain(second))


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
