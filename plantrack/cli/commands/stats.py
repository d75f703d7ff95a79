"""`stats`: how this fortnight went, against the last."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from plantrack.cli import selection as flags

DAYS = 14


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
    from plantrack.core import api
    from plantrack.render import output
    from plantrack.stats import fixes

    output.check_one_format(as_json, md, html)
    chosen = flags.choose(days, until, transcripts, demo, all_projects, host, DAYS)
    repo = None if demo else api.find_repo()
    facts = flags.read(chosen, "all" if fixes.first_accepted(repo) else "previous")

    from plantrack.stats import report

    sessions = bool(as_json or md or html or by == By.session)
    document = report.build(facts, repo, sessions)
    if as_json:
        output.print_json(document)
    elif path := md or html:
        from plantrack.render.stats import documents

        output.write(path, documents.markdown(document) if md else documents.page(document))
    else:
        from plantrack.render.stats import screen

        screen.show(document, by)
