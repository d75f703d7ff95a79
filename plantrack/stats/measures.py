"""Facts summed by session and day: the one small table that every total is taken from."""

from dataclasses import dataclass
from datetime import timedelta

import polars as pl

from plantrack.retro.corrections import scored
from plantrack.retro.episodes import loop_costs
from plantrack.transcripts import Facts, Window
from plantrack.transcripts.facts import within
from plantrack.transcripts.selection import local_zone

TOKENS = ("input", "output", "cache_read", "cache_write")
_WHO = ("session", "host", "project", "scripted", "agent")
_KEYS = ("current", "day", *_WHO)

_OUTCOME, _KIND = pl.col("outcome"), pl.col("kind")
_UNPRICED = pl.col("cost_usd").is_null()

# What each table adds to a row. `context_peak`, `first` and `last` apart, all are sums.
_TURN_SUMS = {
    "turns": pl.len(),
    **{name: pl.sum(name) for name in TOKENS},
    "cost_usd": pl.sum("cost_usd"),
    "unpriced_tokens": (pl.sum_horizontal(TOKENS) * _UNPRICED).sum(),
}
_CALL_SUMS = {
    "tool_calls": pl.len(),
    "tool_errors": (_OUTCOME == "error").sum(),
    "rejections": (_OUTCOME == "rejected").sum(),
    "denials": (_OUTCOME == "denied").sum(),
}
_MARK_SUMS = {
    "interruptions": (_KIND == "interruption").sum(),
    "compactions": (_KIND == "compaction").sum(),
}
_PROMPT_SUMS = {"prompts": pl.len(), "corrections": pl.sum("correction")}
_LOOP_SUMS = {
    "loops": pl.len(),
    "loop_minutes": pl.sum("minutes"),
    "loop_tokens": pl.sum("tokens"),
    "loop_cost_usd": pl.sum("cost_usd"),
}
SUMS = (*_TURN_SUMS, *_CALL_SUMS, *_MARK_SUMS, *_PROMPT_SUMS, *_LOOP_SUMS, "active_minutes")


@dataclass(frozen=True)
class Measures:
    rows: pl.DataFrame  # `current` is false in the window before
    models: pl.DataFrame  # of the current window, as are the tools
    tools: pl.DataFrame


def measure(facts: Facts, idle: timedelta) -> Measures:
    """Measure the facts' window, and the one before it."""
    window = facts.window
    both = facts.narrow(Window((window.previous() or window).start, window.end))
    current = within(window)
    day = pl.col("ts").dt.convert_time_zone(local_zone().key).dt.date()

    def summed(rows: pl.LazyFrame, sums: dict[str, pl.Expr], **more: pl.Expr) -> pl.LazyFrame:
        return rows.with_columns(current=current, day=day).group_by(_KEYS).agg(**sums, **more)

    prompts = scored(both)
    owners = prompts.lazy().select("session", "host", "scripted").unique("session", keep="first")
    loops = loop_costs(both, prompts).lazy().join(owners, on="session", how="left")
    peak = pl.sum_horizontal("input", "cache_read", "cache_write").max()
    parts = [
        summed(both.turns, _TURN_SUMS, context_peak=peak),
        summed(both.calls, _CALL_SUMS),
        summed(both.marks, _MARK_SUMS),
        summed(prompts.lazy(), _PROMPT_SUMS),
        summed(loops.with_columns(agent=pl.lit("", pl.String)), _LOOP_SUMS),
        summed(
            _pauses(both, idle),
            {"active_minutes": pl.sum("pause").dt.total_microseconds() / 6e7},
            first=pl.min("ts"),
            last=pl.max("ts"),
        ),
    ]
    models = facts.turns.group_by("model").agg(**_TURN_SUMS)
    tools = facts.calls.group_by("tool").agg(**_CALL_SUMS)
    rows, by_model, by_tool = pl.collect_all([pl.concat(parts, how="diagonal"), models, tools])
    return Measures(rows.with_columns(pl.col(SUMS).fill_null(0)), by_model, by_tool)


def _pauses(facts: Facts, idle: timedelta) -> pl.LazyFrame:
    """Each moment of a session with the time since the one before, capped for who walked away."""
    moments = [rows.select(*_WHO, "ts") for rows in (facts.prompts, facts.turns, facts.marks)]
    moments.append(facts.calls.select(*_WHO, ts=pl.coalesce("result_ts", "ts")))
    pause = pl.col("ts").diff().over("session").clip(upper_bound=idle)
    return (
        pl.concat(moments)
        .filter(within(facts.window))
        .sort("ts")
        .with_columns(pause=pause.fill_null(timedelta()))
    )
