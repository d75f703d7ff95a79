"""The learnings of a project, or all that concerns one of its files."""

import os
from typing import Any

from plantrack.core import api
from plantrack.core.recall import hook_cache, learnings


def listing(repo: api.Repo, path: str | None = None, everything: bool = False) -> dict[str, Any]:
    known = learnings.load(repo)
    found = [one for one in known if everything or not one["superseded"]]
    entries = []
    if path is not None:
        here = os.path.exists(os.path.join(repo.cwd, path))
        file = (repo.relative(path) if here else None) or path
        found = [one for one in found if learnings.concerns(repo, one["touches"], file)]
        entries = [
            one
            for one in hook_cache.touching(repo)
            if learnings.concerns(repo, one["touches"], file)
        ]
    read = {one["id"] for one in known}
    shared = [
        file
        for file in learnings.paths(repo)
        if os.path.dirname(file) == learnings.shared_folder(repo)
    ]
    unreadable = [file for file in shared if os.path.basename(file)[:-3] not in read]
    return {"schema": 1, "learnings": found, "entries": entries, "unreadable": unreadable}
