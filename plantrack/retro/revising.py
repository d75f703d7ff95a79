"""Edits to the instruction files, as findings: from git, from a model, and to keep a budget."""

from collections.abc import Iterator

from plantrack import settings
from plantrack.analysis.records import Moment, digest, in_order
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.files import Json
from plantrack.core.base.redact import redact
from plantrack.core.base.text import one_line
from plantrack.instructions import cuts, load, mending
from plantrack.instructions.review import Instructions
from plantrack.instructions.revision import Revision
from plantrack.instructions.vetting import Suggestion, Vetter
from plantrack.retro.finding import Finding
from plantrack.retro.inbox.records import FACTS, MODEL, Details, Note, Proposal
from plantrack.retro.period import Period
from plantrack.retro.project import Project

_ADDING = ("rule", "memory", "decision", "pitfall")  # the fixes that every request then loads
_LEAST_MOVE = 0.03  # the share of a request's load that a move must save, to be worth a new file


def _finding(revision: Revision, hosts: set[str], moments: list[Moment], note: str = "") -> Finding:
    return Finding(
        key=f"{revision.type}:{revision.file}:{digest(*revision.edit.old)}",
        title=revision.reason,
        moments=moments,
        fix=revision.text,
        type=revision.type,
        details=Details(revision=revision, hosts=sorted(hosts)),
        notes=[f"{revision.reason.rstrip('.')}."],
        found_by=MODEL if note else FACTS,
        note=note,
    )


def _suggested(note: Note, project: Project, vetter: Vetter) -> Finding | None:
    """The finding for a model's suggested edit of a rule. None if that rule has since been changed
    or removed."""
    passage = vetter.files.find(note.rule, note.place)
    if passage is None:
        return None
    since = next((one.since for one in project.rules if one.place == passage.place), None)
    cited = (one for one in project.moments if one.id in note.moments)
    moments = in_order(one for one in cited if since is None or one.source.ts > since)
    reason = note.theme or "A model suggests it"
    suggestion = Suggestion(note.type, passage, reason, note.text, note.to, bool(moments))
    return _finding(vetter.revision(suggestion), vetter.hosts, moments, note.id)


def _mendings(files: Instructions) -> Iterator[Revision]:
    for document in files.documents.values():
        yield from mending.mendings(document, files.dead(document))


def _compatible(findings: list[Finding]) -> list[Finding]:
    """The edits that can all be accepted: of two that clash, the first is kept. An edit whose lines
    hold a secret is dropped."""
    kept: list[tuple[Finding, Revision]] = []
    for finding in findings:
        if revision := finding.details.revision:
            lines = "\n".join(revision.edit.old)
            if redact(lines) == lines and not any(revision.clashes(one) for _, one in kept):
                kept.append((finding, revision))
    return [finding for finding, _ in kept]


def _adds(one: Finding | Proposal) -> bool:
    is_worded = bool(one.fix) if isinstance(one, Finding) else one.worded
    return is_worded and not one.skipped and one.type in _ADDING


def find(
    period: Period, project: Project, others: list[Finding], refused: list[Json]
) -> list[Finding]:
    """Findings that edit the instruction files: a model's, those that git proves, and cuts that
    make room for the additions among `others`. A model's invalid edits are appended to
    `refused`."""
    vetter = period.workspace(project.name).vetter(project)
    if vetter is None:
        return []
    own = (one for one in period.ledger.proposals if one.project == project.name)
    done = {one.note for one in own if one.status == "accepted"}
    notes, found = period.ledger.notebook(project.name).notes, list[Finding]()
    for note in (one for one in notes if one.kind == "edit" and one.id not in done):
        try:
            found += filter(None, [_suggested(note, project, vetter)])
        except PlanTrackError as error:
            row = {"text": one_line(f"{note.type} {note.place}: {note.text or note.rule}", 100)}
            refused.append({"by": "validator", **row, "evidence": [], "reason": error.message})
    found += [_finding(one, vetter.hosts, []) for one in _mendings(vetter.files)]
    found = _compatible(found)
    additions = [one for one in others if _adds(one)]
    room = settings.load().retro.load_budget - sum(load.tokens(one.fix) for one in additions)
    loaded = period.workspace(project.name).heaviest_load(project)[0] if additions else 0
    if additions and loaded > room:
        turned_down = {one.key for one in period.ledger.proposals if one.status == "rejected"}
        least = _LEAST_MOVE * loaded
        worthwhile = (one for one in cuts.find(vetter) if not one.move or one.saving >= least)
        largest = sorted(worthwhile, key=lambda one: -one.saving)
        more = _compatible(found + [_finding(one, vetter.hosts, []) for one in largest])
        more = [one for one in more[len(found) :] if digest(one.key) not in turned_down]
        found += more[: len(additions)]
    return found


def _cuts(shown: list[Proposal], files: Instructions) -> list[tuple[int, str]]:
    """The tokens that each proposed edit saves in every request, with the edit's id, smallest
    first."""
    revisions = ((one.id, one.options.revision) for one in shown)
    found = [
        (revision.saving, id)
        for id, revision in revisions
        if revision and revision.saving > 0 and files.documents[revision.file].hosts
    ]
    return sorted(found)


def pair_with_cuts(shown: list[Proposal], period: Period) -> None:
    """For each proposed rule that would exceed the load budget, note which proposed edit makes room
    for it."""
    budget = settings.load().retro.load_budget
    for name, project in period.projects.items():
        own = [one for one in shown if one.project == name]
        files = period.workspace(name).instructions
        if files is None or not any(map(_adds, own)):
            continue
        (tokens, host), free = (
            period.workspace(project.name).heaviest_load(project),
            _cuts(own, files),
        )
        for proposal in filter(_adds, own):
            tokens += load.tokens(proposal.text)
            if tokens <= budget:
                continue
            remedy = "`plantrack audit --deep` has a model look for a cut."
            if free:
                saving, proposal.cut = free.pop()
                remedy = f"Accept {proposal.cut} with it, which saves about {saving:,}."
            over = f"{host} would load more than your budget of {budget:,} tokens a request."
            proposal.notes = [*proposal.notes, f"{over} {remedy}"]
