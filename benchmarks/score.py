"""How many of the things worth fixing in real project histories does the retro find?

    python benchmarks/score.py CLONES [NAME...] [--answers FOLDER] [--show]

CLONES holds a full clone of each repository that a key in `keys/` names, in a folder whose path
has that repository's name. The sessions are on its branch `entire/checkpoints/v1`.

A key lists the blob id of each session, and the findings that a model labelled after reading the
whole history: each with its value, and its moments as `SESSION:LINE`. `results` maps a failed call
to the line of its result. The first ten items of a retro count. One matches a finding when a third
of its moments, and two at least, are that finding's. Its wording is not judged.

With --answers, FOLDER/NAME.json is a model's answer. Where it is missing, the brief is written to
FOLDER/NAME.brief.json, and that history is not scored.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from pathlib import Path

from histories import Json, find_clone, git, make_folders, read_keys, read_sessions, retro

ITEMS = 10


def lay_out(clone: Path, key: Json, scratch: Path) -> None:
    """Write the sessions, the repository as it was at the last one, and the user's settings."""
    sessions, last = read_sessions(clone, key), b""
    root = make_folders(scratch, sessions)
    for number, data in enumerate(sessions):
        (scratch / "sessions" / f"{number:03}.jsonl").write_bytes(data)
        last = max([last, *re.findall(rb'"timestamp": ?"(20[^"]+)', data)])
    git(root, "clone", "--shared", "--no-checkout", str(clone), ".")
    commit = git(root, "rev-list", "-1", "--first-parent", f"--before={last.decode()}", "HEAD")
    git(root, "reset", "--mixed", commit.decode().strip())
    git(root, "checkout-index", "--all")


def items(report: Json) -> list[Json]:
    fixes = [one for one in report["proposals"] if one["type"] != "permission" and one["sources"]]
    return [*fixes, *report["already_written"], *report["patterns"]][:ITEMS]


def take_match(item: Json, unmatched: list[Json], results: dict[str, str]) -> Json | None:
    """Remove from `unmatched` the finding that a retro's item matches, and return it, or None."""
    lines = (f"{int(Path(one['file']).stem)}:{one['line']}" for one in item["sources"])
    cited = {results.get(line, line) for line in lines}
    shares = [(len(cited.intersection(one["moments"])), one) for one in unmatched]
    for shared, finding in sorted(shares, key=lambda pair: -pair[0]):
        if 3 * shared >= len(cited) and shared >= (2 if len(finding["moments"]) > 2 else 1):
            unmatched.remove(finding)
            return finding
    return None


def score(report: Json, key: Json, show: bool) -> Counter[str]:
    unmatched = list(key["findings"])
    counts = Counter(findings=len(unmatched), high=sum(f["value"] == "high" for f in unmatched))
    for item in items(report):
        finding = take_match(item, unmatched, key["results"])
        counts.update(items=1, found=bool(finding))
        counts["high found"] += finding is not None and finding["value"] == "high"
        if show:
            print(f"  {'in the key' if finding else 'NOT IN IT '}  {item['text']}")
    return counts


def summary(name: str, counts: Counter[str]) -> str:
    return (
        f"{name}: found {counts['found']} of {counts['findings']}, and {counts['high found']} of "
        f"{counts['high']} of high value, with {counts['items']} items"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--answers", type=Path)
    parser.add_argument("--show", action="store_true")
    options, total = parser.parse_args(), Counter[str]()
    for name, key in read_keys(options.names):
        answer = options.answers and options.answers.resolve() / f"{name}.json"
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder).resolve()
            lay_out(find_clone(options.clones, key), key, scratch)
            if answer and not answer.exists():
                brief = retro(scratch, "--brief", "--deep")
                answer.with_suffix(".brief.json").write_text(json.dumps(brief, indent=1))
                continue
            flags = ["--deep", "--synthesis", str(answer)] if answer else []
            counts = score(retro(scratch, "--json", *flags), key, options.show)
        print(summary(name, counts), flush=True)
        total += counts
    print(summary("all", total))


if __name__ == "__main__":
    main()
