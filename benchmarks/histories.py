"""The public histories that `keys/` names: read them from clones, and run PlanTrack on one."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

KEYS = Path(__file__).with_name("keys")
TIME = re.compile(rb'(?<="timestamp":")\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d')
Json = dict[str, Any]


def read_keys(names: list[str]) -> Iterator[tuple[str, Json]]:
    """The name and the key of each of these histories, or of all if none is named."""
    for name in names or sorted(path.stem for path in KEYS.glob("*.json")):
        yield name, json.loads((KEYS / f"{name}.json").read_bytes())


def git(folder: Path, *words: str) -> bytes:
    return subprocess.run(["git", "-C", folder, *words], capture_output=True).stdout


def find_clone(clones: Path, key: Json) -> Path:
    name = key["repository"].partition("/")[2]
    heads = (head for depth in (1, 2, 3) for head in clones.glob("*/" * depth + "HEAD"))
    for folder in (head.parent for head in heads if name in str(head.relative_to(clones))):
        if git(folder, "cat-file", "-t", key["commit"]).strip() == b"commit":
            return folder.resolve()
    sys.exit(f"{clones} has no clone of {key['repository']} with commit {key['commit']}.")


def read_sessions(clone: Path, key: Json) -> list[bytes]:
    return [git(clone, "cat-file", "blob", blob) for blob in key["sessions"]]


def shifted(session: bytes, shift: timedelta) -> bytes:
    """The transcript with `shift` added to each of its times."""

    def moved(time: re.Match[bytes]) -> bytes:
        return (datetime.fromisoformat(time[0].decode()) + shift).isoformat().encode()

    return TIME.sub(moved, session)


def make_folders(scratch: Path, sessions: list[bytes]) -> Path:
    """Make the folders of a run, with settings by which all the sessions belong to its repository.
    Returns the repository's folder, which is empty."""
    for name in ("sessions", "repository", "home"):
        (scratch / name).mkdir()
    root = scratch / "repository"
    folders = {one for data in sessions for one in re.findall(rb'"cwd": ?("[^"]+")', data)}
    placed = (f"{folder.decode()} = {json.dumps(str(root))}" for folder in sorted(folders))
    (scratch / "home/settings.toml").write_text("\n".join(["[projects]", *placed]), "utf-8")
    return root


def plantrack(scratch: Path, *words: str) -> bytes:
    """Run a command in the folders of `make_folders`, and return its output. A failure exits."""
    home = str(scratch / "home")
    done = subprocess.run(
        [sys.executable, "-m", "plantrack", *words],
        cwd=scratch / "repository",
        env={"PATH": os.environ["PATH"], "HOME": home, "PLANTRACK_HOME": home},
        capture_output=True,
    )
    if done.returncode:
        sys.exit(done.stderr.decode(errors="replace"))
    return done.stdout


def retro(scratch: Path, *words: str) -> Json:
    """The JSON that a `retro` command prints for all the sessions in `scratch`."""
    chosen = ["--transcripts", str(scratch / "sessions"), "--days", "36500"]
    report: Json = json.loads(plantrack(scratch, "retro", *words, *chosen))
    return report
