"""The facts of a retro, project by project: its window, and the history that counts beside it."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import polars as pl

from plantrack.analysis.history import History
from plantrack.analysis.moments import moments
from plantrack.analysis.records import Moment
from plantrack.core import api
from plantrack.core.base.errors import PlanTrackError
from plantrack.retro import demo
from plantrack.retro.inbox import ledger
from plantrack.retro.project import Project
from plantrack.retro.workspace import Workspace
from plantrack.transcripts import Facts

REPEATS = timedelta(days=90)  # how far back a repeat counts, for a finding and before a fix


def _placed(facts: Facts) -> Facts:
    """Assign sessions that record no folder to the current repository, if the transcripts were
    named with `--transcripts`."""
    repo = api.find_repo() if facts.selection.transcripts else None
    if repo is None:
        return facts
    project = pl.col("project").fill_null(repo.main or repo.root)
    loaded = {name: rows.with_columns(project) for name, rows in facts.loaded.items()}
    return replace(facts, loaded=loaded)


class Period:
    def __init__(self, facts: Facts) -> None:
        self.facts, self.window = facts, facts.window
        self.ledger = ledger.read(facts.selection.demo)
        self.now = facts.window.end or datetime.now(UTC)
        # Where the moments that count as repeats begin.
        self.since = facts.window.start and min(facts.window.start, self.now - REPEATS)
        self.workspaces: dict[str, Workspace] = {}
        self.projects: dict[str, Project] = {}
        self.history = history = History(_placed(facts), self._oldest_needed())
        if facts.repository:
            self.project(facts.repository)
        for moment in moments(history):
            if moment.session not in history.unattended:
                self.project(moment.project).moments.append(moment)
        for call in sorted(history.calls, key=lambda call: call.ts):
            if call.session not in history.unattended:
                self.project(call.project).calls.append(call)
        self.projects = dict(sorted(self.projects.items()))
        for project in self.projects.values():
            hosts = {moment.source.host for moment in project.moments}
            project.rules = [one for one in project.rules if not one.hosts or hosts & {*one.hosts}]

    def _oldest_needed(self) -> datetime | None:
        """The time from which facts must be loaded: early enough for the period, for every open
        finding's evidence, and for the 90 days before each fix. None means all."""
        if self.since is None:
            return None
        here = self.facts.repository
        known = [one for one in self.ledger.proposals if here in (None, one.project)]
        fixes = [one.fix for one in known if one.fix] + (self.workspace(here).fixes if here else [])
        sources = [one.sources[0] for one in known if one.status == "open" and one.sources]
        times = [datetime.fromisoformat(source["ts"]) - timedelta(days=1) for source in sources]
        return min([self.since, *times, *(fix.accepted - REPEATS for fix in fixes)])

    def workspace(self, name: str) -> Workspace:
        if name not in self.workspaces:
            self.workspaces[name] = Workspace(name, self.ledger, self.facts.selection.demo)
            if self.facts.selection.demo:
                self.workspaces[name].fixes = demo.fixes(self.now)
        return self.workspaces[name]

    def project(self, name: str) -> Project:
        if name not in self.projects:
            workspace = self.workspace(name)
            guards = [dict(guard.pattern) for guard in workspace.state.guards.live()]
            self.projects[name] = Project(
                name, self.history, rules=workspace.rules, guards=guards, tree=workspace.tree
            )
        return self.projects[name]

    def refuse_if_forgotten(self) -> None:
        """Raise an error if `forget` ran since the facts were loaded. Call it while holding the
        ledger's lock, before changing the ledger."""
        if self.facts.are_forgotten():
            raise PlanTrackError("`forget` ran meanwhile, so nothing was kept.", "Run this again.")

    def is_current(self, moment: Moment) -> bool:
        """Whether the moment is in the window. A review comment always is."""
        return moment.kind == "review" or self.window.holds(moment.source.ts)

    @property
    def moments(self) -> list[Moment]:
        """The moments in the window, of all projects."""
        return [m for p in self.projects.values() for m in p.moments if self.is_current(m)]
