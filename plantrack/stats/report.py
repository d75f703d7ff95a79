"""The document that `stats --json` prints, and that every other view of it is drawn from."""

from datetime import timedelta
from typing import Any

import polars as pl

from plantrack import settings
from plantrack.core import api
from plantrack.core.actions.plans import timeline
from plantrack.stats import fixes, sessions, usage
from plantrack.stats.journal import History
from plantrack.stats.measures import measure
from plantrack.transcripts import Facts, prices
from plantrack.transcripts.selection import iso, local_zone

SCHEMA = 1


def build(facts: Facts, repo: api.Repo | None, every_session: bool = True) -> dict[str, Any]:
    """`facts` must reach back over the window before theirs. `repo` has the journal.

    A view that lists no session of `by_session` can spare the thousands that it may hold.
    """
    measures = measure(facts, timedelta(minutes=settings.load().stats.idle_minutes))
    now, before = measures.rows.filter("current"), measures.rows.filter(~pl.col("current"))
    window, previous = facts.window, facts.window.previous()
    history = History(repo)
    used, friction = usage.totals(now)
    used_before, friction_before = usage.totals(before)
    hooked = sessions.in_window(repo, facts)
    listed = pl.col("session").is_in([one["session"] for one in hooked])
    by_session = usage.by_session(now if every_session else now.filter(listed))
    verdicts, warnings = fixes.verdicts(facts, repo)
    return {
        "schema": SCHEMA,
        "window": window.as_json(),
        "time_zone": local_zone().key,
        "repository": facts.repository,
        "has_data": not now.is_empty(),
        "has_journal": history.exists,
        "history_from": iso(facts.first),
        "prices_checked": prices.bundled().checked.isoformat(),
        "scanned": facts.report.as_json(),
        "usage": used,
        "friction": friction,
        "scripted": usage.totals(now.filter("scripted"))[0],
        "journal": history.figures(window),
        "previous": {
            "window": previous.as_json() if previous else None,
            "has_data": not before.is_empty(),
            "usage": used_before,
            "friction": friction_before,
            "journal": history.figures(previous),
        },
        "by_day": usage.by_day(now, window),
        "by_project": usage.by_key(now, "project"),
        "by_host": usage.by_key(now, "host"),
        "by_model": usage.by_model(measures),
        "by_tool": usage.by_tool(measures),
        "by_session": by_session,
        "sessions": sessions.with_usage(hooked, by_session),
        "fixes": verdicts,
        "plan": timeline.rows(api.load_state(repo)) if repo else [],
        "warnings": warnings,
    }
