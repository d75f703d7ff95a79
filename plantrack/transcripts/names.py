"""The names of sessions, where a host keeps them apart from its transcripts.

Renaming a session does not touch its transcript, so these are read when needed, and not stored.
"""

from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec
import polars as pl

from plantrack.transcripts.facts import Facts
from plantrack.transcripts.readers import READERS
from plantrack.transcripts.rows import shorten

_LEVELS = 5  # from sessions/YEAR/MONTH/DAY up to the host's own folder


class _Entry(msgspec.Struct):
    id: str
    thread_name: str


def given(facts: Facts) -> pl.LazyFrame:
    """A mark of the kind `name` for each session that has one, dated by the session's start."""
    hosts = [name for name, reader in READERS.items() if reader.names_file]
    starts = facts.marks.filter(pl.col("kind") == "start", pl.col("host").is_in(hosts))
    read, found = cache(_latest), []
    for host, session, file in starts.select("host", "session", "file").collect().iter_rows():
        for folder in Path(file).parents[:_LEVELS]:
            index = folder / READERS[host].names_file
            if named := read(index).get(session):
                found.append((session, shorten(named[0], 200, 100), str(index), named[1]))
                break
    columns = {"session": pl.String, "text": pl.String, "file": pl.String, "line": pl.Int64}
    names = pl.LazyFrame(found, schema=columns, orient="row").filter(pl.col("text") != "")
    marks = starts.drop("text", "file", "line").join(names, on="session")
    return marks.with_columns(kind=pl.lit("name")).select(starts.collect_schema().names())


def _latest(index: Path) -> dict[str, tuple[str, int]]:
    """Read a host's file of session names: each session's latest name, with its line number."""
    names = {}
    with suppress(OSError), index.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            with suppress(msgspec.DecodeError, RecursionError):
                entry = msgspec.json.decode(line, type=_Entry)
                names[entry.id] = (entry.thread_name.strip(), number)
    return names
