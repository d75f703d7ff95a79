"""Tell which repository a working folder belongs to, even when the folder is gone."""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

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
_POOLS = {"worktrees", "workspaces"}
_HOME = re.compile(
    r"(?i)(?:[a-z]:|/mnt/[a-z])?[/\\]?(?:(?:users|home)[/\\][^/\\]+|root|tmp|private/tmp)?"
)
_COMMON_BRANCHES = {"", "HEAD", "main", "master", "trunk", "dev", "develop", "development"}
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


def locate(folders: Iterable[str]) -> dict[str, str]:
    """The repository of each folder that still exists in one."""
    here = filter(_is_here, map(Spellings().of, folders))
    found = ((folder, repository(folder)) for folder in here)
    return {folder: root for folder, root in found if root}


class Placer:
    """Places folders by what is on disk, then by what was seen before, then by their names."""

    def __init__(
        self,
        branches: Mapping[str, str],
        origins: Iterable[str],
        known: Mapping[str, str],
        chosen: Mapping[str, str],
    ) -> None:
        """`known` maps folders to repositories, as does `chosen`, which is the user's word."""
        spelt = self._spelt = Spellings([*known, *sorted(branches)]).of
        self._branches = {spelt(folder): branch for folder, branch in branches.items()}
        self._known = known
        self._chosen = {}
        for folder, root in chosen.items():
            folder = spelt(os.path.expanduser(folder).rstrip("/\\"))
            self._chosen[folder] = os.path.realpath(os.path.expanduser(root))
        self._origins = {origin for origin in map(spelt, origins) if not _HOME.fullmatch(origin)}
        self._roots = sorted(set(known.values()))
        self._branch_texts: dict[str, set[str]] = {}

    def repository(self, folder: str) -> str | None:
        """The repository on this machine, if anything shows one."""
        folder = self._spelt(folder)
        nearest_first = [folder, *reversed(_parents(folder))]
        if chosen := next((self._chosen[up] for up in nearest_first if up in self._chosen), None):
            return chosen
        if folder in self._known or _is_here(folder):
            return self._known.get(folder)
        if folder.startswith(HASHED):
            return self._by_digest.get(folder.removeprefix(HASHED))
        for above in nearest_first:
            if root := self._known.get(above) or self._registered.get(above):
                return root
            if _is_here(above):
                # Someone's dotfiles may make a repository of their whole home.
                if (root := repository(above)) and not _is_home(root):
                    return root
                break
        nested = _outside_worktree(folder)
        if nested != folder and _is_here(nested) and not _is_home(nested):
            return repository(nested)
        return self._by_name(folder) or self._by_branch(folder)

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
        """The nearest folder of that name where a session started, or else the name in the pool."""
        named = self._unpooled.get(name, [pool + name])
        return max(named, key=lambda folder: len({*_parents(folder)} & {*_parents(pool)}))

    @cached_property
    def _unpooled(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for origin in sorted(self._origins):
            if not _POOLED.match(origin):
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
        """Worktrees whose folder was deleted behind git's back."""
        return {
            os.path.dirname(_read(link).strip()): root
            for root in self._roots
            for link in Path(root).glob(".git/worktrees/*/gitdir")
        }

    def _by_name(self, folder: str) -> str | None:
        """Tools keep worktrees in a pool, as in `~/.codex/worktrees/ID/REPOSITORY`."""
        parts = re.split(r"[/\\]", folder)
        for index, part in enumerate(parts):
            if part in _POOLS:
                names = parts[index + 1 : index + 3]
                return _only([root for root in self._roots if name_of(root) in names])
        return None

    def _by_branch(self, folder: str) -> str | None:
        """`git worktree remove` leaves the branch, or at least its name in the log of a merge."""
        branch = self._branches.get(folder, "")
        if branch in _COMMON_BRANCHES:
            return None
        roots = [root for root in self._roots if branch in self._branch_names(root)]
        beside = [root for root in self._roots if _is_named_after(folder, root)]
        return _only(roots) or _only([root for root in roots if root in beside])

    def _branch_names(self, root: str) -> set[str]:
        if root not in self._branch_texts:
            git = Path(root, ".git")
            names = set(re.findall(r"refs/heads/(\S+)", _read(git / "packed-refs")))
            names.update(re.findall(r"\tmerge (\S+):", _read(git / "logs" / "HEAD")))
            for heads in (git / "refs" / "heads", git / "refs" / "remotes" / "origin"):
                names.update(path.relative_to(heads).as_posix() for path in heads.rglob("*"))
            self._branch_texts[root] = names
        return self._branch_texts[root]


def _outside_worktree(folder: str) -> str:
    match = _NESTED.match(folder)
    if match is None:
        return folder
    # In `shop.worktrees/`, the pattern took the name's last letter to be sure that it has one.
    return match[1] if folder[match.end(1)] in "/\\" else folder[: match.end(1) + 1]


def _is_named_after(folder: str, root: str) -> bool:
    return folder.startswith(root) and folder[len(root) : len(root) + 1] in ("-", "_", ".")


def _only(roots: list[str]) -> str | None:
    return roots[0] if len(roots) == 1 else None
