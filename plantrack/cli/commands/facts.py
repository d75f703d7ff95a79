"""`export` and `forget`: the stored facts are the user's to take away or delete."""

from datetime import UTC, datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from plantrack.cli import selection as flags
from plantrack.cli.confirm import confirm
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.text import one_line, plural
from plantrack.transcripts.selection import Selection


class Format(StrEnum):
    parquet = "parquet"
    csv = "csv"


def register(app: typer.Typer) -> None:
    app.command()(export)
    app.command()(forget)


@flags.choosing(default_days=None)
def export(
    selection: Selection,
    folder: Annotated[Path, typer.Argument(help="Where to write the tables.")] = Path(
        "plantrack-export"
    ),
    format: Annotated[Format, typer.Option("--format", help="File format.")] = Format.parquet,
    as_json: flags.Json = False,
) -> None:
    """Write the fact tables as Parquet or CSV: all history, unless --days is given."""
    from plantrack.cli import reading
    from plantrack.render import output
    from plantrack.transcripts.export import write

    facts = reading.read(selection)
    written = write(facts, folder, format.value)
    if as_json:
        tables = {name: {"file": str(path), "rows": rows} for name, (path, rows) in written.items()}
        output.print_json({"schema": 1, "window": facts.window.as_json(), "tables": tables})
        return
    for path, rows in written.values():
        print(f"{one_line(str(path))}: {plural(rows, 'row')}")


def forget(
    everything: Annotated[bool, typer.Option("--all", help="Every stored fact.")] = False,
    project: Annotated[
        str | None, typer.Option("--project", metavar="PATH|NAME", help="One project's facts.")
    ] = None,
    older_than: Annotated[
        int | None,
        typer.Option("--older-than", metavar="DAYS", min=0, max=36_500, help="Facts this old."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Delete facts from the store. Transcripts and journals stay."""
    if everything == (project is not None or older_than is not None):
        raise PlanTrackError(
            "Say what to forget.", "Give --all, or else --project, --older-than or both.", status=2
        )
    from plantrack.transcripts import forget as store

    if everything:
        _confirm("Delete every stored fact?", yes)
        store.everything()
        _forget_quotes(None, None)
        print("Forgot every stored fact. Transcripts that still exist are read again when needed.")
        return
    before = None if older_than is None else datetime.now(UTC) - timedelta(days=older_than)
    records = store.some(project, before, dry_run=True).records
    if records:
        _confirm(f"Delete {plural(records, 'stored fact')}?", yes)
    done = store.some(project, before)
    _forget_quotes(done.project, before)
    print(f"Forgot {plural(done.records, 'fact')}." if done.records else "No stored fact matches.")
    if done.readable_again:
        print(
            f"Still on disk, and read again when needed: "
            f"{plural(done.readable_again, 'transcript')} that they came from."
        )


def _forget_quotes(project: str | None, before: datetime | None) -> None:
    """Delete what the retro's history and the model's cached answers quote from the forgotten
    facts."""
    from plantrack.retro.inbox.forget import forget as forget_findings
    from plantrack.retro.reading.session import forget_answers

    forget_findings(project, before)
    forget_answers()


def _confirm(question: str, yes: bool) -> None:
    warning = "The facts of transcripts that are gone cannot come back."
    confirm(f"{warning} {question}", yes, "Nothing was deleted.")
