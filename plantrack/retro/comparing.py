"""Compare a finding with the accepted fixes and the written rules."""

from plantrack.analysis.language import commands
from plantrack.analysis.language.sentences import is_negative, mentions
from plantrack.analysis.language.subjects import subject
from plantrack.analysis.records import digest
from plantrack.core.base.text import plural
from plantrack.core.shell import patterns
from plantrack.instructions import revision
from plantrack.instructions.rules import Rule, calls_for
from plantrack.retro.effect.verdicts import NOT_IN_FORCE, Effect
from plantrack.retro.finding import Finding
from plantrack.retro.inbox.records import MODEL, Fix
from plantrack.retro.project import Project
from plantrack.retro.signs import gates, habits
from plantrack.retro.workspace import Workspace

_ENFORCING = ("hook", "gate")


def _shares_subject(rule: Rule, finding: Finding) -> bool:
    about = subject(finding.fix)
    return len(about & subject(rule.text)) >= max(0.75 * len(about), min(2, len(about)), 1)


def _says_it(rule: Rule, finding: Finding) -> bool:
    if finding.is_said_by and finding.is_said_by(rule):
        return True
    agrees = is_negative(rule.text) == is_negative(finding.fix)
    is_plain = finding.is_said_by is None or finding.found_by == MODEL
    return is_plain and agrees and _shares_subject(rule, finding)


def _contradicts(rule: Rule, finding: Finding) -> bool:
    details = finding.details
    name = details.missing or ("command" in details.guard and patterns.describe(details.guard))
    if name:
        return name in rule.text and calls_for(rule, name)
    disagrees = is_negative(rule.text) != is_negative(finding.fix)
    return finding.is_said_by is None and disagrees and _shares_subject(rule, finding)


def _is_for(effect: Effect, finding: Finding) -> bool:
    """Whether an accepted fix is for this finding's cause."""
    fix = effect.fix
    if fix.id in (finding.same_as, finding.skipped and finding.skipped.fix):
        return True
    known = {moment.id for moment in effect.moments}
    return fix.theme == digest(finding.key) or 2 * len(known & finding.ids) > len(finding.moments)


def _is_enforced(finding: Finding, project: Project, workspace: Workspace) -> bool:
    details = finding.details
    if finding.type == "hook":
        return any(habits.stops(pattern, details.guard) for pattern in project.guards)
    live = [gate for gate in workspace.state.gates.live() if gate.when in ([], details.when)]
    if finding.type == "gate" and details.changed:
        return any(gate.changed == details.changed for gate in live)
    gated = [gate.check for gate in live]
    return finding.type == "gate" and all(
        commands.covers_jobs(gated, part) for part in details.check.split("&&")
    )


def _improves_on(fix: Fix, finding: Finding) -> bool:
    """Whether the finding is a next step for the fix: a guard, a gate or a model's new wording,
    after the fix's cause came back."""
    since = sum(moment.source.ts > fix.accepted for moment in finding.moments)
    if finding.type in _ENFORCING:
        return since >= (2 if finding.type == "gate" else 1)
    return since > 0 and finding.same_as == fix.id and finding.fix != fix.text


def _keep_earlier_checks(fix: Fix, finding: Finding, workspace: Workspace) -> None:
    """Add the checks of the fix's gate to the finding's gate, which is to replace it."""
    own = [part.strip() for part in finding.details.check.split("&&")]
    for gate in workspace.state.gates.some(fix.entries):
        earlier = (part.strip() for part in gate.check.split("&&"))
        if kept := [part for part in earlier if part and not commands.covers_jobs(own, part)]:
            finding.details.check = " && ".join(kept + own)
            finding.fix = gates.worded(kept + own, finding.details.before)


def is_needed(
    finding: Finding, project: Project, workspace: Workspace, effects: list[Effect]
) -> bool:
    """Whether the finding is worth showing, or an accepted fix covers it already.

    It also records on the finding which fix it replaces, and which written rules it skips or
    contradicts.
    """
    if _is_enforced(finding, project, workspace):
        return False
    for effect in reversed(effects):
        if _is_for(effect, finding):
            fix = effect.fix
            if effect.verdict == NOT_IN_FORCE or not _improves_on(fix, finding):
                return False
            if fix.type in revision.TYPES:
                break  # The edited rule stays, and is judged as any written one.
            if finding.type == "gate" and finding.details.check:
                _keep_earlier_checks(fix, finding, workspace)
            finding.key, finding.replaces = f"next:{fix.id}:{finding.type}", fix.id
            finding.skipped, finding.same_as = None, ""
            return True
    rule = finding.skipped or next((one for one in project.rules if _says_it(one, finding)), None)
    if rule and rule.fix:
        return False
    if rule and rule.since:
        # What happened before the rule was written did not break it, and may have led to it.
        finding.moments = [one for one in finding.moments if one.source.ts > rule.since]
        if not finding.moments:
            return False
    finding.skipped = rule
    if rule and finding.type in _ENFORCING:
        # The rule is the reason for a guard or a gate, which needs no line of its own.
        finding.details.written, finding.skipped = True, None
        times = plural(len(finding.moments), "time")
        finding.notes.insert(0, f"{rule.place} already says this, and it happened {times}.")
    elif finding.fix and not rule:
        against = [one for one in project.rules if _contradicts(one, finding)][:3]
        finding.notes += [f'This contradicts {one.place}: "{one.text}"' for one in against]
    return True


def without_repeats(findings: list[Finding]) -> list[Finding]:
    """Drop each finding that has the key or the text of an earlier one, and each pattern about a
    check that a proposed gate already waits for."""
    gated = [
        part.strip()
        for one in findings
        if one.type == "gate" and one.details.check
        for part in one.details.check.split("&&")
    ]
    kept: list[Finding] = []
    for finding in findings:
        is_repeat = any(finding.key == one.key or finding.text == one.text for one in kept)
        is_ended = not finding.fix and any(mentions(finding.title, check) for check in gated)
        if not is_repeat and not is_ended:
            kept.append(finding)
    return kept
