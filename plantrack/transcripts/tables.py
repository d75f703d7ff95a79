"""From stored rows to the tables of `schema`: each thing once, placed and priced."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from plantrack.transcripts import segments
from plantrack.transcripts.prices import Prices
from plantrack.transcripts.rows import VOID
from plantrack.transcripts.schema import TABLES
from plantrack.transcripts.store import Store

# Of the rows that share an id, the one that sorts first stands. Ties go to the first file in path
# order, its first line, and then the row written last, which may revise an earlier one.
_BEST_FIRST: dict[str, list[pl.Expr]] = {
    "turns": [-pl.col("output"), pl.col("mirror")],
    "calls": [pl.col("outcome") == "pending"],
}


@dataclass(frozen=True)
class Sources:
    """What is known of each live source, by its number: in path order, and forks last."""

    files: Mapping[int, str]
    hosts: Mapping[int, str]
    projects: Mapping[int, str | None]  # that of the folder where the file's session started
    parents: Mapping[int, str]  # of a fork, the thread that it copies
    repositories: Mapping[str, str]  # by folder, for a session that moves into one


def build(store: Store, table: str, sources: Sources, prices: Prices) -> pl.LazyFrame:
    rows = segments.scan(store, table).with_row_index("row")
    rows = rows.filter(~pl.col("row").is_in(_losers(rows, table, sources).implode()))
    if table == "prompts":
        rows = rows.filter(pl.col("kind") != VOID)
    source = pl.col("source")
    rows = rows.with_columns(
        host=_look_up(source, sources.hosts),
        file=_look_up(source, sources.files),
        project=project(sources),
    )
    if table == "turns":
        models = rows.select(pl.col("model").unique()).collect()["model"]
        rows = rows.with_columns(cost_usd=prices.expression(models))
    return rows.select(list(TABLES[table]))


def project(sources: Sources) -> pl.Expr:
    """The project of a stored row."""
    return pl.coalesce(
        _look_up(pl.col("cwd"), sources.repositories), _look_up(pl.col("source"), sources.projects)
    )


def _losers(rows: pl.LazyFrame, table: str, sources: Sources) -> pl.Series:
    """The rows that are dead or repeat another: found once, so that no query has to."""
    ranks = [rank.alias(f"rank{index}") for index, rank in enumerate(_BEST_FIRST.get(table, []))]
    place = {number: index for index, number in enumerate(sources.files)}
    keys = rows.select(
        "row",
        "id",
        "source",
        *ranks,
        pl.col("source").replace_strict(place, default=None, return_dtype=pl.Int64).alias("place"),
        "line",
        (-pl.col("row").cast(pl.Int64)).alias("age"),
    ).collect()
    dead = keys.filter(pl.col("place").is_null())
    alive = keys.filter(pl.col("place").is_not_null())
    repeated = alive.filter(pl.col("id").is_duplicated())
    beaten = repeated.sort(keys.columns[3:]).filter(~pl.col("id").is_first_distinct())
    return pl.concat([dead["row"], beaten["row"], _inherited(alive, sources.parents)])


def _inherited(keys: pl.DataFrame, parents: Mapping[int, str]) -> pl.Series:
    """A fork's row `FORK/KEY` is a copy when its parent has `PARENT/KEY`. A sibling's is not."""
    forks = keys.filter(pl.col("source").is_in(list(parents)))
    if forks.is_empty():
        return forks["row"]
    original = _look_up(pl.col("source"), parents) + pl.col("id").str.extract("(/.*)")
    return forks.filter(original.is_in(keys["id"].implode()))["row"]


def _look_up(key: pl.Expr, values: Mapping[int, str | None] | Mapping[str, str]) -> pl.Expr:
    if not values:
        return pl.lit(None, dtype=pl.String)
    return key.replace_strict(
        pl.Series(list(values)),
        pl.Series(list(values.values()), dtype=pl.String),
        default=None,
        return_dtype=pl.String,
    )
