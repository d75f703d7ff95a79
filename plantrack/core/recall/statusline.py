"""One line for Claude Code's status bar."""

from __future__ import annotations

import os
import sys

from ..base import files
from ..checkout import repo as repos
from . import hook_cache


def main(home: str) -> int:
    """Print the status line for the folder that the host's JSON on stdin names. Always returns
    0."""
    try:
        given = None if sys.stdin.isatty() else files.parse_object(sys.stdin.buffer.read())
        repo = repos.near(home, str((given or {}).get("cwd") or os.getcwd()))
        if repo and os.environ.get("PLANTRACK_OFF", "") in ("", "0"):
            sys.stdout.buffer.write(f"{hook_cache.load(repo)['statusline']}\n".encode())
    except Exception:  # A status bar is no place for an error; `doctor` reads the same file.
        return 0
    return 0
