"""Changes to files, gathered before any is made, so that a dry run uses the same code."""

import contextlib
import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from plantrack.core.base import files, git
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.checkout.repo import Repo


@dataclass(frozen=True)
class Change:
    path: Path
    text: str | None  # None removes the file
    is_new: bool
    executable: bool = False
    shown_as: str = ""  # a name under which many files are reported as one


class Changes:
    def __init__(self, repo: Repo, private: bool = False) -> None:
        self.repo = repo
        self.root = Path(repo.root)
        self.private = private
        self.pending: dict[Path, Change] = {}
        self.moves: list[tuple[Path, Path]] = []  # made before the writes
        self.unmarked_scripts: list[str] = []  # staged as executable after the writes
        self.notes: list[str] = []
        self.problems: list[str] = []

    @cached_property
    def tracked(self) -> set[Path]:
        names = git.paths(self.repo.root, "ls-files") if self.repo.git_dir else []
        return {self.root / name for name in names}

    @cached_property
    def flat_links(self) -> set[str]:
        return git.flat_links(self.repo.root) if self.repo.git_dir else set()

    def name(self, path: Path) -> str:
        return (
            path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else str(path)
        )

    def real(self, path: str | Path) -> Path:
        """The absolute path with symlinks resolved, so that a write leaves a link in place."""
        return Path(git.real_path(str(self.root / path), self.flat_links))

    def read(self, path: str | Path) -> str | None:
        """A file's text with the pending changes applied, or None if there is no such file. Bytes
        that are not UTF-8 survive a later write."""
        real = self.real(path)
        if real in self.pending:
            return self.pending[real].text
        if not real.exists():
            return None
        data = real.read_bytes()
        if data.startswith((b"\xff\xfe", b"\xfe\xff")):
            raise PlanTrackError("It is in UTF-16, so it was left alone.", "Save it as UTF-8.")
        return data.decode("utf-8", "surrogateescape")

    def write(
        self, path: str | Path, text: str | None, executable: bool = False, shown_as: str = ""
    ) -> None:
        real, before = self.real(path), self.read(path)
        runs = not executable or os.name == "nt" or os.access(real, os.X_OK)
        if before == text and (runs or text is None):
            return
        if self.private and real in self.tracked:
            self.notes.append(f"{self.name(real)} is tracked by git, so it was left alone.")
            return
        self._refuse_planted_link(self.root / path, real)
        is_new = self.pending[real].is_new if real in self.pending else before is None
        self.pending[real] = Change(real, text, is_new, executable, shown_as)

    def put_in_place_of_moved(self, script: Path, replacement: str) -> None:
        """Plan an executable script at a path that one of `moves` vacates, following no link."""
        self.pending[script] = Change(script, replacement, True, executable=True)

    def edit(
        self, path: str | Path, change: Callable[[str], str], keep_empty: bool = False
    ) -> None:
        """Plan to replace a file's text by `change(text)`. A file that ends up blank is removed,
        unless `keep_empty` is set."""
        with self.reporting(path):
            before = self.read(path)
            after = change(before or "")
            if after != (before or ""):
                self.write(path, after if after.strip() or keep_empty else None)

    @contextlib.contextmanager
    def reporting(self, path: str | Path) -> Iterator[None]:
        """Catch an error about `path` and add it to `problems`, so that other files still
        change."""
        name = self.name(self.root / path)
        try:
            yield
        except PlanTrackError as error:
            where = "" if name in error.message else f"{name}: "
            self.problems.append(f"{where}{error.message} {error.remedy}".strip())
        except OSError as error:
            self.problems.append(f"{name} cannot be read: {error.strerror}.")

    def _refuse_planted_link(self, path: Path, real: Path) -> None:
        """Raise if a tracked link leads `path` out of the repository. Such a link may have come
        with a clone, and must not direct a write."""
        if real == path or real.is_relative_to(self.root):
            return
        tracked = [one for one in (path, *path.parents) if one in self.tracked]
        if any(one.is_symlink() or str(one) in self.flat_links for one in tracked):
            raise PlanTrackError(
                f"It is a tracked link to {real}, outside the repository, so it was left alone.",
                "Replace the link by a file, then run this again.",
            )

    def summary(self) -> list[tuple[str, str]]:
        """Each planned change as a verb and a file's name, such as `("created", "AGENTS.md")`."""
        found = {self.name(new): f"moved from {old.name}" for old, new in self.moves}
        for change in self.pending.values():
            verb = "removed" if change.text is None else "created" if change.is_new else "updated"
            name = change.shown_as or self.name(change.path)
            found[name] = verb if found.get(name, verb) == verb else "updated"
        return [(verb, name) for name, verb in found.items()]

    def apply(self) -> None:
        for old, new in self.moves:
            old.replace(new)
        for change in self.pending.values():
            try:
                _make(change)
            except OSError as error:
                self.problems.append(
                    f"{self.name(change.path)} cannot be written: {error.strerror}."
                )
        for change in self.pending.values():
            if change.text is None:
                self._remove_empty_folders(change.path.parent)
        if self.unmarked_scripts:
            git.run(self.repo.root, "add", "--chmod=+x", "--", *self.unmarked_scripts)

    def mark_executable_in_git(self, *names: str) -> None:
        """Plan to stage these scripts as executable, if git ignores file modes, as on Windows."""
        if git.value(self.repo.root, "config", "--type=bool", "core.filemode") != "false":
            return
        staged = git.paths(self.repo.root, "ls-files", "--stage", "--", *names)
        marked = {row.partition("\t")[2] for row in staged if row.startswith("100755")}
        self.unmarked_scripts = [name for name in names if name not in marked]
        if self.unmarked_scripts:
            listed = " and ".join(self.unmarked_scripts)
            self.notes.append(f"Staging {listed}, so that git marks them as executable for others.")

    def _remove_empty_folders(self, folder: Path) -> None:
        kept = (self.root, Path(self.repo.common_dir or self.root) / "hooks")
        with contextlib.suppress(OSError):
            while folder not in kept:
                folder.rmdir()
                folder = folder.parent


def _make(change: Change) -> None:
    if change.text is None:
        change.path.unlink(missing_ok=True)
        return
    mode = stat.S_IMODE(change.path.stat().st_mode) if change.path.exists() else None
    data = change.text.encode("utf-8", "surrogateescape")
    files.replace(str(change.path), data, 0o777 if change.executable else 0o666)
    if mode is not None:
        change.path.chmod(mode | (0o111 if change.executable else 0))
