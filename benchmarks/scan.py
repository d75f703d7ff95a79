"""Time Monday's run: 90 days of real sessions are in the store, and a week of new ones is not.

    python benchmarks/scan.py CLONES [--ccusage PATH]

CLONES is as for `score.py`. Each history's sessions, about 1 GB in all, are spread evenly over the
last 97 days. Exits with 1 when a target is missed. Memory is that of all of a run's processes
together, sampled from /proc, so this needs Linux.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from histories import TIME, find_clone, read_keys, read_sessions, shifted

ROOT = Path(__file__).resolve().parent.parent
STATS = [sys.executable, "-m", "plantrack", "stats", "--all-projects"]
RETRO = [sys.executable, "-m", "plantrack", "retro", "--all-projects", "--offline"]
LOOP = """
import json, pathlib
for path in pathlib.Path(".claude").rglob("*.jsonl"):
    with open(path, "rb") as file:
        for line in file:
            try:
                json.loads(line)
            except ValueError:
                pass
"""
HISTORY, WEEK = timedelta(days=97), timedelta(days=7)


@dataclass(frozen=True, order=True)
class Run:
    seconds: float
    megabytes: float


def resident(pid: int) -> int:
    """The bytes that a process and its descendants hold in memory."""
    total = 0
    with suppress(OSError):
        total += int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        total += sum(
            map(resident, map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))
        )
    return total


def environment(home: Path) -> dict[str, str]:
    # Bytecode is cached, as in any installed package.
    cache = str(home.parent / "bytecode")
    return {"PATH": os.environ["PATH"], "HOME": str(home), "PYTHONPYCACHEPREFIX": cache}


def run(command: list[str], home: Path, sampled: bool = False) -> Run:
    began, peak = time.perf_counter(), 0
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=home, env=environment(home), stdout=quiet) as child:
        while sampled and child.poll() is None:
            peak = max(peak, resident(child.pid))
            time.sleep(0.01)
    if child.returncode:
        sys.exit(f"{command[0]} failed with status {child.returncode}")
    return Run(time.perf_counter() - began, peak / 1e6)


def best(repeats: int, contestants: Mapping[str, Callable[[bool], Run]]) -> dict[str, Run]:
    """Each contestant's shortest time and peak memory. They take turns, so that changes in the
    machine's load affect all alike.

    Memory has a round of its own: sampling it takes processor time from a run that uses every core.
    """
    memory = {name: go(True).megabytes for name, go in contestants.items()}
    rounds = [{name: go(False).seconds for name, go in contestants.items()} for _ in range(repeats)]
    return {name: Run(min(one[name] for one in rounds), memory[name]) for name in contestants}


def ending_at(session: bytes, end: datetime) -> bytes:
    """The transcript with all its times shifted, so that the last one is `end`."""
    last = max(TIME.findall(session), default=b"2000-01-01").decode()
    return shifted(session, end.replace(tzinfo=None, microsecond=0) - datetime.fromisoformat(last))


def lay_out(clones: Path, home: Path) -> None:
    """Write the sessions, and leave last Monday's user folder at `last-week` beside `home`."""
    now, new = datetime.now(UTC), []
    for name, key in read_keys([]):
        folder = home / ".claude/projects" / name
        folder.mkdir(parents=True)
        sessions = read_sessions(find_clone(clones, key), key)
        sessions.sort(key=lambda session: max(TIME.findall(session), default=b""), reverse=True)
        for number, session in enumerate(sessions):
            age = HISTORY * (number + 0.5) / len(sessions)
            file = folder / f"{number:03}.{'new' if age < WEEK else 'jsonl'}"
            file.write_bytes(ending_at(session, now - age))
            if age < WEEK:
                new.append(file)
    run([*RETRO, "--until", (now - WEEK).isoformat()], home)
    (home / ".local").rename(home.with_name("last-week"))
    for file in new:
        file.rename(file.with_suffix(".jsonl"))


def on_monday(command: list[str], home: Path, sampled: bool) -> Run:
    shutil.rmtree(home / ".local", ignore_errors=True)
    shutil.copytree(home.with_name("last-week"), home / ".local")
    return run(command, home, sampled)


def first_scan(home: Path, sampled: bool) -> Run:
    """Time `stats` with an empty store. The files are new, so it reads all, whatever its window."""
    shutil.rmtree(home / ".local", ignore_errors=True)
    return run(STATS, home, sampled)


def measure(home: Path, ccusage: str, repeats: int) -> dict[str, Run]:
    return best(
        repeats,
        {
            "json.loads loop": partial(run, [sys.executable, "-c", LOOP], home),
            "ccusage": partial(run, [ccusage, "claude", "daily", "--offline", "--json"], home),
            "first scan": partial(first_scan, home),
            "stats": partial(on_monday, STATS, home),
            "retro": partial(on_monday, RETRO, home),
        },
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--ccusage", default=str(ROOT / ".ci/tools/node_modules/.bin/ccusage"))
    options = parser.parse_args()
    if not shutil.which(options.ccusage):
        sys.exit(f"No ccusage at {options.ccusage}: run `npm install` in .ci/tools.")
    with tempfile.TemporaryDirectory(prefix="plantrack-scan-") as folder:
        home = Path(folder, "home")
        lay_out(options.clones, home)
        size = sum(file.stat().st_size for file in home.glob(".claude/projects/*/*"))
        runs = measure(home, options.ccusage, options.repeats)
    print(f"{size / 1e6:,.0f} MB of transcripts, {len(os.sched_getaffinity(0))} cores")
    for name, one in runs.items():
        print(f"  {name:<18}{one.seconds:>7.2f} s{one.megabytes:>7.0f} MB")
    stats, retro = (runs[name].seconds / runs["ccusage"].seconds for name in ("stats", "retro"))
    speed = runs["json.loads loop"].seconds / runs["first scan"].seconds
    peak = max(runs[name].megabytes for name in ("first scan", "stats", "retro"))
    targets = {
        f"stats: {stats:.2f} of ccusage's time (at most 1)": stats <= 1,
        f"retro: {retro:.2f} of ccusage's time (at most 2)": retro <= 2,
        f"first scan: {speed:.2f} times as fast as the loop (at least 1.4)": speed >= 1.4,
        f"peak memory: {peak:.0f} MB (under 500)": peak < 500,
    }
    for target, met in targets.items():
        print(f"{'ok  ' if met else 'MISS'} {target}")
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main()
