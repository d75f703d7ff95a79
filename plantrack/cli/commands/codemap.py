"""`map`: what is defined where, and what calls it."""

import json
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from plantrack.cli.confirm import confirm
from plantrack.cli.selection import Json
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.text import plural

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
    from plantrack.core.checkout.repo import require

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
    yes: Annotated[bool, typer.Option("--yes", help="Send without asking.")] = False,
    as_json: Json = False,
) -> None:
    """Bring the index up to date. The other commands do so by themselves."""
    from plantrack.codemap import search
    from plantrack.render import codemap

    if dry_run and not deep:
        raise PlanTrackError("--dry-run goes with --deep.", "Add --deep, or drop --dry-run.", 2)

    def ask(index: "sqlite3.Connection", _: "Repo") -> dict[str, Any]:
        payloads = _summarise(index, dry_run, yes) if deep else []
        return (
            {"schema": search.SCHEMA, "requests": payloads} if dry_run else search.overview(index)
        )

    _answer(ask, codemap.overview, as_json or dry_run)


def _summarise(index: "sqlite3.Connection", dry_run: bool, yes: bool) -> list[dict[str, Any]]:
    from plantrack.codemap import summaries
    from plantrack.llm.client import Client
    from plantrack.render.figures import dollars

    client = Client()
    batches, waiting = summaries.plan(index, client)
    if not batches:
        if waiting:
            raise PlanTrackError("No outline fits in a request.", "Raise llm.max_input_tokens.")
        print("Every file has its summary.", file=sys.stderr)
        return []
    chosen = sum(len(batch.shapes) for batch in batches)
    costs = [client.most_usd(batch.request) for batch in batches]
    price = (
        "at an unknown price"
        if None in costs
        else f"for at most {dollars(sum(filter(None, costs)))}"
    )
    print(
        f"This sends to {client.limits.model} the paths and signatures, redacted and without "
        f"bodies, of {chosen:,} of the {plural(waiting, 'file')} "
        f"that have no summary: about {sum(batch.request.tokens for batch in batches):,} tokens "
        f"in {plural(len(batches), 'request')}, {price}.",
        file=sys.stderr,
    )
    if not dry_run:
        confirm("Send them?", yes, "Nothing was sent.")
        left = waiting - sum(summaries.write(index, client, batch) for batch in batches)
        again = f" Run it again for the other {left:,}." if left else ""
        print(f"Summarised {plural(waiting - left, 'file')}.{again}", file=sys.stderr)
    return [client.payload(batch.request) for batch in batches]
