"""`retro`, and the commands that decide on its proposals."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from plantrack.cli import reading
from plantrack.cli import selection as flags
from plantrack.cli.everyday import RETRO_DAYS
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.text import printable
from plantrack.transcripts.selection import Selection

_MODEL = "With a model"
Id = Annotated[
    str, typer.Argument(metavar="ID", help="The id of a proposal or a pattern, such as f1.")
]
NoCommit = Annotated[
    bool, typer.Option("--no-commit", help="Change the files, and commit nothing.")
]


group = typer.Typer(name="retro", invoke_without_command=True, subcommand_metavar="[COMMAND]")


@group.callback()
@flags.choosing(default_days=RETRO_DAYS)
def retro(
    context: typer.Context,
    selection: Selection,
    reviews: Annotated[
        bool,
        typer.Option(
            "--reviews", help="Add the review comments of the last 50 merged pull requests."
        ),
    ] = False,
    deep: Annotated[
        bool,
        typer.Option("--deep", help="Have a model read the whole week.", rich_help_panel=_MODEL),
    ] = False,
    via: Annotated[
        flags.Via | None,
        typer.Option(help=flags.VIA_HELP, rich_help_panel=_MODEL),
    ] = None,
    yes: Annotated[
        bool, typer.Option("--yes", help="Let --deep send without asking.", rich_help_panel=_MODEL)
    ] = False,
    llm: Annotated[
        bool, typer.Option("--llm", help="Have a model regroup and reword.", rich_help_panel=_MODEL)
    ] = False,
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run", help="Print what would be sent, and its cost.", rich_help_panel=_MODEL
        ),
    ] = False,
    brief: Annotated[
        bool,
        typer.Option("--brief", help="Print the task for your own agent.", rich_help_panel=_MODEL),
    ] = False,
    part: Annotated[
        int | None,
        typer.Option(metavar="N", help="One part of --brief --deep.", rich_help_panel=_MODEL),
    ] = None,
    synthesis: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Take your agent's answer; - is stdin.", rich_help_panel=_MODEL
        ),
    ] = None,
    as_json: flags.Json = False,
    md: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write Markdown; - is stdout.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write one self-contained page.")
    ] = None,
) -> None:
    """Show what went wrong in the last 7 days, and propose fixes. It changes nothing."""
    if context.invoked_subcommand:
        context.obj = selection
        return
    from plantrack.render import output

    output.check_one_format(as_json, md, html)
    own_agent = brief or synthesis is not None
    calls = deep and not own_agent
    clashes = (
        sum([llm, brief, synthesis is not None]) > 1,
        llm and deep,
        dry_run and not (llm or calls),
        via and not (llm or calls),
        part is not None and not (brief and deep),
    )
    if any(clashes):
        raise PlanTrackError(
            "Those flags do not go together.",
            "Give one of --deep [--via ROUTE] [--dry-run], --llm [--via ROUTE] [--dry-run], "
            "--brief [--deep [--part N]] and --synthesis FILE [--deep].",
            2,
        )
    facts = reading.read(selection, "all")

    from plantrack.cli import retro_deep, retro_run

    week = retro_run.week(facts, reviews)
    if brief and deep:
        retro_deep.print_brief(week, part)
    elif brief:
        retro_run.print_brief(week)
    elif dry_run and deep:
        retro_deep.print_payload(week, via)
    elif dry_run:
        retro_run.print_payload(week, via)
    elif synthesis is not None:
        check = retro_deep.by_answer if deep else retro_run.by_answer
        retro_run.report(week, partial(check, retro_run.answer_in(synthesis)), as_json, md, html)
    elif deep:
        retro_run.report(week, partial(retro_deep.by_model, via, yes), as_json, md, html)
    elif llm:
        retro_run.report(week, partial(retro_run.by_model, via), as_json, md, html)
    else:
        retro_run.report(week, None, as_json, md, html)


@group.command()
def show(id: Id, as_json: flags.Json = False) -> None:
    """Show a proposal's evidence, and the diff that accepting it would make."""
    from plantrack.cli import retro_run

    retro_run.show(id, as_json)


def _tell(lines: list[str]) -> None:
    print(printable("\n".join(lines)))


@group.command()
def accept(
    id: Id,
    text: Annotated[
        str | None, typer.Option(metavar="T", help="Your own wording. A pattern needs one.")
    ] = None,
    type: Annotated[
        str | None,
        typer.Option(
            "--as",
            metavar="TYPE",
            help="rule, decision, pitfall, memory, skill, hook, gate, command, permission, "
            "environment or learning.",
        ),
    ] = None,
    no_commit: NoCommit = False,
) -> None:
    """Apply a proposal as it was last shown, in one commit of its own."""
    from plantrack.retro.fixes import gate

    _tell(gate.accept(id, text, type, not no_commit))


@group.command()
def reject(
    id: Id,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WHY]", help="The reason, with or without -m.")
    ] = None,
    why: Annotated[str, typer.Option("-m", "--why", metavar="WHY", help="The reason.")] = "",
) -> None:
    """Turn a proposal down. It stays away unless its evidence grows markedly."""
    from plantrack.retro.fixes import gate

    _tell(gate.reject(id, " ".join([why, *(words or [])])))


@group.command()
def undo(id: Id, no_commit: NoCommit = False) -> None:
    """Take an accepted fix back."""
    from plantrack.retro.fixes.undo import undo

    _tell(undo(id, not no_commit))


@group.command()
@flags.choosing(default_days=RETRO_DAYS)
def review(
    context: typer.Context,
    selection: Selection,
    no_commit: NoCommit = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="Show and accept each, without asking.")
    ] = False,
) -> None:
    """Decide on the last retro's open proposals, one at a time."""
    from plantrack.cli import retro_review, retro_run

    retro_review.review(retro_run.either(selection, context.obj), not no_commit, yes)


@group.command()
@flags.choosing(default_days=RETRO_DAYS)
def effect(
    context: typer.Context,
    selection: Selection,
    as_json: flags.Json = False,
) -> None:
    """Say whether each fix worked, and how your own rules have fared, over all known history."""
    from plantrack.cli import retro_run

    retro_run.effect(retro_run.either(selection, context.obj), as_json)


@group.command()
@flags.choosing(default_days=RETRO_DAYS)
def backtest(
    context: typer.Context,
    id: Annotated[str, typer.Argument(metavar="ID", help="From `plantrack guards`.")],
    selection: Selection,
    as_json: flags.Json = False,
) -> None:
    """Show what a guard or a gate would have stopped, over all known history."""
    from plantrack.cli import retro_run

    retro_run.backtest(id, retro_run.either(selection, context.obj), as_json)


def register(app: typer.Typer) -> None:
    app.add_typer(group)
