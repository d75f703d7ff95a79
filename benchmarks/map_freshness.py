"""Time the code map's check of 2,000 unchanged files, beside `git status` on the same tree.

    python benchmarks/map_freshness.py

Exits with 1 when the check takes more than three times as long. It is timed inside a running
Python, as each `map` command and MCP call makes it: Python's own start is no part of it.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from plantrack.codemap import index
from plantrack.core.checkout.repo import Repo

FILES, ROUNDS, TARGET = 2_000, 41, 3.0


def source(number: int) -> str:
    other = (number * 7 + 1) % FILES
    functions = (
        f"def step_{number}_{at}(size: int) -> int:\n    return other.step_{other}_{at}(size)\n"
        for at in range(20)
    )
    return f"from part{other % 50} import module{other} as other\n\n" + "\n".join(functions)


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def measure(root: Path) -> float:
    def git(*words: str) -> None:
        identity = ("-c", "user.name=Bench", "-c", "user.email=bench@example.com")
        subprocess.run(["git", *identity, *words], cwd=root, check=True, capture_output=True)

    def check() -> None:
        with index.fresh(repo):
            pass

    for number in range(FILES):
        path = root / f"part{number % 50}" / f"module{number}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(source(number))
    # git compares the content of files that are as young as its index, which would flatter us.
    time.sleep(1.1)
    for words in (("init", "-q"), ("add", "."), ("commit", "-qm", "Start"), ("status",)):
        git(*words)
    repo = Repo(str(root))
    print(f"first build of {FILES:,} files  {seconds(check):.1f} s")
    rounds = [(seconds(lambda: git("status")), seconds(check)) for _ in range(ROUNDS)]
    status, ours = (median(times) for times in zip(*rounds, strict=True))
    print(f"git status                  {status * 1000:.1f} ms")
    print(f"freshness check             {ours * 1000:.1f} ms")
    (root / "part0" / "module0.py").write_text(source(0) + "\ndef added() -> None: ...\n")
    print(f"after one file changed      {seconds(check):.2f} s")
    return float(ours / status)


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="plantrack-map-") as folder:
        ratio = measure(Path(folder).resolve())
    print(f"{'ok  ' if ratio <= TARGET else 'MISS'} {ratio:.2f}x git status (at most {TARGET:g})")
    sys.exit(ratio > TARGET)


if __name__ == "__main__":
    main()
