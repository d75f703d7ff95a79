"""Measure how alike two texts are, in any writing system."""

from __future__ import annotations

import unicodedata


def ratio(first: str, second: str) -> float:
    """Twice the longest common subsequence over the total length: rapidfuzz's `ratio`, in 0…1."""
    if not first and not second:
        return 1.0
    # Bit-parallel LCS: one bit for each character of `first`, so a table's row is one addition.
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
    """The `ratio` of two texts, ignoring case, spacing and Unicode normalisation."""
    return ratio(plain(first), plain(second))


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
