"""OpenCode's SQLite database, from which each session is read in the form of its export.

The database also holds credentials, so no query names any table but those in `TABLES`.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from plantrack.transcripts.readers.base import Database

# 2.x copies the sessions of 1.x into its own tables, under the same ids, and leaves the old ones.
_SESSIONS = ("session", "session_v2")
_CONTENTS = ("message", "part", "session_message")
TABLES = (*_SESSIONS, *_CONTENTS)
_COLUMNS = "id, parent_id, directory, title, version, permission, time_created"
_DEEPEST = 20  # the most levels of nested subagents that are followed


class OpenCodeDatabase(Database):
    def recognises(self, connection: sqlite3.Connection) -> bool:
        return bool(_present(connection, _SESSIONS) and _present(connection, _CONTENTS))

    def changes(self, connection: sqlite3.Connection) -> Iterator[tuple[str, int, int]]:
        """Yield each session's id, row count and last change, for every table. The session's own
        row is not enough, since its parts go on changing."""
        for table in _present(connection, TABLES):
            key = "id" if table in _SESSIONS else "session_id"
            yield from connection.execute(
                f"SELECT {key}, count(*), max(time_updated) FROM {table} GROUP BY {key}"
            )

    def records(self, connection: sqlite3.Connection, session: str) -> Iterator[str]:
        info = main = _info(connection, session)
        for _ in range(_DEEPEST):
            if not main.get("parentID") or not (parent := _info(connection, main["parentID"])):
                break
            info["parentID"], main = parent["id"], parent
        yield json.dumps({"info": info | {"permission": main.get("permission")}, "messages": []})
        yield from _messages(connection, session)

    def subagents(self, connection: sqlite3.Connection, session: str) -> set[str]:
        return {
            child
            for table in _present(connection, _SESSIONS)
            for (child,) in connection.execute(
                f"WITH RECURSIVE below(id) AS (SELECT id FROM {table} WHERE parent_id = ? "
                f"UNION SELECT s.id FROM {table} s JOIN below ON s.parent_id = below.id) "
                "SELECT id FROM below",
                [session],
            )
        }


def _present(connection: sqlite3.Connection, tables: tuple[str, ...]) -> list[str]:
    names = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    return [table for table in tables if table in names]


def _info(connection: sqlite3.Connection, session: str) -> dict[str, Any]:
    info: dict[str, Any] = {}
    for table in _present(connection, _SESSIONS):
        for row in connection.execute(f"SELECT {_COLUMNS} FROM {table} WHERE id = ?", [session]):
            names = ("id", "parentID", "directory", "title", "version", "permission")
            info |= {name: str(value) for name, value in zip(names, row, strict=False) if value}
            info["time"] = {"created": row[-1]}
    return info


def _messages(connection: sqlite3.Connection, session: str) -> Iterator[str]:
    """Yield a session's messages as JSON: those of 1.x, then those that 2.x added. The stored JSON
    is not decoded."""

    def rows(table: str, columns: str, order: str) -> list[Any]:
        query = f"SELECT {columns}, data FROM {table} WHERE session_id = ? ORDER BY {order}"
        found = connection.execute(query, [session]) if _present(connection, (table,)) else ()
        return list(found)

    parts = defaultdict(list)
    for message, data in rows("part", "message_id", "id"):
        parts[message].append(str(data))
    old = {
        id: f'{{"info":{data},"parts":[{",".join(parts[id])}]}}'
        for id, data in rows("message", "id", "time_created, id")
    }
    yield from old.values()
    for id, kind, data in rows("session_message", "id, type", "seq"):
        if id not in old:
            yield f'{str(data).rstrip().removesuffix("}")},"type":{json.dumps(str(kind))}}}'
