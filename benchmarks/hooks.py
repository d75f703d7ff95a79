"""What the hooks and a `bug` command cost, as multiples of `python3 -c "import json"`.

    python benchmarks/hooks.py [--sizes 100 10000 100000] [--rounds 15] [--python PATH]
                               [--host claude] [--rules 20]

Hooks are run through the command line that `init` gives the host, shells included. The journal
holds `--rules` guards and gates. `guard` runs before a shell call that matches none, and `shell`
after it. `read` is a call that has a guard's words, and `gated` one that a gate stops. `bug` goes
through the wrapper, and `package` is the same command of the package. The measures are
interleaved, and each figure is a ratio of medians. Exits 1 on a missed target.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from plantrack.core import api
from plantrack.hosts import HOOKS

HOOK_TARGET = 1.5
EVENTS_A_COMMIT = 20
WORDS = ["avatar", "cache", "login", "payment", "retry", "export", "locale", "index", "form"]
GUARDS = ["git add -A", "git push --force", "git commit --no-verify", "git reset --hard", "rm -rf"]
GUARDS += ["git push origin main", "npm install", "pip install", "sudo", "kubectl delete"]
GUARDS += ["terraform apply", "prisma migrate reset", "docker compose down -v", "--path gen/**"]
GATES = [("pytest", "git commit"), ("ruff check && mypy", "git push"), ("make e2e", "gh pr create")]
GATES += [("cargo test", "cargo publish"), ("go test ./...", "git tag"), ("make", "helm upgrade")]
RULES = [f"guard add {guard}" for guard in GUARDS]
RULES += [f'gate add "{check}" --before "{before}"' for check, before in GATES]
# Commands that the guard hook must parse, which have no time target. `gated` also compares files.
READING = {"read": "git add a.py && git status", "gated": "git commit -m x"}


def command_target(size: int) -> float:
    return 3.0 if size <= 10_000 else 8.0


def history(size: int) -> list[api.Event]:
    """Make `size` journal events, with most entries still open, which is the slow case."""
    draw, counts = random.Random(size), dict[str, int]()
    prefixes = {"bug": "b", "decision": "d", "pitfall": "pg", "note": "n", "attempt": "a"}
    bugs: list[str] = []
    found = []
    for clock in range(1, size + 1):
        kind = draw.choice([*prefixes, "bug", "bug_status"]) if bugs else "bug"
        event = {"v": 1, "uid": f"{draw.getrandbits(64):016x}", "clock": clock, "kind": kind}
        event |= {"ts": "2026-01-01T00:00:00.000Z", "text": " ".join(draw.choices(WORDS, k=12))}
        if kind == "bug_status":
            event |= {"ref": draw.choice(bugs), "status": draw.choice(["to_verify", "validated"])}
        else:
            counts[kind] = counts.get(kind, 0) + 1
            event["id"] = f"{prefixes[kind]}{counts[kind]}"
        if kind == "attempt":
            event["bug"] = draw.choice(bugs)
        if kind == "bug":
            bugs.append(str(event["uid"]))
        found.append(event)
    return found


def prepare(folder: Path, size: int, rules: int) -> None:
    subprocess.run(["git", "init", "-q", str(folder)], check=True)
    init = [sys.executable, "-m", "plantrack", "init"]
    subprocess.run(init, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    repo, events = api.require_repo(folder), history(size)
    for start in range(0, size, EVENTS_A_COMMIT):
        api.write_share(repo, events[start : start + EVENTS_A_COMMIT])
    Path(repo.log).write_text("".join(json.dumps(event) + "\n" for event in events[::2]))
    for number in range(rules):
        task = f"guard add npm run task{number} -m No."
        api.run(repo, api.Caller(), RULES[number] if number < len(RULES) else task)
    for line in ("focus signup", "phase add Login --criterion it works", "task add the form"):
        api.run(repo, api.Caller(), line)


def measure(folder: Path, rounds: int, host: str) -> dict[str, float]:
    """The median seconds of the baseline, of each hook and of each command, by name."""
    edit = {"tool_name": "Edit", "tool_input": {"file_path": "src/app.py"}}
    shell = {"tool_name": "Bash", "tool_input": {"command": "git status && npm test"}}
    hooks: dict[str, tuple[str, dict[str, object]]] = {
        "prompt": ("hook-prompt", {"prompt": "make the form post to the API"}),
        "context": ("hook-context", {"source": "compact"}),
        "file": ("hook-filelog", dict(edit)),
        "guard": ("hook-guard", dict(shell)),
        "shell": ("hook-filelog", {**shell, "tool_response": {"stdout": "ok"}}),
    }
    for name, line in READING.items():
        hooks[name] = ("hook-guard", {"tool_name": "Bash", "tool_input": {"command": line}})
    runs = {"baseline": (["python3", "-c", "import json"], b"")}
    for name, (hook, payload) in hooks.items():
        given = json.dumps({"session_id": "s1", "cwd": str(folder), **payload}).encode()
        runs[name] = (["sh", "-c", HOOKS[host].command(hook)], given)
    runs["bug"] = (["./plantrack", "bug", "the avatar is lost"], b"")
    runs["package"] = ([sys.executable, "-P", "-m", "plantrack", "bug", "it is lost"], b"")
    times: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(rounds + 1):
        for name, (words, given) in runs.items():
            start = time.perf_counter()
            done = subprocess.run(words, cwd=folder, input=given, capture_output=True, check=True)
            times[name].append(time.perf_counter() - start)
            # A hook that fails is silent, and would look fast.
            if name == "context" and b"t1 signup" not in done.stdout:
                sys.exit("The context hook gave no block.")
    if (folder / ".plantrack" / "local" / "failures.jsonl").exists():
        sys.exit("A hook failed.")
    return {name: statistics.median(taken[1:]) for name, taken in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 10_000, 100_000])
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--host", choices=["claude", "codex"], default="claude")
    parser.add_argument("--rules", type=int, default=20)
    options = parser.parse_args()
    missed = []
    names = ("prompt", "context", "file", "guard", "shell", *READING, "bug", "package")
    print(f"{'events':>8} {'baseline':>9}", *(f"{name:>7}" for name in names))
    with tempfile.TemporaryDirectory() as scratch:
        # An empty environment: a shim, or packages that load at start, would pad the baseline.
        bare = os.path.join(scratch, "python")
        subprocess.run([options.python, "-m", "venv", "--without-pip", bare], check=True)
        path = os.path.join(bare, "bin") + os.pathsep + os.environ["PATH"]
        os.environ.update(HOME=scratch, PLANTRACK_HOME=scratch, PATH=path)
        for name in ("CLAUDE_PROJECT_DIR", "PYTHONDONTWRITEBYTECODE"):
            os.environ.pop(name, None)
        for size in options.sizes:
            folder = Path(scratch, str(size))
            prepare(folder, size, options.rules)
            taken = measure(folder, options.rounds, options.host)
            baseline = taken.pop("baseline")
            ratios = {name: seconds / baseline for name, seconds in taken.items()}
            shown = " ".join(f"{ratio:6.2f}x" for ratio in ratios.values())
            print(f"{size:>8,} {baseline * 1000:6.1f} ms {shown}", flush=True)
            for name, ratio in ratios.items():
                target = command_target(size) if name in ("bug", "package") else HOOK_TARGET
                if ratio > target and name not in READING:
                    missed.append(f"{name} at {size:,}")
    sys.exit(f"Over the target: {', '.join(missed)}." if missed else 0)


if __name__ == "__main__":
    main()
