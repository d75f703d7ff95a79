"""The counts that teammates add to the journal, so that a verdict can cover all their sessions."""

from contextlib import suppress

import msgspec

from plantrack.core import api
from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line
from plantrack.retro.effect.counts import Count, Counts
from plantrack.retro.inbox.records import Fix
from plantrack.retro.workspace import Workspace


class Share(msgspec.Struct):
    before: Counts
    after: Counts
    stopped: Count = 0
    author: str = ""


def _clone(workspace: Workspace) -> str:
    return workspace.repo.checkout_key().partition("/")[0] if workspace.repo else ""


def _latest(fix: Fix, workspace: Workspace) -> dict[str, Share]:
    """The latest counts that were shared for this fix, by the clone that shared them."""
    entry, found = workspace.state.fixes.get(fix.uid), {}
    for clone, shared in entry.counts.items() if entry else ():
        with suppress(msgspec.ValidationError):
            found[clone] = msgspec.convert(shared, Share)
            found[clone].author = one_line(found[clone].author, 60) or "a teammate"
    return found


def shares(fix: Fix, workspace: Workspace) -> list[Share]:
    """The latest counts that each other clone shared for this fix."""
    own = _clone(workspace)
    return [share for clone, share in _latest(fix, workspace).items() if clone != own]


def event(fix: Fix, share: Share, workspace: Workspace) -> Json | None:
    """The event that adds one's own counts. None if the journal has these already."""
    clone = _clone(workspace)
    known = _latest(fix, workspace).get(clone)
    if known and msgspec.structs.replace(known, author="") == share:
        return None
    counts = {key: value for key, value in msgspec.to_builtins(share).items() if key != "author"}
    return api.new_event("fix_counts", ref=fix.uid, clone=clone, counts=counts)
