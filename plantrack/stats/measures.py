"""Sum facts into tallies."""

from collections.abc import Collection, Iterator
from datetime import timedelta
from typing import Any, TypeVar

import polars as pl

from plantrack import settings
from plantrack.analysis.corrections import scored
from plantrack.analysis.loops import loop_costs
from plantrack.stats.spend import ledger
from plantrack.stats.tallies import PARTS, OfModel, OfTool, Tally
from plantrack.transcripts import Facts, Window

S = TypeVar("S", OfModel, OfTool)

_TOKENS = ("input", "output", "cache_read", "cache_write")
_LABELS = ("session", "host", "project", "scripted", "agent", "branch", "skill", "agent_type")
# Grouping by one hash of them all is several times faster than by their texts.
_WHO = pl.struct(_LABELS).hash()
_KEY = ("who", "slot")
# Made in the order in which they are read, the records lie side by side in memory.
_ORDER = ("slot", "who")
_SECOND = 1_000_000
# Every zone's midnight falls on a quarter of an hour.
_QUARTER = 900 * _SECOND
# A window's edges move on with the clock. So far ahead of each, a tally is one second long.
_AHEAD = 2 * _QUARTER

_OUTCOME, _KIND = pl.col("outcome"), pl.col("kind")
_TIME = pl.col("ts").dt.epoch("us")
_OF_MODEL = {
    "turns": pl.len(),
    **{name: pl.sum(name) for name in _TOKENS},
    "cost_usd": pl.sum("cost_usd"),
    "unpriced_tokens": (pl.sum_horizontal(_TOKENS) * pl.col("cost_usd").is_null()).sum(),
}
_OF_TOOL = {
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
_PAID = [f"paid_{name}" for name in PARTS]
_SUMS = (*_MARK_SUMS, *_PROMPT_SUMS, *_LOOP_SUMS, *_TIME_SUMS)


def _of_files(facts: Facts, files: Collection[str] | None) -> Facts:
    whole = facts.narrow(Window())
    if files is None:
        return whole
    return whole.where(pl.col("file").is_in(pl.Series(list(files), dtype=pl.String).implode()))


def sessions_by_file(facts: Facts, files: Collection[str] | None) -> dict[str, list[str]]:
    """The sessions that have a fact in each of these files, or of all."""
    tables = _of_files(facts, files).loaded.values()
    pairs = pl.concat(rows.select("file", "session") for rows in tables).unique()
    return dict(pairs.group_by("file").agg("session").collect().iter_rows())


def tally(facts: Facts, files: Collection[str] | None, edges: list[int]) -> list[Tally]:
    """The tallies of these files, or of all. None has facts on both sides of an edge."""
    whole = _of_files(facts, files) if files is None else _of_files(facts, files).in_memory()
    judged = scored(whole)
    loops = _loops(whole, judged).collect()
    turns, calls, marks, prompts = (
        rows.lazy()
        for rows in pl.collect_all(
            [
                whole.turns.select(
                    *_LABELS, "ts", "model", *_TOKENS, "cost_usd", "first_context", who=_WHO
                ),
                whole.calls.select(
                    *_LABELS, "ts", "result_ts", "tool", "kind", "outcome", who=_WHO
                ),
                whole.marks.select(*_LABELS, "ts", "kind", who=_WHO),
                whole.prompts.select(*_LABELS, "ts", who=_WHO),
            ],
            engine="streaming",
        )
    )
    when = _slot(edges).alias("slot")
    times = {"first": _TIME.min(), "last": _TIME.max()}
    peak = pl.sum_horizontal("input", "cache_read", "cache_write").max()
    split = pl.col("first_context").is_not_null().all()
    paid = ledger.paid(whole, _WHO).rename({"label": "who"})
    labels = [rows.select("who", *_LABELS).unique("who") for rows in (turns, calls, marks, prompts)]
    who, of_model, of_tool, *others = pl.collect_all(
        [
            pl.concat(labels).unique("who"),
            turns.group_by("who", when, "model").agg(**_OF_MODEL, context_peak=peak, split=split),
            calls.group_by("who", when, "tool").agg(**_OF_TOOL, **times),
            _pauses(prompts, turns, marks, calls, "who")
            .group_by("who", when)
            .agg(**_TIME_SUMS, **times),
            marks.group_by("who", when).agg(**_MARK_SUMS),
            paid.group_by("who", when).agg(pl.sum(*PARTS).name.prefix("paid_")),
        ],
        engine="in-memory",
    )
    models, tools = list(_keyed(of_model, OfModel)), list(_keyed(of_tool, OfTool))
    sums = [
        of_model.select(*_KEY, "context_peak", "split"),
        of_tool.select(*_KEY, *times),
        *others,
        judged.group_by(_WHO.alias("who"), when).agg(**_PROMPT_SUMS),
        loops.group_by("who", when).agg(**_LOOP_SUMS),
    ]
    rows = (
        pl.concat(sums, how="diagonal")
        .group_by(_KEY)
        .agg(
            pl.sum(*_SUMS, *_PAID), pl.min("first"), pl.max("last", "context_peak"), pl.all("split")
        )
        .join(who, on="who")
        .with_columns(parts=pl.concat_list(_PAID), subagent="agent_type")
        .sort(_ORDER)
    )
    own = rows.select(Tally.__struct_fields__[:-2])
    found = dict(zip(rows.select(_KEY).rows(), map(Tally, *_lists(own)), strict=True))
    for key, model in models:
        found[key].models.append(model)
    for key, tool in tools:
        found[key].tools.append(tool)
    return list(found.values())


def _lists(rows: pl.DataFrame) -> list[list[Any]]:
    return [column.to_list() for column in rows]


def _keyed(rows: pl.DataFrame, kind: type[S]) -> Iterator[tuple[tuple[int, ...], S]]:
    rows = rows.sort(_ORDER)
    records = map(kind, *_lists(rows.select(kind.__struct_fields__)))
    return zip(rows.select(_KEY).rows(), records, strict=True)


def _slot(edges: list[int]) -> pl.Expr:
    """The start of the stretch of time that a fact is summed in."""
    slot = _TIME // _QUARTER * _QUARTER
    for edge in edges:
        reached = edge + ((_TIME - edge) // _SECOND * _SECOND).clip(upper_bound=_AHEAD)
        slot = pl.when(edge <= _TIME).then(pl.max_horizontal(slot, reached)).otherwise(slot)
    return slot


def _loops(facts: Facts, prompts: pl.DataFrame) -> pl.LazyFrame:
    """Each retry loop, with the labels of the prompt or call that began it."""
    loops = loop_costs(facts, prompts).lazy()
    began = pl.concat(
        rows.select("file", "ts", who=_WHO) for rows in (prompts.lazy(), facts.calls)
    ).join(loops, on=["file", "ts"], how="semi")
    return loops.join(began.group_by("file", "ts").agg(pl.min("who")), on=["file", "ts"])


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
