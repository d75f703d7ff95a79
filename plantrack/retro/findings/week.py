"""One window of facts, project by project: its signals, its episodes and its themes."""

from dataclasses import dataclass, field, replace

import polars as pl

from plantrack.core import api
from plantrack.retro.detectors import (
    chores,
    environment,
    habits,
    instructions,
    loops,
    permissions,
    skills,
)
from plantrack.retro.findings import known
from plantrack.retro.findings.ledger import Ledger
from plantrack.retro.findings.workspace import Workspace
from plantrack.retro.fixes import effect
from plantrack.retro.model import Call, Json, Signal, Theme, digest
from plantrack.retro.signals.history import History
from plantrack.retro.signals.moments import in_order, signals
from plantrack.transcripts import Facts


@dataclass
class Project:
    workspace: Workspace
    # The whole history serves backtests and effects. Proposals rest on the window alone.
    past_signals: list[Signal] = field(default_factory=list)
    past_calls: list[Call] = field(default_factory=list)
    signals: list[Signal] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)


def _placed(facts: Facts) -> Facts:
    """Transcripts that were named, and that record no folder, are taken as this repository's."""
    repo = api.find_repo() if facts.selection.transcripts else None
    if repo is None:
        return facts
    project = pl.col("project").fill_null(repo.main or repo.root)
    loaded = {name: rows.with_columns(project) for name, rows in facts.loaded.items()}
    return replace(facts, loaded=loaded)


class Week:
    def __init__(self, facts: Facts, ledger: Ledger) -> None:
        self.facts = facts
        self.history = history = History(_placed(facts).history())
        self._ledger = ledger
        self.projects: dict[str, Project] = {}
        if facts.repository:
            self.project(facts.repository)
        for signal in signals(history):
            if signal.source.session not in history.unmanned:
                project = self.project(signal.project)
                project.past_signals.append(signal)
                project.signals += [signal] * facts.window.holds(signal.source.ts)
        for call in history.calls:
            if call.session not in history.unmanned:
                project = self.project(call.project)
                project.past_calls.append(call)
                project.calls += [call] * facts.window.holds(call.ts)
        # Themes that need no proposal, because a rule already says it.
        self.already_written: list[Json] = []
        # The evidence of themes that have an accepted fix.
        self.fixed: set[str] = set()

    def project(self, name: str) -> Project:
        if name not in self.projects:
            self.projects[name] = Project(Workspace(name, self._ledger, self.facts.selection.demo))
        return self.projects[name]

    @property
    def signals(self) -> list[Signal]:
        return [signal for project in self.projects.values() for signal in project.signals]

    def effects(self) -> list[Json]:
        return [
            row | {"project": name}
            for name, p in self.projects.items()
            for row in effect.effects(p.workspace, p.past_signals, p.past_calls, self.history)
        ]

    def backtests(self) -> list[Json]:
        return [
            row | {"project": name}
            for name, p in self.projects.items()
            for row in effect.backtests(p.workspace, p.past_signals, p.past_calls, self.history)
        ]

    def themes(self, episodes: list[loops.Episode]) -> list[Theme]:
        """What calls for a fix that the project does not have yet."""
        found = []
        for name, project in self.projects.items():
            own = [episode for episode in episodes if episode.signals[0].project == name]
            guards = list(known.escalations(project.workspace, project.signals, project.calls))
            escalated = {signal.id for guard in guards for signal in guard.signals}
            found += guards
            found += [t for t in self._drafts(project, own) if self.is_new(t, escalated)]
        for theme in found:
            project = self.projects[theme.project]
            skills.attach(theme, project.workspace.root, self.history)
            if pattern := theme.options.get("guard"):
                tried = known.backtest(pattern, project.past_signals, project.past_calls)
                theme.options["backtest"] = tried
                theme.notes += [tried["summary"]] * (theme.type == "hook")
        return found

    def _drafts(self, project: Project, episodes: list[loops.Episode]) -> list[Theme]:
        signals, calls, history = project.signals, project.calls, self.history
        found = [*habits.themes(signals, calls, history), *chores.themes(signals, history)]
        taken = {signal for theme in found for signal in theme.signals}
        found += instructions.themes([signal for signal in signals if signal not in taken])
        # Where the person has said what to run, the failure of the wrong command needs no fix.
        told = (
            s for theme in found if theme.key.startswith(("habit:", "way:")) for s in theme.signals
        )
        answered = {call.id for signal in told for call in signal.calls[-2:]}
        gaps = environment.themes(signals, calls, history)
        found += [gap for gap in gaps if any(s.calls[0].id not in answered for s in gap.signals)]
        found += loops.themes(episodes)
        if project.workspace.root:
            found += permissions.themes(project.workspace.root, calls, history)
        merged: dict[str, Theme] = {}
        for theme in found:
            first = merged.setdefault(theme.key, theme)
            first.signals = in_order(first.signals + theme.signals * (first is not theme))
        return list(merged.values())

    def is_new(self, theme: Theme, escalated: frozenset[str] | set[str] = frozenset()) -> bool:
        """Whether nothing says it yet. A rule that says the opposite is noted on the theme."""
        workspace = self.projects[theme.project].workspace
        if any(fix.theme == digest(theme.key) for fix in workspace.fixes):
            self.fixed.update(theme.evidence)
            return False
        if theme.type == "permission":
            return True
        rule = next((rule for rule in workspace.rules if known.says(rule, theme)), None)
        if rule and not escalated.intersection(theme.evidence):
            self.already_written.append(
                {
                    "place": rule.place,
                    "text": rule.text,
                    "occurrences": len(theme.signals),
                    "evidence": theme.evidence,
                }
            )
        against = [rule for rule in workspace.rules if known.contradicts(rule, theme)][:3]
        theme.notes += [f'This contradicts {rule.place}: "{rule.text}"' for rule in against]
        return rule is None
