"""The index: one SQLite file for each checkout, refreshed for the files that changed."""

import hashlib
import os
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec

from plantrack.codemap import languages, updating
from plantrack.codemap.updating import Changes, Progress
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.checkout.repo import Repo, make_ignored
from plantrack.core.recall import map_lookup

SCHEMA = """
CREATE TABLE meta (basis TEXT);
CREATE TABLE files (
    path TEXT PRIMARY KEY, stamp TEXT, digest TEXT, skipped TEXT, shape TEXT
) WITHOUT ROWID;
CREATE TABLE parsed (path TEXT PRIMARY KEY, outline BLOB, calls BLOB, words TEXT);
CREATE TABLE definitions (
    path TEXT, name TEXT, qualified TEXT, kind TEXT, line INT, signature TEXT
);
CREATE INDEX definitions_by_path ON definitions (path);
CREATE INDEX definitions_by_name ON definitions (name COLLATE NOCASE);
CREATE TABLE links (path TEXT, line INT, caller TEXT, target_path TEXT, target TEXT, certainty INT);
CREATE INDEX links_by_path ON links (path);
CREATE INDEX links_by_target ON links (target_path, target);
CREATE TABLE depends (path TEXT, target_path TEXT, calls INT, PRIMARY KEY (path, target_path))
    WITHOUT ROWID;
CREATE INDEX depends_by_target ON depends (target_path);
CREATE TABLE terms (term TEXT, path TEXT, weight INT, PRIMARY KEY (term, path)) WITHOUT ROWID;
CREATE INDEX terms_by_path ON terms (path);
CREATE TABLE IF NOT EXISTS summaries (path TEXT PRIMARY KEY, shape TEXT, text TEXT);
"""
_REBUILT = ("meta", "files", "parsed", "definitions", "links", "depends", "terms")
# Other people's code, and PlanTrack's own copy of its engine.
_LEFT_OUT = ("/node_modules/", "/vendor/", "/.claude/hooks/", "/.plantrack/", "/site-packages/")
_WAIT_SECONDS = 300
# A file written this recently could be written again without its time moving.
_SETTLED_NS = 100_000_000


@contextmanager
def fresh(repo: Repo, progress: Progress = lambda count: None) -> Iterator[sqlite3.Connection]:
    """Bring the index up to date with the work tree, uncommitted changes included, and yield it."""
    require_extra()
    path = map_lookup.index_path(repo)
    try:
        make_ignored(repo.local)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        try:
            database = _refreshed(repo, path, progress)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname not in ("SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_ERROR"):
                raise
            os.unlink(path)
            database = _refreshed(repo, path, progress)
        with closing(database):
            yield database
    except (OSError, sqlite3.Error) as error:
        raise PlanTrackError(
            f"Cannot use the code map in {path}: {error}.",
            "Check that folder's free space and permissions. The file is only a cache.",
        ) from error


def require_extra() -> None:
    if not (find_spec("tree_sitter") and find_spec("tree_sitter_language_pack")):
        raise PlanTrackError(
            "The code map needs the extra `map`, which is not installed.",
            "Install PlanTrack again with it, from the same source: "
            "uv tool install --force 'plantrack[map] @ SOURCE'",
        )


def _refreshed(repo: Repo, path: str, progress: Progress) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)
    try:
        basis = _basis()
        if not _is_built(database, basis) or changes(repo, database) != Changes({}, []):
            # Readers, hooks among them, go on with the old index until this commits.
            database.execute("PRAGMA cache_spill = OFF")
            database.execute("BEGIN IMMEDIATE")
            if not _is_built(database, basis):
                _create(database, basis)
            updating.apply(repo, database, changes(repo, database), progress)
            database.execute("COMMIT")
    except BaseException:
        database.close()
        raise
    return database


def _basis() -> str:
    """A hash of the code and the queries that build an index. When it changes, the index is
    rebuilt."""
    stamps = [
        (entry.name, entry.stat().st_size, entry.stat().st_mtime_ns)
        for folder in (languages.FOLDER, languages.FOLDER / "queries")
        for entry in os.scandir(folder)
        if entry.is_file()
    ]
    return hashlib.sha256(repr(sorted(stamps)).encode()).hexdigest()


def _is_built(database: sqlite3.Connection, basis: str) -> bool:
    if database.execute("PRAGMA user_version").fetchone() != (map_lookup.FORMAT,):
        return False
    return bool(database.execute("SELECT basis FROM meta").fetchone() == (basis,))


def _create(database: sqlite3.Connection, basis: str) -> None:
    """Make the index's tables afresh. The model's summaries were paid for, and are kept."""
    for table in _REBUILT:
        database.execute(f"DROP TABLE IF EXISTS {table}")
    for statement in SCHEMA.split(";"):
        database.execute(statement)
    database.execute("INSERT INTO meta VALUES (?)", (basis,))
    database.execute(f"PRAGMA user_version = {map_lookup.FORMAT}")


def changes(repo: Repo, database: sqlite3.Connection) -> Changes:
    known = dict(database.execute("SELECT path, stamp FROM files"))
    root, recent = repo.root + "/", time.time_ns() - _SETTLED_NS
    stamps = {}
    for path in _source_files(repo):
        try:
            status = os.lstat(root + path)
        except OSError:
            continue
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        if known.pop(path, None) != stamp:
            stamps[path] = "" if status.st_ctime_ns > recent else stamp
    return Changes(stamps, list(known))


def _source_files(repo: Repo) -> list[str]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    try:
        listed = subprocess.run(
            command, cwd=repo.root, stdin=subprocess.DEVNULL, capture_output=True, check=True
        )
    except (OSError, subprocess.CalledProcessError) as error:
        raise PlanTrackError(
            f"git cannot list the files of {repo.root}.",
            "The code map needs git, and a git repository in which `git ls-files` works.",
        ) from error
    manifests = (f"{one.manifest}" for one in languages.by_name().values() if one.manifest)
    endings = (*languages.by_extension(), *manifests)
    # A name that is not UTF-8 becomes that of no file, and is passed over.
    names = listed.stdout.decode(errors="replace")
    paths = [path for path in dict.fromkeys(names.split("\0")) if path.endswith(endings)]
    for folder in _LEFT_OUT:
        if folder[1:] in names:
            paths = [path for path in paths if folder not in f"/{path}"]
    return paths
