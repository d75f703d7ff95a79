"""Which files a checkout's work has changed since it left the default branch."""

from __future__ import annotations

from ..base import git
from ..checkout.repo import FOLDER

_USUAL_NAMES = ("main", "master")


def default_branch(root: str) -> str:
    """The default branch's ref: a remote's, or else the local `main` or `master`. Empty if none."""
    refs = git.value(root, "for-each-ref", "--format=%(refname)", "refs/remotes", "refs/heads")
    known = refs.split("\n")
    others = sorted({ref.split("/")[2] for ref in known if ref.startswith("refs/remotes/")})
    # A remote's HEAD is set by `git clone`, and not by `git remote add`.
    wanted = [
        f"refs/remotes/{remote}/{name}"
        for remote in ("origin", *others)
        for name in ("HEAD", *_USUAL_NAMES)
    ]
    wanted += [f"refs/heads/{name}" for name in _USUAL_NAMES]
    return next((ref for ref in wanted if ref in known), "")


def default_name(root: str) -> str:
    ref = default_branch(root)
    return git.value(root, "rev-parse", "--abbrev-ref", ref) if ref else ""


class BranchChanges:
    """The files changed since the default branch: in commits (`committed`) and in the working tree
    (`current`). Both map a path to whether the file still exists."""

    def __init__(self, root: str) -> None:
        default = default_branch(root)
        base = git.value(root, "merge-base", default, "HEAD") if default else ""
        if not base and git.run(root, "rev-parse", "--verify", "-q", "HEAD") is None:
            base = git.value(root, "hash-object", "-t", "tree", "--stdin")  # no commit yet
        self.committed = _differences(root, base or "HEAD", "HEAD")
        self.current = _differences(root, base or "HEAD")
        new = git.paths(root, "ls-files", "-o", "--exclude-standard", "--", f":(exclude){FOLDER}")
        self.current.update(dict.fromkeys(new, True))


def _differences(root: str, *commits: str) -> dict[str, bool]:
    options = ("--name-status", "--no-renames", *commits, "--", f":(exclude){FOLDER}")
    rows = git.paths(root, "diff", *options)
    return {path: status != "D" for status, path in zip(rows[::2], rows[1::2])}
