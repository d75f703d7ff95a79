"""The document that `stats --json` prints, and that every other view of it is drawn from."""

from concurrent.futures import ThreadPoolExecutor
from typing import cast

import polars as pl

from plantrack.core import api
from plantrack.core.actions.plans import timeline
from plantrack.stats import fixes, sessions, usage
from plantrack.stats.journal import History
from plantrack.stats.measures import measure
from plantrack.stats.shapes import Scanned, Stats
from plantrack.stats.spend import ledger, summary
from plantrack.stats.titles import titles
from plantrack.transcripts import Facts, prices
from plantrack.transcripts.selection import iso, local_zone

SCHEMA = 1
_DRAWN = 6


def build(facts: Facts, repo: api.Repo | None, in_full: bool = True) -> Stats:
    """`facts` must reach back over the window before theirs. `repo` has the journal.

    Unless `in_full`, the lists that the first screen does not show stay empty, to be quick.
    """
    # Neither keeps two cores busy by itself.
    with ThreadPoolExecutor(1) as beside:
        splitting = beside.submit(ledger.split, facts, in_full)
        measures = measure(facts, finely=in_full)
        split = splitting.result()
    now, before = measures.rows.filter("current"), measures.rows.filter(~pl.col("current"))
    window, previous = facts.window, facts.window.previous()
    history = History(repo)
    used, friction = usage.totals(now)
    used_before, friction_before = usage.totals(before)
    hooked = sessions.in_window(repo, facts)
    listed = pl.col("session").is_in([one["session"] for one in hooked])
    if in_full:
        by_session = usage.by_session(now, titles(facts, now["session"].drop_nulls().unique()))
        drawn = [one["session"] for one in by_session[:_DRAWN]]
        spend = summary.in_full(facts, split, usage.minutes(now), drawn)
    else:
        by_session = usage.by_session(now.filter(listed), {}) if hooked else []
        spend = summary.outline(split, usage.minutes(now))
    finely = now if in_full else now.clear()
    delegated = finely.filter(pl.col("agent").is_not_null()).rename({"agent_type": "subagent"})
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
        "scanned": cast(Scanned, facts.report.as_json()),
        "usage": used,
        "friction": friction,
        "spend": spend,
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
        "by_branch": usage.by_key(finely, "branch", "project"),
        "by_skill": usage.by_key(finely.drop_nulls("skill"), "skill"),
        "by_subagent": usage.by_key(delegated, "subagent"),
        "by_model": usage.by_model(measures),
        "by_tool": usage.by_tool(measures),
        "by_session": by_session,
        "sessions": sessions.with_usage(hooked, by_session),
        "fixes": verdicts,
        "plan": [*timeline.rows(api.load_state(repo))] if repo else [],
        "warnings": warnings,
    }
