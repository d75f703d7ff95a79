"""From a project's moments to its open findings. Every finder's candidates take the same steps."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from plantrack.analysis.records import in_order
from plantrack.core.base.files import Json
from plantrack.instructions import claims
from plantrack.instructions.revision import MOVE
from plantrack.retro import across, comparing, lasting, revising, skills
from plantrack.retro.effect import next_steps
from plantrack.retro.effect.verdicts import Effect
from plantrack.retro.finders import FINDERS
from plantrack.retro.finding import Finding
from plantrack.retro.inbox.records import MODEL
from plantrack.retro.period import Period
from plantrack.retro.project import Project
from plantrack.retro.reading import finder as reading
from plantrack.retro.signs import gates, habits
from plantrack.retro.signs.failures import hint_errors


@dataclass
class Outcome:
    findings: list[Finding] = field(default_factory=list)
    dropped: list[Json] = field(default_factory=list)  # by a model, and why
    fixed: set[str] = field(default_factory=set)  # the evidence of findings that have a fix


def drafts(project: Project) -> list[Finding]:
    """Run the finders that need no model. A finding whose moments are mostly those of an earlier
    finder's finding is left out."""
    found: dict[str, Finding] = {}
    owners: dict[str, list[str]] = defaultdict(list)
    for find in FINDERS:
        own = []
        for finding in find(project):
            shared = Counter(key for id in finding.ids for key in owners[id])
            is_taken = 2 * max(shared.values(), default=0) > len(finding.moments)
            if not is_taken and found.setdefault(finding.key, finding) is finding:
                own.append(finding)
        for finding in own:
            for id in finding.ids:
                owners[id].append(finding.key)
    return list(found.values())


def _check_against_repository(finding: Finding, project: Project) -> bool:
    """Check the commands and paths that the finding names against the checkout, and return whether
    to keep it. A model's finding that fails loses its fix, and is kept as a pattern."""
    faults = claims.faults(finding.text, project.tree) if project.tree else []
    if not faults or finding.key.startswith("path:"):
        return True  # A finding about a wrong path names it on purpose.
    if finding.found_by != MODEL:
        return False
    finding.notes.append(f'The model\'s fix was left out. {faults[0]} It said: "{finding.fix}"')
    finding.fix, finding.type = "", "rule"
    return True


def _complete(finding: Finding, project: Project) -> None:
    """Fill in the finding's details: the skill that was running, the errors that trigger a hint,
    and the backtest of a guard or a gate."""
    details = finding.details
    if details.revision:
        return
    skills.attach(finding, project.tree.root if project.tree else None, project.history)
    if finding.type in ("pitfall", "environment"):
        details.errors = hint_errors(finding.moments)
    if (gate := details.gate) and finding.type != "hook":
        details.backtest = gates.backtest(gate, project)
    elif details.guard:
        details.backtest = habits.backtest(details.guard, project, finding.moments)
    if details.backtest and finding.type in ("hook", "gate"):
        finding.notes.append(details.backtest.summary)


def _mends(edit: Finding, finding: Finding) -> bool:
    """Whether the edit of a rule removes this offline finding's cause: it cites most of its
    moments, or it corrects the line that sent the agent to a wrong path."""
    old_text = "\n".join(edit.details.revision.edit.old) if edit.details.revision else ""
    wrong_paths = finding.details.touches if finding.key.startswith("path:absent:") else []
    is_cited = 2 * len(finding.ids & edit.ids) > len(finding.moments)
    is_corrected = any("/".join(path.split("/")[-2:]) in old_text for path in wrong_paths)
    return finding.found_by != MODEL and edit.type != MOVE and (is_cited or is_corrected)


def _with_edits(findings: list[Finding], edits: list[Finding]) -> list[Finding]:
    """The findings and the edits. A finding that an edit mends becomes that edit's evidence."""
    kept = []
    for finding in findings:
        if edit := next((one for one in edits if _mends(one, finding)), None):
            edit.moments = edit.moments + finding.moments
            edit.recogniser = edit.recogniser or finding.recogniser
        else:
            kept.append(finding)
    return kept + edits


def run(period: Period, found: dict[str, list[Finding]], effects: list[Effect]) -> Outcome:
    """Turn each project's drafts (`found`) and the model's notes into the open findings: compare
    them with fixes and rules, add next steps and edits, and drop what has stopped happening."""
    outcome = Outcome()
    for name, project in period.projects.items():
        read = reading.find(project, period.ledger.notebook(name), found[name])
        outcome.dropped += read.dropped
        candidates = read.findings + read.drafts
        candidates += lasting.aged_findings(period, project, candidates + found[name])
        own_effects = [effect for effect in effects if effect.project == name]
        kept = []
        for finding in candidates:
            if not comparing.is_needed(finding, project, period.workspace(name), own_effects):
                outcome.fixed.update(finding.evidence)
            elif _check_against_repository(finding, project):
                kept.append(finding)
        kept = comparing.without_repeats(kept)
        kept += next_steps.find(project, own_effects, {finding.replaces for finding in kept})
        kept = _with_edits(kept, revising.find(period, project, kept, outcome.dropped))
        for finding in kept:
            finding.project, finding.moments = name, in_order(finding.moments)
            if lasting.is_listed(finding, period, project):
                _complete(finding, project.since(period.since))
                outcome.findings.append(finding)
    dropped = {id for row in outcome.dropped for id in row["evidence"]}
    outcome.findings = across.merge(period, outcome.findings, outcome.fixed | dropped)
    return outcome
