"""`audit`."""

import typer

from plantrack.cli import reading
from plantrack.cli import selection as flags
from plantrack.transcripts.selection import Selection


@flags.choosing(default_days=30)
def audit(selection: Selection, as_json: flags.Json = False) -> None:
    """Review AGENTS.md and its like: their cost, stale lines, and which rules hold."""
    from plantrack.audit import report
    from plantrack.core import api
    from plantrack.render import audit as terminal
    from plantrack.render import output
    from plantrack.retro.inbox import ledger

    repo = api.require_repo()
    found = report.audit(repo, reading.read(selection, "previous"))
    ledger.remember("signals", selection)
    (output.print_json if as_json else terminal.audit)(found)


def register(app: typer.Typer) -> None:
    app.command()(audit)
