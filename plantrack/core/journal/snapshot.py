"""A disposable copy of the state, so that a command replays only the latest events.

It is data, never code: a checksum, a line of JSON, the uids that were applied, then the parts
of each table.
"""

from __future__ import annotations

import json
from itertools import accumulate
from typing import Any
from zlib import adler32

from ..base import files
from ..checkout.repo import Repo
from ..model.state import State
from ..version import VERSION


def _path(repo: Repo) -> str:
    # The package and the vendored engine may differ in version, and so in what they replay.
    return repo.in_local("cache", f"state-{VERSION}")


def save(repo: Repo, state: State, read: dict[str, Any], uids: str) -> None:
    dumps = {name: table.dump() for name, table in state.tables.items()}
    parts = [uids.encode(), *(part for _, own in dumps.values() for part in own)]
    header = {
        # Identifies the folder, so that a snapshot that was committed or moved is not used.
        "home": [repo.local, files.stamp(repo.local)[2:]],
        "read": read,
        "scalars": {name: getattr(state, name) for name in State.SCALARS},
        "tables": {name: dump[0] for name, dump in dumps.items()},
        "sizes": [len(part) for part in parts],
    }
    body = b"".join([json.dumps(header).encode(), b"\n", *parts])
    files.save_cache(_path(repo), b"%08x" % adler32(body) + body)


def load(repo: Repo) -> tuple[State, dict[str, Any], str] | None:
    """Read the snapshot: the state, how much of each source it covers, and the uids applied. None
    if it is missing or unusable."""
    try:
        data = files.read_bytes(_path(repo))
        if data[:8] != b"%08x" % adler32(memoryview(data)[8:]):
            return None
        start = data.index(b"\n") + 1
        header, state = json.loads(data[8:start]), State()
        if header["home"] != [repo.local, files.stamp(repo.local)[2:]]:
            return None
        for name in State.SCALARS:
            setattr(state, name, header["scalars"][name])
        edges = list(accumulate(header["sizes"], initial=start))
        uids, *parts = (memoryview(data)[begin:end] for begin, end in zip(edges, edges[1:]))
        for at, (name, table) in enumerate(state.tables.items()):
            table.restore(header["tables"][name], parts[at * 5 : at * 5 + 5])
        return state, header["read"], str(uids, "ascii")
    except (OSError, ValueError, LookupError, TypeError):
        return None
