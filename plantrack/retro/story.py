"""An accepted fix's whole story: why it was made, what it has stopped, and where it came back."""

import os
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from plantrack.core import api
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line
from plantrack.retro import demo
from plantrack.retro.effect import verdicts
from plantrack.retro.inbox import ledger
from plantrack.retro.inbox.ledger import Ledger
from plantrack.retro.inbox.records import QUOTES, quote
from plantrack.retro.period import Period
from plantrack.retro.report import proposal_json
from plantrack.retro.workspace import checkout, journal_fixes
from plantrack.transcripts import Selection
from plantrack.transcripts.demo import PROJECT


def is_fix(id: str, history: Ledger) -> bool:
    """Whether the id names an accepted fix in force, one's own or a teammate's."""
    for proposal in history.proposals:
        if proposal.id == id.lower() and proposal.text:
            return proposal.status == "accepted" and proposal.type != "retire"
    if ledger.last("retro").demo:
        return any(fix.id == id.lower() for fix in demo.fixes(datetime.now(UTC)))
    repo = api.find_repo()
    return repo is not None and any(
        one.id == id.lower() for one in journal_fixes(api.load_state(repo))
    )


def selection_for(chosen: Selection) -> Selection:
    """The transcripts to tell a fix's story from: the chosen ones or, if no flag was given, those
    that the last retro read."""
    if chosen != Selection():
        return chosen
    last = ledger.last("retro")
    paths = tuple(Path(path) for path in last.transcripts if os.path.exists(path))
    return replace(chosen, demo=last.demo, transcripts=paths)


def of(id: str, period: Period) -> Json:
    own = next((one for one in period.ledger.proposals if one.id == id.lower() and one.fix), None)
    repo = checkout(own.project) if own else api.find_repo()
    name = own.project if own else (repo.main or repo.root if repo else "")
    name = PROJECT if period.facts.selection.demo else name
    period.project(name)
    found = (
        one for one in verdicts.effects(period) if (one.project, one.fix.id) == (name, id.lower())
    )
    effect = next(found, None)
    if effect is None:
        raise PlanTrackError(
            f"{one_line(id)} was undone.", "`plantrack retro effect` lists the fixes in force."
        )
    fix = effect.fix
    shown = proposal_json(own) if own else {"status": "accepted", "theme": fix.reason or fix.text}
    earlier = [moment for moment in effect.moments if moment.source.ts < fix.accepted]
    told = effect.json() | {
        "before_quotes": msgspec.to_builtins(list(map(quote, earlier[-QUOTES:]))),
        "replaced_text": fix.replaced.text if fix.replaced else None,
    }
    head = {"schema": 1, "id": fix.id, "type": fix.type, "text": fix.text, "diff": ""}
    return head | shown | {"effect": told}
