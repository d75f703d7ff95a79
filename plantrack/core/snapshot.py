"""A disposable copy of the state, so that a command replays only the latest events.

It is data, never code: a checksum, a line of JSON, the uids that were applied, then the lines
of each table.
"""

from __future__ import annotations

import json
from typing import Any
from zlib import adler32

from . import files
from .repo import Repo
from .state import State
from .version import VERSION


def _path(repo: Repo) -> str:
    # The package and the vendored engine may differ in version, and so in what they replay.
    return repo.in_local("cache", f"state-{VERSION}")


def save(repo: Repo, state: State, read: dict[str, Any], uids: str) -> None:
    dumps = {name: table.dump() for name, table in state.tables.items()}
    header = {
        # A copy that was committed, or moved with its folder, describes other files.
        "home": [repo.local, files.stamp(repo.local)[2:]],
        "read": read,
        "scalars": {name: getattr(state, name) for name in State.SCALARS},
        "tables": {name: dump[0] for name, dump in dumps.items()},
    }
    lines = [json.dumps(header).encode(), uids.encode()]
    for _, rows in dumps.values():
        lines += rows
    body = b"\n" + b"\n".join(lines)
    files.save_cache(_path(repo), b"%08x" % adler32(body) + body)


def load(repo: Repo) -> tuple[State, dict[str, Any], str] | None:
    """The state, how far it goes into each source, and the uids in it. None when unusable."""
    try:
        data = files.read_bytes(_path(repo))
        if data[:8] != b"%08x" % adler32(memoryview(data)[8:]):
            return None
        lines = data.split(b"\n")
        header, state, at = json.loads(lines[1]), State(), 3
        if header["home"] != [repo.local, files.stamp(repo.local)[2:]]:
            return None
        for name in State.SCALARS:
            setattr(state, name, header["scalars"][name])
        for name, table in state.tables.items():
            length = 3 + header["tables"][name]["rows"]
            table.restore(header["tables"][name], lines[at : at + length])
            at += length
        return state, header["read"], lines[2].decode()
    except (OSError, ValueError, LookupError, TypeError):
        return None
