"""Resolve the paths in a shell line against the real disk and git."""

from __future__ import annotations

import os
import posixpath

from ..checkout import repo as repos
from ..checkout.repo import Repo
from ..shell.places import Place, Places

_MAX_QUESTIONS = 20  # the most `git check-ignore` calls for one line


class Disk(Places):
    def __init__(self, repo: Repo, start: str) -> None:
        super().__init__(start, [repo.root], os.path.expanduser("~"))
        self.repo = repo
        self._places: dict[str, Place | None] = {}
        self._ignored: dict[tuple[str, str], bool] = {}
        self._projects: dict[tuple[str, ...], set[str]] = {}

    def locate(self, absolute: str) -> Place | None:
        """The checkout and relative path of an absolute path, or None outside this repository. A
        worktree is inside it; a submodule or a nested clone is not."""
        if absolute not in self._places:
            self._places[absolute] = self._find(absolute)
        return self._places[absolute]

    def _find(self, absolute: str) -> Place | None:
        try:
            found = repos.find(absolute)
        except OSError:  # a folder that may not be read, or a name that no file can have
            return None
        path = found.relative(absolute) if found and found.local == self.repo.local else None
        return Place(found.root, path) if found and path else None

    def of_edits(self, paths: list[str]) -> list[Place]:
        """Where the files that an edit tool names are. Those of other repositories are left out."""
        found = []
        for path in paths:
            full = os.path.join(self.start, path)
            place = self.locate(full)
            # A submodule's file is still a path of this checkout, which a guard may name.
            inside = self.repo.relative(full) if place is None and "\0" not in path else None
            if place or inside:
                found.append(place or Place(self.repo.root, str(inside)))
        return found

    def is_ignored(self, place: Place) -> bool:
        from ..base import git

        key = place.checkout, place.path
        if key not in self._ignored and len(self._ignored) < _MAX_QUESTIONS:
            # `dist/` in a .gitignore names a folder, which may not be there yet.
            exists = os.path.lexists(os.path.join(*key))
            names = [place.path] if exists else [place.path, place.path + "/"]
            self._ignored[key] = bool(git.value(place.checkout, "check-ignore", "--", *names))
        return self._ignored.get(key, False)

    def projects(self, checkout: str, markers: list[str]) -> set[str] | None:
        from ..base import git

        key = (checkout, *markers)
        if key not in self._projects:
            globs = [f":(glob)**/{name}" for name in markers]
            listed = git.paths(checkout, "ls-files", "-co", "--exclude-standard", "--", *globs)
            self._projects[key] = {posixpath.dirname(path) or "." for path in listed}
        return self._projects[key]
