"""Run `stats`. Its everyday forms need no typer, whose start would add a quarter to a warm run."""

import os
import sys
from dataclasses import replace
from pathlib import Path

from plantrack.cli import reading
from plantrack.transcripts.selection import Selection

DAYS = 14


def plain_selection(words: list[str]) -> Selection | None:
    """What these words choose. None leaves them to typer, and so does any doubt."""
    match words:
        case []:
            return Selection(default_days=DAYS)
        case ["--all-projects"]:
            return Selection(all_projects=True, default_days=DAYS)
    return None


def run(
    selection: Selection,
    by: str | None = None,
    session: str | None = None,
    as_json: bool = False,
    md: Path | None = None,
    html: Path | None = None,
) -> None:
    # Huge pages spare polars half of its page faults, which are a tenth of a warm run.
    os.environ.setdefault("POLARS_THP", "1")
    from plantrack.core import api
    from plantrack.render import output
    from plantrack.stats import fixes

    output.check_one_format(as_json, md, html)
    if session is None:
        repo = None if selection.demo else api.find_repo()
        facts = reading.read(selection, "all" if fixes.needs_all_history(repo) else "previous")

        from plantrack.stats import report

        document = report.build(facts, repo, in_full=bool(as_json or md or html or by))
    else:
        # An id names its session, wherever and whenever that was.
        facts = reading.read(replace(selection, all_projects=True, default_days=None), "all")

        from plantrack.stats import report, story

        session, facts = story.choose(facts, session)
        document = report.build(facts, None)
        document["story"] = story.tell(facts, session)
    for warning in document["warnings"]:
        print(f"plantrack: {warning}", file=sys.stderr)
    if as_json:
        output.print_json(document)
    elif path := md or html:
        from plantrack.render.stats import documents

        output.write(path, documents.markdown(document) if md else documents.page(document))
    else:
        from plantrack.render.stats import screen

        screen.show(document, by)
