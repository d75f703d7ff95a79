"""Hide files from git through .git/info/exclude, with no line in a tracked .gitignore."""

import re
from pathlib import Path

from plantrack.core.base import files
from plantrack.core.checkout.repo import Repo


def exclude_file(repo: Repo) -> Path:
    return Path(repo.common_dir, "info", "exclude")


def pattern(path: str) -> str:
    """The ignore rule for exactly this repository-relative path."""
    return "/" + re.sub(r"[][*?\\ ]", lambda match: "\\" + match[0], path)


def exclude(repo: Repo, path: str) -> None:
    """Add an untracked file to .git/info/exclude. `uninstall` leaves that line in place."""
    file = str(exclude_file(repo))
    if repo.git_dir and pattern(path) not in files.read_text(file).splitlines():
        files.append_lines(file, [pattern(path).encode()])
