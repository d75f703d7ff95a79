"""`audit`."""

from typing import Annotated

import typer

from plantrack.cli import selection as flags
from plantrack.core import api
from plantrack.core.base.errors import PlanTrackError
from plantrack.transcripts.selection import Selection


@flags.choosing(default_days=30)
def audit(
    selection: Selection,
    deep: Annotated[
        bool, typer.Option("--deep", help="Have a model read 90 days, and judge the rules.")
    ] = False,
    via: Annotated[flags.Via | None, typer.Option(help=flags.VIA_HELP)] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Let --deep send without asking.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print what --deep would send, and its cost.")
    ] = False,
    as_json: flags.Json = False,
) -> None:
    """Review AGENTS.md and its like: their cost, stale lines, and which rules hold."""
    from plantrack.audit import report
    from plantrack.cli import reading, retro_reading
    from plantrack.render import audit as terminal
    from plantrack.render import output
    from plantrack.retro.inbox import ledger
    from plantrack.retro.period import Period

    if (via or dry_run) and not deep:
        raise PlanTrackError("--via and --dry-run go with --deep.", "Add --deep.", 2)
    repo = api.require_repo()
    period = Period(reading.read(selection, "all"))
    if dry_run:
        retro_reading.print_requests(report.plan(repo, period), via)
        return
    read = retro_reading.on_request(report.plan(repo, period), via, yes) if deep else {}
    found = report.audit(repo, period) | {"deep": read.get("deep")}
    found["dropped"] += read.get("dropped", [])
    ledger.remember("signals", selection)
    (output.print_json if as_json else terminal.audit)(found)


def register(app: typer.Typer) -> None:
    app.command()(audit)
