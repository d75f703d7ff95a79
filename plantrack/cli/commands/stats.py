"""`stats` and `recall`: how this fortnight went, and what was said in any past session."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from plantrack.cli import selection as flags
from plantrack.transcripts.selection import Selection


class By(StrEnum):
    spend = "spend"
    session = "session"
    branch = "branch"
    skill = "skill"
    subagent = "subagent"
    day = "day"
    project = "project"
    host = "host"
    model = "model"
    tool = "tool"


def register(app: typer.Typer) -> None:
    app.command()(stats)
    app.command()(recall)


@flags.choosing(default_days=14)
def stats(
    selection: Selection,
    by: Annotated[
        By | None, typer.Option("--by", help="Show one breakdown in full, in the terminal.")
    ] = None,
    session: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Tell one session's story. The start of its id is enough."),
    ] = None,
    as_json: flags.Json = False,
    md: Annotated[
        Path | None, typer.Option("--md", metavar="FILE", help="Write Markdown (- for stdout).")
    ] = None,
    html: Annotated[
        Path | None, typer.Option("--html", metavar="FILE", help="Write one self-contained page.")
    ] = None,
) -> None:
    """Usage, cost and friction over 14 days, and where the money and the time went."""
    from plantrack.cli import stats_run

    stats_run.run(selection, by, session, as_json, md, html)


@flags.choosing(default_days=None)
def recall(
    words: Annotated[list[str], typer.Argument(metavar="TEXT", help="A few words, in any order.")],
    selection: Selection,
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=1_000, help="Hits to show.")] = 10,
    as_json: flags.Json = False,
) -> None:
    """Search the prompts, replies, commands and errors of all past sessions."""
    from plantrack.cli import stats_run

    stats_run.recall(selection, words, limit, as_json)
