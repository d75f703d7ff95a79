"""Write the fact tables as files, for DuckDB, Spark or a spreadsheet."""

import os
from pathlib import Path

import polars as pl

from plantrack.core.base.errors import PlanTrackError
from plantrack.transcripts.facts import Facts
from plantrack.transcripts.schema import TABLES

# A spreadsheet runs a cell that starts with one of these, even after blanks or in full width.
_FORMULA = r"^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])"
_CONTROLS = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]"


def write(facts: Facts, folder: Path, format: str) -> dict[str, tuple[Path, int]]:
    """Write each table to a file that only its owner can read. Returns each table's path and number
    of rows."""
    written = {}
    for table in TABLES:
        rows = facts.table(table).sort("file", "line", "id")
        path = folder / f"{table}.{format}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                if format == "csv":
                    _inert(rows).sink_csv(
                        file, datetime_format="%Y-%m-%dT%H:%M:%S%.6fZ", quote_style="non_numeric"
                    )
                else:
                    rows.sink_parquet(file)
        except OSError as error:
            raise PlanTrackError(
                f"Cannot write {path}: {error.strerror or error}.",
                "Give a folder that you can write to.",
            ) from error
        written[table] = (path, facts.table(table).select(pl.len()).collect().item())
    return written


def _inert(rows: pl.LazyFrame) -> pl.LazyFrame:
    text = pl.col(pl.String).str.replace_all(_CONTROLS, "")
    return rows.with_columns(text.str.replace(_FORMULA, "'$0"))
