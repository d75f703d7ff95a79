"""`retro review`: the open proposals, one at a time. Each decision is saved as it is made."""

import sys

from plantrack.cli import reading
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.text import plural, printable
from plantrack.render import retro as terminal
from plantrack.retro import report
from plantrack.retro.fixes import decide, types
from plantrack.retro.inbox import ledger
from plantrack.retro.inbox.records import Proposal
from plantrack.retro.period import Period
from plantrack.transcripts import Selection

_CHOICES = "[a]ccept, [e]dit, change [t]ype, [r]eject, [s]kip, [q]uit: "


def _waiting(demo: bool) -> list[Proposal]:
    found = [p for p in ledger.read(demo).proposals if p.rank and p.status == "open"]
    return sorted((p for p in found if demo or decide.is_here(p)), key=lambda p: p.rank)


def _ask_text(current: str) -> str:
    """Where there is a line editor, the text is there to be changed."""
    try:
        import readline
    except ImportError:
        return input("Text: ") or current
    readline.set_startup_hook(lambda: readline.insert_text(current))
    try:
        return input("Text: ") or current
    finally:
        readline.set_startup_hook()


def _show(proposal: Proposal) -> Proposal:
    diff = decide.preview(proposal)
    terminal.proposal(report.proposal_json(proposal), diff)
    return proposal


def _decide(proposal: Proposal, committing: bool) -> list[str]:
    """Ask until the proposal is settled or skipped. Quitting raises `EOFError`, as Ctrl-D does."""
    while True:
        try:
            match input(f"\n{_CHOICES}").strip().lower()[:1]:
                case "a" | "e" if not proposal.worded:
                    proposal = _show(decide.amended(proposal, decide.Amendment(text=_ask_text(""))))
                case "a":
                    return decide.accept(
                        proposal.id, decide.Amendment(proposal.text, proposal.type), committing
                    )
                case "r":
                    return decide.reject(proposal.id, input("Why? "))
                case "e":
                    proposal = _show(
                        decide.amended(proposal, decide.Amendment(text=_ask_text(proposal.text)))
                    )
                case "t":
                    chosen = input(f"Type ({', '.join(types.PLANNERS)}): ").strip()
                    proposal = _show(decide.amended(proposal, decide.Amendment(type=chosen)))
                case "s":
                    return []
                case "q":
                    raise EOFError
        except PlanTrackError as error:
            print(printable(str(error)))


def review(selection: Selection, committing: bool, yes: bool) -> None:
    decide.humans_only("accept ID")
    if not (yes or sys.stdin.isatty()):
        raise PlanTrackError(
            "`retro review` asks questions, and there is no terminal.",
            "Use `plantrack retro accept ID` and `retro reject ID -m WHY`; --yes accepts all.",
        )
    # With no flag it goes on with the last retro, whose wording may be a model's.
    if selection != Selection() or decide.is_demo() or not _waiting(demo=False):
        report.retro(Period(reading.read(selection, "all")))
    # A pattern has no wording to accept unasked.
    waiting = [proposal for proposal in _waiting(selection.demo) if proposal.worded or not yes]
    try:
        for number, proposal in enumerate(waiting, 1):
            print(f"\n{'Proposal' if proposal.worded else 'Pattern'} {number} of {len(waiting)}")
            _show(proposal)
            said = (
                decide.accept(proposal.id, committing=committing)
                if yes
                else _decide(proposal, committing)
            )
            print(printable("\n".join(said)))
    except EOFError:
        print()
    left = sum(proposal.worded or not yes for proposal in _waiting(selection.demo))
    print(
        f"{plural(left, 'proposal')} left: `plantrack retro review` goes on."
        if left
        else "No proposal is waiting."
    )
