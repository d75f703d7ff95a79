"""Keep notes on their way to the team, where git's hooks were never installed or are gone.

A clone has none, and husky or lefthook replace them without a word. Hooks call this often, so
it only compares a few files with what they were at the last look.
"""

from __future__ import annotations

import os

from ..base import files
from ..checkout import config
from ..checkout.repo import Repo


def keep_up(repo: Repo) -> str:
    """What to tell the person, when git's hooks had to be put back."""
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
        return ""  # A sandbox may not write in git's folder: the next hook does.
    where = git_hooks.place(repo)
    watched = [str(path) for name in git_hooks.NAMES for path in where.scripts(name)]
    watched += [os.path.join(repo.common_dir, "config"), str(git_hooks.home(repo) / "hook")]
    if os.path.isdir(repo.local):
        files.save_cache(record, files.encode({path: files.stamp(path) for path in watched}))
    if not mended:
        return ""
    return (
        f"PlanTrack added itself to git's {' and '.join(mended)}, so that commits carry your notes."
    )
