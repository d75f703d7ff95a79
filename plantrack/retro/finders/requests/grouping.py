"""Group the sentences that people typed by their words, weighed by TF-IDF.

Each pair of nearby words that several sessions share is the seed of a group. The strongest seed
goes first, and takes the sentences that are close to its centre.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from plantrack.analysis.language.sentences import sentences
from plantrack.analysis.language.subjects import terms, typos
from plantrack.analysis.records import Moment

Vector = dict[str, float]

SESSIONS = 3  # in which a request must recur. For a correction, two are enough.
_MOST_SENTENCES = 12  # of one prompt: its first and last, since the middle of a long one is pasted
_MOST_TERMS = 30
_REACH = 4  # how far apart two words may stand and still be a pair
_NEAR = 0.42  # the cosine from which a sentence belongs to a group
_COHESION = 0.5  # the mean cosine that a group needs
_SAMPLE = 60  # sentences of a seed by which it is ranked


@dataclass(frozen=True, eq=False, slots=True)
class Sentence:
    moment: Moment
    text: str
    terms: tuple[str, ...]  # with typing slips mended
    vector: Vector  # of length 1


def _unit(vector: Vector) -> Vector:
    length = math.hypot(*vector.values()) or 1.0
    return {word: weight / length for word, weight in vector.items()}


def sentences_of(moments: list[Moment]) -> list[Sentence]:
    said = []
    for moment in moments:
        parts = list(dict.fromkeys(sentences(moment.text)))
        if len(parts) > _MOST_SENTENCES:
            parts = parts[:4] + parts[4 - _MOST_SENTENCES :]
        said += [(moment, part) for part in parts if 0 < len(terms(part)) <= _MOST_TERMS]
    mended = typos(Counter(word for _, text in said for word in terms(text)))
    spelt = [tuple(mended.get(word, word) for word in terms(text)) for _, text in said]
    counts = Counter(word for words in spelt for word in set(words))
    # A word that is never used again cannot make two sentences differ by much.
    weights = {word: math.log(1 + len(said) / max(count, 5)) for word, count in counts.items()}
    return [
        Sentence(moment, text, words, _unit({word: weights[word] for word in words}))
        for (moment, text), words in zip(said, spelt, strict=True)
    ]


def centre(group: Sequence[Sentence]) -> Vector:
    """The mean of the group's vectors, over the words that several sessions share."""
    total: Vector = defaultdict(float)
    sessions: dict[str, set[str]] = defaultdict(set)
    for sentence in group:
        for word, weight in sentence.vector.items():
            total[word] += weight
            sessions[word].add(sentence.moment.session)
    return _unit({word: weight for word, weight in total.items() if len(sessions[word]) > 1})


def cosine(sentence: Sentence, other: Vector) -> float:
    return sum(weight * other.get(word, 0.0) for word, weight in sentence.vector.items())


def strength(group: Sequence[Sentence]) -> float:
    """Score how strongly the group recurs. Each session adds up to 1: the closer its best sentence
    is to the group's centre, the more."""
    middle, best = centre(group), defaultdict[str, float](float)
    for sentence in group:
        session = sentence.moment.session
        best[session] = max(best[session], cosine(sentence, middle))
    return sum(value**2 for value in best.values())


def recurs(group: Sequence[Sentence]) -> bool:
    corrections = (one.moment for one in group if one.moment.kind not in ("prompt", "command"))
    sessions = {one.moment.session for one in group}
    return len(sessions) >= SESSIONS or len({moment.session for moment in corrections}) >= 2


def _by_pair(every: list[Sentence]) -> dict[tuple[str, str], list[Sentence]]:
    """Index sentences by nearby word pairs, and drop pairs seen in too few sessions."""
    index: dict[tuple[str, str], list[Sentence]] = defaultdict(list)
    for sentence in every:
        words = sentence.terms
        near = ((a, b) for at, a in enumerate(words) for b in words[at + 1 : at + 1 + _REACH])
        for pair in {(min(a, b), max(a, b)) for a, b in near if a != b}:
            index[pair].append(sentence)
    return {pair: group for pair, group in index.items() if len(group) > 1 and recurs(group)}


def groups(every: list[Sentence]) -> Iterator[list[Sentence]]:
    """Cluster similar sentences that recur across sessions, and yield the strongest group first. A
    sentence is in one group at most."""
    by_pair = _by_pair(every)
    # A seed's size bounds its strength, so the strength is computed only when it reaches the top.
    queue = [(-float(min(len(seed), _SAMPLE)), pair, 0) for pair, seed in by_pair.items()]
    heapq.heapify(queue)
    taken: set[Sentence] = set()
    while queue:
        _, pair, size = heapq.heappop(queue)
        seed = by_pair[pair] = [one for one in by_pair[pair] if one not in taken]
        if not recurs(seed):
            continue
        if len(seed) != size:
            heapq.heappush(queue, (-strength(seed[-_SAMPLE:]), pair, len(seed)))
            continue
        middle = centre(seed)
        main = sorted(middle, key=lambda word: (-middle[word], word))[:5]
        others = (one for a in main for b in main for one in by_pair.get((a, b), ()))
        near = {one: cosine(one, middle) for one in (*seed, *others) if one not in taken}
        group = [one for one, value in near.items() if value >= _NEAR]
        if recurs(group) and sum(near[one] for one in group) >= _COHESION * len(group):
            taken.update(group)
            yield group
