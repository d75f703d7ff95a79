"""Commit a fix's own change, whatever else is staged or modified, in the same files too.

Each edit is a function of a file's text, so it is applied three times: to the work tree, to the
index, and to HEAD in a temporary index, which is what gets committed. As `git commit PATH` does,
this holds git's lock on the real index meanwhile, so that no other commit starts from an index
that lacks the fix.
"""

import os
import re
import shutil
import subprocess
import tempfile
import textwrap
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from plantrack.core import api
from plantrack.core.base import files, git
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.files import Json
from plantrack.core.base.redact import redact
from plantrack.core.base.text import one_line
from plantrack.retro.fixes.edits import Rewrite

# A file's text before and after. An empty text is no file.
Change = Callable[[str], str]
_CONVENTIONAL = r"(?:feat|fix|docs|chore|refactor|test|build|ci|perf|style|revert)(?:\(.*\))?!?: "
_WAIT_SECONDS = 3.0  # seconds behind another git command
_TRIES = 10
# Git reads the index a moment before it locks it. One that read the old index must meet our lock.
_HOLD_LOCK_SECONDS = 0.05


class NotCommitted(PlanTrackError):
    """The change is in the work tree, and git did not take it."""


def _git(root: str, *arguments: str, index: str = "", data: str = "", editor: str = ":") -> str:
    extra = {"GIT_INDEX_FILE": index} if index else {}
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=root,
            env={**os.environ, api.NO_SHARE: "1", "GIT_EDITOR": editor, **extra},
            input=data.encode(errors="surrogateescape"),
            capture_output=True,
        )
    except OSError as error:
        raise NotCommitted(f"git cannot be run: {error.strerror}") from error
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace").strip().splitlines()
        raise NotCommitted(f"git {arguments[0]} failed: {one_line(' '.join(said[-3:]), 300)}")
    return done.stdout.decode(errors="surrogateescape")


def _stage(root: str, changes: Mapping[str, Change], index: str = "") -> bool:
    """Apply the changes to an index. Returns whether any of them changed it."""
    changed = False
    for path, change in changes.items():
        entry = _git(root, "ls-files", "--stage", "--", f":(literal){path}", index=index).split()
        before = _git(root, "cat-file", "blob", entry[1]) if entry else ""
        after = change(before)
        changed |= after != before
        if before and not after:
            _git(root, "update-index", "--force-remove", "--", path, index=index)
        elif after != before:
            blob = _git(root, "hash-object", "-w", "--stdin", data=after).strip()
            mode = entry[0] if entry else "100644"
            _git(root, "update-index", "--add", "--cacheinfo", mode, blob, path, index=index)
    return changed


def _is_ignored(repo: api.Repo, path: str) -> bool:
    return git.run(repo.root, "check-ignore", "-q", "--", path) is not None


def _names(root: str, *arguments: str) -> set[str]:
    listed = _git(root, *arguments, "--name-only", "--no-renames", "-z")
    return set(filter(None, listed.split("\0")))


@contextmanager
def _index_locked(repo: api.Repo) -> Iterator[None]:
    """Hold git's lock on the index (the file `index.lock`), after waiting briefly for it."""
    lock, deadline = os.path.join(repo.git_dir, "index.lock"), time.monotonic() + _WAIT_SECONDS
    while True:
        try:
            open(lock, "x").close()
            break
        except FileExistsError as error:
            if time.monotonic() > deadline:
                raise NotCommitted("another git command is running") from error
            time.sleep(0.005)
    try:
        yield
    finally:
        files.remove(lock)


def _catch_up(repo: api.Repo, changes: Mapping[str, Change], staged: set[str], draft: str) -> None:
    """Update git's real index to match the new commit, which a hook may have reformatted or added
    to. What the user had staged stays staged."""
    root, index = repo.root, os.path.join(repo.git_dir, "index")
    if os.path.exists(index):
        shutil.copy2(index, draft)  # With its time, by which git tells what it must read again.
    _stage(root, {path: change for path, change in changes.items() if path in staged}, draft)
    committed = _names(root, "diff-tree", "-r", "--root", "--no-commit-id", "HEAD")
    if clean := [f":(literal){path}" for path in sorted(committed - staged)]:
        _git(root, "reset", "--quiet", "HEAD", "--", *clean, index=draft)
    files.rename(draft, index)
    time.sleep(_HOLD_LOCK_SECONDS)


def _message(root: str, subject: str, body: str) -> str:
    """The wrapped commit message. It starts with `chore:` where the history uses Conventional
    Commits, since a hook may insist on that."""
    recent = git.value(root, "log", "-20", "--no-merges", "--format=%s").splitlines()
    if 2 * sum(bool(re.match(_CONVENTIONAL, one)) for one in recent) > len(recent):
        subject = f"chore: {subject[0].lower()}{subject[1:]}"
    paragraphs = (
        textwrap.fill(part, 72, break_long_words=False, break_on_hyphens=False)
        for part in body.split("\n\n")
    )
    return "\n\n".join([one_line(subject.rstrip("."), 72), *paragraphs]) + "\n"


def _head(root: str) -> str:
    return git.value(root, "rev-parse", "--verify", "-q", "HEAD")


def _commit_on(
    root: str, base: str, changes: Mapping[str, Change], message: str, index: str
) -> None:
    """Commit the changes on top of `base`, through a temporary index and with the repository's
    hooks. Raises NotCommitted if that fails or HEAD has moved."""
    _git(root, "read-tree", base or "--empty", index=index)
    if not _stage(root, changes, index):
        raise NotCommitted("git ignores, or already holds, all that it changes")
    # Git fails if HEAD moves after it has started. The editor fails if it had moved before.
    unmoved = f'test "$(git rev-parse --verify -q HEAD)" = "{base}" && :'
    plain = ("--quiet", "--edit", "--no-status", "--no-verbose", "--cleanup=whitespace")
    _git(root, "commit", *plain, "--file", "-", index=index, data=message, editor=unmoved)


def _commit(repo: api.Repo, changes: Mapping[str, Change], message: str) -> str:
    """Commit these changes alone, on whatever HEAD has become. Returns the short hash."""
    changes = {path: change for path, change in changes.items() if not _is_ignored(repo, path)}
    with tempfile.TemporaryDirectory(prefix="plantrack-", dir=repo.git_dir) as folder:
        for _ in range(_TRIES):
            base = _head(repo.root)
            staged = _names(repo.root, "diff", "--cached")
            try:
                _commit_on(repo.root, base, changes, message, os.path.join(folder, "index"))
            except NotCommitted:
                if _head(repo.root) == base:
                    raise
                continue  # A commit that was under way before the lock has landed.
            made = git.value(repo.root, "rev-parse", "--short", "HEAD")
            _catch_up(repo, changes, staged, os.path.join(folder, "next"))
            return made
    raise NotCommitted("other commits keep coming first")


def _commit_with_events(
    repo: api.Repo, changes: dict[str, Change], events: list[Json], message: str
) -> str:
    if not repo.git_dir:
        raise NotCommitted("this is no git repository")
    if git.is_merging(repo.git_dir):
        raise NotCommitted("a merge or a rebase is under way")
    with _index_locked(repo):
        shared = api.write_share(repo, events)
        content = files.read_text(os.path.join(repo.root, shared))
        try:
            return _commit(repo, changes | {shared: lambda _: content}, message)
        except NotCommitted:
            files.remove(os.path.join(repo.root, shared))
            raise


def commit_fix(
    repo: api.Repo, rewrites: list[Rewrite], events: list[Json], subject: str, body: str
) -> str:
    """Commit the fix's files and journal events. Returns a sentence that tells the person the
    commit's hash, or why there is none."""
    if api.is_private(repo):
        return "Nothing was committed: this installation is private."
    changes: dict[str, Change] = {
        one.tracked: one.change_if_it_can for one in rewrites if one.tracked
    }
    message = _message(repo.root, redact(subject), redact(body))
    try:
        return f"Committed as {_commit_with_events(repo, changes, events, message)}."
    except NotCommitted as problem:
        return f"The change is made, and not committed: {problem.message}."
    except OSError as error:
        return f"The change is made, and its commit failed: {error.strerror}. See `git status`."
