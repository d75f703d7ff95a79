"""Pack a worker's rows into columns for the store, the form that polars reads fastest."""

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
    runs: list[tuple[Any, ...]]  # each: the file's index, the STEADY values, the row count
    values: dict[str, Sequence[Any]]  # times are microseconds since 1970


def pack(files: Sequence[Sequence[Row]]) -> bytes:
    """Encode one table's rows from several files as `Columns`. They are packed together because
    most files give few rows."""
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
