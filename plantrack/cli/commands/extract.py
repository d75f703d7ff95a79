"""`extract` and `evidence`."""

from typing import Annotated

import typer

from plantrack.cli import selection as flags
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.text import one_line
from plantrack.transcripts.selection import Selection


@flags.choosing(default_days=7)
def extract(
    selection: Selection,
    deep: Annotated[
        bool, typer.Option("--deep", help="With --json, add the moments that `retro --deep` reads.")
    ] = False,
    as_json: flags.Json = False,
) -> None:
    """List the corrections, tool errors, rejections and interruptions of the last 7 days."""
    from plantrack.cli import reading
    from plantrack.render import output, signals
    from plantrack.retro.extract import extract
    from plantrack.retro.inbox import ledger

    facts = reading.read(selection, "previous")
    ledger.remember("signals", facts.selection)
    (output.print_json if as_json else signals.extract)(extract(facts, deep))


@flags.choosing(default_days=None)
def evidence(
    id: Annotated[str, typer.Argument(metavar="ID", help="From `extract` or `retro`.")],
    selection: Selection,
    as_json: flags.Json = False,
) -> None:
    """Show the moment around a signal."""
    from plantrack.render import output, signals
    from plantrack.retro.evidence import search

    found = search(id, selection)
    if found is None:
        raise PlanTrackError(
            f"No signal has the id {one_line(id, 40)}.",
            "`plantrack extract` lists them. Give the same --transcripts as you gave there.",
        )
    (output.print_json if as_json else signals.evidence)(found)


def register(app: typer.Typer) -> None:
    app.command()(extract)
    app.command()(evidence)
