"""Rows on their way from a worker to the store: column by column, which polars takes fastest."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import groupby
from operator import attrgetter
from typing import Any

import msgspec

from plantrack.transcripts.rows import EPOCH, Call, Load, Mark, Prompt, Turn

# These seldom change from one row to the next, so they travel once for each run of rows.
STEADY = ("session", "cwd", "agent", "agent_type", "scripted", "branch", "skill")
_MICROSECOND = timedelta(microseconds=1)


class Columns(msgspec.Struct, array_like=True, gc=False):
    runs: list[tuple[Any, ...]]  # the steady values, then how many rows have them
    values: dict[str, Sequence[Any]]  # times are microseconds since 1970


def pack(rows: Sequence[Prompt | Turn | Call | Mark | Load]) -> bytes:
    transposed = zip(*map(msgspec.structs.astuple, rows), strict=True)
    values: dict[str, Sequence[Any]] = dict(zip(rows[0].__struct_fields__, transposed, strict=True))
    places = values.pop("at")
    values["line"] = [at.line for at in places]
    values["ts"] = _microseconds([at.ts for at in places])
    if "result_ts" in values:
        values["result_ts"] = _microseconds(values["result_ts"])
    runs = [(*run, len(list(same))) for run, same in groupby(map(attrgetter(*STEADY), places))]
    return msgspec.msgpack.encode(Columns(runs, values))


def _microseconds(moments: Sequence[datetime | None]) -> list[int | None]:
    return [None if moment is None else (moment - EPOCH) // _MICROSECOND for moment in moments]


unpack = msgspec.msgpack.Decoder(Columns).decode
