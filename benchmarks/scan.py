"""Time `plantrack stats` on a generated corpus, beside ccusage and a plain `json.loads` loop.

    python benchmarks/scan.py [--megabytes 1000] [--ccusage PATH]

Exits with 1 when a target is missed. Memory is that of all of a run's processes together, sampled
from /proc, so this needs Linux.
"""

import argparse
import json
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

import corpus

ROOT = Path(__file__).resolve().parent.parent
STATS = [sys.executable, "-m", "plantrack", "stats", "--all-projects"]
RECALL = [*STATS[:3], "recall", "--all-projects", "session cache handlr"]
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


def cold(home: Path, sampled: bool = False) -> Run:
    shutil.rmtree(home / ".local", ignore_errors=True)
    return run(STATS, home, sampled)


def grown(home: Path, writer: corpus.Writer, sampled: bool) -> Run:
    """What a person meets: the store is there, and a session has gone on since."""
    writer.session(home / ".claude/projects", datetime.now(UTC) - timedelta(hours=3), 10**6)
    return run(STATS, home, sampled)


def best(repeats: int, contestants: Mapping[str, Callable[[bool], Run]]) -> dict[str, Run]:
    """The least time of each, and its memory. They take turns, to share the machine's moods.

    Memory has a round of its own: sampling it takes processor time from a run that uses every core.
    """
    memory = {name: go(True).megabytes for name, go in contestants.items()}
    rounds = [{name: go(False).seconds for name, go in contestants.items()} for _ in range(repeats)]
    return {name: Run(min(one[name] for one in rounds), memory[name]) for name in contestants}


def tokens_agree(home: Path, ccusage: list[str]) -> bool:
    def printed(command: list[str]) -> bytes:
        return subprocess.check_output(command, cwd=home, env=environment(home))

    ours = json.loads(printed([*STATS, "--days", "60", "--json"]))["usage"]["tokens"]
    theirs = json.loads(printed(ccusage))["totals"]
    names = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheCreationTokens")
    return list(ours.values()) == [theirs[name] for name in names]


def measure(folder: Path, size: int, repeats: int, program: str) -> tuple[dict[str, Run], bool]:
    whole, tenth, single = (folder / name for name in ("whole", "tenth", "single"))
    for home, megabytes in ((whole, size), (tenth, size // 10), (single, size * 6 // 10)):
        corpus.generate(home / ".claude/projects", megabytes, datetime.now(UTC), home == single)
    ccusage = [program, "claude", "daily", "--offline", "--json"]
    writer = corpus.Writer(seed=0)
    cold(tenth)
    runs = best(
        repeats,
        {
            "json.loads loop": partial(run, [sys.executable, "-c", LOOP], whole),
            "ccusage": partial(run, ccusage, whole),
            "cold stats": partial(cold, whole),
            "warm stats": partial(run, STATS, whole),
            "recall": partial(run, RECALL, whole),
            "warm stats, 1 MB new": partial(grown, whole, writer),
            "cold stats, a tenth": partial(cold, tenth),
            "cold stats, one file": partial(cold, single),
        },
    )
    return runs, tokens_agree(whole, ccusage)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--ccusage", default=str(ROOT / ".ci/tools/node_modules/.bin/ccusage"))
    options = parser.parse_args()
    if not shutil.which(options.ccusage):
        sys.exit(f"No ccusage at {options.ccusage}: run `npm install` in .ci/tools.")
    with tempfile.TemporaryDirectory(prefix="plantrack-scan-") as folder:
        runs, agree = measure(Path(folder), options.megabytes, options.repeats, options.ccusage)
    print(f"{options.megabytes:,} MB of transcripts, {len(os.sched_getaffinity(0))} cores")
    for name, one in runs.items():
        print(f"  {name:<24}{one.seconds:>7.2f} s{one.megabytes:>7.0f} MB")

    def ratio(slow: str, fast: str) -> float:
        return runs[slow].seconds / runs[fast].seconds

    speed, warmth = ratio("json.loads loop", "cold stats"), ratio("ccusage", "warm stats")
    growth = ratio("cold stats", "cold stats, a tenth")
    recall = ratio("recall", "warm stats")
    peak = max(one.megabytes for name, one in runs.items() if "stats" in name or name == "recall")
    targets = {
        f"cold: {speed:.2f}x as fast as the loop (at least 1.8)": speed >= 1.8,
        f"warm: {warmth:.2f}x as fast as ccusage (at least 3)": warmth >= 3,
        f"recall: {recall:.2f}x a warm stats (at most 2)": recall <= 2,
        f"ten times the data: {growth:.1f}x the time (at most 10)": growth <= 10,
        f"peak memory: {peak:.0f} MB (under 500)": peak < 500,
        "token totals equal ccusage's": agree,
    }
    for target, met in targets.items():
        print(f"{'ok  ' if met else 'MISS'} {target}")
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main()
