"""A finding stays in the inbox until it is decided, or has stopped happening."""

from collections.abc import Iterator
from datetime import datetime

import msgspec

from plantrack.analysis.moments import call_moment
from plantrack.analysis.records import Moment, Source, in_order
from plantrack.retro import recognisers
from plantrack.retro.finding import Finding
from plantrack.retro.inbox.records import MODEL, Proposal
from plantrack.retro.period import Period
from plantrack.retro.project import Project

# A finding has stopped when it would have been expected `_EXPECTED` times in the sessions since its
# last moment. That takes at least 20 sessions, and never more than 60.
_EXPECTED = 3
_LEAST_SESSIONS, _MOST_SESSIONS = 20, 60


def _moments_of(proposal: Proposal, project: Project) -> list[Moment]:
    """The moments that the proposal cites. Review comments are in no transcript, so they are
    rebuilt from its quotations."""
    known = {moment.id: moment for moment in project.moments}
    if not known.keys() >= set(proposal.moments):
        known = {moment.id: moment for moment in map(call_moment, project.calls)} | known
    reviews = [
        Moment(one.id, one.kind, msgspec.convert(one.source, Source), project.name, one.text)
        for one in proposal.quotes
        if one.kind == "review"
    ]
    return in_order([*reviews, *(known[id] for id in proposal.moments if id in known)])


def aged_findings(period: Period, project: Project, found: list[Finding]) -> Iterator[Finding]:
    """Rebuild the open findings that no finder reports any more, because their evidence is older
    than the period."""
    taken = {id for finding in found for id in finding.ids}
    for proposal in period.ledger.proposals:
        is_open = proposal.status == "open" and proposal.rank and proposal.sources
        if proposal.project != project.name or not is_open or proposal.note or proposal.replaces:
            continue
        first = datetime.fromisoformat(proposal.sources[0]["ts"])
        is_old = period.since is not None and first < period.since
        if not is_old and not any(quote.kind == "review" for quote in proposal.quotes):
            continue
        moments = _moments_of(proposal, project)
        if 2 * sum(moment.id not in taken for moment in moments) > len(proposal.moments):
            yield Finding(
                key=f"aged:{proposal.id}",
                title=proposal.theme,
                moments=moments,
                fix=proposal.text if proposal.worded else "",
                type=proposal.type,
                recogniser=recognisers.load(proposal.friction),
                details=msgspec.structs.replace(proposal.options),
                scope=proposal.scope,
                same_as=proposal.id,
            )


def has_stopped(finding: Finding, period: Period, project: Project) -> bool:
    """Whether the finding has stopped happening: enough sessions have passed since its last moment.
    For a model's finding, only sessions that a model has read count."""
    if len(finding.moments) < 2:
        return False  # A lasting rule that was stated once need not be repeated.
    read = period.ledger.notebook(project.name).read
    seen = (one for one in project.moments if finding.found_by != MODEL or one.id in read)
    names = {moment.session for moment in seen} & project.history.sessions.keys()
    starts = [project.history.sessions[name].start for name in names]
    first, last = finding.moments[0].source.ts, finding.moments[-1].source.ts
    during = 1 + sum(first < start <= last for start in starts)
    needed = _EXPECTED * during / finding.sessions
    return sum(start > last for start in starts) >= min(
        max(needed, _LEAST_SESSIONS), _MOST_SESSIONS
    )


def is_listed(finding: Finding, period: Period, project: Project) -> bool:
    if finding.details.revision:
        return True  # The line is wrong for as long as it stands.
    if period.facts.selection.days is not None and finding.moments:
        return any(map(period.is_current, finding.moments))
    return not has_stopped(finding, period, project)
