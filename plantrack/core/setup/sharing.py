"""Reinstall git's hooks when they are missing, so that commits keep carrying the notes.

A fresh clone has none, and husky or lefthook replace them silently. The agent's hooks call this
often, so it first compares a few files' stamps with those it last saw.
"""

from __future__ import annotations

import os

from ..base import files
from ..checkout import config
from ..checkout.repo import Repo


def restore_git_hooks(repo: Repo) -> str:
    """Restore git's hooks if they are missing. Returns a message for the person if it did."""
    record = repo.in_local("cache", f"git-hooks-{repo.worktree}.json")
    seen = files.read_object(record)
    if seen and all(files.stamp(path) == stamp for path, stamp in seen.items()):
        return ""
    if not (repo.git_dir and config.is_carried(repo) and config.load(repo)["git_hooks"]):
        return ""
    from . import git_hooks

    try:
        mended = git_hooks.mend(repo)
    except OSError:
        return ""  # A sandbox may forbid writing in git's folder. A later hook will do it.
    where = git_hooks.hooks_folder(repo)
    watched = [str(path) for name in git_hooks.NAMES for path in where.scripts(name)]
    watched += [os.path.join(repo.common_dir, "config"), str(git_hooks.home(repo) / "hook")]
    if os.path.isdir(repo.local):
        files.save_cache(record, files.encode({path: files.stamp(path) for path in watched}))
    if not mended:
        return ""
    return (
        f"PlanTrack added itself to git's {' and '.join(mended)}, so that commits carry your notes."
    )
