"""Tell what happened in an episode, and whether a rule would have shortened it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from plantrack.core.text import one_line, plural
from plantrack.retro.language import commands
from plantrack.retro.model import Call, Cost, Json, Signal, Span, Theme, digest
from plantrack.retro.signals.episodes import loop_costs
from plantrack.retro.signals.history import History

_TRIES = ("curl", "wget", "http", "playwright", "cypress")
_VERIFY = (
    "When a fix is reported as not working, reproduce the failure yourself before changing "
    "anything else, and do not call it fixed until you have seen it work. If you cannot check it, "
    "say so."
)


@dataclass(frozen=True, slots=True)
class Episode:
    id: str
    kind: str  # reported (by the person) or retried (by the agent)
    summary: str
    signals: list[Signal]
    span: Span
    cost: Cost
    unchecked: int  # fixes that were handed back untried
    no_fix: str  # why no rule would help, should no proposal cover the episode


def _tries(call: Call) -> bool:
    """Whether the call could show that a change works."""
    ran = commands.parse(call.command)
    checks = any(commands.is_check(words) or words[0] in _TRIES for words in ran)
    runs = any(words[0].startswith(("./", "python", "node")) or "run" in words[:2] for words in ran)
    return checks or runs or "browser" in call.tool.lower()


def _unchecked(signal: Signal, history: History) -> bool:
    """Whether the change that this report answers was never tried after its last edit."""
    file, line = signal.source.file, signal.source.line
    calls = history.calls_in(file, history.previous_prompt(file, line), line)
    edits = [at for at, call in enumerate(calls) if call.edited]
    return bool(edits) and not any(map(_tries, calls[edits[-1] :]))


def _episode(row: Json, signals: list[Signal], history: History) -> Episode:
    span = Span(row["file"], row["first"], row["last"])
    # The first report answers a fix too.
    reported = row["kind"] == "reported"
    first = history.previous_prompt(span.file, span.first) if reported else span.first
    edits = Counter(
        path.rpartition("/")[2]
        for call in history.calls_in(span.file, first, span.last)
        for path in call.edited
    )
    files = ", ".join(f"`{one_line(name, 40)}`" for name, _ in edits.most_common(3))
    changed = f"{plural(edits.total(), 'edit')}, most to {files}" if edits else "no edit"
    unchecked = 0
    if reported:
        unchecked = sum(_unchecked(signal, history) for signal in signals)
        summary = (
            f"You came back {len(signals)} times about a fix that did not work, starting with "
            f'"{one_line(signals[0].text, 60)}". The agent made {changed}'
        )
        summary += f", and handed back {unchecked} of its fixes untried." if unchecked else "."
        no_fix = "the agent did try its changes, and the problem itself was hard"
    else:
        causes = Counter(signal.text.replace("`", "'") for signal in signals)
        summary = (
            f"`{one_line(row['command'], 60)}` failed {len(signals)} times in a row, "
            f"most often with `{causes.most_common(1)[0][0]}`. The agent made {changed}."
        )
        no_fix = "this was an edit-and-check cycle" if edits else "the cause is in this one task"
    cost = Cost(row["turns"], row["minutes"], row["tokens"], row["cost_usd"])
    id = "l-" + digest(signals[0].id, signals[0].source.session, str(signals[0].source.line))
    return Episode(id, row["kind"], summary, signals, span, cost, unchecked, no_fix)


def episodes(signals: list[Signal], history: History) -> list[Episode]:
    """The loops that these signals belong to, the costliest first."""
    at = {(s.source.file, s.source.line, s.kind): s for s in signals}
    found = []
    for row in loop_costs(history.facts, history.scored).iter_rows(named=True):
        kind = "correction" if row["kind"] == "reported" else "tool_error"
        own = [at[key] for line in row["lines"] if (key := (row["file"], line, kind)) in at]
        if len(own) >= 2:
            found.append(_episode(row, own, history))
    return sorted(found, key=lambda e: (-e.cost.minutes, -e.cost.turns, e.id))


def themes(found: list[Episode]) -> Iterator[Theme]:
    by_project: dict[str, list[Episode]] = defaultdict(list)
    for episode in found:
        if episode.unchecked >= 2:
            by_project[episode.signals[0].project].append(episode)
    for group in by_project.values():
        yield Theme(
            key="loop:unchecked",
            title="Fixes were handed back untried, and failed again and again",
            type="rule",
            text=_VERIFY,
            signals=[replace(s, span=episode.span) for episode in group for s in episode.signals],
            friction={"kind": "loop"},
        )
