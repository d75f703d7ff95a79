"""Turn themes into ranked proposals, and write them in the ledger as they will be shown."""

from dataclasses import asdict

from plantrack.core.text import one_line
from plantrack.retro.findings.ledger import Ledger, Proposal, Quote
from plantrack.retro.findings.week import Week
from plantrack.retro.language import wording
from plantrack.retro.model import Cost, Signal, Theme, digest

# What follows a remark soon stops being its consequence, and becomes the next piece of work.
REWORK_STEPS = 10
_QUOTES = 8


def quote(signal: Signal) -> Quote:
    text = one_line(signal.text, 240)
    return Quote(signal.id, signal.kind, text, signal.doing_before, signal.source.json())


def _cost(theme: Theme, week: Week) -> Cost:
    # What follows a plain request is the work that was asked for, unless asking was the chore.
    asking = theme.friction.get("kind") == "chore"
    costly = [s for s in theme.signals if s.kind != "prompt" or asking]
    spans = [signal.span for signal in costly if signal.span]
    return week.history.meter.cost(spans, None if theme.key.startswith("loop:") else REWORK_STEPS)


def _key(theme: Theme, ledger: Ledger, shown: list[Proposal]) -> str:
    """An instruction is still the same theme when this week's wording of it differs."""
    key, about = digest(theme.key), wording.subjects(theme.text)
    own = [p for p in ledger.proposals if p.project == theme.project]
    if theme.friction.get("kind") != "said" or any(p.key == key for p in own):
        return key
    for earlier in own:
        if earlier.friction.get("kind") == "said" and not any(earlier is one for one in shown):
            same_sense = wording.is_negative(earlier.friction["text"]) == wording.is_negative(
                theme.text
            )
            if same_sense and wording.alike(
                about, wording.subjects(earlier.friction["text"]), min(2, len(about)) or 1
            ):
                return earlier.key
    return key


def _stays_rejected(proposal: Proposal, theme: Theme) -> bool:
    """It comes back with new evidence, and at least twice as much, and three more, than it had."""
    grown = len(theme.signals) >= max(2 * proposal.occurrences, proposal.occurrences + 3)
    fresh = proposal.latest is None or theme.signals[-1].source.ts > proposal.latest
    return proposal.status == "rejected" and not (grown and fresh)


def record(
    themes: list[Theme], week: Week, ledger: Ledger
) -> tuple[list[Proposal], list[Proposal]]:
    """The open proposals, the costliest first, and those that stay rejected."""
    for project in week.projects.values():
        # A teammate's fixes are in the journal with their ids: stay clear of those too.
        taken = (fix.number(fix.id) or 0 for fix in project.workspace.state.fixes)
        ledger.last_id = max([ledger.last_id, *taken])
    for proposal in ledger.proposals:
        proposal.rank = 0 if proposal.project in week.projects else proposal.rank
    costed = [(_cost(theme, week), theme) for theme in themes]
    costed.sort(key=lambda pair: (-pair[0].minutes, -pair[0].tokens, pair[1].project, pair[1].key))
    shown: list[Proposal] = []
    rejected: list[Proposal] = []
    for cost, theme in costed:
        proposal = ledger.of_theme(theme.project, _key(theme, ledger, shown))
        if _stays_rejected(proposal, theme):
            rejected.append(proposal)
            continue
        workspace = week.projects[theme.project].workspace
        # A teammate may have undone it since.
        in_force = not workspace.repo or any(fix.theme == proposal.key for fix in workspace.fixes)
        if proposal.status == "accepted" and in_force:
            continue
        again = [f"You rejected this with less evidence: {proposal.reason}"] * bool(proposal.reason)
        proposal.type, proposal.theme = theme.type, one_line(theme.title, 100)
        proposal.text = wording.inert(theme.text)
        proposal.evidence, proposal.occurrences = theme.evidence, len(theme.signals)
        proposal.sessions, proposal.cost = theme.sessions, asdict(cost)
        proposal.friction, proposal.options = theme.friction, theme.options
        proposal.notes = theme.notes + again
        proposal.quotes = [quote(signal) for signal in theme.signals[-_QUOTES:]]
        proposal.latest = theme.signals[-1].source.ts
        proposal.status, proposal.fix, proposal.rank = "open", None, len(shown) + 1
        shown.append(proposal)
    return shown, rejected
