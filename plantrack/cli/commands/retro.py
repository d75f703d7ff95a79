"""`retro`, and the commands that decide on its proposals."""

from pathlib import Path
from typing import Annotated

import typer

from plantrack.cli import selection as flags
from plantrack.core.base.text import printable
from plantrack.transcripts.selection import Selection

_DAYS = 7
_MODEL = "With a model"
Id = Annotated[
    str, typer.Argument(metavar="ID", help="The id of a proposal or a pattern, such as f1.")
]
NoCommit = Annotated[
    bool, typer.Option("--no-commit", help="Change the files, and commit nothing.")
]


group = typer.Typer(name="retro", invoke_without_command=True, subcommand_metavar="[COMMAND]")


@group.callback()
@flags.choosing(default_days=_DAYS)
def retro(
    context: typer.Context,
    selection: Selection,
    reviews: Annotated[
        bool,
        typer.Option(
            "--reviews", help="Add the review comments of the last 50 merged pull requests."
        ),
    ] = False,
    offline: Annotated[
        bool,
        typer.Option("--offline", help="Use no model, and offer none.", rich_help_panel=_MODEL),
    ] = False,
    deep: Annotated[
        bool,
        typer.Option("--deep", help="Have a model read 90 days.", rich_help_panel=_MODEL),
    ] = False,
    via: Annotated[
        flags.Via | None,
        typer.Option(help=flags.VIA_HELP, rich_help_panel=_MODEL),
    ] = None,
    yes: Annotated[
        bool, typer.Option("--yes", help="Let --deep send without asking.", rich_help_panel=_MODEL)
    ] = False,
    llm: Annotated[
        bool,
        typer.Option("--llm", help="Send only corrections and errors.", rich_help_panel=_MODEL),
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
    """List what keeps going wrong, and propose fixes. It changes nothing."""
    if context.invoked_subcommand:
        context.obj = selection
        return
    from plantrack.render import output

    output.check_one_format(as_json, md, html)

    from plantrack.cli import retro_run

    model = retro_run.ModelFlags(offline, deep, llm, via, yes, dry_run, brief, part, synthesis)
    model.check()
    retro_run.run(selection, model, reviews, as_json, md, html)


@group.command()
@flags.choosing(default_days=_DAYS)
def show(context: typer.Context, id: Id, selection: Selection, as_json: flags.Json = False) -> None:
    """Show a finding's evidence and its diff, or an accepted fix's story."""
    from plantrack.cli import retro_run

    retro_run.show(id, retro_run.either(selection, context.obj), as_json)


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
    scope: Annotated[
        str | None,
        typer.Option(metavar="team|personal", help="A personal fix stays on this machine."),
    ] = None,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="What to call a saved command.")
    ] = None,
    no_commit: NoCommit = False,
) -> None:
    """Apply a proposal as it was last shown, in one commit of its own."""
    from plantrack.retro.fixes import decide

    _tell(decide.accept(id, decide.Amendment(text, type, scope, name), not no_commit))


@group.command()
def reject(
    id: Id,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WHY]", help="The reason, with or without -m.")
    ] = None,
    why: Annotated[str, typer.Option("-m", "--why", metavar="WHY", help="The reason.")] = "",
) -> None:
    """Turn a proposal down. It stays away unless its evidence grows markedly."""
    from plantrack.retro.fixes import decide

    _tell(decide.reject(id, " ".join([why, *(words or [])])))


@group.command()
def undo(id: Id, no_commit: NoCommit = False) -> None:
    """Take an accepted fix, or a rejection, back."""
    from plantrack.retro.fixes.undo import undo

    _tell(undo(id, not no_commit))


@group.command()
@flags.choosing(default_days=_DAYS)
def review(
    context: typer.Context,
    selection: Selection,
    no_commit: NoCommit = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="Accept each that only adds something, without asking.")
    ] = False,
) -> None:
    """Decide on the open findings on one screen, with their evidence and their diffs."""
    from plantrack.cli import retro_run
    from plantrack.cli.review import review as on_one_screen

    on_one_screen(retro_run.either(selection, context.obj), not no_commit, yes)


@group.command()
@flags.choosing(default_days=_DAYS)
def effect(
    context: typer.Context,
    selection: Selection,
    as_json: flags.Json = False,
    share: Annotated[
        bool, typer.Option("--share", help="Add your counts, and no text, to the journal.")
    ] = False,
) -> None:
    """Say whether each fix worked, and how your own rules have fared, over all known history."""
    from plantrack.cli import retro_run

    retro_run.effect(retro_run.either(selection, context.obj), as_json, share)


@group.command()
@flags.choosing(default_days=_DAYS)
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
