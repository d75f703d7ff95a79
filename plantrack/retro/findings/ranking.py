"""Rank the findings, give each its lasting id, and write them in the ledger as they are shown."""

from collections import Counter, defaultdict
from dataclasses import asdict

import msgspec

from plantrack.analysis.language.sentences import inert
from plantrack.analysis.moments import call_id
from plantrack.analysis.records import Cost, Moment, digest
from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line
from plantrack.retro.detectors.base import Finding
from plantrack.retro.findings.ledger import Ledger, Proposal, Quote
from plantrack.retro.findings.week import Week

# For each project. Those beyond are the cheapest, and come up once these are decided.
PATTERNS = 7
_QUOTES = 8


def quote(moment: Moment) -> Quote:
    text = one_line(moment.text, 240)
    return Quote(moment.signal, moment.kind, text, moment.doing_before, moment.source.json())


def quotes(finding: Finding) -> list[Quote]:
    return [quote(moment) for moment in finding.moments[-_QUOTES:]]


def cost(finding: Finding, week: Week) -> Cost:
    """What followed its moments, less the work that was wanted anyway."""
    spans = [
        m.span for m in finding.moments if m.span and (m.kind != "prompt" or not finding.in_passing)
    ]
    return week.history.meter.cost(spans, finding.steps)


def _order(finding: Finding, spent: Cost) -> tuple[object, ...]:
    weight = spent.minutes * finding.sessions
    last = finding.type == "permission"
    kind = not finding.fix, last, not finding.read
    return *kind, -weight, -spent.tokens, finding.project, finding.key


def _identify(findings: list[Finding], ledger: Ledger) -> list[Proposal | None]:
    """The earlier proposal that each finding is: that of its name, or of its evidence."""
    free = {p.id: p for p in ledger.proposals}
    found = [free.pop(one.same_as, None) for one in findings]
    by_key = {(p.project, p.key): p.id for p in free.values()}
    for at, one in enumerate(findings):
        found[at] = found[at] or free.pop(by_key.get((one.project, digest(one.key)), ""), None)
    holders: dict[tuple[str, str], list[str]] = defaultdict(list)
    for proposal in free.values():
        # Format 1 kept the ids of signals alone.
        for id in proposal.moments or proposal.evidence:
            holders[proposal.project, id].append(proposal.id)
    fits = []
    for at, finding in enumerate(findings):
        ids = {id for moment in finding.moments for id in (moment.id, moment.signal)}
        shared = Counter(holder for id in ids for holder in holders.get((finding.project, id), ()))
        for id, count in shared.items():
            sizes = len(free[id].moments or free[id].evidence), len(finding.moments)
            # One shared moment may be one prompt that said two things.
            enough = 2 * count >= min(sizes) and (
                count > 1 or max(sizes) <= 2 or not free[id].moments
            )
            # A guard is a step beyond the rule that it enforces, and is decided on apart.
            if enough and finding.means.written == free[id].options.written:
                fits.append((free[id].status == "open", -count, id, at))
    for *_, id, at in sorted(fits):
        earlier = found[at]
        # A decision on this evidence outweighs an open proposal of the same name.
        if id in free and (earlier is None or (earlier.status == "open" != free[id].status)):
            found[at] = free.pop(id)
    return found


def _stays_rejected(proposal: Proposal, finding: Finding) -> bool:
    """It comes back once as much has happened since as it was rejected on, and three at least.

    A model sees one week at a time, so for its finding the week must be twice as bad.
    """
    latest, had = proposal.latest, proposal.occurrences
    fresh = sum(latest is None or moment.source.ts > latest for moment in finding.moments)
    return proposal.status == "rejected" and fresh < max(had, 3) + had * finding.read


def _is_in_force(proposal: Proposal, week: Week) -> bool:
    """A teammate may have undone it since it was accepted."""
    workspace = week.workspaces[proposal.project]
    kept = not workspace.repo or any(fix.theme == proposal.key for fix in workspace.fixes)
    return proposal.status == "accepted" and kept


def _friction(finding: Finding, week: Week) -> Json:
    """The recogniser, if it finds the finding's own evidence."""
    if finding.recogniser is None:
        return {}
    known = {moment.id for moment in finding.recogniser.occurrences(week.projects[finding.project])}
    # A guard knows a protest by the call that it was against.
    found = sum(
        moment.id in known or not known.isdisjoint(map(call_id, moment.calls))
        for moment in finding.moments
    )
    stored: Json = msgspec.to_builtins(finding.recogniser)
    return stored if 5 * found >= 4 * len(finding.moments) else {}


def _write(proposal: Proposal, finding: Finding, spent: Cost, week: Week) -> None:
    again = [f"You rejected this with less evidence: {proposal.reason}"] if proposal.reason else []
    proposal.key, proposal.type, proposal.worded = (
        digest(finding.key),
        finding.type,
        bool(finding.fix),
    )
    proposal.theme = one_line(finding.title, 100)
    proposal.text = inert(finding.fix) if finding.fix else one_line(finding.title)
    proposal.evidence, proposal.occurrences = finding.evidence, len(finding.moments)
    proposal.moments = [moment.id for moment in finding.moments]
    proposal.sources = [moment.source.json() for moment in finding.moments]
    proposal.sessions, proposal.cost = finding.sessions, asdict(spent)
    proposal.friction, proposal.options = _friction(finding, week), finding.means
    proposal.notes, proposal.quotes = finding.notes + again, quotes(finding)
    proposal.latest = finding.moments[-1].source.ts
    proposal.status, proposal.fix, proposal.read = "open", None, finding.read


def record(
    findings: list[Finding], week: Week, ledger: Ledger
) -> tuple[list[Proposal], list[Proposal]]:
    """The open proposals and patterns, best first, and those that stay rejected."""
    for workspace in week.workspaces.values():
        # A teammate's fixes are in the journal with their ids: stay clear of those too.
        taken = (fix.number(fix.id) or 0 for fix in workspace.state.fixes)
        ledger.last_id = max([ledger.last_id, *taken])
    for proposal in ledger.proposals:
        proposal.rank = 0 if proposal.project in week.projects else proposal.rank
    costed = sorted(((one, cost(one, week)) for one in findings), key=lambda pair: _order(*pair))
    shown: list[Proposal] = []
    rejected: list[Proposal] = []
    patterns: Counter[str] = Counter()
    known = _identify([finding for finding, _ in costed], ledger)
    for (finding, spent), earlier in zip(costed, known, strict=True):
        if earlier and _stays_rejected(earlier, finding):
            rejected.append(earlier)
            continue
        if earlier and _is_in_force(earlier, week):
            continue
        patterns[finding.project] += not finding.fix
        if patterns[finding.project] <= PATTERNS:
            shown.append(earlier or ledger.add(finding.project, digest(finding.key)))
            _write(shown[-1], finding, spent, week)
            shown[-1].rank = len(shown)
    return shown, rejected
