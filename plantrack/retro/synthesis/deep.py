"""Check the answer of a model that read the whole digest, and turn it into findings."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from msgspec.structs import replace

from plantrack.analysis.language import commands
from plantrack.analysis.language.sentences import is_negative
from plantrack.analysis.language.subjects import same_thing, subject
from plantrack.analysis.records import Moment, in_order
from plantrack.core.base.text import one_line
from plantrack.core.shell import checks, patterns
from plantrack.core.shell.checks import DONE
from plantrack.retro.detectors import gates, objections
from plantrack.retro.detectors.base import Finding
from plantrack.retro.findings.ledger import Proposal, Reading
from plantrack.retro.findings.week import Week
from plantrack.retro.signals.digest import restored
from plantrack.retro.synthesis.answers import Judge, Outcome
from plantrack.retro.synthesis.parts import Plan, draft_id
from plantrack.retro.synthesis.task import Answer, Found


def citable(week: Week, drafts: list[Finding]) -> dict[str, list[Moment]]:
    """Each moment of the window, each group of like errors, and each draft."""
    found: dict[str, list[Moment]] = defaultdict(list)
    for moment in week.moments:
        for id in {moment.id, moment.signal}:
            found[id].append(moment)
    return found | {draft_id(one): one.moments for one in drafts if one.type != "permission"}


def _earlier(found: Found, project: str, week: Week) -> Proposal | None:
    """The finding that the model names, or else one that says the same."""
    known = [one for one in week.ledger.proposals if one.project == project and one.text]
    named = (one for one in known if one.id == found.same_as.strip().lower())
    about, negative = subject(found.text), is_negative(found.text)
    alike = (
        one
        for one in known
        if one.worded and not one.options.written and is_negative(one.text) == negative
        if same_thing(about, subject(one.text), least=max(2, (2 * len(about) + 2) // 3))
    )
    return next(named, None) or next(alike, None)


def _guarded(finding: Finding, command: str, week: Week) -> str:
    """Give the finding this guard, or say why not. The pattern and its backtest are ours."""
    pattern = patterns.stored(command) if commands.is_plain(command) else None
    if pattern is None:
        return "it is not one plain command"
    calls = [call for moment in finding.moments for call in moment.calls]
    if not objections.matching(pattern, calls):
        return "no cited moment shows that command"
    finding.means.guard, finding.recogniser = pattern, objections.Did(pattern, "")
    project = week.projects[finding.project]
    finding.means.backtest = objections.backtest(pattern, project, finding.moments)
    return ""


def _gated(finding: Finding, check: str, before: str, week: Week) -> str:
    """Give the finding this gate, or say why not."""
    project, parts = week.projects[finding.project], checks.parts(check)
    pattern = patterns.stored(before) if commands.is_plain(before) else None
    if not all(map(commands.is_plain, check.split("&&"))) or not parts or not pattern:
        return "it is not made of plain commands"
    if patterns.Pattern(pattern).is_in(check):
        return "it would stop its own check"
    for part in parts:
        if not gates.was_run(part, project):
            return f"the agent never ran `{part.text}`"
    earlier = finding.means.backtest
    finding.notes = [note for note in finding.notes if not earlier or note != earlier.summary]
    finding.means.check, finding.means.before = check, before
    finding.means.backtest = gates.backtest(check, before, project)
    return ""


def _take(found: Found, judge: Judge, came_back: dict[str, list[Moment]]) -> None:
    week, moments = judge.week, judge.cited(found.evidence)
    unknown = one_line(", ".join(id for id in found.evidence if id not in judge.citable), 60)
    if not moments:
        judge.refuse(found, f"it cites unknown evidence ({unknown or 'none'})")
        return
    project = moments[0].project
    earlier = _earlier(found, project, week)
    in_force = {fix.id for fix in week.workspaces[project].fixes}
    named = earlier.id if earlier else found.same_as.strip().lower()
    if named in in_force and not (found.guard or found.check):
        came_back[named] += moments
        return
    if earlier and named not in in_force:
        # Its repeats count over the weeks, as those of any finding do.
        ids, past = set(earlier.moments), week.projects[project].since(week.since).moments
        moments = in_order([*moments, *(moment for moment in past if moment.id in ids)])
    finding = judge.finding(found, moments)
    if finding is None:
        return
    finding.read, finding.same_as = True, "" if named in in_force else named
    finding.notes += [f"Left out, as no moment has that id: {unknown}."] if unknown else []
    if found.guard.strip() and (why := _guarded(finding, found.guard, week)):
        finding.notes.append(f"The guard that the model suggested was left out: {why}.")
        finding.type = "rule" if finding.type == "hook" else finding.type
    check, before = one_line(found.check), one_line(found.before) or DONE
    if check and (why := _gated(finding, check, before, week)):
        finding.notes.append(f"The gate that the model suggested was left out: {why}.")
    if finding.type == "gate" and not finding.means.check:
        finding.type = "rule"
    if finding.type == "hook" and finding.means.guard:
        _as_enforcement(finding, named in in_force, week)
    judge.keep(found, finding)


def _as_enforcement(finding: Finding, follows_fix: bool, week: Week) -> None:
    """A guard is the next step for a rule that is written, and needs no line of its own."""
    rules = week.projects[finding.project].rules
    if follows_fix or any(objections.covers(rule, finding) for rule in rules):
        finding.means.written = True
        finding.key = f"guard:{patterns.describe(finding.means.guard)}"


def _readings(week: Week, read: Plan, came_back: dict[str, list[Moment]]) -> Iterator[Reading]:
    """For each fix, the sessions since that the model read, and those in which it came back."""
    shown = {(part.project, row["id"]) for part in read.parts for row in part.context["earlier"]}
    moments = read.moments
    for name, workspace in week.workspaces.items():
        for fix in (fix for fix in workspace.fixes if (name, fix.id) in shown):
            sessions: dict[str, datetime] = {}
            for moment in moments:
                if moment.project == name and moment.source.ts > fix.accepted:
                    sessions.setdefault(moment.session, moment.source.ts)
            cited = [m for m in came_back[fix.id] if m.project == name]
            sources = [m.source.json() for m in in_order(cited) if m.source.ts > fix.accepted]
            yield Reading(name, fix.id, fix.accepted, sessions, sources)


def apply(answer: Answer, read: Plan, drafts: list[Finding], week: Week) -> Outcome:
    judge = Judge(week, drafts, citable(week, drafts))
    came_back: dict[str, list[Moment]] = defaultdict(list)
    for found in answer.proposals:
        words = {
            name: restored(getattr(found, name)) for name in ("theme", "text", "guard", "check")
        }
        _take(replace(found, **words), judge, came_back)
    for alarm in answer.dropped:
        judge.drop(alarm)
    for one in answer.recurred or []:
        came_back[one.fix.strip().lower()] += judge.cited(one.evidence)
    outcome = judge.result()
    # An answer that is silent on the fixes does not say that their friction stayed away.
    readings = _readings(week, read, came_back)
    outcome.readings = [one for one in readings if answer.recurred is not None or one.recurrences]
    outcome.deep = read.json()
    return outcome
