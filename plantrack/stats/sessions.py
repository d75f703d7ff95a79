"""The sessions that the hooks saw, each with what its transcript adds."""

from datetime import UTC, datetime

from plantrack.core import api
from plantrack.core.actions.sessions import history
from plantrack.core.base import times
from plantrack.stats.shapes import Foreign, Session
from plantrack.transcripts import Facts

_FROM_TRANSCRIPT = ("tokens", "cost_usd", "unpriced_tokens", "context_peak", "subagents")


def in_window(repo: api.Repo | None, facts: Facts) -> list[Foreign]:
    """Summaries of the sessions that the hooks recorded and that started in the window, latest
    first."""
    return [
        summary
        for summary in reversed(history.summaries(repo) if repo else [])
        if facts.selection.host in (None, summary["host"])
        and facts.window.holds(datetime.fromtimestamp(times.seconds(summary["started"]), UTC))
    ]


def with_usage(summaries: list[Foreign], by_session: list[Session]) -> list[Foreign]:
    """Add each session's tokens and cost from its transcript to its summary. They are None, and not
    zero, if the transcript is unknown."""
    usage: dict[object, Foreign] = {record["session"]: record for record in by_session}
    return [
        {**summary, **{key: usage.get(summary["session"], {}).get(key) for key in _FROM_TRANSCRIPT}}
        for summary in summaries
    ]
