"""The signals of a window, as `plantrack extract` reports them."""

from collections import defaultdict

import polars as pl

from plantrack.core.text import one_line
from plantrack.retro.model import Json, Signal
from plantrack.retro.signals.history import History
from plantrack.retro.signals.moments import action, signals
from plantrack.transcripts import Facts


def scanned(facts: Facts) -> Json:
    def count(rows: pl.LazyFrame) -> int:
        return int(rows.select(pl.len()).collect().item())

    scripted = facts.where(pl.col("scripted")).sessions()
    counts = {
        "sessions": facts.sessions(),
        "prompts": count(facts.prompts),
        "tool_calls": count(facts.calls),
    }
    return {"files": 0} | counts | facts.report.as_json() | {"scripted_sessions": scripted}


def _groups(found: list[Signal], kind: str) -> list[list[Signal]]:
    groups: dict[str, list[Signal]] = defaultdict(list)
    for signal in found:
        if signal.kind == kind:
            groups[signal.id].append(signal)
    return sorted(groups.values(), key=len, reverse=True)


def grouped(found: list[Signal]) -> Json:
    """Corrections and interruptions one by one, errors and rejections by group, largest first."""
    return {
        "corrections": [
            {
                "id": s.id,
                "message": one_line(s.text, 500),
                "doing_before": s.doing_before,
                "source": s.source.json(),
            }
            for s in found
            if s.kind == "correction"
        ],
        "tool_errors": [
            {
                "id": group[0].id,
                "tool": group[0].calls[0].tool,
                "signature": group[0].text,
                "occurrences": len(group),
                "sources": [signal.source.json() for signal in group],
            }
            for group in _groups(found, "tool_error")
        ],
        "rejections": [
            {
                "id": group[0].id,
                "tool": group[0].calls[0].tool,
                "action": one_line(action(group[0].calls[0]), 500),
                "count": len(group),
                "reasons": list(dict.fromkeys(one_line(s.text, 500) for s in group if s.text)),
                "sources": [signal.source.json() for signal in group],
            }
            for group in _groups(found, "rejection")
        ],
        "interruptions": [
            {"id": s.id, "doing_before": s.doing_before, "source": s.source.json()}
            for s in found
            if s.kind == "interruption"
        ],
    }


def extract(facts: Facts) -> Json:
    found = [s for s in signals(History(facts.history())) if facts.window.holds(s.source.ts)]
    head = {"schema": 1, "window": facts.window.as_json(), "scanned": scanned(facts)}
    return head | grouped(found)
