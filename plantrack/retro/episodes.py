"""Tell what happened in an episode: a stretch in which the same thing failed again and again."""

from collections import Counter
from dataclasses import dataclass

from plantrack.analysis.history import History
from plantrack.analysis.records import Cost, Moment, Span, digest
from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line, plural


@dataclass(frozen=True, slots=True)
class Episode:
    id: str
    kind: str  # reported (by the person) or retried (by the agent)
    summary: str
    moments: list[Moment]
    span: Span
    cost: Cost


def _episode(row: Json, moments: list[Moment], history: History) -> Episode:
    span = Span(row["file"], row["first"], row["last"])
    # The edits before the first report belong to the episode too.
    reported = row["kind"] == "reported"
    first = history.previous_prompt(span.file, span.first) if reported else span.first
    edits = Counter(
        path.rpartition("/")[2]
        for call in history.calls_in(span.file, first, span.last)
        for path in call.edited
    )
    files = ", ".join(f"`{one_line(name, 40)}`" for name, _ in edits.most_common(3))
    changed = f"{plural(edits.total(), 'edit')}, most to {files}" if edits else "no edit"
    if reported:
        summary = (
            f"You came back {len(moments)} times about a fix that did not work, starting with "
            f'"{one_line(moments[0].text, 60)}". The agent made {changed}.'
        )
    else:
        causes = Counter(moment.text.replace("`", "'") for moment in moments)
        summary = (
            f"`{one_line(row['command'], 60)}` failed {len(moments)} times in a row, "
            f"most often with `{causes.most_common(1)[0][0]}`. The agent made {changed}."
        )
    cost = Cost(row["turns"], row["minutes"], row["tokens"], row["cost_usd"])
    id = "l-" + digest(moments[0].signal, moments[0].source.session, str(moments[0].source.line))
    return Episode(id, row["kind"], summary, moments, span, cost)


def episodes(moments: list[Moment], history: History) -> list[Episode]:
    """The retry loops that hold at least two of these moments, the costliest first."""
    at = {(s.source.file, s.source.line, s.kind): s for s in moments}
    found = []
    for row in history.loops.iter_rows(named=True):
        kind = "correction" if row["kind"] == "reported" else "tool_error"
        own = [at[key] for line in row["lines"] if (key := (row["file"], line, kind)) in at]
        if len(own) >= 2:
            found.append(_episode(row, own, history))
    return sorted(found, key=lambda e: (-e.cost.minutes, -e.cost.turns, e.id))
