"""A habit of the person's that shows in several repositories is one personal fix."""

from collections import defaultdict
from dataclasses import replace

from plantrack.analysis.language.sentences import code_words, is_negative
from plantrack.analysis.language.subjects import Subject, grouped, same_thing, subject
from plantrack.analysis.records import Moment, in_order
from plantrack.retro.finders.rules import objected
from plantrack.retro.finding import Finding
from plantrack.retro.inbox.records import MODEL, PERSONAL
from plantrack.retro.period import Period
from plantrack.retro.project import Project
from plantrack.retro.recognisers import Did
from plantrack.retro.signs.objections import objections
from plantrack.transcripts.projects import name_of


def _may_be_personal(finding: Finding) -> bool:
    """Whether the finding could be the person's own habit. One that names a path, or chooses
    between tools, is a fact about one repository."""
    is_a_choice = isinstance(finding.recogniser, Did) and finding.recogniser.instead
    names_a_path = any("/" in word for word in code_words(finding.fix))
    is_plain = finding.type in ("rule", "memory") and not (finding.skipped or finding.replaces)
    is_said = any(moment.kind != "tool_error" for moment in finding.moments)
    return bool(finding.fix) and is_plain and is_said and not (is_a_choice or names_a_path)


def _pooled(period: Period, settled: set[str]) -> list[Finding]:
    """Findings from objections to the same command in different repositories, taken together. An
    objection made once in each of two repositories is a finding in neither alone."""
    own = [project.since(period.since) for project in period.projects.values()]
    remarks: dict[str, list[Moment]] = defaultdict(list)
    for objection in (one for project in own for one in project.once(objections)):
        remarks[objection.habit.name] += [m for m in objection.named if m.signal not in settled]
    found: list[Finding] = []
    for moments in (said for said in remarks.values() if len(_projects(said)) > 1):
        calls = [call for one in own if one.name in _projects(moments) for call in one.calls]
        found += objected.find(Project("", period.history, in_order(moments), calls))
    shared = (one for one in found if len(_projects(one.moments)) > 1)
    return [one for one in shared if settled.isdisjoint(one.evidence)]


def _projects(moments: list[Moment]) -> list[str]:
    return list(dict.fromkeys(moment.project for moment in moments))


def _about(finding: Finding) -> Subject:
    return subject(finding.fix) | finding.ids | {finding.key}


def _same(one: Finding, other: Finding) -> bool:
    if one.key == other.key and not one.note:
        return True
    if 2 * len(one.ids & other.ids) > min(len(one.ids), len(other.ids)):
        return True
    agrees = is_negative(one.fix) == is_negative(other.fix)
    return agrees and same_thing(subject(one.fix), subject(other.fix))


def _personal(group: list[Finding]) -> Finding:
    best = max(group, key=lambda one: (one.found_by == MODEL, len(one.moments)))
    moments = in_order(moment for one in group for moment in one.moments)
    projects = _projects(moments)
    notes = [f"It shows in {len(projects)} repositories: {', '.join(map(name_of, projects))}."]
    found = replace(best, moments=moments, notes=notes, project=best.project or projects[0])
    found.type, found.scope = "memory", PERSONAL
    return found


def merge(period: Period, findings: list[Finding], fixed: set[str]) -> list[Finding]:
    """Replace findings that show in several repositories with one personal finding.

    `fixed` holds the ids of evidence to ignore: it has a fix already, or was dropped.
    """
    if len(period.projects) < 2:
        return findings
    own = [finding for finding in findings if _may_be_personal(finding)]
    others = (finding for finding in findings if finding.fix and not _may_be_personal(finding))
    settled = fixed | {id for finding in others for id in finding.evidence}
    candidates = own + list(filter(_may_be_personal, _pooled(period, settled)))
    for group in grouped(candidates, _about, _same):
        if len(_projects([moment for one in group for moment in one.moments])) > 1:
            findings = [one for one in findings if not any(one is member for member in group)]
            findings.append(_personal(group))
    return findings
