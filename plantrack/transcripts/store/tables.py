"""From stored rows to the tables of `schema`: each thing once, placed and priced."""

from collections.abc import Mapping

import polars as pl

from plantrack.transcripts.prices import Prices
from plantrack.transcripts.rows import VOID
from plantrack.transcripts.schema import TABLES
from plantrack.transcripts.store import duplicates, segments
from plantrack.transcripts.store.index import Store
from plantrack.transcripts.store.sources import Sources


def build(
    store: Store, sources: Sources, prices: Prices, host: str | None
) -> dict[str, pl.LazyFrame]:
    """Every table, with the rows of one host or of all."""
    placed, tables = of_the_file(sources), {}
    left_out = duplicates.find(store)
    for table, columns in TABLES.items():
        rows = segments.scan(store, table)
        rows = rows.with_row_index("row").filter(~pl.col("row").is_in(left_out[table].implode()))
        if table == "prompts":
            rows = rows.filter(pl.col("kind") != VOID)
        if table == "turns":
            models = rows.select(pl.col("model").unique()).collect()["model"]
            rows = rows.with_columns(**prices.columns(models))
        rows = rows.with_columns(**placed).select(list(columns))
        tables[table] = rows.filter(pl.col("host") == host) if host else rows
    return tables


def of_the_file(sources: Sources) -> dict[str, pl.Expr]:
    """Expressions for the columns that a stored row gets from its file: `scripted`, `host`, `file`
    and `project`."""
    scripted, project = pl.col("scripted"), _by_source(sources.projects, pl.String())
    if sources.scripted:
        scripted = pl.coalesce(_by_source(sources.scripted, pl.Boolean()), scripted)
    if sources.repositories:
        root = pl.col("cwd").replace_strict(dict(sources.repositories), default=None)
        project = pl.coalesce(root, project)
    return {
        "scripted": scripted,
        "host": _by_source(sources.hosts, pl.String()),
        "file": _by_source(sources.files, pl.String()),
        "project": project,
    }


def _by_source(values: Mapping[int, object], kind: pl.DataType) -> pl.Expr:
    """An expression that looks up each row's `source` in `values`. It indexes a list, which is
    faster than a mapping."""
    beyond = max(values, default=0) + 1
    listed = pl.Series(list(map(values.get, range(beyond + 1))), dtype=kind)
    return pl.lit(listed).gather(pl.col("source").clip(upper_bound=beyond))
