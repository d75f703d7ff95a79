"""Run git. Starting it costs as much as a whole hook, so the frequent hooks never do."""

from __future__ import annotations

import os
import subprocess

from . import files


def run(root: str, *arguments: str, given: str = "") -> str | None:
    """What git printed, or None when it failed or is not installed."""
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=root, input=given.encode(), capture_output=True, timeout=60
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return done.stdout.decode("utf-8", "replace") if done.returncode == 0 else None


def value(root: str, *arguments: str) -> str:
    return (run(root, *arguments) or "").strip()


def paths(root: str, command: str, *arguments: str) -> list[str]:
    """Run a git command with `-z`, and return the paths that it lists."""
    return [path for path in (run(root, command, "-z", *arguments) or "").split("\0") if path]


def is_merging(git_dir: str) -> bool:
    """Whether a merge, squash, rebase, cherry-pick or revert is in progress."""
    refs = ("CHERRY_PICK_HEAD", "REVERT_HEAD")
    marks = (*refs, "MERGE_HEAD", "SQUASH_MSG", "rebase-merge", "rebase-apply")
    if any(os.path.exists(os.path.join(git_dir, mark)) for mark in marks):
        return True
    # With the reftable format, these refs are not files, so git must be asked.
    return os.path.isdir(os.path.join(git_dir, "reftable")) and any(
        value(git_dir, f"--git-dir={git_dir}", "rev-parse", "--verify", "-q", ref) for ref in refs
    )


def flat_links(root: str) -> set[str]:
    """The tracked symlinks that `core.symlinks=false` checked out as plain files holding a path."""
    rows = [row.partition("\t") for row in paths(root, "ls-files", "--stage")]
    links = [os.path.join(root, name) for entry, _, name in rows if entry.startswith("120000")]
    return {
        os.path.normpath(one) for one in links if os.path.isfile(one) and not os.path.islink(one)
    }


def real_path(path: str, links: set[str]) -> str:
    """Resolve a path through real symlinks and through `links`, as `flat_links` lists them."""
    for _ in range(len(links)):
        path = os.path.realpath(path)
        link = next((one for one in links if (path + os.sep).startswith(one + os.sep)), None)
        if link is None:
            break
        target = files.read_text(link).partition("\n")[0].strip()
        path = os.path.join(os.path.dirname(link), target) + path[len(link) :]
    return os.path.realpath(path)
