"""Commit a fix's own change, whatever else is staged or modified, in the same files too.

Each edit is a function of a file's text, so it is applied three times: to the work tree, to the
index, and to HEAD in a temporary index, which is what gets committed.
"""

import os
import re
import subprocess
import tempfile
import textwrap
from collections.abc import Callable, Mapping

from plantrack.core import api, files, git
from plantrack.core.errors import PlanTrackError
from plantrack.core.text import one_line
from plantrack.retro.fixes.edits import Rewrite
from plantrack.retro.model import Json

# A file's text before and after. An empty text is no file.
Change = Callable[[str], str]
_CONVENTIONAL = r"(?:feat|fix|docs|chore|refactor|test|build|ci|perf|style|revert)(?:\(.*\))?!?: "


class NotCommitted(PlanTrackError):
    """The change is in the work tree, and git did not take it."""


def _git(root: str, *arguments: str, index: str = "", data: str = "") -> str:
    extra = {"GIT_INDEX_FILE": index} if index else {}
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=root,
            env={**os.environ, api.NO_SHARE: "1", **extra},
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


def _catch_up(root: str, changes: Mapping[str, Change], staged: set[str]) -> None:
    """Bring the index up to the new commit, which a hook may have reformatted or added to."""
    _stage(root, {path: change for path, change in changes.items() if path in staged})
    committed = _names(root, "diff-tree", "-r", "--root", "--no-commit-id", "HEAD")
    if clean := sorted(committed - staged):
        _git(root, "reset", "--quiet", "HEAD", "--", *(f":(literal){path}" for path in clean))


def _message(root: str, subject: str, body: str) -> str:
    """In the form of Conventional Commits where the history is, since a hook may insist on it."""
    recent = git.value(root, "log", "-20", "--no-merges", "--format=%s").splitlines()
    if 2 * sum(bool(re.match(_CONVENTIONAL, one)) for one in recent) > len(recent):
        subject = f"chore: {subject[0].lower()}{subject[1:]}"
    paragraphs = (
        textwrap.fill(part, 72, break_long_words=False, break_on_hyphens=False)
        for part in body.split("\n\n")
    )
    return "\n\n".join([one_line(subject.rstrip("."), 72), *paragraphs]) + "\n"


def _commit(repo: api.Repo, changes: Mapping[str, Change], message: str) -> str:
    """Commit these changes alone, with the repository's own hooks. Returns the short hash."""
    if not repo.git_dir:
        raise NotCommitted("this is no git repository")
    if git.is_merging(repo.git_dir):
        raise NotCommitted("a merge or a rebase is under way")
    if os.path.exists(os.path.join(repo.git_dir, "index.lock")):
        raise NotCommitted("another git command is running")
    changes = {path: change for path, change in changes.items() if not _is_ignored(repo, path)}
    staged = _names(repo.root, "diff", "--cached")
    with tempfile.TemporaryDirectory(prefix="plantrack-") as folder:
        index = os.path.join(folder, "index")
        born = git.value(repo.root, "rev-parse", "--verify", "-q", "HEAD")
        _git(repo.root, "read-tree", born or "--empty", index=index)
        if not _stage(repo.root, changes, index):
            raise NotCommitted("git ignores, or already holds, all that it changes")
        _git(repo.root, "commit", "--quiet", "--file", "-", index=index, data=message)
    _catch_up(repo.root, changes, staged)
    return git.value(repo.root, "rev-parse", "--short", "HEAD")


def commit_fix(
    repo: api.Repo, rewrites: list[Rewrite], events: list[Json], subject: str, body: str
) -> str:
    """Commit these files and events, and say how that went."""
    if api.is_private(repo):
        return "Nothing was committed: this installation is private."
    changes = {rewrite.tracked: rewrite.change for rewrite in rewrites if rewrite.tracked}
    message = _message(repo.root, subject, body)
    shared = api.write_share(repo, events)
    content = files.read_text(os.path.join(repo.root, shared))
    try:
        return f"Committed as {_commit(repo, changes | {shared: lambda _: content}, message)}."
    except NotCommitted as problem:
        files.remove(os.path.join(repo.root, shared))
        return f"The change is made, and not committed: {problem.message}."
