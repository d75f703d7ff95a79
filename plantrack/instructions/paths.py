"""Paths that the instructions name, and that the repository does not have.

Much that looks like a path is a branch, a package or a file of some other place. So one counts
only where the repository has the folder above it, or once had the path itself.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from plantrack.analysis.language import commands
from plantrack.core.base import git
from plantrack.instructions.documents import Document, Line
from plantrack.instructions.faults import Fault

_NAMED = re.compile(
    r"`([^`\s]+)`|\]\(([^)\s#]+)[^)]*\)|(?<![\w/`.@~(\[-])([\w-]+/[\w./-]+\.\w{1,5})\b"
)
_PATH = re.compile(r"(?:\.{1,2}/)*\.?\w[\w.+-]*(?:/[\w.+-]+)*/?")
_HAS_TYPE = re.compile(r"\w\.[A-Za-z]\w{0,9}$")
_PLACEHOLDER = re.compile(r"(?i)\b(?:foo|bar|baz|xxx+|your|my|path/to|new)(?![a-z])|\.\.\.|YYYY")
# The line says itself that the path need not be there.
_NEED_NOT_EXIST = re.compile(
    r"(?i)\b(?:creat|generat|writ(?:es|ten)\b|output|remov|delet|renam|replac|former|legacy"
    r"|planned|branch|gitignor|ignored|optional|no longer|instead of|there is no|not exist"
    r"|if (?:it )?exists|if present|example|such as|(?:do not|don't|never) (?:add|commit))|\be\.g\."
)
_COMMITS = 5000


class Tree:
    """What the repository holds, by any tail of a path: docs often leave the start out."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files = git.paths(str(root), "ls-files", "-co", "--exclude-standard")
        folders = {path[: cut.start()] for path in self.files for cut in re.finditer("/", path)}
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in sorted({*self.files, *folders}):
            self._by_name[posixpath.basename(path)].append(path)

    def named(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    def ending(self, tail: str) -> list[str]:
        return [
            one for one in self.named(posixpath.basename(tail)) if f"/{one}".endswith(f"/{tail}")
        ]

    def has(self, tail: str) -> bool:
        return bool(self.ending(tail))

    @cached_property
    def _gone(self) -> dict[str, list[str]]:
        options = ("--diff-filter=D", "--no-renames", "--name-only", "--format=", f"-{_COMMITS}")
        found: dict[str, list[str]] = defaultdict(list)
        for path in set(git.paths(str(self.root), "log", *options)):
            for end in [*(cut.start() for cut in re.finditer("/", path)), len(path)]:
                found[posixpath.basename(path[:end])].append(path[:end])
        return found

    def had(self, tail: str) -> bool:
        earlier = self._gone.get(posixpath.basename(tail), [])
        return any(f"/{path}".endswith(f"/{tail}") for path in earlier)

    def ignores(self, path: str) -> bool:
        return git.run(str(self.root), "check-ignore", "--", path, f"{path}/x") is not None

    def lacks(self, named: str, folder: str) -> bool:
        """Whether it is neither here, nor something that a build would make."""
        path = posixpath.normpath(named)
        beside = posixpath.normpath(posixpath.join(folder, named))
        if beside.startswith("..") or {".git", *commands.GENERATED} & set(path.split("/")):
            return False
        here = self.has(path) or any((self.root / one).exists() for one in (path, beside))
        parent, name = posixpath.split(path)
        places = [f"{one}/{name}" for one in self.ending(parent)[:3]] or [beside]
        return not here and not any(map(self.ignores, places))


def _is_meant_here(named: str, line: Line, tree: Tree) -> bool:
    path = posixpath.normpath(posixpath.join(posixpath.dirname(line.file), named))
    path = path if named.startswith("..") else posixpath.normpath(named)
    parent, plain = posixpath.dirname(path), bool(_HAS_TYPE.search(path)) or named.endswith("/")
    if parent and (plain or "/" in parent) and tree.has(parent):
        return True
    if parent and (tree.root / path.partition("/")[0]).is_dir():
        return True
    return (plain or bool(parent)) and tree.had(path)


def _dead(line: Line, tree: Tree) -> Iterator[str]:
    yield from (one for one in line.imports if tree.lacks(one, "") and one.endswith(".md"))
    prose = re.sub(r"`[^`]*`", "", line.text)
    for quoted, linked, bare in _NAMED.findall(line.text) if line.fence is None else ():
        named = re.sub(r"(?::\d+[-\d]*|/\*\*?(?:/\*)?(?:\.\w+)?)$", "", quoted or linked or bare)
        if not _PATH.fullmatch(named) or _PLACEHOLDER.search(named):
            continue
        meant = linked or (not _NEED_NOT_EXIST.search(prose) and _is_meant_here(named, line, tree))
        if meant and tree.lacks(named, posixpath.dirname(line.file)):
            yield named


def faults(document: Document, tree: Tree) -> Iterator[Fault]:
    for line in document.lines:
        for named in dict.fromkeys(_dead(line, tree)):
            moved = tree.named(posixpath.basename(named.rstrip("/")))
            hint = f" There is a `{moved[0]}`." if len(moved) == 1 else ""
            yield Fault("dead_path", line.place, f"`{named}` does not exist.{hint}")
