"""Sessions in a host's SQLite database. Each counts as a file of its own, named `DATABASE#ID`."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from plantrack.transcripts.readers import READERS
from plantrack.transcripts.readers.base import Database

_HEADER = b"SQLite format 3\0"


def is_database(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return file.read(len(_HEADER)) == _HEADER
    except OSError:
        return False


def split(path: str) -> tuple[str, str] | None:
    """The database and the session's id, if the path names a session in one."""
    database, _, session = path.rpartition("#")
    return (database, session) if database and os.path.isfile(database) else None


def exists(path: str) -> bool:
    """Whether a transcript's file, or the database that held it, is still there."""
    return os.path.exists(path) or split(path) is not None


def sessions(path: str) -> dict[str, tuple[str, int, int]]:
    """Each session's host, number of rows and last change in milliseconds, by its `DATABASE#ID`."""
    found: dict[str, tuple[str, int, int]] = {}
    with _opened(path) as (connection, host, database):
        for session, rows, changed in database.changes(connection):
            _, known, latest = found.get(key := f"{path}#{session}", (host, 0, 0))
            found[key] = host, known + rows, max(latest, changed if isinstance(changed, int) else 0)
    return found


def family(path: str, session: str) -> list[str]:
    """The paths of a session and of its subagents."""
    with _opened(path) as (connection, _, database):
        return [f"{path}#{one}" for one in {session, *database.subagents(connection, session)}]


def lines(path: str, session: str) -> bytes:
    """A session's records, one a line."""
    with _opened(path) as (connection, _, database):
        records = database.records(connection, session)
        return "".join(record.replace("\n", " ") + "\n" for record in records).encode()


@contextmanager
def _opened(path: str) -> Iterator[tuple[sqlite3.Connection, str, Database]]:
    """Open a database read-only, in one transaction. Yields the connection, the host and its
    queries, or raises OSError."""
    # Without a `-wal` file the database is not in use, and a normal reader would create one.
    is_in_use = os.path.exists(f"{os.path.realpath(path)}-wal")
    address = f"{Path(path).as_uri()}?{'mode=ro' if is_in_use else 'immutable=1'}"
    try:
        with closing(sqlite3.connect(address, uri=True)) as connection:
            connection.text_factory = lambda data: data.decode(errors="replace")
            connection.execute("BEGIN")
            for host, reader in READERS.items():
                if reader.database and reader.database.recognises(connection):
                    yield connection, host, reader.database
                    return
    except sqlite3.Error as error:
        raise OSError(0, str(error)) from error
    raise OSError(0, "a database of no known host")
