"""Run `stats` and `recall`, and print them."""

import sys
from dataclasses import replace
from pathlib import Path

from plantrack.cli import reading
from plantrack.core import api
from plantrack.render import output
from plantrack.render.stats import recall as shown
from plantrack.render.stats import screen
from plantrack.stats import fixes, report, story
from plantrack.stats.recall import search
from plantrack.transcripts.selection import Selection, iso


def recall(selection: Selection, words: list[str], limit: int, as_json: bool = False) -> None:
    facts = reading.read(selection)
    hits = search(facts, " ".join(words), limit)
    if as_json:
        output.print_json({"schema": 1, "window": facts.window.as_json(), "hits": hits})
    else:
        elsewhere = " Or add --all-projects." if facts.repository else ""
        print("\n".join(shown.lines(hits)) or shown.NOTHING + elsewhere)


def run(
    selection: Selection,
    by: str | None = None,
    session: str | None = None,
    as_json: bool = False,
    md: Path | None = None,
    html: Path | None = None,
) -> None:
    output.check_one_format(as_json, md, html)
    if session is None:
        repo = None if selection.demo else api.find_repo()
        everything = fixes.needs_all_history(repo)
        facts = reading.read(selection, "all" if everything else "previous", explain=False)
        document = report.build(facts, repo, itemised=bool(as_json or md or html or by))
        if not document["has_data"]:
            print(reading.nothing_found(facts), file=sys.stderr)
    else:
        # An id names its session, wherever and whenever that was.
        facts = reading.read(replace(selection, all_projects=True, default_days=None), "all")
        session, own = story.choose(facts, session)
        document = report.build(own, None)
        document["history_from"] = iso(facts.extent()[0])
        document["story"] = story.tell(own, session)
    for warning in document["warnings"]:
        print(f"plantrack: {warning}", file=sys.stderr)
    if as_json:
        output.print_json(document)
    elif path := md or html:
        from plantrack.render.stats import documents  # Jinja is slow to import.

        titles = by == "session" or session is not None
        output.write(path, documents.markdown(document, titles) if md else documents.page(document))
    else:
        screen.show(document, by)
