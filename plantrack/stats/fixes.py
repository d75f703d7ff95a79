"""The retro's verdict on each accepted fix. The retro is slow to import, so that is done late."""

from datetime import UTC, datetime
from typing import cast

import polars as pl

from plantrack.core import api
from plantrack.core.base import times
from plantrack.core.base.errors import PlanTrackError
from plantrack.stats.shapes import Fix
from plantrack.transcripts import Facts


def first_accepted(repo: api.Repo | None) -> datetime | None:
    """When the oldest fix in force was accepted, in this journal or by this user anywhere."""
    if repo is None:
        return None
    from plantrack.retro.inbox import ledger

    own = [proposal.fix.accepted for proposal in ledger.read().proposals if proposal.fix]
    shared = api.load_state(repo).fixes.live()
    moments = [*own, *(datetime.fromtimestamp(times.seconds(fix.ts), UTC) for fix in shared)]
    return min(moments, default=None)


def needs_all_history(repo: api.Repo | None) -> bool:
    """Whether any accepted fix must be judged, which takes the whole history. False if the retro's
    history cannot be read; `verdicts` reports that."""
    try:
        return first_accepted(repo) is not None
    except PlanTrackError:
        return False


def verdicts(facts: Facts, repo: api.Repo | None) -> tuple[list[Fix], list[str]]:
    """The fixes' verdicts and a list of warnings. If the retro's history cannot be read, there is a
    warning and no verdict."""
    try:
        return effects(facts, repo), []
    except PlanTrackError as error:
        return [], [f"Fixes are left out. {error.message} {error.remedy}"]


def effects(facts: Facts, repo: api.Repo | None) -> list[Fix]:
    first = None if facts.selection.demo else first_accepted(repo)
    if first is None or (facts.window.end and facts.window.end <= first):
        return []
    from plantrack.retro.period import REPEATS
    from plantrack.retro.report import fix_effects

    return cast(list[Fix], fix_effects(facts.where(pl.col("ts") >= first - REPEATS)))
