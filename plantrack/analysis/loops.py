"""Episodes: stretches in which the same thing failed again and again."""

import polars as pl

from plantrack.analysis.cost import Meter
from plantrack.analysis.records import Span
from plantrack.transcripts import Facts

REPEATS = 3
_END = 2**62
_COLUMNS = ("kind", "session", "project", "file", "ts", "first", "last", "lines", "command")


def _reported(prompts: pl.LazyFrame) -> pl.LazyFrame:
    """The loops in which the person reports a failure three times or more, with at most one other
    prompt between two reports."""
    # "Won't that break on Windows?" foresees a failure, and reports none.
    seen = pl.col("symptom") & ~pl.col("text").str.contains(r"[?？]\s*$")
    failure = pl.col("correction") & pl.any_horizontal("persists", seen, "pasted_error")
    position = pl.int_range(pl.len()).over("file")
    apart = pl.col("position").diff().over("file").fill_null(_END) > 2
    return (
        prompts.with_columns(position=position, failure=failure)
        .filter("correction", ~pl.col("resent"))
        .with_columns(run=apart.cum_sum())
        .filter(pl.col("failure").cum_sum().over("run") > 0)
        .filter(pl.col("failure").cum_sum(reverse=True).over("run") > 0)
        .group_by("run", maintain_order=True)
        .agg(
            pl.col("session", "project", "file", "ts").first(),
            first=pl.col("line").first(),
            last=pl.col("next_line").fill_null(_END).last() - 1,
            lines="line",
            failures=pl.col("failure").sum(),
        )
        .filter(pl.col("failures") >= REPEATS)
        .with_columns(kind=pl.lit("reported"), command=pl.lit(""))
    )


def _retried(calls: pl.LazyFrame) -> pl.LazyFrame:
    """The loops in which one command fails three times or more in a row. A loop ends when it
    passes."""
    ran = calls.filter(pl.col("kind") == "shell", pl.col("outcome").is_in(["ok", "error"]))
    failed = pl.col("outcome") == "error"
    command = pl.col("target").str.replace_all(r"^cd \S+ && | *2>&1| *\| *(?:head|tail)\b.*$", "")
    return (
        ran.filter(failed.sum().over("file") >= REPEATS)
        .with_columns(command=command, failed=failed)
        .filter(pl.col("failed").sum().over("file", "command") >= REPEATS)
        .sort("file", "line", "id")
        .with_columns(
            run=(~pl.col("failed")).shift(1, fill_value=False).cum_sum().over("file", "command")
        )
        .group_by("file", "command", "run", maintain_order=True)
        .agg(
            pl.col("session", "project", "ts").first(),
            first=pl.col("line").first(),
            last=pl.col("line").last(),
            lines=pl.col("result_line").filter("failed"),
        )
        .filter(pl.col("lines").list.len() >= REPEATS)
        .with_columns(kind=pl.lit("retried"))
    )


def loop_costs(facts: Facts, prompts: pl.DataFrame, meter: Meter | None = None) -> pl.DataFrame:
    """One row a loop, with its turns, minutes, tokens and cost_usd. No two loops overlap.

    `prompts` is `scored(facts)`. `meter` is for a caller that has one already.
    """
    found = [_reported(prompts.lazy()).select(_COLUMNS), _retried(facts.calls).select(_COLUMNS)]
    before = pl.col("last").cum_max().shift(1, fill_value=0).over("file")
    loops = (
        pl.concat(found)
        .sort("file", "first", "last", "command")
        .filter(pl.col("last") > before)
        .with_columns(first=pl.max_horizontal("first", before + 1))
        .collect(engine="in-memory")
    )
    meter = meter or Meter(facts, loops["file"])
    costs = [meter.cost([Span(*row)]) for row in loops.select("file", "first", "last").iter_rows()]
    return loops.with_columns(
        pl.Series("turns", [cost.turns for cost in costs], pl.Int64),
        pl.Series("minutes", [cost.minutes for cost in costs], pl.Float64),
        pl.Series("tokens", [cost.tokens for cost in costs], pl.Int64),
        pl.Series("cost_usd", [cost.usd for cost in costs], pl.Float64),
    )
