"""Facts summed by session and day: the one small table that every total is taken from."""

from dataclasses import dataclass
from datetime import timedelta

import polars as pl

from plantrack import settings
from plantrack.stats import frictions
from plantrack.transcripts import Facts, Window
from plantrack.transcripts.facts import within
from plantrack.transcripts.selection import local_zone

TOKENS = ("input", "output", "cache_read", "cache_write")
_WHO = ("session", "host", "project", "scripted", "agent")
_FINER = ("branch", "skill", "agent_type")
# Grouping by one hash of them all is several times faster than by their texts.
_KEYS = ("current", "quarter", "who")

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
_TIME_SUMS = {
    f"{name}_minutes": pl.sum(name).dt.total_microseconds() / 6e7
    for name in ("active", "tools", "person")
}
SUMS = (*_TURN_SUMS, *_CALL_SUMS, *_MARK_SUMS, *_PROMPT_SUMS, *_LOOP_SUMS, *_TIME_SUMS)


@dataclass(frozen=True)
class Measures:
    rows: pl.DataFrame  # `current` is false in the window before
    models: pl.DataFrame  # of the current window, as are the tools
    tools: pl.DataFrame


def measure(facts: Facts, finely: bool) -> Measures:
    """Measure the facts' window, and the one before it; `finely`, by branch and skill too."""
    who = (*_WHO, *_FINER) if finely else _WHO
    labels = pl.col(who).first()
    window = facts.window
    both = facts.narrow(Window((window.previous() or window).start, window.end))
    found = frictions.find(both)
    when = {"current": within(window), "quarter": pl.col("ts").dt.truncate("15m")}
    keys = when | {"who": pl.struct(who).hash()}
    turns, calls, marks, prompts = (
        rows.lazy()
        for rows in pl.collect_all(
            [
                both.turns.select(
                    *who, "ts", "model", *TOKENS, "cost_usd", "first_context", **keys
                ),
                both.calls.select(*who, "ts", "result_ts", "tool", "kind", "outcome", **keys),
                both.marks.select(*who, "ts", "kind", **keys),
                both.prompts.select(*who, "ts", "id", **keys),
            ],
            engine="streaming",
        )
    )
    prompts = prompts.with_columns(correction=pl.col("id").is_in(found.corrections.implode()))
    loops = found.loops.lazy().filter(within(both.window)).with_columns(agent=pl.lit(""))
    loops = loops.with_columns(pl.lit(None, pl.String).alias(name) for name in _FINER)
    pauses = _pauses(prompts, turns, marks, calls, "who").filter(within(both.window))
    peak = pl.sum_horizontal("input", "cache_read", "cache_write").max()
    parts = [
        turns.group_by(_KEYS).agg(
            labels,
            **_TURN_SUMS,
            context_peak=peak,
            split=pl.col("first_context").is_not_null().all(),
        ),
        calls.group_by(_KEYS).agg(labels, **_CALL_SUMS),
        marks.group_by(_KEYS).agg(labels, **_MARK_SUMS),
        prompts.group_by(_KEYS).agg(labels, **_PROMPT_SUMS),
        loops.with_columns(**keys).group_by(_KEYS).agg(labels, **_LOOP_SUMS),
        pauses.with_columns(**when)
        .group_by(_KEYS)
        .agg(**_TIME_SUMS, first=pl.min("ts"), last=pl.max("ts")),
    ]
    # Every zone's midnight falls on a quarter of an hour, and converting each fact would be slow.
    day = pl.col("quarter").dt.convert_time_zone(local_zone().key).dt.date()
    # The pauses come last, and take their labels from the facts that they lie between.
    labelled = pl.concat(parts, how="diagonal").with_columns(labels.over("who"))
    labelled = labelled.with_columns(
        pl.lit(None, pl.String).alias(name) for name in _FINER if not finely
    )
    rows, models, tools = pl.collect_all(
        [
            labelled.with_columns(pl.col(SUMS).fill_null(0), day=day),
            turns.filter("current").group_by("model").agg(**_TURN_SUMS),
            calls.filter("current").group_by("tool").agg(**_CALL_SUMS),
        ],
        engine="in-memory",
    )
    return Measures(rows, models, tools)


def active_minutes(facts: Facts) -> float:
    pauses = _pauses(facts.prompts, facts.turns, facts.marks, facts.calls)
    return float(pauses.select(_TIME_SUMS["active_minutes"]).collect().item())


def _pauses(
    prompts: pl.LazyFrame, turns: pl.LazyFrame, marks: pl.LazyFrame, calls: pl.LazyFrame, *kept: str
) -> pl.LazyFrame:
    """Each moment of a session with the time since the one before, capped for who walked away.

    That time is the `person`'s when they end it, the `tools`' while one runs, and else the model's.
    """
    idle, none = timedelta(minutes=settings.load().stats.idle_minutes), timedelta()
    answered = _KIND.is_in(["ask", "plan"]) | (_OUTCOME == "rejected")

    def moments(rows: pl.LazyFrame, by_person: pl.Expr, end: pl.Expr) -> pl.LazyFrame:
        thread, ran = pl.col("session").hash(), end - pl.col("ts")
        return rows.select(*kept, thread=thread, ts=end, ran=ran, by_person=by_person)

    every = [
        moments(prompts, pl.lit(True), pl.col("ts")),
        moments(turns, pl.lit(False), pl.col("ts")),
        moments(marks, _KIND.is_in(["start", "command", "shell"]), pl.col("ts")),
        moments(calls, answered, pl.coalesce("result_ts", "ts")),
    ]
    goes_on = pl.col("thread") == pl.col("thread").shift()
    pause = pl.when(goes_on).then(pl.col("ts").diff().clip(upper_bound=idle)).otherwise(none)
    running = pl.min_horizontal("active", pl.col("ran").clip(lower_bound=none))
    return (
        pl.concat(every)
        .sort("thread", "ts", maintain_order=True)
        .with_columns(active=pause)
        .with_columns(
            person=pl.when("by_person").then("active").otherwise(none),
            tools=pl.when("by_person").then(none).otherwise(running),
        )
    )
