"""Follow a repository that has moved, by the table `[projects]` of the user's settings.

Python has no TOML reader before 3.11. A later one leaves the table in a cache for it.
"""

from __future__ import annotations

import os
import sys

from ..base import files
from ..base.userdir import user_dir


def sources() -> tuple[str, str]:
    """The settings, and the cache."""
    return os.path.join(user_dir(), "settings.toml"), os.path.join(user_dir(), "projects.json")


def load() -> dict[str, str]:
    """Each folder, and the repository that it now stands for."""
    settings, cache = sources()
    table = files.read_object(cache)
    if sys.version_info >= (3, 11):
        import tomllib

        try:
            read = tomllib.loads(files.read_text(settings)).get("projects", {})
        except (OSError, ValueError, RecursionError):
            read = table  # The package names the fault, and what was last read stands.
        if isinstance(read, dict) and read != table:
            table = {old: new for old, new in read.items() if isinstance(new, str)}
            files.save_cache(cache, files.encode(table))
    return {_real(old): _real(str(new)) for old, new in table.items()}


def followed(folder: str, moves: dict[str, str]) -> str:
    """Where a folder's repository is now, after however many moves."""
    for _ in moves:
        around = [old for old in moves if (folder + os.sep).startswith(old + os.sep)]
        if around:
            folder = moves[max(around, key=len)]
    return folder


def _real(path: str) -> str:
    return os.path.realpath(os.path.expanduser(path.replace("\0", "")))
