"""`retro effect --share`: add one's own counts, and no text, to the journal."""

from plantrack.core import api
from plantrack.core.base.errors import PlanTrackError
from plantrack.retro.effect import team, verdicts
from plantrack.retro.effect.counts import Counts
from plantrack.retro.period import Period


def share(period: Period) -> str:
    """Add this clone's counts for each team fix to the journal. Returns the message to print."""
    repo, chosen = api.require_repo(), period.facts.selection
    if chosen.demo:
        raise PlanTrackError("The demo's counts are invented.", "Leave --demo out.", 2)
    repo.prepare()
    workspace = period.workspace(repo.main or repo.root)
    events: list[api.Event] = []
    for effect in verdicts.effects(period):
        if effect.project == workspace.project and effect.fix.uid:
            own = team.Share(Counts.of(effect.before), Counts.of(effect.after), effect.stopped)
            events += filter(None, [team.event(effect.fix, own, workspace)])
    if not events:
        return "The journal has all your counts already."
    api.append(repo, api.detect_caller(), lambda _: events)
    return "Your counts are in the journal. They are shared as your notes are."
