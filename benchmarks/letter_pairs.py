"""Print the table of `plantrack/core/base/randomness.py`: what each letter costs after another.

    python benchmarks/letter_pairs.py

The words come from the names and comments of the running Python's standard library. A word weighs
the square root of its count, so that `self` and `the` do not drown the rest.
"""

import math
import re
import string
import sysconfig
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

SYMBOLS = " " + string.ascii_lowercase  # the space is a word's start or end
MOST_BITS = 9  # any pair can occur where two words are run together


def words() -> Counter[str]:
    found: Counter[str] = Counter()
    for path in Path(sysconfig.get_path("stdlib")).rglob("*.py"):
        if not {"site-packages", "test", "encodings"} & set(path.parts):
            text = path.read_text(encoding="utf-8", errors="replace")
            found.update(word.lower() for word in re.findall(r"[A-Z]?[a-z]{2,}", text))
    return found


def main() -> None:
    weights: dict[str, dict[str, float]] = defaultdict(lambda: dict.fromkeys(SYMBOLS, 1.0))
    for word, count in words().items():
        for first, second in pairwise(f" {word} "):
            weights[first][second] += math.sqrt(count)
    for first in SYMBOLS:
        total = sum(weights[first].values())
        bits = (round(math.log2(total / weights[first][second])) for second in SYMBOLS)
        row = "".join(str(min(one, MOST_BITS)) for one in bits)
        print(f'    "{first}": "{row}",')


if __name__ == "__main__":
    main()
