"""Hand a command that the engine does not have to the installed package."""

from __future__ import annotations

import os
import sys

from ..base import files
from ..base.errors import PlanTrackError
from .repo import Repo


def record_path(repo: Repo) -> str:
    """The file in which `init` records its Python. It is in git's folder, so no branch can change
    it."""
    return os.path.join(repo.common_dir, "plantrack", "python")


def locate(repo: Repo | None) -> list[str] | None:
    """The command line that starts the installed package, or None if it is not installed."""
    if __package__ == "plantrack.core.checkout":
        return _module(sys.executable)
    python = files.read_text(record_path(repo)).strip() if repo and repo.common_dir else ""
    if python and os.path.isfile(python):
        return _module(python)
    for folder in filter(os.path.isabs, os.get_exec_path()):
        path = os.path.join(folder, "plantrack.exe" if os.name == "nt" else "plantrack")
        if os.path.isfile(path) and os.access(path, os.X_OK) and not _is_another(path):
            return [path]
    return None


def require(repo: Repo | None, name: str) -> list[str]:
    words = locate(repo)
    if words is None:
        raise PlanTrackError(
            f"`{name}` is no journal command, and the PlanTrack package is not installed here.",
            "The commands that --help lists work without it. To get it, give the address of "
            "PlanTrack's repository to `uv tool install`: `plantrack` on PyPI is another tool.",
        )
    return words


def _module(python: str) -> list[str]:
    # -P: a folder named plantrack in the project must not stand in for the package.
    return [python, "-P", "-m", "plantrack"]


def _is_another(path: str) -> bool:
    """Whether a program named `plantrack` is not the package: either a wrapper, which would call
    the engine back, or PlanTrack 1.x."""
    head = files.read_bytes(path, length=1000)
    return b"hooks/pt.py" in head or b"from pt import" in head
