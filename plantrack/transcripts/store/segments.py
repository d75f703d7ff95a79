"""Write rows as Parquet segments, merge those, and read them back."""

import io
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import polars as pl

from plantrack.transcripts.scan import columns
from plantrack.transcripts.schema import TABLES, TIME, Columns
from plantrack.transcripts.store.index import Segment, Store

# The index knows these for a whole file, or they are worked out when facts are loaded.
_DERIVED = {"host", "file", "project", "cost_usd", "output_usd", "cached_rate"}
_EXTRA: dict[str, Columns] = {"turns": dict.fromkeys(("fast", "mirror", "us_only"), pl.Boolean())}

STORED: dict[str, Columns] = {
    table: {"source": pl.Int64()}
    | {name: kind for name, kind in public.items() if name not in _DERIVED}
    | _EXTRA.get(table, {})
    for table, public in TABLES.items()
}

_SMALL_ROWS = 20_000
_SMALL_SEGMENTS = 10


def write(store: Store, table: str, pieces: Sequence[tuple[list[int], bytes]]) -> None:
    """Add one segment. A piece is some sources' numbers, and their rows as `columns` packs them."""
    kinds = STORED[table]
    runs: list[tuple[Any, ...]] = []
    values: dict[str, list[Any]] = defaultdict(list)
    for numbers, packed in pieces:
        piece = columns.unpack(packed)
        runs += [(numbers[file], *run) for file, *run in piece.runs]
        for name, column in piece.values.items():
            values[name] += column
    schema = {name: kinds[name] for name in ("source", *columns.STEADY)} | {"rows": pl.UInt32()}
    steady = pl.DataFrame(runs, schema, orient="row")
    steady = steady.select(pl.all().gather(pl.int_range(pl.len()).repeat_by("rows").explode()))
    frame = steady.with_columns(
        pl.Series(name, column, pl.Int64 if kinds[name] == TIME else kinds[name]).cast(kinds[name])
        for name, column in values.items()
    )
    _add(store, table, frame.select(list(kinds)))


def _add(store: Store, table: str, frame: pl.DataFrame) -> None:
    if frame.height:
        parquet = io.BytesIO()
        frame.write_parquet(parquet, compression="lz4", statistics=False)
        store.add(table, parquet.getvalue(), frame.height)


def scan(store: Store, table: str, some: Sequence[Segment] | None = None) -> pl.LazyFrame:
    """The table's rows in the order in which they were written, dead ones included."""
    chosen = store.index.segments.get(table, []) if some is None else some
    if not chosen:
        return pl.LazyFrame(schema=STORED[table])
    files = [store.read(segment) for segment in chosen]
    # Releases differ in their columns.
    return pl.scan_parquet(
        files, schema=STORED[table], missing_columns="insert", extra_columns="ignore"
    )


def merge_small(store: Store) -> None:
    """Merge each table's newest small segments once there are many, since every run adds one."""
    for table, segments in store.index.segments.items():
        small = 0
        while small < len(segments) and segments[-small - 1].rows < _SMALL_ROWS:
            small += 1
        if small >= _SMALL_SEGMENTS:
            frame = scan(store, table, segments[-small:]).filter(_alive(store)).collect()
            del segments[-small:]
            _add(store, table, frame)


def delete(store: Store, table: str, unwanted: pl.Expr) -> set[int]:
    """Write the table again without these rows, or dead ones. Returns the sources that remain."""
    return rewrite(store, table, lambda rows: rows.remove(unwanted))


def rewrite(store: Store, table: str, change: Callable[[pl.DataFrame], pl.DataFrame]) -> set[int]:
    """Write the table's live rows again, changed. Returns the sources that remain."""
    kept: set[int] = set()
    for segment in store.index.segments.pop(table, []):
        frame = change(scan(store, table, [segment]).filter(_alive(store)).collect())
        kept.update(frame["source"].unique())
        _add(store, table, frame)
    return kept


def _alive(store: Store) -> pl.Expr:
    return pl.col("source").is_in([source.number for source in store.index.sources.values()])
