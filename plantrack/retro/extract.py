"""The signals of a window, as `plantrack extract` reports them."""

from collections import defaultdict

import polars as pl

from plantrack.analysis.causes import call_cause
from plantrack.analysis.history import History
from plantrack.analysis.moments import moments
from plantrack.analysis.records import Moment
from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line
from plantrack.retro.reading import digest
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


def _groups(found: list[Moment], kind: str) -> list[list[Moment]]:
    groups: dict[str, list[Moment]] = defaultdict(list)
    for moment in found:
        if moment.kind == kind:
            groups[moment.signal].append(moment)
    return sorted(groups.values(), key=len, reverse=True)


def grouped(found: list[Moment]) -> Json:
    """The signals as JSON: each correction and interruption, and the errors and rejections in
    groups, the largest first."""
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
                "id": group[0].signal,
                "tool": group[0].calls[0].tool,
                "signature": call_cause(group[0].calls[0]).signature,
                "message": group[0].text,
                "occurrences": len(group),
                "sources": [moment.source.json() for moment in group],
            }
            for group in _groups(found, "tool_error")
        ],
        "rejections": [
            {
                "id": group[0].signal,
                "tool": group[0].calls[0].tool,
                "action": one_line(group[0].calls[0].action, 500),
                "count": len(group),
                "reasons": list(dict.fromkeys(one_line(s.text, 500) for s in group if s.text)),
                "sources": [moment.source.json() for moment in group],
            }
            for group in _groups(found, "rejection")
        ],
        "interruptions": [
            {"id": s.id, "doing_before": s.doing_before, "source": s.source.json()}
            for s in found
            if s.kind == "interruption"
        ],
    }


def extract(facts: Facts, deep: bool = False) -> Json:
    history = History(facts)
    found = [s for s in moments(history) if facts.window.holds(s.source.ts)]
    head = {"schema": 1, "window": facts.window.as_json(), "scanned": scanned(facts)}
    if not deep:
        return head | grouped(found)
    rows = [
        {"id": moment.id, "kind": moment.kind, "text": text, "source": moment.source.json()}
        for moment, text in digest.lines(digest.worth_reading(found, history), history)
    ]
    return head | grouped(found) | {"moments": rows}
