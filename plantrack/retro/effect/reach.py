"""Whether a fix is still in force, and which sessions it could reach.

A fix is taken to be in force unless something shows otherwise. That no hook left a trace in a
session shows nothing.
"""

import os
from functools import cached_property
from pathlib import Path

from rapidfuzz import fuzz

from plantrack.analysis.history import Session
from plantrack.core.base import git
from plantrack.hosts import HOSTS
from plantrack.hosts.base import Host, read
from plantrack.install import marked
from plantrack.install.setup import hooked_hosts
from plantrack.retro.fixes.change import stored_edits
from plantrack.retro.fixes.edits import Edit
from plantrack.retro.inbox.records import Fix
from plantrack.retro.workspace import Workspace

_REWORDED = 75  # similarity, of 100, from which a line that the person edited is the same


def _holds(text: str, edit: Edit) -> bool:
    if edit.op == "file" or not edit.value:
        return bool(text)
    flat = " ".join(text.split())
    return len(flat) >= len(edit.value) / 2 and fuzz.partial_ratio(edit.value, flat) >= _REWORDED


class Reach:
    def __init__(self, fix: Fix, workspace: Workspace) -> None:
        self._fix, self._workspace = fix, workspace
        self._root = workspace.root or Path()
        stored = stored_edits(workspace.repo, fix)
        self._edits = [edit for edit in stored if edit.op in ("rule", "file", "item", "line")]
        self._kept = [edit for edit in self._edits if self._is_kept(edit)]
        entries = [workspace.state.entry(uid) for uid in fix.entries]
        self._is_in_journal = any(entry and not entry.retracted for entry in entries)
        self._on_branch: dict[str, bool] = {}

    def _is_kept(self, edit: Edit) -> bool:
        if self._workspace.root is None and not os.path.isabs(edit.file):
            return True  # the repository is not here to look at
        if _holds(read(self._root / edit.file), edit):
            return True
        # The person may have moved the line to another instruction file.
        others = (rule for rule in self._workspace.written_rules if edit.op == "rule")
        return any(fuzz.ratio(edit.value, rule.text) >= _REWORDED for rule in others)

    @property
    def removal(self) -> str:
        """A sentence on why the fix is no longer in force. Empty while it is in force."""
        if self._kept or self._is_in_journal or not (self._edits or self._fix.entries):
            return ""
        if self._edits:
            return f"It is no longer in {self._edits[0].file}."
        return "Its entry in the journal was withdrawn."

    @cached_property
    def _hooked_hosts(self) -> set[str]:
        """The hosts that run our hooks. If the repository has none, all hosts: a plugin may serve
        any."""
        repo = self._workspace.repo
        owners = hooked_hosts(repo) if repo else set()
        return {name for name, host in HOSTS.items() if host.hooks.host in owners} or set(HOSTS)

    def _is_read_by(self, host: Host, file: str) -> bool:
        if Path(file) in [one.user_instructions() for one in HOSTS.values()]:
            return Path(file) == host.user_instructions()
        if file != "AGENTS.md" or self._workspace.root is None:
            return True
        if host.overriding_file and (self._root / host.overriding_file).is_file():
            return False
        if host.import_file is None or not host.needs_import(self._root):
            return True
        importing = self._root / host.import_file
        return importing.is_symlink() or marked.has_import(read(importing))

    @cached_property
    def _reading_hosts(self) -> set[str]:
        files = {edit.file for edit in self._kept}
        return {name for name in HOSTS if any(self._is_read_by(HOSTS[name], one) for one in files)}

    def _is_on_branch(self, branch: str) -> bool:
        """Whether sessions on this branch had the fix. That is assumed, unless the branch exists,
        is not the current one, and its files lack the fix."""
        if branch not in self._on_branch:
            root, ref = str(self._root), f"refs/heads/{branch}"
            tracked = [edit for edit in self._kept if not os.path.isabs(edit.file)]
            is_other = git.value(root, "symbolic-ref", "-q", "HEAD") != ref
            exists = is_other and git.run(root, "show-ref", "--verify", "-q", ref) is not None
            texts = ((git.value(root, "show", f"{ref}:{one.file}"), one) for one in tracked)
            is_lacking = exists and bool(tracked) and not any(_holds(*pair) for pair in texts)
            self._on_branch[branch] = not is_lacking
        return self._on_branch[branch]

    def reaches(self, session: Session) -> bool:
        """Whether the session had the fix. A journal entry acts at once, through the hooks; a line
        in a file acts only in sessions that start later."""
        if self._is_in_journal and session.host in self._hooked_hosts:
            return True
        if not self._edits:
            return not self._fix.entries
        is_read = session.start >= self._fix.accepted and session.host in self._reading_hosts
        return is_read and (not self._workspace.root or self._is_on_branch(session.branch))
