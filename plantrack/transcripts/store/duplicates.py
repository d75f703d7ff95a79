"""Find the stored rows that do not count: those of rewritten files, and copies of other rows."""

import polars as pl

from plantrack.transcripts.rows import UNMATCHED
from plantrack.transcripts.schema import TABLES
from plantrack.transcripts.store import segments
from plantrack.transcripts.store.index import Store

# Of the rows that share an id, the one that sorts first stands. Ties go to the first file in path
# order (forks last), its first line, and then the row written last, which may revise another.
_BEST_FIRST: dict[str, list[pl.Expr]] = {
    "turns": [-pl.col("output"), pl.col("mirror")],
    "calls": [pl.col("outcome") == "pending"],
}
_DEAD_ROWS_KEPT = 10_000


def find(store: Store) -> dict[str, pl.Series]:
    """The positions of the rows to leave out, by table. A table with many dead rows is first
    rewritten without them."""
    sources = [source for _, source in sorted(store.index.sources.items())]
    sources.sort(key=lambda source: source.cursor.notes.parent is not None)
    places = pl.DataFrame(
        [(source.number, source.cursor.notes.parent) for source in sources],
        schema={"source": pl.Int64, "parent": pl.String},
        orient="row",
    ).with_row_index("place")
    found = {}
    every = pl.collect_all(_keys(store, table, places) for table in TABLES)
    for table, keys in zip(TABLES, every, strict=True):
        if keys["place"].null_count() > max(_DEAD_ROWS_KEPT, keys.height // 3):
            segments.delete(store, table, pl.col("id").is_null())
            store.commit()
            keys = _keys(store, table, places).collect()
        alive = keys.filter(pl.col("place").is_not_null())
        lost = pl.concat([_repeats(alive, table), _inherited(alive)])
        if table == "turns":
            lost = pl.concat([lost, _needless_mirrors(store, alive)])
        found[table] = pl.concat([keys.filter(pl.col("place").is_null()), lost])["row"]
    return found


def _keys(store: Store, table: str, places: pl.DataFrame) -> pl.LazyFrame:
    ranks = (rank.alias(f"rank{at}") for at, rank in enumerate(_BEST_FIRST.get(table, [])))
    rows = segments.scan(store, table).with_row_index("row")
    keys = rows.select("row", "id", "source", "line", *ranks)
    return keys.join(places.lazy(), on="source", how="left")


def _repeats(keys: pl.DataFrame, table: str) -> pl.DataFrame:
    ranks = [f"rank{at}" for at in range(len(_BEST_FIRST.get(table, [])))]
    order = [*ranks, "place", "line", -pl.col("row").cast(pl.Int64)]
    repeated = keys.filter(pl.col("id").hash().is_duplicated()).sort(order)
    return repeated.filter(~pl.col("id").is_first_distinct())


def _inherited(keys: pl.DataFrame) -> pl.DataFrame:
    """The rows that a forked session copied from its parent: `FORK/KEY` where `PARENT/KEY`
    exists."""
    forks = keys.filter(pl.col("parent").is_not_null())
    if forks.is_empty():
        return forks
    original = pl.col("parent") + pl.col("id").str.extract("(/.*)")
    return forks.filter(original.is_in(keys["id"].implode()))


def _needless_mirrors(store: Store, keys: pl.DataFrame) -> pl.DataFrame:
    """The unmatched copies of a subagent's turns in its parent's file, where the subagent's own
    file was read too and so already counts them."""
    unmatched = keys.filter(pl.col("id").str.starts_with(UNMATCHED))
    if unmatched.is_empty():
        return unmatched
    turns = segments.scan(store, "turns").with_row_index("row")
    alive = turns.filter(pl.col("row").is_in(keys["row"].implode()))
    with_a_file = alive.filter((~pl.col("mirror")).any().over("session", "agent"))
    return unmatched.join(with_a_file.select("row").collect(), on="row", how="semi")
