"""A short name for what a checkout's files hold, which staging and committing leave unchanged."""

from __future__ import annotations

import hashlib
import os
import stat

from ..base import files, git
from .repo import FOLDER, Repo

_PROSE = (".md", ".mdx", ".txt", ".rst")
_READ = 20_000_000  # bytes of changed files; beyond that, size and time stand for the content


def is_code(path: str) -> bool:
    return not path.endswith(_PROSE) or "requirements" in path or "CMake" in path


def _changed(repo: Repo) -> dict[str, str]:
    """The id that git would give each changed or new file. Empty for one that is gone."""
    found, readable, left = {}, [], _READ
    for path in sorted(set(git.paths(repo.root, "ls-files", "-mo", "--exclude-standard"))):
        full = os.path.join(repo.root, path)
        try:
            about = os.lstat(full)
        except OSError:
            found[path] = ""
            continue
        if stat.S_ISREG(about.st_mode) and about.st_size <= left and path.isprintable():
            readable.append(path)
            left -= about.st_size + 4096
        elif not stat.S_ISDIR(about.st_mode):
            found[path] = str(files.stamp(full))
    given = "".join(f"./{path}\n" for path in readable)
    ids = git.run(repo.root, "hash-object", "--stdin-paths", given=given) if readable else ""
    return {**found, **dict(zip(readable, (ids or "").split()))}


def names(repo: Repo) -> tuple[str, str] | None:
    """For all files, and for the code alone. None where git cannot tell."""
    rows = git.run(repo.root, "ls-files", "--stage", "-z")
    if rows is None:
        return None
    staged = (row.partition("\t") for row in rows.split("\0") if row)
    ids = {**{path: entry.split()[1] for entry, _, path in staged}, **_changed(repo)}
    whole, code = hashlib.sha256(), hashlib.sha256()
    for path in sorted(ids):
        if ids[path] and not path.startswith(FOLDER + "/"):
            for digest in (whole, code) if is_code(path) else (whole,):
                digest.update(f"{path}\0{ids[path]}\0".encode("utf-8", "replace"))
    return whole.hexdigest()[:16], code.hexdigest()[:16]
