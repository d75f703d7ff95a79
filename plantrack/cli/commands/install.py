"""`init`, `update`, `uninstall` and `doctor`."""

import json
import os
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.text import printable
from plantrack.core.checkout import repo as repos
from plantrack.core.dialects import NAMES

if TYPE_CHECKING:
    from plantrack.install.changes import Changes

DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the changes, and make none.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Yes = Annotated[bool, typer.Option("--yes", hidden=True)]  # Nothing is asked; scripts may say it.


def register(app: typer.Typer) -> None:
    app.command(context_settings={"allow_extra_args": True})(init)
    for command in (doctor, update, uninstall):
        app.command()(command)


def init(
    context: typer.Context,
    hosts: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAMES",
            help=f"Among {', '.join(NAMES)}, deepcode. Default: the usual, and those in use.",
        ),
    ] = None,
    private: Annotated[
        bool, typer.Option("--private", help="Leave nothing for git to see.")
    ] = False,
    statusline: Annotated[
        bool,
        typer.Option("--statusline", help="Add a status line to Claude Code, if you have none."),
    ] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Install the journal and its hooks in this repository. Safe to run again."""
    from plantrack.install import report, setup

    if context.args and not hosts:
        raise PlanTrackError(f"init takes no argument, such as {context.args[0]}.", "", 2)
    names = ",".join([*(hosts or []), *context.args]).replace(",", " ").lower().split()
    repo = repos.find() or repos.Repo(os.path.realpath(os.getcwd()))
    changes = setup.init(repo, names, private, statusline)
    if not dry_run:
        repo.prepare()
    _carry_out(changes, dry_run, "PlanTrack is already installed, and up to date.")
    if not dry_run:
        print(report.next_steps(changes))


def update(dry_run: DryRun = False, yes: Yes = False) -> None:
    """Replace the vendored engine by this package's. The journal and your text are not touched."""
    from plantrack.install import setup

    _carry_out(setup.update(repos.require()), dry_run, "Everything is up to date.")


def uninstall(dry_run: DryRun = False, yes: Yes = False) -> None:
    """Remove what init added. The journal stays."""
    from plantrack.install import setup

    changes = setup.uninstall(repos.require())
    _carry_out(changes, dry_run, "PlanTrack is not installed here.")
    if changes.pending and not dry_run:
        print("\nPlanTrack is uninstalled. The journal stays in .plantrack/.")


def _carry_out(changes: "Changes", dry_run: bool, nothing: str) -> None:
    from plantrack.install import report

    if not dry_run:
        changes.apply()
    print(printable(report.describe_changes(changes, dry_run, nothing)))
    if changes.problems:
        raise PlanTrackError("\n".join(changes.problems))


def doctor(as_json: Json = False) -> None:
    """Check the hooks, the journal and the transcripts, and give the remedy for each fault."""
    from plantrack.install import doctor, report

    checks = doctor.examine(repos.find())
    healthy = all(check.status != "fail" for check in checks)
    if as_json:
        print(json.dumps({"ok": healthy, "checks": [asdict(check) for check in checks]}, indent=2))
    else:
        print(printable(report.diagnosis(checks)))
    raise typer.Exit(0 if healthy else 1)
