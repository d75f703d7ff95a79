"""Around a commit: protect parked threads' files, share new events, and log the commit.

Git calls these. Where a host's shell skips git hooks, the tool hooks call them instead.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable

from ..base import git
from ..base.text import one_line
from ..checkout import activity, caller, config
from ..checkout import repo as repos
from ..checkout.repo import FOLDER, Repo
from ..journal import share
from ..recall import hook_cache
from .call import Hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..shell.commands import Command

# Python itself exits 1 or 2 when it cannot start, and that must not stop a commit.
BLOCKED = 75
_SHOWN = ("--no-show-signature", "--abbrev=10", "--format=%h %B")


def run(name: str) -> int:
    repo = repos.find()
    if repo is None:
        return 0
    try:
        return _pre_commit(repo) if name == "pre-commit" else _post_commit(repo)
    except Exception as error:
        activity.record_failure(repo, name, error)
        return 0


def _pre_commit(repo: Repo) -> int:
    if os.environ.get(share.NO_SHARE) or git.is_merging(repo.git_dir):
        return 0
    why = _why_blocked(repo, lambda: _staged(repo))
    if why:
        sys.stderr.buffer.write(f"PlanTrack: {why}\n".encode("utf-8", "replace"))
        return BLOCKED
    # `git commit PATH` uses a temporary index, so anything staged now would be lost.
    if "next-index" not in os.environ.get("GIT_INDEX_FILE", ""):
        _share(repo)
    return 0


def _share(repo: Repo) -> None:
    has_events = os.path.exists(repo.log) or os.path.exists(repo.backup_log)
    if config.is_carried(repo) and has_events and not share.is_ignored(repo):
        share.share(repo)


def _post_commit(repo: Repo) -> int:
    if os.path.isdir(repo.local) or config.is_carried(repo):
        _log_commit(repo, caller.detect().session)
    return 0


def _log_commit(repo: Repo, session: str) -> None:
    action = git.value(
        repo.root, "reflog", "-1", "--no-show-signature", "--format=%gs", "HEAD", "--"
    )
    sha, _, message = git.value(repo.root, "log", "-1", *_SHOWN, "HEAD", "--").partition(" ")
    if action.startswith("revert") or message.startswith("Revert ") or "This reverts " in message:
        share.keep_reverted(repo)
    # A rebase replays commits that were logged when they were made.
    if git.is_merging(repo.git_dir):
        return
    view = hook_cache.load(repo)
    if sha and not action.startswith("commit (amend)"):
        activity.record(repo, "commit", sha=sha, session=session, checkout=view["checkout"])
    if sha and view["thread"]:
        activity.extend_trail(repo, view["thread"]["uid"], "commit", [sha])


def _staged(repo: Repo) -> list[str]:
    return git.paths(repo.root, "diff", "--cached", "--name-only", "--no-renames")


def _why_blocked(repo: Repo, committed: Callable[[], list[str]], session: str = "") -> str:
    """The message that blocks a commit of files which belong only to a parked thread, with the ways
    to go on. Empty if the commit may proceed."""
    view = hook_cache.load(repo)
    if not view["parked_files"]:
        return ""
    from ..journal import replay

    state, who = replay.load(repo), caller.detect(view["cli"]).at(repo)
    active = state.active_thread(who)
    allowed = {*active.files, *activity.trail(repo, active.uid, "file")} if active else set()
    paths = [one for one in committed() if one not in allowed and not one.startswith(f"{FOLDER}/")]
    for thread in state.own_threads(who):
        hits = sorted(set(thread.files).intersection(paths)) if thread.status == "parked" else []
        if hits:
            activity.record(
                repo, "commit_blocked", session=session or who.session, thread=thread.uid
            )
            name = state.label(thread)
            first = f"{who.cli} park NOTE, then " if active else ""
            return "\n".join(
                [
                    f"this commit holds files of the parked thread {name} "
                    f"({one_line(thread.text, 60)}; note: {one_line(thread.note, 100)}):",
                    *(f"  {one_line(path)}" for path in hits[:20]),
                    f"Resume it: {first}{who.cli} focus {name}",
                    "Or leave them out: git restore --staged FILE",
                    "Or commit all the same: git commit --no-verify",
                ]
            )
    return ""


def before_shell(hook: Hook) -> tuple[str, str] | None:
    """Do the pre-commit hook's work before a shell command that commits, predicting what it will
    stage. Returns ("parked", the reason) to stop it, or None."""
    repo, added = hook.repo, list[str]()
    for folder, command in _git_calls(hook):
        paths = [*command.operands, *(["."] if "." in command.words else [])]
        if command.name == "git add":
            wide = [":/"] if command.has("--all", "--update") else []
            added += _changed(folder, paths or wide, untracked=not command.has("--update"))
        if command.name != "git commit" or command.has("--no-verify"):
            continue
        if git.is_merging(repo.git_dir):
            continue
        added += _changed(folder, [":/"] if command.has("--all") else [], untracked=False)
        only = git.paths(folder, "diff", "HEAD", "--name-only", "--", *paths) if paths else None
        held = only if only is not None else [*added, *_staged(repo)]
        why = _why_blocked(repo, held.copy, hook.session)
        if why:
            return "parked", why
        if only is None:
            _share(repo)
        hook.claim.data["head"] = git.value(repo.root, "rev-parse", "HEAD")
    return None


def after_shell(hook: Hook) -> None:
    before = hook.claim.data.pop("head", None)
    if before is not None and before != git.value(hook.repo.root, "rev-parse", "HEAD"):
        _log_commit(hook.repo, hook.session)


def _git_calls(hook: Hook) -> list[tuple[str, Command]]:
    """Each call of git in this checkout, with its folder."""
    found = []
    for run in hook.line.runs:
        folder = hook.disk.absolute(run.folder) or hook.disk.start
        place = hook.disk.locate(folder) if run.command.name.startswith("git ") else None
        if place and place.checkout == hook.repo.root:
            found.append((folder, run.command))
    return found


def _changed(folder: str, pathspecs: list[str], untracked: bool) -> list[str]:
    if not pathspecs:
        return []
    kinds = ["--modified", "--exclude-standard", *(["--others"] if untracked else [])]
    return git.paths(folder, "ls-files", "--full-name", *kinds, "--", *pathspecs)
