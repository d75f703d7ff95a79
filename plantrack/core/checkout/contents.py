"""Hashes of a checkout's contents, which staging and committing leave unchanged."""

from __future__ import annotations

import os
import stat

from ..base import files
from .repo import FOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

_PROSE = (".md", ".mdx", ".txt", ".rst")
_READ = 20_000_000  # bytes of changed files; beyond that, size and time stand for the content
_SUBMODULE = "160000"
_NOT_OURS = f":(exclude){FOLDER}"


def is_code(path: str) -> bool:
    return not path.endswith(_PROSE) or "requirements" in path or "CMake" in path


class Contents:
    """A checkout's files at one moment, without those that git ignores or that checks leave."""

    def __init__(self, root: str) -> None:
        from ..base import git
        from ..shell.writes import is_by_product

        rows = git.run(root, "ls-files", "--stage", "-z", "--", _NOT_OURS)
        self.is_known = rows is not None
        entries = (row.partition("\t") for row in (rows or "").split("\0") if row)
        staged = {
            path: entry.split()[1] for entry, _, path in entries if not entry.startswith(_SUBMODULE)
        }
        listed = git.paths(root, "ls-files", "-mo", "--exclude-standard", "--", _NOT_OURS)
        # The id of each changed or new file. Empty for one that is gone.
        self.unstaged = _ids(root, sorted({one for one in listed if not is_by_product(one)}))
        self._ids = {path: id for path, id in staged.items() if not is_by_product(path)}
        self._ids.update(self.unstaged)

    def hashes(self, without: Collection[str] = ()) -> tuple[str, str]:
        """Two short hashes: of all the files, and of the code files alone. Both skip `without`."""
        import hashlib

        whole, code = hashlib.sha256(b"whole"), hashlib.sha256(b"code")
        for path, id in sorted(self._ids.items()):
            if id and path not in without:
                entry = f"{path}\0{id}\0".encode("utf-8", "replace")
                whole.update(entry)
                if is_code(path):
                    code.update(entry)
        return whole.hexdigest()[:16], code.hexdigest()[:16]


def _ids(root: str, paths: list[str]) -> dict[str, str]:
    """The git object id of each file, or "" if it is gone. Past the limit of bytes to read, a
    file's size and time stand in."""
    from ..base import git

    found, readable, left = {}, [], _READ
    for path in paths:
        full = os.path.join(root, path)
        try:
            about = os.lstat(full)
        except OSError:
            found[path] = ""
            continue
        if stat.S_ISLNK(about.st_mode):
            # Git stores where a link leads. Given its path, it would hash the file there.
            target = os.readlink(full).replace(os.sep, "/")
            found[path] = (git.run(root, "hash-object", "--stdin", given=target) or "").strip()
        elif stat.S_ISREG(about.st_mode) and about.st_size <= left and path.isprintable():
            readable.append(path)
            left -= about.st_size + 4096
        elif not stat.S_ISDIR(about.st_mode):
            found[path] = str(files.stamp(full))
    given = "".join(f"./{path}\n" for path in readable)
    ids = git.run(root, "hash-object", "--stdin-paths", given=given) if readable else ""
    return {**found, **dict(zip(readable, (ids or "").split()))}
