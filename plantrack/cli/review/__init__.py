"""`retro review`: decide on the open findings. Each decision is saved as it is made."""

import sys
from dataclasses import replace

from plantrack.cli import reading
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.text import plural, printable
from plantrack.render import retro as terminal
from plantrack.retro import report, story
from plantrack.retro.evidence import Conversations
from plantrack.retro.fixes import decide
from plantrack.retro.inbox import ledger
from plantrack.retro.inbox.records import Proposal
from plantrack.retro.period import Period
from plantrack.transcripts import Selection

# These take something away, so a person looks at each.
_NEVER_UNASKED = ("retire", "rewrite", "remove", "move")


def _open_findings(period: Period) -> list[Proposal]:
    listed = report.retro(period)
    chosen = period.facts.selection
    ids = [row["id"] for key in ("proposals", "patterns", "already_written") for row in listed[key]]
    found = map(period.ledger.find, ids)
    return [one for one in found if chosen.demo or chosen.all_projects or decide.is_here(one)]


def _accept_all(findings: list[Proposal], committing: bool, anywhere: bool) -> None:
    for proposal in findings:
        if proposal.worded and not proposal.skipped and proposal.type not in _NEVER_UNASKED:
            terminal.proposal(report.proposal_json(proposal), decide.preview(proposal))
            said = decide.accept(proposal.id, committing=committing, anywhere=anywhere)
            print(printable("\n".join(said)))


def review(selection: Selection, committing: bool, yes: bool) -> None:
    decide.humans_only("accept ID")
    if not yes and not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise PlanTrackError(
            "`retro review` is a screen, and there is no terminal.",
            "Use `plantrack retro show ID`, `retro accept ID` and `retro reject ID -m WHY`. "
            "--yes accepts every proposal that only adds something.",
        )
    # With no flag it goes on with the transcripts that the last retro read.
    selection = replace(story.selection_for(selection), demo=selection.demo)
    period = Period(reading.read(selection, "all"))
    findings = _open_findings(period)
    if yes:
        _accept_all(findings, committing, selection.all_projects)
    elif findings:
        from plantrack.cli.review.screen import Review

        screen = Review(findings, Conversations(period.history), committing, selection.all_projects)
        screen.run()
        print(printable("\n".join(screen.told)))
    history = ledger.read(selection.demo)
    left = sum(history.find(one.id).status == "open" for one in findings)
    print(
        f"{plural(left, 'finding')} left: `plantrack retro review` goes on."
        if left
        else "No proposal is waiting."
    )
