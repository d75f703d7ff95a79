"""Rank the findings, give each its lasting id, and write them in the ledger as they are shown."""

from collections import Counter, defaultdict
from dataclasses import asdict

import msgspec

from plantrack.analysis.language.sentences import inert
from plantrack.analysis.moments import call_id
from plantrack.analysis.records import Cost, digest
from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line
from plantrack.retro.finding import Finding
from plantrack.retro.inbox.ledger import Ledger
from plantrack.retro.inbox.records import MODEL, QUOTES, Proposal, WrittenRule, quote
from plantrack.retro.period import Period

PATTERNS = 7  # for each project. Those beyond are the cheapest, and come up once these are decided.


def _cost(finding: Finding, period: Period) -> Cost:
    """The time and tokens spent after the finding's moments. Prompts that came with a task add
    none."""
    costly = (one for one in finding.moments if one.kind != "prompt" or not finding.in_passing)
    return period.history.meter.cost([one.span for one in costly if one.span], finding.steps)


def _order(finding: Finding, cost: Cost) -> tuple[object, ...]:
    """The sort key of findings: proposals, then patterns, then skipped rules. In each, a model's
    come first, and then the costliest."""
    is_tidying = finding.details.revision is not None and not finding.moments
    section = bool(finding.skipped), not finding.fix, finding.type == "permission", is_tidying
    weight = cost.minutes * finding.sessions
    return *section, finding.found_by != MODEL, -weight, -cost.tokens, finding.project, finding.key


def _is_enforcement(one: Finding | Proposal) -> bool:
    """Whether it enforces a written rule or replaces a fix. Such a proposal is decided on
    separately from the rule or fix before it."""
    details = one.details if isinstance(one, Finding) else one.options
    return details.written or bool(one.replaces)


def _identify(findings: list[Finding], ledger: Ledger) -> list[Proposal | None]:
    """For each finding, the stored proposal that it is the same as, matched by note, key or shared
    evidence. None for a new finding."""
    free = {one.id: one for one in ledger.proposals if one.status != "replaced"}
    names = {(one.project, name): one.id for one in free.values() for name in (one.id, one.key)}
    names |= {(one.project, one.note): one.id for one in free.values() if one.note}
    found: list[Proposal | None] = []
    for finding in findings:
        own = (
            (digest(finding.key),)
            if finding.replaces
            else (finding.same_as, finding.note, digest(finding.key))
        )
        ids = (names.get((finding.project, name)) for name in own)
        found.append(next((free.pop(id) for id in ids if id in free), None))
    holders: dict[tuple[str, str], list[str]] = defaultdict(list)
    for proposal in free.values():
        for id in proposal.moments:
            holders[proposal.project, id].append(proposal.id)
    fits = []
    for at, finding in enumerate(findings):
        ids_here = {*finding.ids, *finding.evidence}
        shared = Counter(one for id in ids_here for one in holders.get((finding.project, id), ()))
        for id, count in shared.items():
            sizes = len(free[id].moments), len(finding.moments)
            # One shared moment may be one prompt that said two things.
            is_enough = 2 * count >= min(sizes) and (count > 1 or max(sizes) <= 2)
            is_same_step = _is_enforcement(finding) == _is_enforcement(free[id])
            is_same_step &= not (finding.details.revision or free[id].options.revision)
            if is_enough and is_same_step and finding.replaces == free[id].replaces:
                fits.append((free[id].status == "open", -count, id, at))
    for is_open, _, id, at in sorted(fits):
        earlier = found[at]
        # A decision on this evidence outweighs an open proposal of the same name.
        if id in free and (earlier is None or (earlier.status == "open" and not is_open)):
            found[at] = free.pop(id)
    return found


def _stays_rejected(proposal: Proposal, finding: Finding) -> bool:
    """Whether a rejected proposal stays hidden. If you reject a finding that happened four times,
    it comes back after four more; it takes three at least. A permission is rejected for good."""
    latest = proposal.latest
    fresh = sum(latest is None or moment.source.ts > latest for moment in finding.moments)
    has_grown = fresh >= max(proposal.occurrences, 3) and proposal.type != "permission"
    return proposal.status == "rejected" and not has_grown


def _is_in_force(proposal: Proposal, period: Period) -> bool:
    """Whether the proposal is accepted, and no teammate has undone its fix since."""
    workspace = period.workspace(proposal.project)
    is_kept = not workspace.repo or any(fix.id == proposal.id for fix in workspace.fixes)
    return proposal.status == "accepted" and (is_kept or proposal.type == "retire")


def _friction(finding: Finding, period: Period) -> Json:
    """The finding's recogniser as JSON, to store with the fix. Empty unless it finds 80% of the
    finding's own evidence."""
    if finding.recogniser is None:
        return {}
    names = {finding.project, *(moment.project for moment in finding.moments)} & {*period.projects}
    is_recent = all(one.source.ts >= (period.since or one.source.ts) for one in finding.moments)
    projects = (period.projects[name].since(period.since if is_recent else None) for name in names)
    known = {one.id for project in projects for one in finding.recogniser.occurrences(project)}
    # A guard knows a protest by the call that it was against.
    found = sum(not known.isdisjoint([one.id, *map(call_id, one.calls)]) for one in finding.moments)
    stored: Json = msgspec.to_builtins(finding.recogniser)
    return stored if found >= 0.8 * len(finding.moments) else {}


def _text(finding: Finding) -> str:
    if not finding.fix:
        return one_line(finding.title)
    # In a saved prompt, `@name` is meant to reach the host as it was typed.
    return inert(finding.fix, mentions=finding.type == "command")


def _proposal(finding: Finding, earlier: Proposal, cost: Cost, period: Period) -> Proposal:
    moments, rule = finding.moments, finding.skipped
    again = [f"You rejected this with less evidence: {earlier.reason}"] if earlier.reason else []
    return Proposal(
        id=earlier.id,
        key=earlier.key if finding.key.startswith("aged:") else digest(finding.key),
        project=finding.project,
        type=finding.type,
        theme=one_line(finding.title, 100),
        text=_text(finding),
        worded=bool(finding.fix),
        found_by=finding.found_by,
        scope=finding.scope,
        replaces=finding.replaces,
        skipped=WrittenRule(rule.place, rule.text) if rule else None,
        note=finding.note,
        moments=[moment.id for moment in moments],
        evidence=finding.evidence,
        sources=[moment.source.json() for moment in moments],
        quotes=list(map(quote, moments[-QUOTES:])),
        occurrences=len(moments),
        sessions=finding.sessions,
        cost=asdict(cost),
        friction=_friction(finding, period),
        options=finding.details,
        notes=finding.notes + again,
        latest=moments[-1].source.ts if moments else None,
        new=not earlier.text or earlier.status == "rejected",
        reason=earlier.reason,
    )


def _close_unlisted(period: Period, ledger: Ledger, listed: set[str]) -> None:
    """Take the proposals that this run did not list out of the inbox, unless the run covered only a
    part of the history."""
    chosen = period.facts.selection
    is_whole = chosen.days is None and not (chosen.until or chosen.host or chosen.transcripts)
    for proposal in ledger.proposals:
        if proposal.project not in period.projects or proposal.id in listed:
            continue
        proposal.new = False
        if is_whole or chosen.transcripts or chosen.demo:
            proposal.rank = 0
        known = {moment.session for moment in period.projects[proposal.project].moments}
        elsewhere = [one for one in proposal.sources if one["session"] not in known]
        if is_whole and proposal.status == "open" and elsewhere and not proposal.note:
            # Its evidence is not this repository's, so it can no longer be accepted.
            proposal.text, proposal.theme, proposal.quotes, proposal.sources = "", "", [], []


def record(
    findings: list[Finding], period: Period, ledger: Ledger, is_whole: bool = True
) -> tuple[list[Proposal], list[Proposal]]:
    """Rank the findings and store them as proposals. Returns the open ones, best first, and those
    that stay rejected.

    `is_whole` is false when these are only some of a retro's findings; stored ranks then stay.
    """
    for workspace in period.workspaces.values():
        # A teammate's fixes are in the journal with their ids: stay clear of those too.
        taken = (fix.number(fix.id) or 0 for fix in workspace.state.fixes)
        ledger.last_id = max([ledger.last_id, *taken])
    costed = sorted(((one, _cost(one, period)) for one in findings), key=lambda pair: _order(*pair))
    shown: list[Proposal] = []
    rejected: list[Proposal] = []
    patterns: Counter[str] = Counter()
    known = _identify([finding for finding, _ in costed], ledger)
    for (finding, cost), earlier in zip(costed, known, strict=True):
        if earlier and _stays_rejected(earlier, finding):
            rejected.append(earlier)
            continue
        if earlier and _is_in_force(earlier, period):
            continue
        if not finding.fix and not finding.skipped:
            patterns[finding.project] += 1
            if patterns[finding.project] > PATTERNS:
                continue
        earlier = earlier or ledger.add(finding.project, digest(finding.key))
        shown.append(_proposal(finding, earlier, cost, period))
        shown[-1].rank = len(shown) if is_whole else earlier.rank
    listed = {proposal.id: proposal for proposal in shown}
    ledger.proposals = [listed.get(proposal.id, proposal) for proposal in ledger.proposals]
    if is_whole:
        _close_unlisted(period, ledger, set(listed))
    return shown, rejected
