"""Which files a line changes, as far as its words show."""

from __future__ import annotations

import posixpath

from . import kinds, places
from .kinds import names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .commands import Command
    from .line import Line, Run
    from .places import Places

# Besides the commands that only look, these leave a checkout's files as they are.
_LEAVE_FILES = names("""
    mkdir, rmdir, date, basename, dirname, realpath, readlink, mktemp, stat, file, du, df, tree,
    env, printenv, whoami, id, uname, hostname, seq, read, wait, kill, pkill, trap, shift, break,
    continue, column, comm, paste, less, xxd, base64, sha256sum, shasum, md5sum, command, exec,
    shopt, umask, ulimit, chown, ssh, ssh-add, open, gh, glab, kubectl, plantrack, pt, pt.py,
    plantrack.sh, get-location, test-path, where-object, foreach-object, measure-object, out-host,
    start-sleep, yes, xcbeautify, xcpretty""")
_GIT_CHANGES_FILES = names("""
    am, apply, bisect, checkout, cherry-pick, clean, filter-branch, filter-repo, merge, pull,
    rebase, reset, restore, revert, sparse-checkout, stash, submodule, switch""")
_CHANGE_THEIR_OPERANDS = names("rm, mv, tee, touch, truncate, shred, unlink, git rm, git mv")
_CHANGE_ANY_FILE = names("patch, apply_patch, gh pr checkout")
_FIXING_OPTIONS = (
    "--fix",
    "--write",
    "--update-snapshots",
    "--updateSnapshot",
    "--snapshot-update",
)
_REPORTING_OPTIONS = ("--check", "--diff", "--list-different", "--verify-no-changes")

# What checks leave behind. It is no part of what they check, even where git does not ignore it.
_BY_PRODUCT_NAMES = names("""
    __pycache__, .pytest_cache, .mypy_cache, .ruff_cache, .hypothesis, .tox, .coverage,
    coverage.xml, coverage.out, htmlcov, .nyc_output, junit.xml, .eslintcache, node_modules, .turbo,
    .DS_Store""")
_BY_PRODUCT_ENDINGS = (".pyc", ".log", ".tsbuildinfo")


def is_by_product(path: str) -> bool:
    return path.endswith(_BY_PRODUCT_ENDINGS) or not _BY_PRODUCT_NAMES.isdisjoint(path.split("/"))


def targets(command: Command) -> list[str] | None:
    """The paths that a command changes, `.` for any in its checkout. None if that is unknown."""
    name, operands = command.name, command.operands
    if command.is_dry_run or command.asks_for_help:
        return []
    if name in _CHANGE_THEIR_OPERANDS:
        return [] if command.has("--cached") else operands + command.values("--target-directory")
    if name in _CHANGE_ANY_FILE:
        return ["."]
    if name in ("cp", "ln"):
        return command.values("--target-directory") or operands[-1:]
    if name == "set-content":
        return [] if "directory" in map(str.lower, command.values("--type")) else operands[:1]
    if name == "chmod":
        return []  # A check's result is kept by the files' content, and not by their mode.
    if name in ("sed", "perl") and command.has("--in-place"):
        files = [word for word in operands if word]  # BSD's sed is given an empty suffix.
        return files if command.has("--expression", "--file") else files[1:]
    if name in ("sed", "sort", "curl"):
        return ["."] if command.has("--remote-name") else command.values("--output")
    if name == "find":
        return (operands[:1] or ["."]) if command.has("-delete") else []
    if name.startswith("git "):
        return ["."] if _git_changes_files(command) else []
    if name.partition(" ")[0] in _LEAVE_FILES or kinds.only_looks(command):
        return []
    return _targets_of_check(command)


def _targets_of_check(command: Command) -> list[str] | None:
    job = kinds.job(command)
    if job == "format":
        needs_an_option = command.name in ("gofmt", "prettier") and not command.has("-w", "--write")
        is_a_check = command.has(*_REPORTING_OPTIONS) or command.name.endswith("check")
        return [] if needs_an_option or is_a_check else ["."]
    if job and (command.has(*_FIXING_OPTIONS) or command.name.endswith("fix")):
        return ["."]
    return [] if job else None


def _git_changes_files(command: Command) -> bool:
    subcommand, *rest = command.name.split(" ")[1:]
    if subcommand in ("checkout", "switch") and command.has("-b", "-B", "--create"):
        return command.operands not in ([], ["HEAD"])  # A new branch may start somewhere else.
    if subcommand == "reset":
        return command.has("--hard", "--merge", "--keep")
    if subcommand == "restore":
        return command.has("--worktree") or not command.has("--staged")
    if subcommand == "apply":
        return not command.has("--cached")
    if rest in (["list"], ["show"], ["drop"], ["clear"], ["status"]):
        return False
    return subcommand in _GIT_CHANGES_FILES


class Change:
    """A moment at which a line changes a checkout's files, or may."""

    def __init__(self, index: int, cause: str, checkout: str | None, is_certain: bool) -> None:
        self.index = index  # of the run
        self.cause = cause  # the command's name, or the redirection
        self.checkout = checkout  # None where the path cannot be told, so that it may be any
        self.is_certain = is_certain  # False for a program of which nothing is known
        self.run: Run | None = None  # None for a redirection

    def concerns(self, checkout: str) -> bool:
        return self.checkout in (None, checkout)


def changes(line: Line, where: Places) -> list[Change]:
    """The line's possible changes to files, in order. Files outside the repository, or ignored by
    git, do not count."""
    found = []
    for redirection in line.redirections:
        for checkout in _checkouts(redirection.folder, [redirection.path], where):
            cause = f"> {redirection.path}"
            found.append(Change(redirection.index, cause, checkout, checkout is not None))
    for run in line.runs:
        paths = targets(run.command)
        is_certain = paths is not None
        if paths is None or _gets_more_operands(run, paths):
            paths = ["."]
        for checkout in _checkouts(run.folder, paths, where):
            found.append(Change(run.index, " ".join(run.head), checkout, is_certain))
            found[-1].run = run
    return sorted(found, key=lambda change: change.index)


def named_places(line: Line, where: Places) -> list[tuple[int, places.Place]]:
    """The files that a line writes by name, each with the index of its run."""
    named = [(one.index, one.folder, one.path) for one in line.redirections]
    for run in (run for run in line.runs if run.command.name not in ("rm", "git rm", "unlink")):
        named += [(run.index, run.folder, path) for path in targets(run.command) or []]
    found = [(at, where.locate(where.absolute(folder, path) or "/")) for at, folder, path in named]
    return [(at, one) for at, one in found if one and one.path != "." and _is_checked(one, where)]


def _gets_more_operands(run: Run, paths: list[str]) -> bool:
    """Whether a command that changes files gets their names from elsewhere, as in `… | xargs
    rm`."""
    is_repeated = any(layer.tool.starts == "repeater" for layer in run.layers)
    changes_operands = run.command.name in _CHANGE_THEIR_OPERANDS or run.command.has("--in-place")
    return is_repeated and changes_operands and not paths


def _checkouts(folder: str, paths: list[str], where: Places) -> set[str | None]:
    found: set[str | None] = set()
    for path in paths:
        absolute = where.absolute(folder, path)
        if absolute is None:
            # For `/tmp/out-$n`, the folder before the variable is enough to place it.
            known = posixpath.dirname(places.join(folder, path).partition("$")[0])
            absolute = where.absolute(known) if known else None
        if absolute is None:
            found.add(None)
        elif (place := where.locate(absolute)) and _is_checked(place, where):
            found.add(place.checkout)
    return found


def _is_checked(place: places.Place, where: Places) -> bool:
    if place.path.partition("/")[0] in (".git", ".plantrack") or is_by_product(place.path):
        return False
    return place.path == "." or not where.is_ignored(place)
