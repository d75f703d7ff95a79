"""The document that `stats --json` prints, and that every other view of it is drawn from."""

from typing import cast

from plantrack.core import api
from plantrack.core.actions.plans import timeline
from plantrack.stats import fixes, sessions, tallies, usage
from plantrack.stats.journal import History
from plantrack.stats.shapes import Scanned, Stats
from plantrack.transcripts import Facts, prices
from plantrack.transcripts.selection import iso, local_zone

SCHEMA = 1
_DRAWN = 6


def build(facts: Facts, repo: api.Repo | None, in_full: bool = True) -> Stats:
    """`facts` must reach back over the window before theirs. `repo` has the journal.

    Unless `in_full`, the lists that the first screen does not show stay empty, to be quick.
    """
    summed = tallies.of(facts)
    now, before = summed.now, summed.before
    window, previous = facts.window, facts.window.previous()
    history = History(repo)
    hooked = sessions.in_window(repo, facts)
    spend = usage.spend(now)
    if in_full:
        # Imported here: these read the facts themselves, which the first screen does without.
        from plantrack.stats.spend import summary
        from plantrack.stats.titles import titles

        by_session = usage.by_session(now, titles(facts, {row.session for row in now}))
        spend = summary.in_full(facts, spend, [one["session"] for one in by_session[:_DRAWN]])
    else:
        listed = {one["session"] for one in hooked}
        by_session = usage.by_session((row for row in now if row.session in listed), {})
    finely = now if in_full else []
    verdicts, warnings = fixes.verdicts(facts, repo)
    return {
        "schema": SCHEMA,
        "window": window.as_json(),
        "time_zone": local_zone().key,
        "repository": facts.repository,
        "has_data": bool(now),
        "has_journal": history.exists,
        "history_from": iso(summed.first),
        "prices_checked": prices.bundled().checked.isoformat(),
        "scanned": cast(Scanned, facts.report.as_json()),
        "usage": usage.usage(now),
        "friction": usage.friction(now),
        "spend": spend,
        "scripted": usage.usage([row for row in now if row.scripted]),
        "journal": history.figures(window),
        "previous": {
            "window": previous.as_json() if previous else None,
            "has_data": bool(before),
            "usage": usage.usage(before),
            "friction": usage.friction(before),
            "journal": history.figures(previous),
        },
        "by_day": usage.by_day(now, window),
        "by_project": usage.by_key(now, "project"),
        "by_host": usage.by_key(finely, "host"),
        "by_branch": usage.by_key(finely, "branch", "project"),
        "by_skill": usage.by_key((row for row in finely if row.skill), "skill"),
        "by_subagent": usage.by_key((row for row in finely if row.agent), "subagent"),
        "by_model": usage.by_model(now),
        "by_tool": usage.by_tool(now),
        "by_session": by_session,
        "sessions": sessions.with_usage(hooked, by_session),
        "fixes": verdicts,
        "plan": [*timeline.rows(api.load_state(repo))] if repo else [],
        "warnings": warnings,
    }
