"""What the journal and the hooks did in a window."""

from collections import Counter
from statistics import median
from typing import Any

from plantrack.core import api
from plantrack.core.base import times
from plantrack.core.model import events
from plantrack.stats.shapes import Journal
from plantrack.transcripts import Window

Record = dict[str, Any]  # a line of the journal or of the local activity

CAPTURES = ("bug", "decision", "pitfall", "question", "note", "attempt", "thread", "checkpoint")


class JournalHistory:
    """A repository's events and local activity, each with its time in seconds."""

    def __init__(self, repo: api.Repo | None) -> None:
        self._events = _timed(api.read_events(repo) if repo else [])
        self._activity = _timed(api.read_activity(repo) if repo else [])

    @property
    def exists(self) -> bool:
        return bool(self._events or self._activity)

    def figures(self, window: Window | None) -> Journal:
        written, done = _inside(self._events, window), _inside(self._activity, window)
        kinds = Counter(event["kind"] for _, event in written)
        acts = Counter(act["kind"] for _, act in done)
        moves = [(at, event) for at, event in written if event["kind"] == "bug_status"]
        verified = [(at, event) for at, event in moves if event.get("status") == "validated"]
        blocks = [act for _, act in done if act["kind"] == "block_injected"]
        captures = [event for _, event in written if event["kind"] in CAPTURES]
        return {
            "bugs_opened": kinds["bug"],
            "decisions": kinds["decision"],
            "captures": len(captures),
            "captures_by_kind": _by_author(captures),
            "captures_by_agent": sum(event.get("by") == "agent" for event in captures),
            "bugs_verified": len(verified),
            "minutes_to_verify": self._minutes_to_verify(verified),
            "fixes_rejected": sum(bool(event.get("rejected")) for _, event in moves),
            "attempts_refused": acts["attempt_refused"],
            "blocks_injected": len(blocks),
            "blocks_after_compaction": sum(act.get("source") == "compact" for act in blocks),
            "commits_blocked": acts["commit_blocked"] + kinds["precommit_block"],
            "calls_stopped": acts["guard_stop"],
            "threads_resumed": kinds["focus"],
            "learnings_delivered": acts["learning_delivered"],
            "fixes_accepted": kinds["fix"],
        }

    def _minutes_to_verify(self, verified: list[tuple[float, Record]]) -> float | None:
        """The median time from a bug's opening to a person's word that it is fixed."""
        opened = {event["uid"]: at for at, event in self._events if event["kind"] == "bug"}
        waits = [
            max(at - opened[bug], 0) / 60
            for at, event in verified
            if opened.get(bug := events.text(event, "ref"))
        ]
        return round(median(waits), 1) if waits else None


def _timed(records: list[Record]) -> list[tuple[float, Record]]:
    return [(times.seconds(record["ts"]), record) for record in records]


def _inside(timed: list[tuple[float, Record]], window: Window | None) -> list[tuple[float, Record]]:
    if window is None:
        return []
    start = window.start.timestamp() if window.start else float("-inf")
    end = window.end.timestamp() if window.end else float("inf")
    return [(at, record) for at, record in timed if start <= at < end]


def _by_author(captures: list[Record]) -> dict[str, dict[str, int]]:
    counts = Counter((event["kind"], event.get("by") == "agent") for event in captures)
    return {
        kind: {"human": counts[kind, False], "agent": counts[kind, True]}
        for kind in CAPTURES
        if counts[kind, False] or counts[kind, True]
    }
