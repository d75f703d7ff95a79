"""Facts summed by session and day: the one small table that every total is taken from."""

from dataclasses import dataclass
from datetime import timedelta

import polars as pl

from plantrack.stats import frictions
from plantrack.transcripts import Facts, Window
from plantrack.transcripts.facts import within
from plantrack.transcripts.selection import local_zone

TOKENS = ("input", "output", "cache_read", "cache_write")
_WHO = ("session", "host", "project", "scripted", "agent")
# Grouping by one hash of the five is several times faster than by their texts.
_KEYS = ("current", "quarter", "who")
_LABELS = pl.col(_WHO).first()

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
    found = frictions.find(both)
    when = {"current": within(window), "quarter": pl.col("ts").dt.truncate("15m")}
    keys = when | {"who": pl.struct(_WHO).hash(), "thread": pl.col("session").hash()}
    turns, calls, marks, prompts = (
        rows.lazy()
        for rows in pl.collect_all(
            [
                both.turns.select(*_WHO, "ts", "model", *TOKENS, "cost_usd", **keys),
                both.calls.select(*_WHO, "ts", "result_ts", "tool", "outcome", **keys),
                both.marks.select(*_WHO, "ts", "kind", **keys),
                both.prompts.select(*_WHO, "ts", "id", **keys),
            ],
            engine="streaming",
        )
    )
    prompts = prompts.with_columns(correction=pl.col("id").is_in(found.corrections.implode()))
    loops = found.loops.lazy().filter(within(both.window)).with_columns(agent=pl.lit(""))
    ended = calls.with_columns(ts=pl.coalesce("result_ts", "ts")).filter(within(both.window))
    pauses = _pauses([prompts, turns, marks, ended.with_columns(**when)], idle)
    peak = pl.sum_horizontal("input", "cache_read", "cache_write").max()
    minutes = pl.sum("pause").dt.total_microseconds() / 6e7
    parts = [
        turns.group_by(_KEYS).agg(_LABELS, **_TURN_SUMS, context_peak=peak),
        calls.group_by(_KEYS).agg(_LABELS, **_CALL_SUMS),
        marks.group_by(_KEYS).agg(_LABELS, **_MARK_SUMS),
        prompts.group_by(_KEYS).agg(_LABELS, **_PROMPT_SUMS),
        loops.with_columns(**keys).group_by(_KEYS).agg(_LABELS, **_LOOP_SUMS),
        pauses.group_by(_KEYS).agg(active_minutes=minutes, first=pl.min("ts"), last=pl.max("ts")),
    ]
    # Every zone's midnight falls on a quarter of an hour, and converting each fact would be slow.
    day = pl.col("quarter").dt.convert_time_zone(local_zone().key).dt.date()
    # The pauses come last, and take their labels from the facts that they lie between.
    labelled = pl.concat(parts, how="diagonal").with_columns(_LABELS.over("who"))
    rows, models, tools = pl.collect_all(
        [
            labelled.with_columns(pl.col(SUMS).fill_null(0), day=day),
            turns.filter("current").group_by("model").agg(**_TURN_SUMS),
            calls.filter("current").group_by("tool").agg(**_CALL_SUMS),
        ],
        engine="in-memory",
    )
    return Measures(rows, models, tools)


def _pauses(tables: list[pl.LazyFrame], idle: timedelta) -> pl.LazyFrame:
    """Each moment of a session with the time since the one before, capped for who walked away."""
    goes_on = pl.col("thread") == pl.col("thread").shift()
    pause = pl.when(goes_on).then(pl.col("ts").diff().clip(upper_bound=idle)).otherwise(timedelta())
    moments = pl.concat(rows.select(*_KEYS, "thread", "ts") for rows in tables)
    return moments.sort("thread", "ts", maintain_order=True).with_columns(pause=pause)
