"""Scan what a selection asks for, and return its facts."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

import polars as pl

from plantrack import settings
from plantrack.core.base.errors import PlanTrackError
from plantrack.transcripts import demo, forget_mark, projects
from plantrack.transcripts.assembly import assemble
from plantrack.transcripts.facts import Facts
from plantrack.transcripts.readers import READERS
from plantrack.transcripts.scan import discovery
from plantrack.transcripts.selection import Selection, Window
from plantrack.transcripts.store import access, redacting, updating
from plantrack.transcripts.store.index import Store

Reach = Literal["window", "previous", "all"]
# Hosts delete transcripts after 30 days, so every run stores all that are this recent.
_ALWAYS_READ = timedelta(days=35)


@dataclass(frozen=True)
class Watcher:
    """Callbacks for a scan's progress, and for waiting on the store's lock."""

    progress: updating.Progress = lambda read, total: None
    waiting: Callable[[], None] = lambda: None


def load(selection: Selection, reach: Reach = "window", watcher: Watcher | None = None) -> Facts:
    """Scan the selected transcripts, and return their facts. `reach` also loads the previous window
    or all history, which `Facts.narrow` can then show."""
    _check(selection)
    watcher = watcher or Watcher()
    window = selection.window()
    if selection.demo:
        return _demo(selection, window, watcher)
    if selection.transcripts:
        found = discovery.of_paths(selection.transcripts)
        return _load(Store(), found, selection, window, None, watcher)
    since = {"window": window, "previous": window.previous() or window, "all": Window()}[reach]
    start = since.start and min(since.start, datetime.now(UTC) - _ALWAYS_READ)

    def work(store: Store) -> Facts:
        found = discovery.of_hosts(selection.host, settings.load().transcripts.folders)
        return _load(store, found, selection, window, start, watcher)

    return access.use(work, watcher.waiting)


def current_repository() -> str | None:
    try:
        return projects.repository(os.getcwd())
    except FileNotFoundError:
        return None


def _check(selection: Selection) -> None:
    if selection.host is not None and selection.host not in READERS:
        raise PlanTrackError(
            f"--host {selection.host!r} is not a host that PlanTrack reads.",
            f"Choose one of: {', '.join(READERS)}.",
            status=2,
        )
    if selection.demo and selection.transcripts:
        raise PlanTrackError(
            "--demo and --transcripts each choose what to read.", "Give one of them.", status=2
        )


def _load(
    store: Store,
    found: discovery.Found,
    selection: Selection,
    window: Window,
    since: datetime | None,
    watcher: Watcher,
) -> Facts:
    chosen, mark = settings.load(), forget_mark.current()
    redacting.bring_up_to_date(store)
    updating.update(store, found, since, watcher.progress)
    facts = assemble(store, found, selection, window, current_repository(), chosen)
    return replace(facts, mark=mark)


def _demo(selection: Selection, window: Window, watcher: Watcher) -> Facts:
    with tempfile.TemporaryDirectory(prefix="plantrack-demo-") as folder:
        demo.write(Path(folder), window.end or datetime.now(UTC))
        found = discovery.of_paths([Path(folder)])
        facts = _load(Store(), found, selection, window, None, watcher)
    # The folder is gone, and its random name would change the output from run to run.
    file = "demo" + pl.col("file").str.strip_prefix(os.path.abspath(folder))
    loaded = {name: rows.with_columns(file=file) for name, rows in facts.loaded.items()}
    files = ["demo" + name.removeprefix(os.path.abspath(folder)) for name in facts.files]
    report = replace(facts.report, places=["the demo"])
    return replace(facts, loaded=loaded, files=files, report=report)
