"""Time a warm weekly retro: of one real project beside `stats`, and of 1 GB beside another release.

    python benchmarks/retro.py [--project FOLDER --until DATE] [--beside PLANTRACK]

FOLDER holds one project's Claude Code transcripts, and DATE ends one of its busy weeks.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import corpus
from scan import Run, best, run

OURS = [sys.executable, "-m", "plantrack"]


def one_project(scratch: Path, sessions: Path, until: str, repeats: int) -> bool:
    home = scratch / "project"
    shutil.copytree(sessions, home / ".claude/projects/one")
    subprocess.run(["git", "init", "-q", home], check=True)
    found = (re.findall(rb'"cwd": ?("[^"]+")', file.read_bytes()) for file in sessions.iterdir())
    folders = {name.decode() for names in found for name in names}
    settings = home / ".local/share/plantrack/settings.toml"
    settings.parent.mkdir(parents=True)
    lines = [f"{name} = {json.dumps(str(home))}" for name in folders]
    settings.write_text("\n".join(["[projects]", *lines]), encoding="utf-8")
    retro, stats = (partial(run, [*OURS, x, "--until", until], home) for x in ("retro", "stats"))
    runs = best(repeats, {"retro": retro, "stats": stats})
    ratio = runs["retro"].seconds / runs["stats"].seconds
    print(f"one project: {runs}\n  {ratio:.1f}x a warm stats (at most 3)")
    return ratio <= 3


def all_projects(scratch: Path, other: str, megabytes: int, repeats: int) -> bool:
    corpus.generate(scratch / "corpus", megabytes, datetime.now(UTC), False)
    contestants: dict[str, Callable[[bool], Run]] = {}
    for name, program in (("ours", OURS), ("other", [other])):
        (scratch / name / ".claude").mkdir(parents=True)
        (scratch / name / ".claude/projects").symlink_to(scratch / "corpus")
        contestants[name] = partial(run, [*program, "retro", "--all-projects"], scratch / name)
        contestants[name](False)
    last_week = (datetime.now(UTC) - timedelta(days=7)).isoformat()
    [memory] = scratch.glob("ours/.local/share/plantrack/facts/moments-*.cache")
    memory.unlink()
    run([*OURS, "retro", "--all-projects", "--until", last_week], scratch / "ours")
    stale = {"a week later": memory.read_bytes(), "a first retro": b""}

    def remembering(kept: bytes, sampled: bool) -> Run:
        memory.write_bytes(kept)
        return contestants["ours"](sampled)

    # These go first, so that each round's warm run follows one that saw everything.
    unaided = {name: partial(remembering, kept) for name, kept in stale.items()}
    runs = best(repeats, {**unaided, **contestants})
    ratio = runs["ours"].seconds / runs["other"].seconds
    print(f"all projects: {runs}\n  {ratio:.2f} of the other's time (at most 0.5, under 500 MB)")
    for name in stale:
        print(f"  {runs[name].seconds / runs['other'].seconds:.2f} of it for {name}")
    return ratio <= 0.5 and runs["ours"].megabytes < 500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--project", type=Path)
    parser.add_argument("--until", default=datetime.now(UTC).isoformat())
    parser.add_argument("--beside", help="the plantrack program of another release")
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=3)
    options, met = parser.parse_args(), []
    if not options.project and not options.beside:
        parser.error("give --project or --beside")
    with tempfile.TemporaryDirectory(prefix="plantrack-retro-") as folder:
        if options.project:
            met.append(one_project(Path(folder), options.project, options.until, options.repeats))
        if options.beside:
            met.append(
                all_projects(Path(folder), options.beside, options.megabytes, options.repeats)
            )
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
