"""Tell which repository a working folder belongs to, even when the folder is gone.

Only evidence counts: the folder itself, a worktree, a recorded remote, or the person's setting. A
folder's or a branch's name is not evidence, since another repository may have the same.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from plantrack.core.base import git
from plantrack.transcripts.spelling import Spellings

# Worktrees kept inside a repository, or in a folder named after it.
_NESTED = re.compile(
    r"(.+?)(?:[/\\]\.(?:claude|gemini|codex)[/\\]worktrees|[/\\]\.worktrees?|[^/\\][.-]worktrees)"
    r"[/\\]"
)
# A tool's own folder of worktrees, which it names `REPOSITORY/NAME` or `ID/REPOSITORY`.
_POOLED = re.compile(
    r"(?P<pool>.*?[/\\](?:worktrees|(?:\.[^/\\]+|conductor)[/\\]workspaces)[/\\])"
    r"(?:[0-9a-f-]*\d[0-9a-f-]*[/\\]|[0-9a-f]{4}[/\\])?(?P<name>[^/\\]+)"
)
_HOME = re.compile(
    r"(?i)(?:[a-z]:|/mnt/[a-z])?[/\\]?(?:(?:users|home)[/\\][^/\\]+|root|tmp|private/tmp)?"
)
HASHED = "sha256:"  # stands before the digest of a folder that a host did not name


def repository(folder: str) -> str | None:
    """The main checkout of the git repository that holds this existing folder."""
    path = Path(os.path.realpath(folder))
    for candidate in (path, *path.parents):
        marker = candidate / ".git"
        if os.path.isdir(marker):
            return str(candidate)
        if os.path.isfile(marker):
            git_dir = candidate / _read(marker).removeprefix("gitdir:").strip()
            common = _read(git_dir / "commondir").strip()
            if not common:
                return str(candidate)
            shared = Path(os.path.realpath(git_dir / common))
            return str(shared.parent if shared.name in (".git", ".bare") else shared)
    return None


def _read(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except (OSError, ValueError):
        return ""


def _is_here(folder: str) -> bool:
    return os.path.isabs(folder) and os.path.isdir(folder)


def _is_home(folder: str) -> bool:
    return os.path.realpath(folder) == os.path.realpath(Path.home())


def _parents(folder: str) -> list[str]:
    """The folders above, outermost first, whichever system wrote the path."""
    return [folder[: cut.start()] for cut in re.finditer(r"[/\\]", folder) if cut.start()]


def name_of(project: str) -> str:
    if project.startswith(HASHED):
        return project[: len(HASHED) + 8]
    return re.split(r"[/\\]", project.rstrip("/\\"))[-1] or project


def remote_id(address: str) -> str:
    """A digest of `host/owner/name`, the same for a remote's SSH and HTTPS addresses.

    The address itself is not kept, because it may hold a password.
    """
    place = re.sub(r"^(?:[a-z+]+://)?(?:[^/]*@)?", "", address.strip().lower())
    place = re.sub(r":(?:\d+/|/)?", "/", place, count=1).rstrip("/").removesuffix(".git")
    return hashlib.sha256(place.encode(errors="replace")).hexdigest()[:16]


def locate(folders: Iterable[str]) -> dict[str, str]:
    """The repository of each folder that still exists in one."""
    here = filter(_is_here, map(Spellings().of, folders))
    found = ((folder, repository(folder)) for folder in here)
    return {folder: root for folder, root in found if root}


class Placer:
    """Maps folders to repositories, by the user's setting, the disk, what was seen earlier, and
    last the recorded remote."""

    def __init__(
        self,
        remotes: Mapping[str, str],
        origins: Iterable[str],
        known: Mapping[str, str],
        chosen: Mapping[str, str],
    ) -> None:
        """`remotes` has every folder, with the `remote_id` that a session recorded there, or "".

        `origins` are the folders where sessions started. `known` maps folders to repositories, as
        does `chosen`, which is the user's setting.
        """
        spelt = self._spelt = Spellings([*known, *sorted(remotes)]).of
        self._remotes = {spelt(folder): remote for folder, remote in remotes.items() if remote}
        self._known = known
        self._chosen = {}
        for folder, root in chosen.items():
            folder = spelt(os.path.expanduser(folder).rstrip("/\\"))
            self._chosen[folder] = os.path.realpath(os.path.expanduser(root))
        self._origins = {origin for origin in map(spelt, origins) if not _HOME.fullmatch(origin)}
        self._roots = sorted(set(known.values()))

    def repository(self, folder: str) -> str | None:
        """The repository on this machine that a folder belongs to, or None if nothing shows one."""
        folder = self._spelt(folder)
        nearest_first = [folder, *reversed(_parents(folder))]
        if chosen := next((self._chosen[up] for up in nearest_first if up in self._chosen), None):
            return chosen
        if folder in self._known or _is_here(folder):
            return self._known.get(folder)
        if folder.startswith(HASHED):
            return self._by_digest.get(folder.removeprefix(HASHED))
        for above in nearest_first:
            root = self._known.get(above) or self._registered.get(above)
            if root is None and _is_here(above):
                root = repository(above)
            # Someone's dotfiles may make a repository of their whole home.
            if root and not _is_home(root):
                return root
            if _is_here(above):
                break
        nested = _outside_worktree(folder)
        if nested != folder and _is_here(nested) and not _is_home(nested):
            return repository(nested)
        if remote := next(filter(None, map(self._remotes.get, nearest_first)), None):
            return _only(self._by_remote.get(remote, set()))
        return _only(self._by_pool.get(_pool_of(folder), set()))

    def project(self, origin: str) -> str:
        """The project of a session that started in this folder, whatever machine it was on."""
        origin = self._spelt(origin)
        if root := self.repository(origin):
            return root
        if _is_here(origin):
            return origin
        folder = _outside_worktree(origin)
        if (folder == origin or _HOME.fullmatch(folder)) and (pooled := _POOLED.match(origin)):
            return self._checkout_of(pooled["pool"], pooled["name"])
        gone = (up for up in _parents(folder) if up in self._origins and not _is_here(up))
        return next(gone, folder)

    def _checkout_of(self, pool: str, name: str) -> str:
        """The project to list a tool's worktree under when its repository is unknown: the nearest
        vanished folder that has the repository's name."""
        named = self._unpooled.get(name, [pool + name])
        return max(named, key=lambda folder: len({*_parents(folder)} & {*_parents(pool)}))

    @cached_property
    def _unpooled(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for origin in sorted(self._origins):
            if not _POOLED.match(origin) and self.is_lost(origin):
                by_name.setdefault(name_of(origin), []).append(origin)
        return by_name

    def is_lost(self, origin: str) -> bool:
        return not _is_here(self._spelt(origin)) and self.repository(origin) is None

    @cached_property
    def _by_digest(self) -> dict[str, str]:
        folders = {**{root: root for root in self._roots}, **self._registered, **self._known}
        return {
            hashlib.sha256(os.fsencode(folder)).hexdigest(): root
            for folder, root in folders.items()
        }

    @cached_property
    def _registered(self) -> dict[str, str]:
        """Map each worktree that git has on record to its repository, even if its folder was
        deleted."""
        return {
            os.path.dirname(_read(link).strip()): root
            for root in self._roots
            for link in Path(root).glob(".git/worktrees/*/gitdir")
        }

    @cached_property
    def _by_remote(self) -> dict[str, set[str]]:
        """The repositories by the `remote_id` of their `origin`. Other remotes are ignored, since
        forks share an `upstream`."""
        found: dict[str, set[str]] = {}
        for root in self._roots:
            if address := git.value(root, "config", "--get", "remote.origin.url"):
                found.setdefault(remote_id(address), set()).add(root)
        return found

    @cached_property
    def _by_pool(self) -> dict[str | None, set[str]]:
        """For each folder in which a tool keeps one repository's worktrees, the repositories seen
        there."""
        found: dict[str | None, set[str]] = {}
        for folder, root in {**self._registered, **self._known}.items():
            pool = _pool_of(folder)
            if pool and name_of(pool) == name_of(root) and not folder.startswith(root + os.sep):
                found.setdefault(pool, set()).add(root)
        return found


def _pool_of(folder: str) -> str | None:
    """The folder in which a tool keeps this worktree and its siblings, or None:
    `conductor/workspaces/shop` for `conductor/workspaces/shop/lisbon`."""
    pooled = _POOLED.match(folder)
    return pooled[0] if pooled else None


def _outside_worktree(folder: str) -> str:
    match = _NESTED.match(folder)
    if match is None:
        return folder
    # For `shop.worktrees/`, the pattern consumed the name's last letter: put it back.
    return match[1] if folder[match.end(1)] in "/\\" else folder[: match.end(1) + 1]


def _only(roots: set[str]) -> str | None:
    return next(iter(roots)) if len(roots) == 1 else None
