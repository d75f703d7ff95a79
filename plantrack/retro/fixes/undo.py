"""Take an accepted fix back, and put back the one that it replaced."""

import msgspec

from plantrack.core import api
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.text import one_line
from plantrack.instructions import revision
from plantrack.retro.fixes import commit, edits
from plantrack.retro.fixes.change import Change
from plantrack.retro.fixes.decide import humans_only, own_repository, reopen
from plantrack.retro.inbox import ledger
from plantrack.retro.inbox.ledger import Ledger
from plantrack.retro.inbox.records import Fix, Proposal
from plantrack.retro.workspace import checkout, journal_fixes


def _not_in_force(id: str) -> PlanTrackError:
    return PlanTrackError(
        f"{one_line(id)} is not in force.", "`plantrack retro effect` lists the fixes that are."
    )


def _own_fix(proposal: Proposal, fix: Fix, anywhere: bool) -> tuple[Fix, api.Repo | None]:
    if not fix.uid and not (fix.replaced and fix.replaced.uid):
        return fix, checkout(proposal.project)  # It is personal, and is undone from any folder.
    repo = (checkout(proposal.project) if anywhere else None) or own_repository(proposal)
    if not fix.uid:
        return fix, repo
    # A teammate may have replaced it and put it back since, under a new uid.
    for live in journal_fixes(api.load_state(repo)):
        if live.uid == fix.uid or (live.id, live.theme) == (fix.id, fix.theme):
            return msgspec.structs.replace(live, replaced=fix.replaced), repo
    raise _not_in_force(fix.id)


def _teammates_fix(id: str) -> tuple[Fix, api.Repo]:
    repo = api.require_repo()
    state = api.load_state(repo)
    fixes = journal_fixes(state)
    named = [fix for fix in fixes if fix.id == id.lower()]
    uid = named[0].uid if len(named) == 1 else state.fixes.find(id).uid
    for fix in fixes:
        if fix.uid == uid:
            return fix, repo
    raise _not_in_force(id)


def _decisions(history: Ledger, fix: Fix, restored: Fix | None) -> list[Proposal]:
    """The proposals that an undo changes: the undone fix's is open again, and the restored fix's is
    accepted again."""
    changed = []
    for one in history.proposals:
        if one.fix and (one.id, one.fix.theme) == (fix.id, fix.theme):
            changed.append(msgspec.structs.replace(one, status="open", fix=None))
        elif one.fix and restored and (one.id, one.fix.theme) == (restored.id, restored.theme):
            changed.append(msgspec.structs.replace(one, status="accepted", fix=restored))
    return changed


def undo(id: str, committing: bool = True, anywhere: bool = False) -> list[str]:
    """Take a fix out of the files and the journal, whatever was accepted after it."""
    humans_only(f"undo {id}")
    if any((one.id, one.status) == (id.lower(), "rejected") for one in ledger.read().proposals):
        return reopen(id)
    with ledger.changing() as history:
        known = (one for one in history.proposals if one.id == id.lower() and one.fix)
        own = next(known, None)
        if own and own.status == "replaced":
            raise _not_in_force(id)
        fix, repo = _own_fix(own, own.fix, anywhere) if own and own.fix else _teammates_fix(id)
        change = Change(repo)
        change.take_out(fix, f"{fix.id} was undone")
        found = Change(repo, list(change.edits)).rewrites()
        missed = [e.file for e in change.edits if not any(e in one.asked for one in found)]
        restored = change.put_back(fix.replaced) if fix.replaced else None
        rewrites = change.rewrites()
        with ledger.deciding(history, _decisions(history, fix, restored)), edits.written(rewrites):
            events = change.write_events()
    said = [f"Undid {fix.id}: {one_line(fix.text)}"]
    said += [f"{restored.id} is in force again: {one_line(restored.text)}"] if restored else []
    said += [
        f"{one_line(file)} no longer holds it as it was written: check that file, "
        "on the branch where you accepted the fix too."
        for file in missed
    ]
    shared = [event for event in events if not event.get("personal")]
    if repo and shared and committing:
        subject = f"Remove agent {fix.type}: {fix.text}"
        if fix.type in revision.TYPES:
            subject = f"Undo the {fix.type} of an agent rule"
        elif restored and not fix.uid:
            subject = f"Restore agent {restored.type}: {restored.text}"
        said.append(
            commit.commit_fix(repo, rewrites, shared, subject, f"This undoes fix {fix.id}.")
        )
    return said
