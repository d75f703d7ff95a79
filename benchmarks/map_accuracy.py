"""Compare the code map's callers with those of a language's own tools.

    python benchmarks/map_accuracy.py python|typescript|go FOLDER [--differences]

FOLDER holds a package's source. The oracles need jedi, `typescript` on NODE_PATH, or Go. Each
prints one JSON line a call: its `file`, `line` and `name`, whether it knows what that reaches
(`known`), and the `[file, line]` of its `targets` inside the package.

A link is a call and one target. Links at calls that the oracle cannot resolve are not judged.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from plantrack.codemap import index
from plantrack.core.checkout.repo import Repo
from plantrack.core.recall import map_lookup

ORACLES = Path(__file__).resolve().parent / "oracles"
COMMANDS = {
    "python": [sys.executable, str(ORACLES / "calls.py")],
    "typescript": ["node", str(ORACLES / "calls.cjs")],
    "go": ["go", "run", str(ORACLES / "calls.go")],
}
Link = tuple[str, int, str, str]  # a call's file and line, its target's file and name


def compare(language: str, root: Path) -> tuple[set[Link], dict[Link, int], int]:
    """Return the oracle's links, the map's links with their certainty, and the number of the map's
    that cannot be judged."""
    printed = subprocess.check_output([*COMMANDS[language], str(root)], text=True)
    sites = [json.loads(line) for line in printed.splitlines()]
    with index.fresh(Repo(str(root))) as database:
        rows = database.execute("SELECT path, line, qualified FROM definitions")
        names = {(path, line): name for path, line, name in rows}
        links = database.execute(
            "SELECT path, line, target_path, target, max(certainty) FROM links GROUP BY 1, 2, 3, 4"
        ).fetchall()
    truth = {
        (site["file"], site["line"], file, names.get((file, line), f"?{site['name']}"))
        for site in sites
        for file, line in site["targets"]
    }
    read = {site["file"] for site in sites}
    unknown = {(site["file"], site["line"], site["name"]) for site in sites if not site["known"]}
    ours, unjudged = {}, 0
    for file, line, target_file, target, certainty in links:
        if file in read and (file, line, target.rpartition(".")[2]) not in unknown:
            ours[file, line, target_file, target] = certainty
        elif certainty >= map_lookup.LIKELY:
            unjudged += 1
    return truth, ours, unjudged


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=COMMANDS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--differences", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve() / "project"
        # A Python package is imported by its folder's name, from the folder above.
        copy = root / options.folder.name if options.language == "python" else root
        shutil.copytree(options.folder, copy)
        copy.chmod(0o755)
        subprocess.run(["git", "init", "-q", str(root)], check=True)
        truth, ours, unjudged = compare(options.language, root)
    shown = {link for link, certainty in ours.items() if certainty >= map_lookup.LIKELY}
    print(f"{len(truth):,} links by the oracle; {unjudged:,} of the map's could not be judged")
    for name, links in (("default", shown), ("--all", set(ours))):
        right = len(links & truth)
        print(f"{name:<8} precision {right / len(links):.3f}  recall {right / len(truth):.3f}")
    if options.differences:
        for link in sorted(shown ^ truth):
            print("missed" if link in truth else "wrong ", *link)


if __name__ == "__main__":
    main()
