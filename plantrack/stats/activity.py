"""One table of everything that happened, from which every total of `stats` is summed."""

from datetime import timedelta

import polars as pl
from polars import col

from plantrack import settings
from plantrack.analysis.corrections import scored
from plantrack.analysis.loops import loop_costs
from plantrack.transcripts import Facts
from plantrack.transcripts.readers import READERS

TOKENS = ("input", "output", "cache_read", "cache_write")
CONTEXT = col("input") + col("cache_read") + col("cache_write")  # the tokens that a turn read
_LABELS = ("session", "host", "project", "scripted", "agent", "agent_type", "branch", "skill")
# Whether a row's host records tokens, results and times. If not, its zeros mean "unknown".
MEASURED = col("host").is_in([name for name, reader in READERS.items() if reader.measures])
_KIND, _OUTCOME = col("kind"), col("outcome")


def table(facts: Facts) -> pl.DataFrame:
    """A row for each prompt, turn, call, mark, retry loop and pause, with its labels and time.

    Every other column but `model`, `tool`, `context` and `split` is an amount to be summed, and
    is null in the rows of other kinds.
    """
    prompts = scored(facts)
    rows = [
        prompts.lazy().select(*_LABELS, "ts", prompts=1, corrections="correction"),
        facts.turns.select(
            *(*_LABELS, "ts", "model", *TOKENS, "cost_usd"),
            turns=1,
            unpriced_tokens=pl.sum_horizontal(TOKENS) * col("cost_usd").is_null(),
            context=pl.when(MEASURED).then(CONTEXT),
            split=col("first_context").is_not_null(),
        ),
        facts.calls.select(
            *(*_LABELS, "ts", "tool"),
            tool_calls=1,
            tool_errors=_OUTCOME == "error",
            rejections=_OUTCOME == "rejected",
            denials=_OUTCOME == "denied",
        ),
        facts.marks.select(
            *_LABELS, "ts", interruptions=_KIND == "interruption", compactions=_KIND == "compaction"
        ),
        _retry_loops(facts, prompts),
        pauses(facts),
    ]
    return pl.concat(rows, how="diagonal").collect()


def _retry_loops(facts: Facts, prompts: pl.DataFrame) -> pl.LazyFrame:
    """Each retry loop, with the labels of the prompt or call that began it."""
    amounts = col("minutes", "tokens", "cost_usd").name.prefix("retry_")
    loops = loop_costs(facts, prompts).lazy().select("file", "ts", amounts, retry_loops=1)
    starts = pl.concat(
        rows.select(*_LABELS, "file", "ts") for rows in (prompts.lazy(), facts.calls)
    ).join(loops, on=["file", "ts"], how="semi", maintain_order="left")
    return loops.join(starts.unique(["file", "ts"], keep="first"), on=["file", "ts"]).drop("file")


def pauses(facts: Facts) -> pl.LazyFrame:
    """Each event with the `active_minutes` since the one before it in its session.

    A pause is capped, since the person may have walked away. It counts as `person_minutes` when
    the person ends it, and as `tools_minutes` while a tool runs. The rest is the model's.
    """
    waits_for_answer = _KIND.is_in(["ask", "plan"]) | (_OUTCOME == "rejected")

    def events(rows: pl.LazyFrame, by_person: pl.Expr, end: pl.Expr) -> pl.LazyFrame:
        return rows.select(*_LABELS, ts=end, ran=_minutes(end - col("ts")), by_person=by_person)

    every = [
        events(facts.prompts, pl.lit(True), col("ts")),
        events(facts.turns, pl.lit(False), col("ts")),
        events(facts.marks, _KIND.is_in(["start", "command", "shell"]), col("ts")),
        events(facts.calls, waits_for_answer, pl.coalesce("result_ts", "ts")),
    ]
    longest = timedelta(minutes=settings.load().stats.idle_minutes)
    pause = _minutes(col("ts").diff().clip(upper_bound=longest))
    is_same_session = col("session") == col("session").shift()
    running = pl.min_horizontal("active_minutes", col("ran").clip(0))
    return (
        pl.concat(every)
        .filter(MEASURED)
        .sort("session", "ts", maintain_order=True)
        .with_columns(active_minutes=pl.when(is_same_session).then(pause).otherwise(0))
        .with_columns(
            person_minutes=col("active_minutes") * col("by_person"),
            tools_minutes=running * ~col("by_person"),
        )
        .drop("ran", "by_person")
    )


def _minutes(duration: pl.Expr) -> pl.Expr:
    return duration.dt.total_microseconds() / 6e7
