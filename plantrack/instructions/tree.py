"""What a repository holds, and what git shows that it once held."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from plantrack.analysis.language import commands
from plantrack.core.base import git

_COMMITS = 5000  # that deleted something
_MOST_RENAMES = 5  # of one path, one after another
_BUILT = {".git", *commands.GENERATED}
_COMPILED = (".js", ".mjs", ".cjs", ".jsx")  # TypeScript's modules are imported by these names
_USUAL_TYPES = (".md", ".json", ".yaml", ".yml", ".toml", ".txt", ".sh", ".py", ".ts", ".tsx")


def _with_folders(path: str) -> Iterator[str]:
    yield from (path[: cut.start()] for cut in re.finditer("/", path))
    yield path


def _ends_with(path: str, tail: str) -> bool:
    return f"/{path}".endswith(f"/{tail}")


class Tree:
    """A checkout's files and their history. A path is looked up by its last parts, since
    instructions often leave the start out."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files = git.paths(str(root), "ls-files", "-co", "--exclude-standard")
        self.paths = {path for file in self.files for path in _with_folders(file)}
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self.paths):
            self._by_name[posixpath.basename(path)].append(path)

    def named(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    def ending(self, tail: str) -> list[str]:
        return [one for one in self.named(posixpath.basename(tail)) if _ends_with(one, tail)]

    def has(self, tail: str) -> bool:
        return bool(self.ending(tail))

    @cached_property
    def _without_types(self) -> dict[str, list[str]]:
        """Every file's path without its extension (`src/cart` for `src/cart.ts`), indexed by its
        last part."""
        found: dict[str, list[str]] = defaultdict(list)
        for file in self.files:
            stem = posixpath.splitext(file.replace(".d.ts", ".ts"))[0]
            found[posixpath.basename(stem)].append(stem)
        return found

    @cached_property
    def _types(self) -> set[str]:
        return {*_USUAL_TYPES, *(posixpath.splitext(file)[1] for file in self.files)}

    def has_module(self, tail: str) -> bool:
        """Whether it names a file without its type, or a symbol in one, as `src/cart.total`."""
        stem, ending = posixpath.splitext(tail)
        is_symbol = ending not in self._types
        if is_symbol and self.has(stem):
            return True
        names = [tail, stem] if is_symbol or ending in _COMPILED else [tail]
        return any(
            _ends_with(path, name)
            for name in names
            for path in self._without_types.get(posixpath.basename(name), [])
        )

    @cached_property
    def _gone(self) -> dict[str, dict[str, str]]:
        """The paths that git once had, indexed by their last part, each with the last commit that
        deleted something there."""
        options = ("--diff-filter=D", "--no-renames", "--name-only", "--format=/%H", f"-{_COMMITS}")
        found: dict[str, dict[str, str]] = defaultdict(dict)
        commit = ""
        for row in (row.lstrip("\n") for row in git.paths(str(self.root), "log", *options)):
            if row.startswith("/"):
                commit = row[1:]
                continue
            for path in (path for path in _with_folders(row) if path not in self.paths):
                found[posixpath.basename(path)].setdefault(path, commit)
        return found

    def former(self, tail: str) -> list[str]:
        """The paths with this tail that git once had."""
        earlier = self._gone.get(posixpath.basename(tail), {})
        return [path for path in earlier if _ends_with(path, tail)]

    def had(self, tail: str) -> bool:
        return bool(self.former(tail))

    def _next_name(self, path: str) -> str:
        """The path's name after the commit that removed it, or "" if it was not renamed. A folder
        counts as renamed if most of its files went to one place."""
        commit = self._gone.get(posixpath.basename(path), {}).get(path)
        options = ("--find-renames=60%", "--diff-filter=DR", "--name-status", "--format=")
        rows = iter(git.paths(str(self.root), "show", *options, commit) if commit else ())
        names: Counter[str] = Counter()
        for status in rows:
            old, new = next(rows), next(rows) if "R" in status else ""
            if old == path or old.startswith(f"{path}/"):
                inside = old[len(path) :]
                names[new.removesuffix(inside) if new.endswith(inside) else ""] += 1
        return next((name for name, count in names.items() if 2 * count > names.total()), "")

    def renamed(self, path: str) -> str:
        """What a path that is gone is called today. Empty unless git shows that."""
        for _ in range(_MOST_RENAMES):
            path = self._next_name(path)
            if not path or path in self.paths:
                return path
        return ""

    def ignores(self, path: str) -> bool:
        return git.run(str(self.root), "check-ignore", "--", path, f"{path}/x") is not None

    def is_named_by_code(self, name: str) -> bool:
        """Whether a file other than a document names it, and so may make it."""
        others = [f":!*.{kind}" for kind in ("md", "mdx", "mdc", "txt", "rst", "jsonl")]
        search = ("grep", "-qIwF", "--untracked", "-e", name, "--", *others)
        return git.run(str(self.root), *search) is not None

    def _is_out_of_sight(self, path: str) -> bool:
        """Whether the path lies inside a submodule or a linked folder, where git lists nothing."""
        folders = list(_with_folders(path))[:-1]
        return any(one in self._leaves for one in folders)

    @cached_property
    def _leaves(self) -> set[str]:
        return {file.rstrip("/") for file in self.files}

    def may_hold(self, named: str, folder: str) -> bool:
        """Whether the path may exist: it is here in some form, or it lies where git would not list
        it."""
        path = posixpath.normpath(named)
        beside = posixpath.normpath(posixpath.join(folder, named))
        if beside.startswith("..") or _BUILT & set(path.split("/")):
            return True
        for one in (path, beside):
            is_here = self.has(one) or os.path.lexists(self.root / one)
            if is_here or self.has_module(one) or self._is_out_of_sight(one):
                return True
        return False

    def lacks(self, named: str, folder: str) -> bool:
        """Whether the path is surely missing: it is not here, and git would not ignore it, as it
        does what a build makes."""
        if self.may_hold(named, folder):
            return False
        parent, name = posixpath.split(posixpath.normpath(named))
        places = [f"{one}/{name}" for one in self.ending(parent)[:3]]
        either = {posixpath.normpath(posixpath.join(start, named)) for start in (folder, "")}
        return not any(map(self.ignores, places or either))
