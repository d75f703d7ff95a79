"""Run `stats`. Its everyday forms need no typer, whose start would be a quarter of a warm run."""

import sys
from pathlib import Path
from typing import Any

from plantrack.cli import reading

DAYS = 14
_SWITCHES = {"--demo": "demo", "--all-projects": "all_projects", "--json": "as_json"}


def plain_options(words: list[str]) -> dict[str, Any] | None:
    """The arguments of `run` for these words. None leaves them to typer, and so does any doubt."""
    options: dict[str, Any] = {}
    rest = iter(words)
    for word in rest:
        value = "" if word in _SWITCHES else next(rest, "")
        if word in _SWITCHES:
            options[_SWITCHES[word]] = True
        elif word == "--days" and value.isascii() and value.isdigit() and len(value) < 6:
            options["days"] = int(value)
        elif word in ("--until", "--host") and value[:1].isalnum():
            options[word[2:]] = value
        else:
            return None
    return options


def run(
    days: int | None = None,
    until: str | None = None,
    transcripts: list[Path] | None = None,
    demo: bool = False,
    all_projects: bool = False,
    host: str | None = None,
    by: str | None = None,
    as_json: bool = False,
    md: Path | None = None,
    html: Path | None = None,
) -> None:
    from plantrack.core import api
    from plantrack.render import output
    from plantrack.stats import fixes

    output.check_one_format(as_json, md, html)
    chosen = reading.choose(days, until, transcripts, demo, all_projects, host, DAYS)
    repo = None if demo else api.find_repo()
    facts = reading.read(chosen, "all" if fixes.needs_all_history(repo) else "previous")

    from plantrack.stats import report

    sessions = bool(as_json or md or html or by == "session")
    document = report.build(facts, repo, sessions)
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
