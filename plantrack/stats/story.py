"""One session, from prompt to prompt."""

import polars as pl
from polars import col

from plantrack.analysis.corrections import scored
from plantrack.analysis.loops import loop_costs
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.text import one_line, plural
from plantrack.stats.activity import CONTEXT
from plantrack.stats.shapes import Event, Story
from plantrack.stats.spend.costs import CostSplit, dollars, split
from plantrack.stats.titles import resume_commands, titles
from plantrack.transcripts import Facts
from plantrack.transcripts.selection import iso

_CANDIDATES = 8


def choose(facts: Facts, typed: str) -> tuple[str, Facts]:
    """The id and the facts of the one session whose id starts with `typed`. Raises an error if
    there is none, or more than one."""
    ids = pl.concat(
        rows.select("session") for rows in (facts.loaded["marks"], facts.loaded["turns"])
    ).unique()
    found = sorted(ids.filter(col("session").str.starts_with(typed.strip())).collect()["session"])
    found = [typed] if typed in found else found
    if not found or not typed.strip():
        raise PlanTrackError(
            f"No session has an id that starts with {one_line(typed, 60)!r}.",
            "`plantrack stats --by session` lists them, and `plantrack recall TEXT` finds one.",
        )
    if len(found) > 1:
        named = titles(facts, found[:_CANDIDATES])
        listed = "".join(f"\n  {one_line(id)}  {named.get(id, '')}" for id in found[:_CANDIDATES])
        raise PlanTrackError(
            f"{len(found):,} sessions have an id that starts with {one_line(typed, 60)!r}.",
            f"Give more of it:{listed}",
        )
    return found[0], facts.where(col("session") == found[0]).in_memory()


def tell(facts: Facts, session: str) -> Story:
    prompts = scored(facts)
    events = [*_requests(facts, prompts), *_costly_events(facts, prompts, split(facts))]
    rows = pl.concat(events, how="diagonal_relaxed").sort("ts", maintain_order=True).collect()
    return Story(
        session=session,
        title=titles(facts, [session]).get(session),
        resume=resume_commands(facts, [session]).get(session),
        events=[
            Event(
                ts=iso(row["ts"]) or "",
                kind=row["kind"],
                text=row["text"],
                context=row["context"],
                cost_usd=None if row["cost_usd"] is None else dollars(row["cost_usd"]),
            )
            for row in rows.iter_rows(named=True)
        ],
    )


def _requests(facts: Facts, prompts: pl.DataFrame) -> list[pl.LazyFrame]:
    """Frames with a row for each prompt and slash command, with the cost and the peak context of
    the turns that followed it."""
    kind = pl.when("correction").then(pl.lit("correction")).otherwise(pl.lit("prompt"))
    commands = facts.marks.filter(col("kind") == "command").sort("file", "line")
    said = [
        prompts.lazy().select("ts", kind=kind, text="text"),
        commands.select("ts", "kind", text="/" + col("text")),
    ]
    asked = pl.concat(said).sort("ts", maintain_order=True).with_row_index("request")
    followed = (
        facts.turns.sort("ts")
        .join_asof(asked.select("ts", "request"), on="ts")
        .group_by("request")
        .agg(
            cost_usd=pl.when(col("cost_usd").count() > 0).then(pl.sum("cost_usd")),
            context=CONTEXT.filter(col("agent").is_null(), CONTEXT > 0).max(),
        )
    )
    # A session may start with work that nobody typed, such as a plan that was handed over.
    unasked = followed.filter(col("request").is_null()).join(
        facts.turns.select(pl.min("ts"), kind=pl.lit("start"), text=pl.lit("")), how="cross"
    )
    return [unasked, asked.join(followed, on="request", how="left", maintain_order="left")]


def _costly_events(facts: Facts, prompts: pl.DataFrame, parts: CostSplit) -> list[pl.LazyFrame]:
    loops = loop_costs(facts, prompts)
    told = [
        f"{one_line(command, 200)} failed {plural(len(lines), 'time')} in a row"
        if command
        else f"a failure was reported {plural(len(lines), 'time')} in a row"
        for command, lines in loops.select("command", "lines").iter_rows()
    ]
    minutes = col("pause").dt.total_minutes()
    pause = (
        pl.when(minutes < 120)
        .then(pl.format("{} min", minutes))
        .otherwise(pl.format("{} h", minutes // 60))
    )
    return [
        facts.marks.filter(col("kind") == "compaction").select("ts", "kind", text=pl.lit("")),
        loops.lazy().select(
            "ts", "cost_usd", kind=pl.lit("loop"), text=pl.Series(told, dtype=pl.String)
        ),
        parts.steps.lazy()
        .filter(col("cache_rewrites") > 0)
        .select(
            "ts",
            "context",
            kind=pl.lit("cache_rewrite"),
            text="after a pause of " + pause,
            cost_usd="cache_rewrites",
        ),
    ]
