"""The `spend` of the stats document."""

import polars as pl
from polars import col

from plantrack.stats.shapes import Curve, Loaded, Point, Results, Slow, Spend, Time, ToolResults
from plantrack.stats.spend import items
from plantrack.stats.spend.costs import CostSplit, dollars
from plantrack.transcripts import Facts
from plantrack.transcripts.selection import iso

_LISTED = 50
_POINTS = 60
_SESSIONS = col("session").n_unique().alias("sessions")


def totals(split: CostSplit, minutes: dict[str, float]) -> Spend:
    """The parts of the cost and of the time, with empty lists."""
    return Spend(
        parts=split.parts,
        startup=[],
        tool_results=ToolResults(by_tool=[], by_file=[], by_command=[]),
        time=Time(parts=minutes, slowest_commands=[]),
        context=[],
    )


def itemised(facts: Facts, split: CostSplit, minutes: dict[str, float], drawn: list[str]) -> Spend:
    """The parts and the things behind them, with a curve of the context for each of `drawn`."""
    results = items.results(split)
    return Spend(
        parts=split.parts,
        startup=_startup(items.loaded(facts, split)),
        tool_results=ToolResults(
            by_tool=_results(results, "tool"),
            by_file=_results(results, "path"),
            by_command=_results(results, "command"),
        ),
        time=Time(parts=minutes, slowest_commands=_slowest(items.runs(facts))),
        context=[curve for session in drawn if (curve := _curve(split, session))["points"]],
    )


def _first(groups: pl.DataFrame, amount: str, *names: str) -> pl.DataFrame:
    return groups.sort(-col(amount).round(9), *names).head(_LISTED)


def _startup(loaded: pl.DataFrame) -> list[Loaded]:
    groups = loaded.group_by("kind", "name").agg(pl.sum("usd"), pl.median("tokens"), _SESSIONS)
    return [
        Loaded(kind=kind, name=name, usd=dollars(usd), tokens=round(tokens), sessions=sessions)
        for kind, name, usd, tokens, sessions in _first(groups, "usd", "kind", "name").iter_rows()
    ]


def _results(results: pl.DataFrame, key: str) -> list[Results]:
    groups = results.drop_nulls(key).group_by(key).agg(pl.sum("usd", "tokens"), pl.len(), _SESSIONS)
    return [
        Results(
            name=name,
            usd=dollars(usd),
            tokens=round(round(tokens, 3)),
            calls=calls,
            sessions=sessions,
        )
        for name, usd, tokens, calls, sessions in _first(groups, "usd", key).iter_rows()
    ]


def _slowest(runs: pl.DataFrame) -> list[Slow]:
    groups = runs.group_by("command").agg(
        pl.sum("seconds").round(3), pl.len(), _SESSIONS, median=pl.median("seconds")
    )
    return [
        Slow(
            name=name,
            minutes=round(seconds / 60, 1),
            runs=count,
            median_seconds=round(median, 1),
            sessions=sessions,
        )
        for name, seconds, count, sessions, median in _first(groups, "seconds", "command").rows()
    ]


def _curve(split: CostSplit, session: str) -> Curve:
    """The size of the session's context over time. Beyond 60 requests, each point is the largest of
    a run of them."""
    steps = split.steps.filter("counted", col("session") == session).sort("ts", "place")
    run = (pl.int_range(pl.len()) * _POINTS // pl.len()).alias("run")
    points = steps.group_by(run, maintain_order=True).agg(pl.first("ts"), pl.max("context"))
    return Curve(
        session=session,
        points=[Point(ts=iso(ts) or "", context=context) for _, ts, context in points.iter_rows()],
    )
