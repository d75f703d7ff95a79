"""Delete stored facts, and the hooks' copies of sessions. Transcripts are never touched."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from plantrack import settings
from plantrack.core import api
from plantrack.core.base import times
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.checkout import hooked_repos, session_copies
from plantrack.transcripts import assembly, forget_mark, projects
from plantrack.transcripts.loading import current_repository
from plantrack.transcripts.scan import databases
from plantrack.transcripts.schema import TABLES
from plantrack.transcripts.store import access, segments, tables
from plantrack.transcripts.store.index import Damaged, DiskStore, Snapshot, Store, unusable
from plantrack.transcripts.store.sources import Sources


@dataclass(frozen=True)
class Forgotten:
    project: str | None
    records: int
    readable_again: int  # how many of their transcripts still exist


def everything() -> None:
    with access.locked() as error:
        if error:
            raise unusable(access.folder(), error)
        forget_mark.change()
        roots: list[bytes] = []
        with suppress(Damaged, PlanTrackError):  # an unreadable store is deleted all the same
            roots += Snapshot(access.folder()).index.repositories.values()
        access.remove("*")
    _delete_copies(map(os.fsdecode, roots), None, None)


def _delete_copies(known: Iterable[str], project: str | None, before: datetime | None) -> None:
    roots = {project} if project else {*known, *hooked_repos.load(), current_repository()}
    for root in filter(None, roots):
        if os.path.isdir(root) and (repo := api.find_repo(root)):
            session_copies.forget(repo, times.iso(before.timestamp()) if before else None)


def some(project: str | None, before: datetime | None, dry_run: bool = False) -> Forgotten:
    """Delete the facts of a project (a path or a name), those before a time, or those of both."""
    return access.use(lambda store: _some(store, project, before, dry_run))


def _some(store: Store, name: str | None, before: datetime | None, dry: bool) -> Forgotten:
    if not isinstance(store, DiskStore):
        raise PlanTrackError(f"Cannot write to {access.folder()}.", "Check its permissions.")
    placer = assembly.placer_of(store, current_repository(), settings.load())
    sources = assembly.sources_of(store, placer)
    project = None if name is None else _meant(name, sources)
    unwanted = pl.col("ts") < before if before else pl.col("ts").is_not_null()
    if project is not None:
        unwanted &= tables.of_the_file(sources)["project"].eq_missing(project)
    hits = pl.concat(
        segments.scan(store, table)
        .filter(pl.col("source").is_in(list(sources.files)), unwanted)
        .select("source", "id", table=pl.lit(table))
        for table in TABLES
    ).collect()
    touched = set(hits["source"])
    paths = [path for path, source in store.index.sources.items() if source.number in touched]
    if not dry:
        forget_mark.change()
        # Even when no live row matches: the dead rows of a rewritten transcript go too.
        _delete(store, unwanted, paths)
        access.remove("damaged-*")
        _delete_copies(sources.repositories.values(), project, before)
    return Forgotten(
        project, hits.n_unique(["table", "id"]), sum(map(databases.exists, map(os.fsdecode, paths)))
    )


def _delete(store: Store, unwanted: pl.Expr, paths: list[bytes]) -> None:
    kept: set[int] = set()
    for table in TABLES:
        kept |= segments.delete(store, table, unwanted)
    for path in paths:
        source = store.index.sources[path]
        if source.number in kept:
            # The reader's saved state quotes the file. Without it, the file is read afresh.
            source.cursor.state, source.cursor.stamp = b"", None
        else:
            del store.index.sources[path]
    folders = {
        os.fsencode(folder)
        for source in store.index.sources.values()
        for folder in source.cursor.notes.folders
    }
    store.index.repositories = {
        folder: root for folder, root in store.index.repositories.items() if folder in folders
    }
    store.commit()


def _meant(project: str, sources: Sources) -> str:
    known = {*filter(None, sources.projects.values()), *sources.repositories.values()}
    path = os.path.realpath(os.path.expanduser(project))
    root = projects.repository(path) if os.path.isdir(path) else None
    named = sorted(one for one in known if projects.name_of(one) == project)
    exact = [one for one in (project, path) if one in known]
    # A bare name may also be that of a subfolder here: the project of that name comes first.
    matches = exact[:1] or named or ([root] if root else [])
    if len(matches) == 1:
        return matches[0]
    problem = "Several stored projects are" if matches else "No stored project is"
    choices = "".join(f"\n  {one}" for one in matches or sorted(known))
    raise PlanTrackError(
        f"{problem} named {project}.",
        f"Give one of these paths:{choices}" if choices else "Nothing is stored yet.",
    )
