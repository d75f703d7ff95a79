"""Turn the folders and paths that a line writes into places in a repository's checkouts."""

from __future__ import annotations

import posixpath
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from .commands import Command

# A path as a line writes it may hold these. With any other `$`, it is unknown.
START = "$START"  # the folder in which the line starts
_TOP = "$TOP"  # the root of the checkout that the path has reached so far
_HOMES = ("~", "$HOME", "$USERPROFILE")
_TEMPORARY = ("$TMPDIR", "$TEMP", "$TMP", "${TMPDIR:-")

_LONGEST = 500  # characters; a longer path counts as unknown
_DRIVE = re.compile(r"[A-Za-z]:(?:/|$)")
_DRIVE_IN_BASH = re.compile(r"(?:/cygdrive|/mnt)?/([A-Za-z])(?=/|$)")
_WORKTREE = re.compile(r".*/\.?worktrees/[^/]+(?=/|$)")
_USERS_HOME = re.compile(r"(?:[A-Za-z]:)?/(?:Users|home)/[^/]+|/root")


def is_absolute(path: str) -> bool:
    path = path.replace("\\", "/")
    return path.startswith(("/", "~", "$")) or _DRIVE.match(path) is not None


def join(folder: str, path: str) -> str:
    joined = path if is_absolute(path) or not folder else f"{folder}/{path}"
    return joined.replace("\\", "/") if len(joined) <= _LONGEST else "$…"


def printed_by(command: Command, folder: str) -> str:
    """The path that a command such as `pwd` prints. Empty for any other command."""
    if command.name in ("pwd", "get-location"):
        return join(START, folder)
    if command.name == "git rev-parse" and command.has("--show-toplevel"):
        return f"{join(START, folder)}/{_TOP}"
    return "$TMPDIR/new" if command.name == "mktemp" else ""


class Place:
    """A file or a folder in one of the repository's checkouts."""

    def __init__(self, checkout: str, path: str) -> None:
        self.checkout = checkout  # its root
        self.path = path  # from that root, which is itself `.`


class Places:
    """Resolves a line's paths against known checkouts, without the disk, as for a transcript. The
    hooks use the subclass `Disk`."""

    def __init__(self, start: str, checkouts: Iterable[str], home: str = "") -> None:
        self.start = start.replace("\\", "/")
        self._checkouts = sorted((one.replace("\\", "/") for one in checkouts), key=len)
        guessed = _USERS_HOME.match(self.start)
        self._home = home.replace("\\", "/") or (guessed[0] if guessed else "/home")

    def absolute(self, folder: str, path: str = ".") -> str | None:
        """A path, written in a run's folder, with forward slashes. None if it cannot be told."""
        written = join(folder, path)
        first, slash, rest = written.partition("/")
        if first in _HOMES:
            written = self._home + slash + rest
        elif first == START:
            written = self.start + slash + rest
        elif written.startswith(_TEMPORARY):
            return "/tmp/temporary"
        elif _DRIVE.match(self.start) and (drive := _DRIVE_IN_BASH.match(written)):
            written = f"{drive[1].upper()}:/{written[drive.end() :]}"  # Git Bash's `/c/Users`
        written, top, rest = join(self.start, written).partition(f"/{_TOP}")
        if "$" in (written + rest).replace(self.start, ""):
            return None
        if top and (place := self.locate(posixpath.normpath(written))):
            written = place.checkout
        return posixpath.normpath(written + rest)

    def locate(self, absolute: str) -> Place | None:
        """The checkout and relative path of an absolute path. None outside this repository."""
        fold = str.lower if _DRIVE.match(absolute) else str
        for root in reversed(self._checkouts):
            if fold(absolute + "/").startswith(fold(root + "/")):
                # A worktree is a checkout of its own, even inside the main one.
                worktree = _WORKTREE.match(absolute, len(root))
                root = absolute[: worktree.end()] if worktree else root
                return Place(root, absolute[len(root) + 1 :] or ".")
        return None

    def is_ignored(self, place: Place) -> bool:
        """Whether git ignores a path, as far as that can be told."""
        return False

    def projects(self, checkout: str, markers: list[str]) -> set[str] | None:
        """The folders of a checkout that hold a file of one of these names. None if unknown."""
        return None
