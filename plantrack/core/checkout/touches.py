"""Read the files and symbols that an entry touches, however a person listed them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from ..base import files
from ..base.text import one_line
from .repo import Repo

_MOST_GLOBS = 256


def read(repo: Repo, typed: Iterable[str]) -> list[str]:
    """Split typed lists into distinct paths, globs and symbols, without comments or quotes."""
    found = []
    for text in map(str.strip, typed):
        if text and any(os.path.exists(os.path.join(base, text)) for base in (repo.cwd, repo.root)):
            found.append(text)
            continue
        listed = items(without_comment(text))
        found += [one for item in listed for one in expanded(item.strip(" \t`'\""))]
    return list(dict.fromkeys(filter(None, found)))


def as_stored(repo: Repo, typed: Iterable[str]) -> list[str]:
    """The typed touches as the journal stores them: paths become relative to the repository's root,
    and symbols and globs stay as they are."""
    return [_from_the_root(repo, touch) for touch in read(repo, typed)]


def _from_the_root(repo: Repo, touch: str) -> str:
    path, colon, symbol = touch.partition(":")
    if not path or not os.path.exists(os.path.join(repo.cwd, path)):
        return touch
    inside = repo.relative(path)
    if inside is None:
        from ..base.errors import Refusal  # Slow to import, for a hook.

        raise Refusal(f"{one_line(path)} is outside this repository.", "Name one of its files.")
    return ("**" if inside == "." else inside) + colon + symbol


def globs_from_the_root(repo: Repo, typed: str) -> list[str]:
    """Turn a guard's typed path into the globs to store, and refuse one outside the repository. As
    in git, a glob with a slash is matched from the root."""
    from ..base.errors import Refusal

    glob = os.path.expanduser(typed).replace("\\", "/")
    first = glob.lstrip("/").partition("/")[0]
    is_in_subfolder = repo.cwd != repo.root and os.path.lexists(os.path.join(repo.cwd, first))
    found: str | None = glob
    if os.path.isabs(glob) or glob.startswith(("./", "../")) or is_in_subfolder:
        found = repo.relative(glob)
        if found is None and glob.startswith("/") and first in files.names_in(repo.root):
            found = glob
        elif found and found != "." and "/" not in found:
            found = f"/{found}"
    if not found or not found.strip("./") or re.match(r"[!~]|[A-Za-z]:/", found):
        raise Refusal(
            f"{one_line(typed, 80)} is no path inside the repository.",
            'Name it from the root, as in "gen/**".',
            status=2,
        )
    globs = expanded(found)
    if re.search(r"\{[^{}]*,", globs[0]):
        raise Refusal(
            f"The braces of {one_line(typed, 80)} are not closed, "
            f"or give over {_MOST_GLOBS} globs.",
            "Write it with fewer braces.",
            status=2,
        )
    return globs


def items(text: str) -> list[str]:
    """Split a text at its commas, except those inside braces."""
    return re.findall(r"(?:\{[^{}]*\}|[^,])+", text)


def without_comment(text: str) -> str:
    return re.split(r"(?:^|\s)(?:#|//)", text, maxsplit=1)[0].strip()


def expanded(glob: str) -> list[str]:
    """Expand a glob's braces: `*.{ts,tsx}` gives `*.ts` and `*.tsx`. A glob that would give over
    the limit is left as it is, since each pair of braces multiplies their number."""
    found, waiting = [], [glob]
    while waiting:
        text = waiting.pop(0)
        choice = re.search(r"\{([^{},]*,[^{}]*)\}", text)
        if choice is None:
            found.append(text)
        else:
            start, end = text[: choice.start()], text[choice.end() :]
            waiting += [start + one + end for one in choice[1].split(",")]
        if len(found) + len(waiting) > _MOST_GLOBS:
            return [glob]
    return list(dict.fromkeys(found))
