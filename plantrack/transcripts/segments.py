"""Write rows as Parquet segments, merge those, and read them back."""

import io
from collections.abc import Sequence

import polars as pl

from plantrack.transcripts.rows import At
from plantrack.transcripts.schema import TABLES, TIME, Columns
from plantrack.transcripts.store import Segment, Store

# The index knows these for a whole file, or they are worked out when facts are loaded.
_DERIVED = {"host", "file", "project", "cost_usd"}
_EXTRA: dict[str, Columns] = {"turns": {"fast": pl.Boolean(), "mirror": pl.Boolean()}}
_ZERO_WHEN_ABSENT = {"input", "output", "cache_read", "cache_write", "cache_write_1h"}

STORED: dict[str, Columns] = {
    table: {"source": pl.Int64()}
    | {name: kind for name, kind in columns.items() if name not in _DERIVED}
    | _EXTRA.get(table, {})
    for table, columns in TABLES.items()
}

_SMALL_ROWS = 20_000
_SMALL_SEGMENTS = 6


def write(store: Store, table: str, pieces: Sequence[tuple[int, bytes, int]]) -> None:
    """Add one segment. A piece is a source's number, its rows as JSON lines, and their count."""
    columns = {name: kind for name, kind in STORED[table].items() if name != "source"}
    plain = {name: pl.String() if kind == TIME else kind for name, kind in columns.items()}
    at = pl.Struct({name: plain.pop(name) for name in At.__struct_fields__})
    frame = pl.read_ndjson(b"".join(piece[1] for piece in pieces), schema={"at": at, **plain})
    runs = pl.DataFrame({"source": [one[0] for one in pieces], "rows": [one[2] for one in pieces]})
    sources = runs.select(pl.col("source").repeat_by("rows").explode()).to_series()
    frame = frame.unnest("at").select(
        sources.alias("source"), *(_completed(name, kind) for name, kind in columns.items())
    )
    _add(store, table, frame)


def _completed(name: str, kind: pl.DataType) -> pl.Expr:
    """Rows leave out their default values."""
    column = pl.col(name)
    if kind == TIME:
        return column.str.to_datetime("%Y-%m-%dT%H:%M:%S%.f%#z", time_unit="us", cache=False)
    if name in _ZERO_WHEN_ABSENT:
        return column.fill_null(0)
    if name == "text":
        return column.fill_null("")
    return column.fill_null(False) if kind == pl.Boolean() else column


def _add(store: Store, table: str, frame: pl.DataFrame) -> None:
    if frame.height:
        parquet = io.BytesIO()
        frame.write_parquet(parquet, compression="zstd", compression_level=1, statistics=False)
        store.add(table, parquet.getvalue(), frame.height)


def scan(store: Store, table: str, some: Sequence[Segment] | None = None) -> pl.LazyFrame:
    """The table's rows in the order in which they were written, dead ones included."""
    chosen = store.index.segments.get(table, []) if some is None else some
    if not chosen:
        return pl.LazyFrame(schema=STORED[table])
    files = [store.read(segment) for segment in chosen]
    # A later release may add a column that older segments lack.
    return pl.scan_parquet(files, schema=STORED[table], missing_columns="insert")


def merge_small(store: Store) -> None:
    """Each run adds a few rows: merge the newest segments before they are many."""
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
    kept: set[int] = set()
    store.index.beaten = None
    for segment in store.index.segments.pop(table, []):
        frame = scan(store, table, [segment]).filter(_alive(store)).collect()
        frame = frame.remove(unwanted)
        kept.update(frame["source"].unique())
        _add(store, table, frame)
    return kept


def _alive(store: Store) -> pl.Expr:
    return pl.col("source").is_in([source.number for source in store.index.sources.values()])
