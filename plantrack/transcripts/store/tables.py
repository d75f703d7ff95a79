"""From stored rows to the tables of `schema`: each thing once, placed and priced."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from plantrack.transcripts.prices import Prices
from plantrack.transcripts.rows import VOID
from plantrack.transcripts.schema import TABLES
from plantrack.transcripts.store import segments
from plantrack.transcripts.store.index import Beaten, Store


@dataclass(frozen=True)
class Sources:
    """What is known of each live source, by its number."""

    files: Mapping[int, str]
    hosts: Mapping[int, str]
    projects: Mapping[int, str | None]  # that of the folder where the file's session started
    repositories: Mapping[str, str]  # by folder, for a session that moves into one
    scripted: Mapping[int, bool]  # where a file's later lines overrule its rows

    @cached_property
    def columns(self) -> dict[str, pl.Expr]:
        """What a stored row takes from its file."""
        source = pl.col("source")
        project = _look_up(source, self.projects)
        scripted = pl.col("scripted")
        if self.scripted:
            scripted = source.replace_strict(dict(self.scripted), default=scripted)
        return {
            "scripted": scripted,
            "host": _look_up(source, self.hosts),
            "file": _look_up(source, self.files),
            "project": pl.coalesce(_look_up(pl.col("cwd"), self.repositories), project),
        }


def build(
    store: Store, table: str, beaten: Beaten, sources: Sources, prices: Prices
) -> pl.LazyFrame:
    rows = segments.scan(store, table)
    if beaten.rows.get(table):
        lost = pl.Series(beaten.rows[table], dtype=pl.get_index_type()).implode()
        rows = rows.with_row_index("row").filter(~pl.col("row").is_in(lost))
    if table == "prompts":
        rows = rows.filter(pl.col("kind") != VOID)
    if table == "turns":
        rows = rows.with_columns(**prices.columns(beaten.models))
    return rows.with_columns(**sources.columns).select(list(TABLES[table]))


def _look_up(key: pl.Expr, values: Mapping[int, str | None] | Mapping[str, str]) -> pl.Expr:
    if not values:
        return pl.lit(None, dtype=pl.String)
    return key.replace_strict(
        pl.Series(list(values)),
        pl.Series(list(values.values()), dtype=pl.String),
        default=None,
        return_dtype=pl.String,
    )
