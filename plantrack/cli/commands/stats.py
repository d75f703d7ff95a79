"""`stats`: how this fortnight went, against the last."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from plantrack.cli import selection as flags
from plantrack.cli import stats_run


class By(StrEnum):
    day = "day"
    project = "project"
    host = "host"
    model = "model"
    tool = "tool"
    session = "session"


def register(app: typer.Typer) -> None:
    app.command()(stats)


def stats(
    days: flags.Days = None,
    until: flags.Until = None,
    transcripts: flags.Transcripts = None,
    demo: flags.Demo = False,
    all_projects: flags.AllProjects = False,
    host: flags.Host = None,
    by: Annotated[
        By | None, typer.Option("--by", help="Show one breakdown in full, in the terminal.")
    ] = None,
    as_json: flags.Json = False,
    md: Annotated[
        Path | None, typer.Option("--md", metavar="FILE", help="Write Markdown (- for stdout).")
    ] = None,
    html: Annotated[
        Path | None, typer.Option("--html", metavar="FILE", help="Write one self-contained page.")
    ] = None,
) -> None:
    """Usage, cost and friction over 14 days, beside the 14 before."""
    stats_run.run(days, until, transcripts, demo, all_projects, host, by, as_json, md, html)
