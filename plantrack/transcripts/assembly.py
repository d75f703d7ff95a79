"""Put the facts of a selection together from an up-to-date store."""

import os
from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from plantrack.settings import Settings
from plantrack.transcripts import projects
from plantrack.transcripts.facts import Facts
from plantrack.transcripts.prices import Prices
from plantrack.transcripts.scan.cursor import Cursor
from plantrack.transcripts.scan.discovery import Found
from plantrack.transcripts.scan.report import ScanReport
from plantrack.transcripts.selection import Selection, Window
from plantrack.transcripts.store import tables
from plantrack.transcripts.store.index import Store
from plantrack.transcripts.store.sources import Sources


def assemble(
    store: Store,
    found: Found,
    selection: Selection,
    window: Window,
    here: str | None,
    settings: Settings,
) -> Facts:
    placer = placer_of(store, here, settings)
    sources = sources_of(store, placer)
    report = ScanReport(
        places=found.places,
        found=len(found.files),
        unreadable=dict(found.unreadable),
        notices=store.notices,
    )
    filtered = not (selection.all_projects or selection.transcripts or selection.demo)
    repository = here if filtered else None
    loaded = tables.build(store, sources, Prices(settings.prices), selection.host)
    every = Facts(
        loaded, window, selection, report, repository, sorted(set(sources.files.values()))
    )
    if repository:
        report.unplaced, report.unplaced_folder = _unplaced(every, store, placer)
    sizes = {path: stamp.size for path, (stamp, _) in found.files.items()}
    report.take(_chosen_cursors(store, sources, every), sizes)
    chosen = every.where(pl.col("project") == _text(repository)) if repository else every
    return replace(chosen, everywhere=every.loaded)


def placer_of(store: Store, here: str | None, settings: Settings) -> projects.Placer:
    """Build the `Placer` that maps the store's folders to repositories. It also stores each
    folder's repository, for when the folder is gone."""
    remotes: dict[str, str] = {}
    origins = set()
    for _, source in sorted(store.index.sources.items()):
        notes = source.cursor.notes
        for folder in notes.folders:
            remotes[folder] = remotes.get(folder) or notes.remotes.get(folder, "")
        origins.add(_origin(source.cursor) or "")
    seen = projects.locate(remotes)
    learnt = {os.fsencode(folder): os.fsencode(root) for folder, root in seen.items()}
    if not learnt.items() <= store.index.repositories.items():
        store.index.repositories.update(learnt)
        store.commit()
    known = {os.fsdecode(key): os.fsdecode(root) for key, root in store.index.repositories.items()}
    if here:
        known |= projects.locate([os.getcwd()]) | {here: here}
    return projects.Placer(remotes, origins, known, settings.projects)


def sources_of(store: Store, placer: projects.Placer) -> Sources:
    files, hosts, origins, scripted = {}, {}, {}, {}
    folders: set[str] = set()
    for path, source in store.index.sources.items():
        if source.cursor.host:
            files[source.number] = path.decode(errors="replace")
            hosts[source.number] = source.cursor.host
            origins[source.number] = _origin(source.cursor)
            folders.update(source.cursor.notes.folders)
            if source.cursor.notes.scripted is not None:
                scripted[source.number] = source.cursor.notes.scripted
    placed = {origin: _text(placer.project(origin)) for origin in set(origins.values()) if origin}
    roots = {folder: _text(root) for folder in folders if (root := placer.repository(folder))}
    by_source = {number: placed.get(origin or "") for number, origin in origins.items()}
    return Sources(files, hosts, by_source, roots, scripted)


def _origin(cursor: Cursor) -> str | None:
    return next(iter(cursor.notes.folders), None)


def _text(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")


def _unplaced(facts: Facts, store: Store, placer: projects.Placer) -> tuple[int, str]:
    """How many sessions of the window have no repository, and the folder that has the most."""
    origins = {_origin(source.cursor) for source in store.index.sources.values()}
    lost = [placer.project(origin) for origin in origins if origin and placer.is_lost(origin)]
    if not lost and None not in origins:
        return 0, ""
    project = pl.col("project")
    unplaced = facts.where(
        project.is_in(pl.Series(lost, dtype=pl.String).implode()) | project.is_null()
    )
    commonest = unplaced.prompts.select(project.drop_nulls().mode().min()).collect().item()
    return unplaced.sessions(), commonest or ""


def _chosen_cursors(store: Store, sources: Sources, facts: Facts) -> Mapping[str, Cursor]:
    """The cursors of the files that may hold these facts, by path, for the report on damage."""
    start = facts.window.start.timestamp() * 1e9 if facts.window.start else None
    if facts.selection.transcripts:
        start = None
    repository = facts.repository and _text(facts.repository)
    chosen = {}
    for path, source in store.index.sources.items():
        cursor = source.cursor
        if facts.selection.host and cursor.host not in (None, facts.selection.host):
            continue
        if start and cursor.stamp and cursor.stamp.modified_ns < start:
            continue
        roots = {sources.repositories.get(folder) for folder in cursor.notes.folders}
        if repository is None or not roots or repository in roots:
            chosen[os.fsdecode(path)] = cursor
    return chosen
