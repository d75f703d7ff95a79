"""Run git. Starting it costs as much as a whole hook, so the frequent hooks never do."""

from __future__ import annotations

import os
import subprocess


def run(root: str, *arguments: str) -> str | None:
    """What git printed, or None when it failed or is not installed."""
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=root, stdin=subprocess.DEVNULL, capture_output=True, timeout=60
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return done.stdout.decode("utf-8", "replace") if done.returncode == 0 else None


def value(root: str, *arguments: str) -> str:
    return (run(root, *arguments) or "").strip()


def paths(root: str, command: str, *arguments: str) -> list[str]:
    """The paths that a command lists, whatever characters they hold."""
    return [path for path in (run(root, command, "-z", *arguments) or "").split("\0") if path]


def is_merging(git_dir: str) -> bool:
    """Whether the commit being made carries other commits' changes."""
    heads = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")
    marks = (*heads, "SQUASH_MSG", "rebase-merge", "rebase-apply")
    return any(os.path.exists(os.path.join(git_dir, mark)) for mark in marks)
