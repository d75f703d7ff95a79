"""How many secrets redaction hides, and how many ordinary prompts it alters.

    python benchmarks/redaction.py --cases FILE.jsonl --transcripts FOLDER... [--show]

A case is a line `{"rule": …, "text": …, "secret": …}`. It counts as hidden when no 8 characters
in a row of the secret's second half are left, since the first may be an issuer's public prefix.
Prompts are those typed in Claude Code transcripts. `--show` prints what was missed, and what was
hidden in prompts: it may print real secrets. Exits with 1 when under 90% of the cases are hidden.
"""

import argparse
import json
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from plantrack.core.base.redact import MASK, redact


def is_hidden(text: str, secret: str) -> bool:
    left, end = redact(text), secret[len(secret) // 2 :]
    return not any(end[at : at + 8] in left for at in range(max(len(end) - 7, 1)))


def measure_cases(path: Path, show: bool) -> float:
    by_rule = defaultdict(list)
    for case in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        hidden = is_hidden(case["text"], case["secret"])
        by_rule[case["rule"]].append(hidden)
        if show and not hidden:
            print(f"missed, {case['rule']}: {redact(case['text'])[:160]!r}")
    every = [hidden for results in by_rule.values() for hidden in results]
    mean = statistics.mean(sum(results) / len(results) for results in by_rule.values())
    print(f"{sum(every):,} of {len(every):,} cases hidden ({sum(every) / len(every):.1%})")
    print(f"{mean:.1%} when each of the {len(by_rule)} rules weighs the same")
    return sum(every) / len(every)


def prompts(folder: Path) -> Iterator[str]:
    for path in sorted(folder.glob("*.jsonl")):
        for line in path.read_bytes().splitlines():
            if b'"user"' not in line or b'"tool_result"' in line:
                continue
            record = json.loads(line)
            is_generated = any(map(record.get, ("isMeta", "isCompactSummary", "isSidechain")))
            if record.get("type") != "user" or is_generated:
                continue
            content = record["message"]["content"]
            blocks = [{"text": content}] if isinstance(content, str) else content
            text = "\n".join(block.get("text", "") for block in blocks).strip()
            if text and not text.startswith(("<", "[Request interrupted")):
                yield text


def measure_prompts(folders: list[Path], show: bool) -> None:
    typed = [text for folder in folders for text in prompts(folder)]
    altered = [(text, hidden) for text in typed if (hidden := redact(text)) != text]
    for text, hidden in altered if show else ():
        at = next(at for at, pair in enumerate(zip(text, hidden, strict=False)) if len({*pair}) > 1)
        print(f"altered, {hidden.count(MASK)} masks: {text[max(at - 40, 0) : at + 30]!r}")
    print(f"{len(altered):,} of {len(typed):,} prompts altered, with or without cause")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=Path)
    parser.add_argument("--transcripts", type=Path, nargs="+")
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    if options.transcripts:
        measure_prompts(options.transcripts, options.show)
    return int(bool(options.cases) and measure_cases(options.cases, options.show) < 0.9)


if __name__ == "__main__":
    sys.exit(main())
