"""Questions to the index, answered as the documents that `--json` prints."""

import sqlite3
from collections import Counter
from typing import Any

from plantrack.codemap import languages
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line
from plantrack.core.checkout.repo import Repo
from plantrack.core.recall import map_lookup

SCHEMA = 1
_CERTAINTY = {
    map_lookup.CERTAIN: "certain",
    map_lookup.LIKELY: "likely",
    map_lookup.POSSIBLE: "possible",
}
_DEFINITIONS = "SELECT qualified, kind, path, line, signature FROM definitions"
_KEYS = ("name", "kind", "file", "line", "signature")


def overview(database: sqlite3.Connection) -> Json:
    files = database.execute("SELECT path, skipped FROM files ORDER BY path").fetchall()
    read = Counter(
        one.name for path, skipped in files if (one := languages.of(path)) and not skipped
    )

    def count(rows: str) -> int:
        return int(database.execute(f"SELECT count(*) FROM {rows}").fetchone()[0])

    return {
        "schema": SCHEMA,
        "files": read.total(),
        "languages": dict(read.most_common()),
        "definitions": count("definitions"),
        "calls": count(f"links WHERE certainty >= {map_lookup.LIKELY}"),
        "summaries": count("summaries"),
        "skipped": [{"file": path, "reason": reason} for path, reason in files if reason],
    }


def find(database: sqlite3.Connection, query: str, limit: int) -> Json:
    """Definitions whose name holds every word, the closest first; then files about those words."""
    words = _text(query).lower().replace("::", ".").split()
    if not words:
        raise PlanTrackError("There is nothing to look for.", "Give a name, or a few words.", 2)
    condition = " AND ".join(["instr(lower(qualified), ?) + instr(qualified, ?)"] * len(words))
    cased = _text(query).replace("::", ".").split()
    values = [word for pair in zip(words, cased, strict=True) for word in pair]
    rows = database.execute(f"{_DEFINITIONS} WHERE {condition}", values).fetchall()

    def distance(row: tuple[Any, ...]) -> tuple[Any, ...]:
        name = row[0].rpartition(".")[2].lower()
        own = name in words or row[0].lower() in words
        return not own, not all(word in name for word in words), len(name), row[2], row[3]

    found = [dict(zip(_KEYS, row, strict=True)) for row in sorted(rows, key=distance)[:limit]]
    shown = {one["file"] for one in found}
    files = [
        {"file": path, "summary": map_lookup.summary(database, path) or None}
        for path in map_lookup.files_about(database, _text(query), limit, least=2 if found else 1)
        if path not in shown
    ]
    return {"schema": SCHEMA, "definitions": found, "total": len(rows), "files": files[:5]}


def callers(database: sqlite3.Connection, repo: Repo, symbol: str) -> Json:
    """The definitions of a symbol, each with its callers. `symbol` is NAME or CLASS.NAME, perhaps
    after `FILE:`."""
    file, _, name = _text(symbol).replace("::", ".").rpartition(":")
    path = _indexed(database, repo, file) if file else None
    rows = database.execute(
        f"{_DEFINITIONS} WHERE (name = ?1 OR qualified = ?1) AND path = coalesce(?2, path) "
        "AND kind != 'constructor' ORDER BY path, line",
        (name.removesuffix("()"), path),
    )
    # Overloads share their callers.
    definitions = {(row[2], row[0]): dict(zip(_KEYS, row, strict=True)) for row in rows}
    if not definitions:
        raise PlanTrackError(
            f"The code map has no definition of {one_line(symbol)}.",
            "`plantrack map find WORD` looks for parts of names.",
        )
    for (path, qualified), definition in definitions.items():
        links = database.execute(
            "SELECT path, line, caller, max(certainty) FROM links "
            "WHERE target_path = ? AND target = ? GROUP BY path, line ORDER BY path, line",
            (path, qualified),
        )
        definition["callers"] = [
            {"file": file, "line": line, "caller": caller or None, "certainty": _CERTAINTY[level]}
            for file, line, caller, level in links
        ]
    return {"schema": SCHEMA, "definitions": list(definitions.values())}


def impact(database: sqlite3.Connection, repo: Repo, file: str, depth: int) -> Json:
    """The files that import or call this one, then those that use them, up to `depth` steps."""
    path = _indexed(database, repo, file)
    found: dict[str, Json] = {}
    frontier = [path]
    for step in range(1, depth + 1):
        reached = {
            user: {"file": user, "depth": step, "through": used, "uses": uses}
            for used in reversed(frontier)
            for user, uses in map_lookup.dependents(database, used)
            if user != path and user not in found
        }
        found |= reached
        frontier = list(reached)
    summary = map_lookup.summary(database, path) or None
    return {"schema": SCHEMA, "file": path, "summary": summary, "dependents": list(found.values())}


def _indexed(database: sqlite3.Connection, repo: Repo, file: str) -> str:
    """The path under which the index holds a file that was given from here or from the repository's
    root. Raises an error if it is not in the map."""
    for path in (repo.relative(_text(file)), _text(file)):
        row = database.execute("SELECT skipped FROM files WHERE path = ?", (path,)).fetchone()
        if row and row[0]:
            raise PlanTrackError(f"{one_line(file)} is left out of the code map: {row[0]}.")
        if row and path:
            return path
    raise PlanTrackError(
        f"{one_line(file)} is not in the code map.",
        "It holds this repository's source files that git does not ignore, in: "
        f"{', '.join(languages.by_name())}.",
    )


def _text(argument: str) -> str:
    return argument.encode(errors="replace").decode().replace("\0", "")
