"""A window of facts and the history before it, project by project, and what is found there."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import polars as pl

from plantrack.analysis.history import History
from plantrack.analysis.language.commands import covers_jobs
from plantrack.analysis.language.sentences import is_negative
from plantrack.analysis.moments import moments
from plantrack.analysis.records import Moment, digest
from plantrack.core import api
from plantrack.core.shell import patterns
from plantrack.instructions.rules import Rule, calls_for
from plantrack.retro.detectors import failures, gates, instructions, objections
from plantrack.retro.detectors.base import Finding, Project
from plantrack.retro.detectors.registry import DETECTORS, recogniser
from plantrack.retro.findings import skills
from plantrack.retro.findings.ledger import Fix, Ledger
from plantrack.retro.findings.workspace import Workspace
from plantrack.transcripts import Facts

REPEATS = timedelta(days=90)  # how far back a repeat counts
BASELINE = timedelta(days=28)  # how long before a fix its friction is counted


def _placed(facts: Facts) -> Facts:
    """Transcripts that were named, and that record no folder, are taken as this repository's."""
    repo = api.find_repo() if facts.selection.transcripts else None
    if repo is None:
        return facts
    project = pl.col("project").fill_null(repo.main or repo.root)
    loaded = {name: rows.with_columns(project) for name, rows in facts.loaded.items()}
    return replace(facts, loaded=loaded)


def _active(facts: Facts) -> set[str]:
    """The projects that have a fact in the window."""
    names = pl.concat(rows.select("project") for rows in (facts.prompts, facts.calls, facts.marks))
    return set(names.unique().fill_null("").collect()["project"])


class Week:
    def __init__(self, facts: Facts, ledger: Ledger) -> None:
        self.facts, self.window = facts, facts.window
        self.now = facts.window.end or datetime.now(UTC)
        self.since = facts.window.start and min(facts.window.start, self.now - REPEATS)
        placed = _placed(facts)
        names = _active(placed) | {
            p.project for p in ledger.proposals if p.fix and not facts.repository
        }
        names |= {facts.repository} if facts.repository else set()
        self.ledger = ledger
        self.workspaces: dict[str, Workspace] = {}
        self.projects: dict[str, Project] = {}
        fixes = [fix for name in sorted(names) for fix in self.workspace(name).fixes]
        first = self.since and min([self.since, *(fix.accepted - BASELINE for fix in fixes)])
        chosen = placed.where(pl.col("project").fill_null("").is_in(sorted(names)))
        self.history = history = History(chosen, first)
        for name in sorted(names):
            self.project(name)
        for moment in moments(history):
            if moment.session not in history.unmanned:
                self.projects[moment.project].moments.append(moment)
        for call in sorted(history.calls, key=lambda call: call.ts):
            if call.session not in history.unmanned:
                self.projects[call.project].calls.append(call)
        for project in self.projects.values():
            hosts = {"", *(moment.source.host for moment in project.moments)}
            project.rules = [rule for rule in project.rules if rule.host in hosts]
        # Findings that need no proposal, because a rule says it already.
        self.already_written: list[tuple[Rule, Finding]] = []
        # The evidence of findings that have an accepted fix.
        self.fixed: set[str] = set()

    def workspace(self, name: str) -> Workspace:
        if name not in self.workspaces:
            self.workspaces[name] = Workspace(name, self.ledger, self.facts.selection.demo)
        return self.workspaces[name]

    def project(self, name: str) -> Project:
        if name not in self.projects:
            workspace = self.workspace(name)
            guards = [dict(guard.pattern) for guard in workspace.state.guards.live()]
            self.projects[name] = Project(
                name, self.history, rules=workspace.rules, guards=guards, root=workspace.root
            )
        return self.projects[name]

    def is_current(self, moment: Moment) -> bool:
        """Reviews are asked for by name, and count whatever their age."""
        return moment.kind == "review" or self.window.holds(moment.source.ts)

    @property
    def moments(self) -> list[Moment]:
        """Those of the window."""
        return [m for p in self.projects.values() for m in p.moments if self.is_current(m)]

    def findings(self) -> list[Finding]:
        """What has a moment in the window, and neither a fix nor a written rule."""
        found: list[Finding] = []
        for project in self.projects.values():
            if any(self.window.holds(call.ts) for call in project.calls[-1:]) or any(
                map(self.is_current, project.moments)
            ):
                found += filter(self.is_new, self._detected(project.since(self.since)))
        for finding in found:
            self.complete(finding)
        return found

    def _detected(self, project: Project) -> Iterator[Finding]:
        owners: dict[str, list[Finding]] = defaultdict(list)
        keys: dict[str, Finding] = {}
        fixes: list[Rule] = []
        for detector in DETECTORS:
            found = []
            for finding in detector.find(project):
                finding.detector = detector
                shared = Counter(id(one) for moment in finding.moments for one in owners[moment.id])
                taken = 2 * max(shared.values(), default=0) > len(finding.moments)
                # The fix of an earlier finding settles a pattern, as a written rule would.
                taken = taken or (
                    not finding.fix and any(detector.covers(r, finding) for r in fixes)
                )
                if not taken and keys.setdefault(finding.key, finding) is finding:
                    found.append(finding)
            for finding in found:
                for moment in finding.moments:
                    owners[moment.id].append(finding)
            fixes += (Rule("", one.fix) for one in found if one.type == "gate")
            yield from (one for one in found if any(map(self.is_current, one.moments)))

    def complete(self, finding: Finding) -> None:
        """Add what its fix may need: the skill that was running, and a guard's backtest."""
        project = self.projects[finding.project]
        skills.attach(finding, project.root, self.history)
        if finding.type in ("pitfall", "environment"):
            finding.means.errors = failures.remembered(finding.moments, self.history)
        if finding.type == "gate":
            tried = gates.backtest(finding.means.check, finding.means.before, project)
            finding.means.backtest, finding.notes = tried, [*finding.notes, tried.summary]
        elif finding.means.guard:
            finding.means.backtest = tried = objections.backtest(finding.means.guard, project)
            if finding.type == "hook":
                finding.notes.append(tried.summary)

    def _is_fixed_by(self, fix: Fix, finding: Finding) -> bool:
        if fix.theme == digest(finding.key):
            return True
        found = recogniser(fix.friction)
        if found is None or finding.means.written:
            return False
        known = {moment.id for moment in found.occurrences(self.projects[finding.project])}
        return 2 * sum(moment.id in known for moment in finding.moments) > len(finding.moments)

    def _needs_gate(self, finding: Finding, workspace: Workspace) -> bool:
        """A rule that asks for the check already is no reason against a gate, but the reason for
        one, once it has been skipped."""
        rules = self.projects[finding.project].rules
        rule = next((rule for rule in rules if gates.covers(rule, finding)), None)
        since = rule.since if rule else None
        skipped = since is None or sum(m.source.ts > since for m in finding.moments) >= 2
        checks = [gate.check for gate in workspace.state.gates.live()]
        if not skipped or covers_jobs(checks, finding.means.check):
            self.fixed.update(finding.evidence)
            return False
        if rule:
            self.already_written.append((rule, replace(finding)))
            finding.key, finding.means.written = "gate:" + finding.key, True
            finding.notes = [f"{rule.place} already asks for this.", *finding.notes]
        return True

    def is_new(self, finding: Finding) -> bool:
        """Whether nothing says it yet. A rule that says the opposite is noted on the finding."""
        workspace = self.workspaces[finding.project]
        if finding.type == "gate":
            return self._needs_gate(finding, workspace)
        if any(self._is_fixed_by(fix, finding) for fix in workspace.fixes):
            self.fixed.update(finding.evidence)
            return False
        rules = self.projects[finding.project].rules
        covers = (finding.detector or instructions).covers
        if rule := next((rule for rule in rules if covers(rule, finding)), None):
            self.already_written.append((rule, finding))
            return False
        against = [rule for rule in rules if _contradicts(rule, finding)][:3]
        finding.notes += [f'This contradicts {rule.place}: "{rule.text}"' for rule in against]
        return True


def _contradicts(rule: Rule, finding: Finding) -> bool:
    means = finding.means
    if finding.means.written or not finding.fix:
        return False
    if name := means.missing or ("command" in means.guard and patterns.describe(means.guard)):
        return name in rule.text and calls_for(rule, name)
    if finding.detector not in (None, instructions) or not instructions.shares_subject(
        rule, finding
    ):
        return False
    return is_negative(rule.text) != is_negative(finding.fix)
