"""Rows on their way from a worker to the store: column by column, which polars takes fastest."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import chain, groupby, islice
from operator import attrgetter
from typing import Any

import msgspec

from plantrack.transcripts.rows import EPOCH, Call, Load, Mark, Prompt, Turn

# These seldom change from one row to the next, so they travel once for each run of rows.
STEADY = ("session", "cwd", "agent", "agent_type", "scripted", "branch", "skill")
_MICROSECOND = timedelta(microseconds=1)


Row = Prompt | Turn | Call | Mark | Load


class Columns(msgspec.Struct, array_like=True, gc=False):
    runs: list[tuple[Any, ...]]  # the place of their file, the steady values, how many rows
    values: dict[str, Sequence[Any]]  # times are microseconds since 1970


def pack(files: Sequence[Sequence[Row]]) -> bytes:
    """The rows that several files gave to one table. Most files give few."""
    rows = list(chain.from_iterable(files))
    transposed = zip(*map(msgspec.structs.astuple, rows), strict=True)
    values: dict[str, Sequence[Any]] = dict(zip(rows[0].__struct_fields__, transposed, strict=True))
    places = values.pop("at")
    values["line"] = [at.line for at in places]
    values["ts"] = _microseconds([at.ts for at in places])
    if "result_ts" in values:
        values["result_ts"] = _microseconds(values["result_ts"])
    steady = map(attrgetter(*STEADY), places)
    runs = [
        (file, *run, len(list(same)))
        for file, own in enumerate(files)
        for run, same in groupby(islice(steady, len(own)))
    ]
    return msgspec.msgpack.encode(Columns(runs, values))


def _microseconds(moments: Sequence[datetime | None]) -> list[int | None]:
    return [None if moment is None else (moment - EPOCH) // _MICROSECOND for moment in moments]


unpack = msgspec.msgpack.Decoder(Columns).decode
