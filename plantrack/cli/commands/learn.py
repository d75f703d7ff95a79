"""`learn`, `learnings` and `check-diff`."""

import json
import sys
from typing import Annotated, Any

import typer

from plantrack.cli.selection import Json
from plantrack.core import api
from plantrack.core.base.text import one_line


def _points(*names: str, help: str) -> Any:
    return typer.Option(*names, metavar="TEXT", help=f"{help} Repeatable.")


def learn(
    title: Annotated[
        list[str], typer.Argument(metavar="TITLE", help="What was learnt, in a few words.")
    ],
    touches: Annotated[
        list[str] | None,
        typer.Option(
            "--touches", metavar="PATH", help="A path, a glob, a symbol or PATH:SYMBOL. Repeatable."
        ),
    ] = None,
    decided: Annotated[
        list[str] | None, _points("--decided", help="What was decided, and why.")
    ] = None,
    ruled_out: Annotated[
        list[str] | None, _points("--ruled-out", "--tried", help="What was tried and failed.")
    ] = None,
    watch_out: Annotated[
        list[str] | None, _points("--watch-out", help="What is easy to get wrong.")
    ] = None,
    tokens: Annotated[
        int | None,
        typer.Option(min=0, help="What finding out cost. Default: the calling session's tokens."),
    ] = None,
    supersedes: Annotated[
        str, typer.Option(metavar="ID", help="The learning that this one replaces.")
    ] = "",
    personal: Annotated[
        bool, typer.Option("--personal", help="Keep it outside the repository.")
    ] = False,
) -> None:
    """Write what the next agent must know when it touches these files."""
    from plantrack.learnings import write

    repo, caller = api.require_repo(), api.detect_caller()
    if tokens is None and caller.session:
        tokens = write.session_tokens(caller.session)
    points = (decided or [], ruled_out or [], watch_out or [])
    draft = write.Draft(" ".join(title), touches or [], *points, tokens, supersedes)
    path = write.save(repo, caller, draft, personal)
    step = "" if personal or api.is_private(repo) else ". Commit it with the code."
    print(f"Wrote {one_line(repo.relative(str(path)) or str(path))}{step}{draft.notice}")


def learnings(
    path: Annotated[
        str | None, typer.Argument(metavar="[PATH]", help="Only what concerns this file.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Superseded ones too.")] = False,
    as_json: Json = False,
) -> None:
    """List the learnings in force."""
    from plantrack.learnings.listing import listing

    report = listing(api.require_repo(), path, everything)
    for file in report["unreadable"]:
        print(
            f"plantrack: {one_line(file)} is no learning: it needs front matter with a title.",
            file=sys.stderr,
        )
    if as_json:
        print(json.dumps(report, indent=2))
        return
    from plantrack.render import learnings

    learnings.listing(report)


def check_diff(
    base: Annotated[
        str | None,
        typer.Option(metavar="REF", help="Default: where this branch left the main one."),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with 1 when there is a conflict.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Compare this branch's changes with the learnings and decisions."""
    from plantrack.learnings.check import check
    from plantrack.render import learnings

    report = check(api.require_repo(), base)
    if as_json:
        print(json.dumps(report, indent=2))
    else:
        learnings.check(report)
    if strict and report["conflicts"]:
        raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    app.command()(learn)
    app.command()(learnings)
    app.command("check-diff")(check_diff)
