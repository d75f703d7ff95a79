"""Follow a repository that has moved, by the table `[projects]` of the user's settings.

Python has no TOML reader before 3.11, so a newer Python caches the table as JSON for older ones.
"""

from __future__ import annotations

import os
import sys

from ..base import files
from ..base.userdir import user_dir


def sources() -> tuple[str, str]:
    """The paths of the user's settings file and of the table's cache."""
    return os.path.join(user_dir(), "settings.toml"), os.path.join(user_dir(), "projects.json")


def load() -> dict[str, str]:
    """Map each old folder to its repository's current folder."""
    settings, cache = sources()
    table = files.read_object(cache)
    if sys.version_info >= (3, 11):
        import tomllib

        try:
            read = tomllib.loads(files.read_text(settings)).get("projects", {})
        except (OSError, ValueError, RecursionError):
            read = table  # Keep the cached table. The package reports the error.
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
