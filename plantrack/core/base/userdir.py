"""Where per-user data lives."""

from __future__ import annotations

import os
import sys


def user_dir() -> str:
    """`PLANTRACK_HOME`, or the platform's user data folder. It may not exist yet."""
    chosen = os.environ.get("PLANTRACK_HOME")
    if chosen:
        return os.path.abspath(os.path.expanduser(chosen))
    if sys.platform == "win32":
        base = os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local")
    elif sys.platform == "darwin":
        base = os.path.expanduser("~/Library/Application Support")
    else:
        base = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    return os.path.join(base, "plantrack")
