"""Tell a generated token from a name that someone wrote.

A token's cost in bits is computed twice: as random characters, and as words and numbers run
together. Its *score* is the second cost minus the first. A generated key scores far above zero, and
`getUserById2` below it.
"""

from __future__ import annotations

import math
import re
from functools import lru_cache
from itertools import groupby

# Each row gives the bits that a symbol costs after the row's letter, one digit for each of
# _SYMBOLS. A space is the start or the end of a word. benchmarks/letter_pairs.py prints the rows.
_SYMBOLS = " abcdefghijklmnopqrstuvwxyz"
_BITS_AFTER = {
    " ": "945444455487545548434565788",
    "a": "575449759596343959343667769",
    "b": "435563788459377469446398958",
    "c": "439683893594477289563589979",
    "d": "247752779399587489556589979",
    "e": "258446579799553867334967579",
    "f": "348764479299587379455498969",
    "g": "258782865499575589446588998",
    "h": "338872999398677389564699979",
    "i": "656455559999452459543959695",
    "j": "239672897596798369758398979",
    "k": "257662768399585669647685979",
    "l": "337752699399487379855589949",
    "m": "335862899498657439956599979",
    "n": "349433538596786479843669989",
    "o": "466448669696442549354465799",
    "p": "338763796498388349354598959",
    "q": "378778898899685876658188999",
    "r": "338562769497656479544678969",
    "s": "269583885497678558843598969",
    "t": "248673794398678479445587959",
    "u": "654564669599443649343999999",
    "v": "428791789399878579778988999",
    "w": "337753794299684479447997899",
    "x": "257463697499668739662888568",
    "y": "187675778599655639744876998",
    "z": "348771697399777479776798977",
}
_PART = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+"
_START_BITS = 2  # to say what kind of part comes next
_RARE_BITS = 4  # added for a part that is no whole word: a number, an abbreviation, a lone letter
_LONGEST_ABBREVIATION = 5
_ALPHABETS = {"[a-z]": 26, "[A-Z]": 26, "[0-9]": 10}

# The lowest scores that count as random: for a token alone, and for one named as a secret.
CERTAIN, DOUBTFUL = 12, 3
SHORTEST = 12
_RUN_TOGETHER_BITS = 8  # `getdayofweek` hides where its words start, and so scores too high
_HEX = r"(?:0x)?(?:[0-9a-f]+|[0-9A-F]+)"
_WORD = r"[A-Z]?[a-z]{3,7}|[A-Z]{4,7}"


def _part_bits(part: str) -> float:
    if part.isdigit():
        return len(part) * math.log2(10) + _RARE_BITS
    word = part.lower()
    pairs = zip(" " + word, word + " ")
    as_word = sum(int(_BITS_AFTER[first][_SYMBOLS.index(second)]) for first, second in pairs)
    as_abbreviation = len(word) * math.log2(26) + _RARE_BITS
    if len(word) == 1:
        return as_abbreviation
    return min(as_word, as_abbreviation) if len(word) <= _LONGEST_ABBREVIATION else as_word


@lru_cache(maxsize=8192)
def score(run: str) -> float:
    """How much more a run of ASCII letters and digits looks drawn at random than written."""
    as_name = sum(_START_BITS + _part_bits(part) for part in re.findall(_PART, run))
    alphabet = sum(size for letters, size in _ALPHABETS.items() if re.search(letters, run))
    return as_name - len(run) * math.log2(alphabet)


def is_hex(run: str) -> bool:
    """Whether a run is hexadecimal, as a number, a hash or a part of a UUID is. Such a run cannot
    be judged by its score."""
    return re.fullmatch(_HEX, run) is not None


def _is_word(run: str) -> bool:
    return re.fullmatch(_WORD, run) is not None or (score(run) < 0 and not is_hex(run))


def _is_random(runs: list[str], least: float) -> bool:
    runs = [run for run in runs if not is_hex(run)]
    longest, token = max(runs, key=len, default=""), "".join(runs)
    if token.islower() or token.isupper():
        token = longest  # only base64, which mixes the cases, has signs inside a token
    if len(token) < SHORTEST or len(longest) < 8 or len(set(token)) < 7:
        return False
    if re.fullmatch(r"[A-Z]?[a-z]+|[A-Z]+", token):
        least += _RUN_TOGETHER_BITS
    return score(token) >= least and score(longest) >= least / 2


def random_span(text: str, least: float) -> tuple[int, int] | None:
    """The span of the text that scores at least `least` as random, or None. Words around it, such
    as `key_live_`, are left out."""
    spans = []
    for is_word, group in groupby(re.finditer(r"[A-Za-z0-9]+", text), lambda run: _is_word(run[0])):
        runs = list(group)
        if not is_word and _is_random([run[0] for run in runs], least):
            spans.append((runs[0].start(), runs[-1].end()))
    return (spans[0][0], spans[-1][1]) if spans else None
