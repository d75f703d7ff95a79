"""Load facts in a test, and look at them."""

import json
from pathlib import Path

import polars as pl

from plantrack.transcripts import Selection, load


def read(*paths):
    return load(Selection(transcripts=tuple(paths)))


def stored(**flags):
    """Every project's facts, through the user's store."""
    return load(Selection(**{"all_projects": True, "default_days": None, **flags}), "all")


def rows(table, *columns):
    """These columns in the order of the files; one column gives plain values."""
    frame = table.sort("file", "line", "id").select(columns).collect()
    return frame.to_series().to_list() if len(columns) == 1 else frame.rows()


def marks(facts, *columns):
    return rows(facts.marks.filter(pl.col("kind") != "start"), *columns)


def everything(facts):
    tables = {name: facts.table(name).sort("id").collect().rows() for name in facts.loaded}
    return tables, facts.report.as_json()


def write_lines(path, records):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))
    return path
