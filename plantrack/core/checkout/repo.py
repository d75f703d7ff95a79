"""Where a repository's journal lies, found without running git."""

from __future__ import annotations

import os

from ..base import files
from ..base.errors import PlanTrackError

FOLDER = ".plantrack"
_COMPARED = 1000


class Repo:
    """One checkout. `local` is the same folder for every worktree of a clone."""

    def __init__(self, root: str, cwd: str = "") -> None:
        self.root = root
        self.cwd = cwd or root
        self.git_dir = _git_dir(root)
        # A worktree whose main checkout was moved or deleted: its link leads nowhere.
        self.is_cut_off = bool(self.git_dir) and not os.path.isdir(self.git_dir)
        self.git_dir = "" if self.is_cut_off else self.git_dir
        common = self.git_dir and files.read_text(os.path.join(self.git_dir, "commondir")).strip()
        self.common_dir = _resolve(self.git_dir, common) if common else self.git_dir
        self.worktree = os.path.basename(self.git_dir) if common else ""
        self.main = _main_checkout(self.common_dir) if self.git_dir else root
        self.folder = os.path.join(root, FOLDER)
        self.shared = os.path.join(self.folder, "events")
        in_git = self.common_dir and os.path.join(self.common_dir, "plantrack-local")
        self.local = os.path.join(self.main, FOLDER, "local") if self.main else in_git
        # `git clean -x`, `stash --all` and a sparse checkout can delete `local`, but not `backup`.
        self.backup = in_git or self.local
        self.log = os.path.join(self.local, "events.jsonl")
        self.backup_log = os.path.join(self.backup, "events.jsonl")

    def refuse_if_cut_off(self) -> None:
        if self.is_cut_off:
            raise PlanTrackError(
                "This worktree's main checkout, which holds the journal, was moved or deleted.",
                "Run `git worktree repair` in the main checkout, then try again.",
            )

    def in_local(self, *parts: str) -> str:
        return os.path.join(self.local, *parts)

    @property
    def legacy_log(self) -> str:
        """The PlanTrack 1.x journal, which that tool kept in the main checkout."""
        return os.path.join(self.main or self.root, FOLDER, "events.jsonl")

    def checkouts(self) -> list[str]:
        """The main checkout and its worktrees."""
        found = {self.root, self.main or self.root}
        worktrees = os.path.join(self.common_dir, "worktrees")
        for name in files.names_in(worktrees) if self.common_dir else ():
            admin = os.path.join(worktrees, name)
            link = files.read_text(os.path.join(admin, "gitdir")).strip()
            if link:
                found.add(os.path.dirname(_resolve(admin, link)))
        return sorted(found)

    def spares(self) -> list[str]:
        """The fallback folders for a sandbox that cannot write to `local`: one in each folder from
        the root down to the cwd."""
        folders = [self.root]
        for part in (self.relative(self.cwd) or "").split("/"):
            if part not in ("", "."):
                folders.append(os.path.join(folders[-1], part))
        found = [os.path.join(folder, FOLDER, "local") for folder in folders]
        return [folder for folder in found if folder != self.local]

    def spare_logs(self) -> list[str]:
        logs = [os.path.join(folder, "events.jsonl") for folder in self.spares()]
        return [log for log in logs if os.path.exists(log)]

    def other_logs(self) -> list[str]:
        """The files that hold events of this clone which `log` may lack."""
        return self.spare_logs() + ([] if self.log_holds_backup() else [self.backup_log])

    def is_settled(self) -> bool:
        """Whether the log and its backup both hold every event of this clone."""
        return files.size(self.log) == files.size(self.backup_log) and not self.other_logs()

    def log_holds_backup(self) -> bool:
        """Whether the log starts with its backup's content, judged by both ends of the backup. It
        no longer does once git has deleted the log."""
        size = files.size(self.backup_log)
        return not size or all(
            files.read_bytes(self.log, at, min(size, _COMPARED))
            == files.read_bytes(self.backup_log, at, min(size, _COMPARED))
            for at in {0, max(size - _COMPARED, 0)}
        )

    def relative(self, path: str) -> str | None:
        """A path as git names it, or None when it lies outside this checkout."""
        full = os.path.realpath(os.path.join(self.cwd, path))
        if not os.path.normcase(full + os.sep).startswith(os.path.normcase(self.root + os.sep)):
            return None
        return full[len(self.root) + 1 :].replace(os.sep, "/") or "."

    def prepare(self) -> None:
        """Make `local`, and give this clone the random name that marks its threads."""
        make_ignored(self.local)
        name = self.in_local("clone")
        if not files.size(name):
            # Appended, so that two first writers agree: the first line wins.
            files.append_lines(name, [(self._clone() or os.urandom(4).hex()).encode()])

    def _clone(self) -> str:
        own = files.read_text(self.in_local("clone"))
        return (own or files.read_text(os.path.join(self.backup, "clone")))[:8]

    def checkout_key(self) -> str:
        """This checkout's id, `CLONE` or `CLONE/WORKTREE`. It reveals no path."""
        clone = self._clone() or "new"
        if not self.worktree:
            return clone
        from zlib import crc32

        return f"{clone}/{crc32(os.fsencode(self.worktree)):08x}"


def make_ignored(folder: str) -> None:
    """Create a folder that git ignores through its own .gitignore, so that no other is edited."""
    ignore = os.path.join(folder, ".gitignore")
    if not files.size(ignore):
        files.replace(ignore, b"*\n")


def find(start: str | os.PathLike[str] | None = None) -> Repo | None:
    """The git checkout around a folder; outside git, the nearest folder with a journal."""
    try:
        cwd = os.path.realpath(start or os.getcwd())
    except (OSError, ValueError):
        return None
    folder, plain, home = cwd, None, os.path.realpath(os.path.expanduser("~"))
    while True:
        if _git_dir(folder):
            return Repo(folder, cwd)
        # In the home folder, that name is more likely someone's PLANTRACK_HOME.
        if plain is None and folder != home and os.path.isdir(os.path.join(folder, FOLDER)):
            plain = folder
        parent = os.path.dirname(folder)
        if parent == folder:
            return Repo(plain, cwd) if plain else None
        folder = parent


def require(start: str | os.PathLike[str] | None = None) -> Repo:
    repo = find(start)
    if repo is None:
        raise PlanTrackError(
            "This folder is in no git repository, and has no journal.",
            "Go to your project, or run `plantrack init` here.",
        )
    return repo


def near(home: str, cwd: str) -> Repo | None:
    """The checkout that an engine installed in `home` serves when it is called from `cwd`.

    An agent may walk into a worktree, which shares the journal, or into another repository,
    which does not.
    """
    own, here = find(home), find(cwd)
    return here if here and (own is None or here.local == own.local) else own


def _resolve(base: str, path: str) -> str:
    return os.path.realpath(os.path.join(base, path))


def _git_dir(root: str) -> str:
    dot_git = os.path.join(root, ".git")
    if os.path.isdir(dot_git):
        return dot_git if os.path.lexists(os.path.join(dot_git, "HEAD")) else ""
    link = files.read_text(dot_git)
    return _resolve(root, link[7:].strip()) if link.startswith("gitdir:") else ""


def _main_checkout(common_dir: str) -> str:
    """The main checkout of a git folder. Empty for a bare repository."""
    if os.path.basename(common_dir) == ".git":
        return os.path.dirname(common_dir)
    # A submodule's git folder lies in its parent's, and names the checkout.
    for line in files.read_text(os.path.join(common_dir, "config")).splitlines():
        key, _, value = line.partition("=")
        if key.strip() == "worktree":
            return _resolve(common_dir, value.strip().strip('"'))
    return ""
