"""Read the files that changed, and link again those that their changes can concern."""

import hashlib
import os
import re
import signal
import sqlite3
import stat
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import msgspec

from plantrack.codemap import languages
from plantrack.codemap.outline import TOP, TYPES, CallSite, Outline
from plantrack.codemap.resolving import Resolver
from plantrack.core.checkout.repo import Repo
from plantrack.core.recall import map_lookup

LARGEST = 1_000_000
_LONGEST_MEAN_LINE = 300
_FILES_FOR_WORKERS = 300
_BY_PATH = ("files", "parsed", "definitions", "links", "depends", "terms")


Progress = Callable[[int], None]  # told how many files are about to be read


class Changes(msgspec.Struct):
    stamps: dict[str, str]  # of the files that are new, or may have changed
    removed: list[str]


class Read(msgspec.Struct):
    digest: str
    skipped: str = ""  # why the file is not in the map
    outline: Outline | None = None  # None when the content is what the index has
    calls: list[CallSite] = []


def apply(repo: Repo, database: sqlite3.Connection, changes: Changes, progress: Progress) -> None:
    digests = dict(database.execute("SELECT path, digest FROM files"))
    progress(len(changes.stamps))
    reads = _read_all(repo.root, {path: digests.get(path, "") for path in changes.stamps})
    changed: dict[str, Outline] = {}
    before: dict[str, Outline] = {}
    for (path, stamp), read in zip(changes.stamps.items(), reads, strict=True):
        if read.outline is None:
            database.execute("UPDATE files SET stamp = ? WHERE path = ?", (stamp, path))
            continue
        before |= _outlines(database, path)
        changed[path] = read.outline
        _store(database, path, stamp, read, read.outline)
    for path in changes.removed:
        _remove(database, path)
        database.execute("DELETE FROM summaries WHERE path = ?", (path,))
    if changed or changes.removed:
        local = not changes.removed and before.keys() == changed.keys()
        _link(database, _concerned(database, before, changed) if local else None)


def _read_all(root: str, digests: dict[str, str]) -> Iterator[Read]:
    read = partial(_read, root)
    if len(digests) < _FILES_FOR_WORKERS or os.cpu_count() == 1:
        yield from map(read, digests, digests.values())
        return
    quiet = (signal.SIGINT, signal.SIG_IGN)
    pool = ProcessPoolExecutor(
        min(os.cpu_count() or 1, 8), get_context("spawn"), signal.signal, quiet
    )
    try:
        yield from pool.map(read, digests, digests.values(), chunksize=25)
    finally:
        pool.shutdown(cancel_futures=True)


def _read(root: str, path: str, known: str) -> Read:
    from plantrack.codemap.parsing import parse  # needs the extra `map`

    try:
        status = os.lstat(os.path.join(root, path))
        if not stat.S_ISREG(status.st_mode):
            return Read("", "not a regular file", Outline())
        if status.st_size > LARGEST:
            return Read("", "larger than 1 MB", Outline())
        with open(os.path.join(root, path), "rb") as file:
            code = file.read()
    except OSError:
        return Read("", "unreadable", Outline())
    digest = hashlib.blake2b(code, digest_size=12).hexdigest()
    if digest == known:
        return Read(digest)
    if code.startswith((b"\xff\xfe", b"\xfe\xff")):
        code = code.decode("utf-16", errors="replace").encode()
    if b"\0" in code or len(code) > _LONGEST_MEAN_LINE * (code.count(b"\n") + 10):
        return Read(digest, "binary or minified", Outline())
    if language := languages.of(path):
        return Read(digest, "", *parse(language, code))
    module = re.search(rb"(?m)^(?:module\s+|name\s*=\s*)\"?([^\s\"]+)", code)
    return Read(digest, "", Outline(module=module[1].decode(errors="replace") if module else ""))


def _remove(database: sqlite3.Connection, path: str) -> None:
    for table in _BY_PATH:
        database.execute(f"DELETE FROM {table} WHERE path = ?", (path,))


def _store(
    database: sqlite3.Connection, path: str, stamp: str, read: Read, outline: Outline
) -> None:
    _remove(database, path)
    rows = [
        (path, one.name, outline.qualified(at), one.kind, one.line, one.signature)
        for at, one in enumerate(outline.definitions)
        if one.kind not in ("extension", "closure")
    ]
    # A summary holds for as long as the file defines the same things.
    shape = hashlib.sha256(repr([row[2] for row in rows]).encode()).hexdigest()[:16]
    database.execute(
        "INSERT INTO files VALUES (?, ?, ?, ?, ?)", (path, stamp, read.digest, read.skipped, shape)
    )
    database.execute("DELETE FROM summaries WHERE path = ? AND shape != ?", (path, shape))
    expressions = [*(call.callee for call in read.calls), *(one.value for one in outline.bindings)]
    words = {part.removesuffix("()") for expression in expressions for part in expression}
    words.update(one.name for one in outline.imports)
    blobs = map(msgspec.msgpack.encode, (outline, read.calls))
    database.execute("INSERT INTO parsed VALUES (?, ?, ?, ?)", (path, *blobs, " ".join(words)))
    database.executemany("INSERT INTO definitions VALUES (?, ?, ?, ?, ?, ?)", rows)
    if not read.skipped:
        index_terms(database, path)


def index_terms(database: sqlite3.Connection, path: str) -> None:
    """Store the words by which a search finds this file. Those of its name weigh most."""
    folder, _, name = path.rpartition("/")
    texts = database.execute(
        "SELECT name FROM definitions WHERE path = ?1 "
        "UNION SELECT text FROM summaries WHERE path = ?1",
        (path,),
    )
    weights = dict.fromkeys(map_lookup.terms(" ".join([folder, *(row[0] for row in texts)])), 1)
    weights |= dict.fromkeys(map_lookup.terms(name.rpartition(".")[0]), 2)
    database.execute("DELETE FROM terms WHERE path = ?", (path,))
    rows = [(term, path, weight) for term, weight in weights.items()]
    database.executemany("INSERT INTO terms VALUES (?, ?, ?)", rows)


def _outlines(database: sqlite3.Connection, path: str | None = None) -> dict[str, Outline]:
    query = "SELECT path, outline FROM parsed" + (" WHERE path = ?" if path else "")
    decode = msgspec.msgpack.Decoder(Outline).decode
    return {name: decode(blob) for name, blob in database.execute(query, [path] if path else [])}


def _visible(outline: Outline) -> set[tuple[str, str, str]]:
    """The parts of an outline that other files can depend on, each as (name, owner, details)."""
    definitions = outline.definitions
    found = {("*", "module", outline.module)}
    for at, one in enumerate(definitions):
        name = "*" if one.kind in TYPES else one.name
        if one.kind != "closure":
            found.add((name, outline.qualified(at), repr((one.kind, one.returns, one.bases))))
    for imported in outline.imports:
        found.add(("*" if imported.name == "*" else imported.alias, "import", repr(imported)))
    for binding in outline.bindings:
        if binding.scope == TOP or definitions[binding.scope].kind in TYPES:
            owner = "" if binding.scope == TOP else outline.qualified(binding.scope)
            found.add((binding.name, owner, repr(binding.value)))
    return found


def _concerned(
    database: sqlite3.Connection, before: dict[str, Outline], after: dict[str, Outline]
) -> set[str] | None:
    """The files whose calls must be linked again: the changed ones, and those that use a name whose
    meaning changed. None means all files."""
    names = {one[0] for path in after for one in _visible(before[path]) ^ _visible(after[path])}
    if not names:
        return set(after)
    # A class reaches files that never name it, through what functions return; so does an alias.
    outlines = _outlines(database).values()
    far = {one.name for outline in outlines for one in outline.definitions if one.kind in TYPES}
    far.update(one.name for outline in outlines for one in outline.imports if one.alias != one.name)
    far.update(
        part.removesuffix("()")
        for outline in outlines
        for one in outline.bindings
        if one.scope == TOP or outline.definitions[one.scope].kind in TYPES
        for part in one.value
    )
    if "*" in names or names & far:
        return None
    users = database.execute("SELECT path, words FROM parsed")
    return {path for path, words in users if not names.isdisjoint(words.split())} | set(after)


def _link(database: sqlite3.Connection, paths: Iterable[str] | None) -> None:
    outlines = _outlines(database)
    resolver = Resolver(outlines)
    decode = msgspec.msgpack.Decoder(list[CallSite]).decode
    for path in filter(languages.of, sorted(outlines if paths is None else paths)):
        [blob] = database.execute("SELECT calls FROM parsed WHERE path = ?", (path,)).fetchone()
        links = set(_links(resolver, outlines, path, decode(blob)))
        depends = Counter(dict.fromkeys(resolver.imported_files(path), 0))
        depends.update(link[3] for link in links if link[5] >= map_lookup.LIKELY)
        rows = [(path, target, calls) for target, calls in depends.items() if target != path]
        for table in ("links", "depends"):
            database.execute(f"DELETE FROM {table} WHERE path = ?", (path,))
        database.executemany("INSERT INTO links VALUES (?, ?, ?, ?, ?, ?)", links)
        database.executemany("INSERT INTO depends VALUES (?, ?, ?)", rows)


def _links(
    resolver: Resolver, outlines: dict[str, Outline], path: str, calls: list[CallSite]
) -> Iterator[tuple[str, int, str, str, str, int]]:
    for call in calls:
        targets, certainty = resolver.targets(path, call)
        caller = outlines[path].qualified(call.scope) if targets else ""
        for file, at in targets:
            yield path, call.line, caller, file, outlines[file].qualified(at), certainty
