"""Take an accepted fix back."""

from dataclasses import dataclass

import msgspec

from plantrack.core import api
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line
from plantrack.hosts import HOSTS
from plantrack.install.setup import hooks_installed
from plantrack.retro.findings import ledger
from plantrack.retro.findings.ledger import Fix, Ledger
from plantrack.retro.findings.workspace import journal_fixes
from plantrack.retro.fixes import commit, edits
from plantrack.retro.fixes.edits import Edit, Rewrite
from plantrack.retro.fixes.gate import humans_only, own_repository


@dataclass(frozen=True)
class _Accepted:
    fix: Fix
    repo: api.Repo | None  # None for a personal fix


def _accepted(history: Ledger, id: str) -> _Accepted:
    """One's own fix of that id; failing that, a teammate's in this repository's journal."""
    own = next((p for p in history.proposals if p.id == id.lower() and p.fix), None)
    if own and own.fix and not own.fix.uid:
        return _Accepted(own.fix, None)
    repo = own_repository(own) if own else api.require_repo()
    state = api.load_state(repo)
    named = [fix for fix in journal_fixes(state) if fix.id == id.lower()]
    uid = (
        own.fix.uid
        if own and own.fix
        else named[0].uid
        if len(named) == 1
        else state.fixes.find(id).uid
    )
    for fix in journal_fixes(state):
        if fix.uid == uid:
            return _Accepted(fix, repo)
    raise PlanTrackError(
        f"{one_line(id)} is not in force.", "`plantrack retro effect` lists the fixes that are."
    )


def _withdraw(repo: api.Repo, fix: Fix) -> list[Json]:
    def events(state: api.State) -> list[Json]:
        live = [uid for uid in fix.entries if (entry := state.entry(uid)) and not entry.retracted]
        retractions = [
            api.new_event("retract", ref=uid, text=f"{fix.id} was undone") for uid in live
        ]
        return [*retractions, api.new_event("fix_undone", ref=fix.uid)]

    return api.append(repo, api.detect_caller(), events)


def _reverted(repo: api.Repo | None, fix: Fix) -> tuple[list[Rewrite], list[str]]:
    """The files without the fix, and the names of those that no longer hold it as written."""
    own = [edit for edit in edits.load(repo, fix.edits) if edit.op != "import"]
    rewrites = edits.rewrites(repo, own, revert=True)
    missed = [edit.file for edit in own if not any(edit in rewrite.asked for rewrite in rewrites)]
    emptied = any(
        rewrite.name == "AGENTS.md" and not edits.rules(rewrite.after) for rewrite in rewrites
    )
    if repo and emptied and not hooks_installed(repo):
        # The imports go with the last rule, whether a fix brought them or `uninstall` left them.
        names = [host.import_file for host in HOSTS.values() if host.import_file]
        rewrites += edits.rewrites(repo, [Edit("import", name) for name in names], revert=True)
    return rewrites, missed


def undo(id: str, committing: bool = True) -> list[str]:
    """Take a fix out of the files and the journal, whatever was accepted after it."""
    humans_only(f"undo {id}")
    with ledger.changing() as history:
        found = _accepted(history, id)
        fix, repo = found.fix, found.repo
        rewrites, missed = _reverted(repo, fix)
        reopened = [
            msgspec.structs.replace(proposal, status="open", fix=None)
            for proposal in history.proposals
            if proposal.fix and (proposal.fix.id, proposal.fix.uid) == (fix.id, fix.uid)
        ]
        with ledger.deciding(history, reopened), edits.written(rewrites):
            events = _withdraw(repo, fix) if repo else []
    said = [f"Undid {fix.id}: {one_line(fix.text)}"]
    said += [
        f"{one_line(file)} no longer holds it as it was written: check that file, "
        "on the branch where you accepted the fix too."
        for file in missed
    ]
    if repo and committing:
        subject = f"Remove agent {fix.type}: {fix.text}"
        said.append(
            commit.commit_fix(repo, rewrites, events, subject, f"This undoes fix {fix.id}.")
        )
    return said
