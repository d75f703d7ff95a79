"""The document that `stats --json` prints, and that every other view of it is drawn from."""

from typing import cast

from polars import col

from plantrack.core import api
from plantrack.core.actions.plans import timeline
from plantrack.stats import activity, fixes, sessions, usage
from plantrack.stats.journal import JournalHistory
from plantrack.stats.shapes import Scanned, Stats
from plantrack.stats.spend import costs, summary
from plantrack.stats.titles import titles
from plantrack.transcripts import Facts, Window, prices
from plantrack.transcripts.facts import within
from plantrack.transcripts.selection import iso, local_zone

SCHEMA = 1
_DRAWN = 6


def build(facts: Facts, repo: api.Repo | None, itemised: bool = True) -> Stats:
    """Build the whole stats document. `facts` must also cover the window before, and `repo` holds
    the journal.

    Unless `itemised`, the lists of `spend` stay empty: naming a fortnight's commands takes a
    second, and the first screen does not show them.
    """
    window, previous = facts.window, facts.window.previous()
    whole = facts.whole_sessions(Window((previous or window).start, window.end)).in_memory()
    rows = activity.table(whole)
    now = rows.filter(within(window))
    before = rows.filter(within(previous)) if previous else rows.clear()
    history = JournalHistory(repo)
    by_session = usage.by_session(now, titles(whole, now["session"].unique()))
    split, minutes = costs.split(whole.narrow(window)), usage.minutes_by_party(now)
    if itemised:
        drawn = [one["session"] for one in by_session[:_DRAWN]]
        spend = summary.itemised(whole.narrow(window), split, minutes, drawn)
    else:
        spend = summary.totals(split, minutes)
    of_subagents = now.drop_nulls("agent").rename({"agent_type": "subagent"})
    verdicts, warnings = fixes.verdicts(facts, repo)
    return {
        "schema": SCHEMA,
        "window": window.as_json(),
        "time_zone": local_zone().key,
        "repository": facts.repository,
        "has_data": not now.is_empty(),
        "has_journal": history.exists,
        "history_from": iso(facts.extent()[0]),
        "prices_checked": prices.bundled().checked.isoformat(),
        "scanned": cast(Scanned, facts.report.as_json()),
        "usage": usage.usage(now),
        "friction": usage.friction(now),
        "spend": spend,
        "scripted": usage.usage(now.filter("scripted")),
        "journal": history.figures(window),
        "previous": {
            "window": previous.as_json() if previous else None,
            "has_data": not before.is_empty(),
            "usage": usage.usage(before),
            "friction": usage.friction(before),
            "journal": history.figures(previous),
        },
        "by_day": usage.by_day(now, window),
        "by_project": usage.by_key(now, "project"),
        "by_host": usage.by_key(now, "host"),
        "by_branch": usage.by_key(now, "branch", "project"),
        "by_skill": usage.by_key(now.filter(col("skill") != ""), "skill"),
        "by_subagent": usage.by_key(of_subagents, "subagent"),
        "by_model": usage.by_model(now),
        "by_tool": usage.by_tool(now),
        "by_session": by_session,
        "sessions": sessions.with_usage(sessions.in_window(repo, facts), by_session),
        "fixes": verdicts,
        "plan": [*timeline.rows(api.load_state(repo))] if repo else [],
        "warnings": warnings,
    }
