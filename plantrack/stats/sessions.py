"""The sessions that the hooks saw, each with what its transcript adds."""

from datetime import UTC, datetime
from typing import Any

from plantrack.core import api
from plantrack.core.actions.sessions import history
from plantrack.core.base import times
from plantrack.transcripts import Facts

Record = dict[str, Any]

_FROM_TRANSCRIPT = ("tokens", "cost_usd", "unpriced_tokens", "context_peak", "subagents")


def in_window(repo: api.Repo | None, facts: Facts) -> list[Record]:
    """Those that started in the window, the latest first."""
    return [
        summary
        for summary in reversed(history.summaries(repo) if repo else [])
        if facts.selection.host in (None, summary["host"])
        and facts.window.holds(datetime.fromtimestamp(times.seconds(summary["started"]), UTC))
    ]


def with_usage(summaries: list[Record], by_session: list[Record]) -> list[Record]:
    """A session whose transcript is unknown has no figures, rather than zeros."""
    usage = {record["session"]: record for record in by_session}
    return [
        summary | {key: usage.get(summary["session"], {}).get(key) for key in _FROM_TRANSCRIPT}
        for summary in summaries
    ]
