"""From stored rows to the tables of `schema`: each thing once, placed and priced."""

from collections.abc import Mapping

import polars as pl

from plantrack.transcripts.prices import Prices
from plantrack.transcripts.rows import VOID
from plantrack.transcripts.schema import TABLES
from plantrack.transcripts.store import segments
from plantrack.transcripts.store.index import Beaten, Store
from plantrack.transcripts.store.sources import Sources


def build(
    store: Store, beaten: Beaten, sources: Sources, prices: Prices, host: str | None
) -> dict[str, pl.LazyFrame]:
    """Every table, with the rows of one host or of all."""
    placed, tables = of_the_file(sources), {}
    for table, columns in TABLES.items():
        rows = segments.scan(store, table)
        if beaten.rows.get(table):
            lost = pl.Series(beaten.rows[table], dtype=pl.get_index_type()).implode()
            rows = rows.with_row_index("row").filter(~pl.col("row").is_in(lost))
        if table == "prompts":
            rows = rows.filter(pl.col("kind") != VOID)
        if table == "turns":
            rows = rows.with_columns(**prices.columns(beaten.models))
        rows = rows.with_columns(**placed).select(list(columns))
        tables[table] = rows.filter(pl.col("host") == host) if host else rows
    return tables


def of_the_file(sources: Sources) -> dict[str, pl.Expr]:
    """What a stored row takes from its file."""
    source, scripted = pl.col("source"), pl.col("scripted")
    if sources.scripted:
        scripted = source.replace_strict(dict(sources.scripted), default=scripted)
    project = _look_up(source, sources.projects)
    return {
        "scripted": scripted,
        "host": _look_up(source, sources.hosts),
        "file": _look_up(source, sources.files),
        "project": pl.coalesce(_look_up(pl.col("cwd"), sources.repositories), project),
    }


def _look_up(key: pl.Expr, values: Mapping[int, str | None] | Mapping[str, str]) -> pl.Expr:
    if not values:
        return pl.lit(None, dtype=pl.String)
    return key.replace_strict(
        pl.Series(list(values)),
        pl.Series(list(values.values()), dtype=pl.String),
        default=None,
        return_dtype=pl.String,
    )
