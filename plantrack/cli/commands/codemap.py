"""`map`: what is defined where, and what calls it."""

import json
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from plantrack import settings
from plantrack.cli.selection import VIA_HELP, Json, Via
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.text import plural
from plantrack.core.checkout.repo import require

if TYPE_CHECKING:
    import sqlite3

    from plantrack.core.checkout.repo import Repo

_WORTH_TELLING = 200

group = typer.Typer(
    name="map", no_args_is_help=True, help="Find definitions, their callers, and a file's impact."
)


def register(app: typer.Typer) -> None:
    app.add_typer(group)


def _answer(
    ask: "Callable[[sqlite3.Connection, Repo], dict[str, Any]]",
    say: Callable[[dict[str, Any]], str],
    as_json: bool,
) -> None:
    from plantrack.codemap import index

    def progress(files: int) -> None:
        if files >= _WORTH_TELLING:
            print(f"plantrack: reading {files:,} files into the code map.", file=sys.stderr)

    repo = require()
    with index.fresh(repo, progress) as database:
        report = ask(database, repo)
    print(json.dumps(report, indent=2) if as_json else say(report))


@group.command()
def find(
    words: Annotated[list[str], typer.Argument(metavar="WORDS", help="A name, or parts of one.")],
    limit: Annotated[int, typer.Option(min=1, help="How many definitions to show.")] = 20,
    as_json: Json = False,
) -> None:
    """Find definitions by name, and files by subject."""
    from plantrack.codemap import search
    from plantrack.render import codemap

    _answer(lambda index, _: search.find(index, " ".join(words), limit), codemap.found, as_json)


@group.command()
def callers(
    symbol: Annotated[str, typer.Argument(help="NAME, CLASS.NAME or FILE:NAME.")],
    everything: Annotated[
        bool, typer.Option("--all", help="Also the calls that only share its name.")
    ] = False,
    as_json: Json = False,
) -> None:
    """List the calls to a function, a method or a class."""
    from plantrack.codemap import search
    from plantrack.render import codemap

    _answer(
        lambda index, repo: search.callers(index, repo, symbol),
        lambda report: codemap.callers(report, everything),
        as_json,
    )


@group.command()
def impact(
    file: Annotated[str, typer.Argument(help="A source file.")],
    depth: Annotated[int, typer.Option(min=1, max=20, help="How many steps to follow.")] = 2,
    as_json: Json = False,
) -> None:
    """List the files that depend on a file."""
    from plantrack.codemap import search
    from plantrack.render import codemap

    _answer(lambda index, repo: search.impact(index, repo, file, depth), codemap.impact, as_json)


@group.command()
def build(
    deep: Annotated[bool, typer.Option("--deep", help="Have a model summarise each file.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print what --deep would send, and send nothing.")
    ] = False,
    via: Annotated[Via | None, typer.Option(help=VIA_HELP)] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Send without asking.")] = False,
    as_json: Json = False,
) -> None:
    """Bring the index up to date. The other commands do so by themselves."""
    from plantrack.codemap import search
    from plantrack.render import codemap

    if (dry_run or via) and not deep:
        flag = "--dry-run" if dry_run else "--via"
        raise PlanTrackError(f"{flag} goes with --deep.", f"Add --deep, or drop {flag}.", 2)

    def ask(index: "sqlite3.Connection", _: "Repo") -> dict[str, Any]:
        payloads = _summarise(index, via, dry_run, yes) if deep else []
        return (
            {"schema": search.SCHEMA, "requests": payloads} if dry_run else search.overview(index)
        )

    _answer(ask, codemap.overview, as_json or dry_run)


def _summarise(
    index: "sqlite3.Connection", via: str | None, dry_run: bool, yes: bool
) -> list[dict[str, Any]]:
    from plantrack.cli.model_terms import terms
    from plantrack.codemap import summaries
    from plantrack.llm import consent, routes
    from plantrack.llm.client import Client

    client = Client(routes.named(via, settings.load().llm))
    batches, waiting = summaries.plan(index, client)
    if not batches:
        if waiting:
            raise PlanTrackError("No outline fits in a request.", "Raise llm.max_input_tokens.")
        print("Every file has its summary.", file=sys.stderr)
        return []
    chosen = sum(len(batch.shapes) for batch in batches)
    costs = [client.most_usd(batch.request) for batch in batches]
    most_usd = None if None in costs else sum(filter(None, costs))
    print(
        "This sends the paths and signatures, redacted and without "
        f"bodies, of {chosen:,} of the {plural(waiting, 'file')} "
        f"that have no summary: about {sum(batch.request.tokens for batch in batches):,} tokens "
        f"in {plural(len(batches), 'request')}. {terms(client, most_usd)}",
        file=sys.stderr,
    )
    if not dry_run:
        client.route.check()
        consent.require(client.route.recipient, consent.Extent.OUTLINES, yes, ask_again=True)
        left = waiting - sum(summaries.write(index, client, batch) for batch in batches)
        again = f" Run it again for the other {left:,}." if left else ""
        print(f"Summarised {plural(waiting - left, 'file')}.{again}", file=sys.stderr)
    return [client.route.payload(batch.request) for batch in batches]
