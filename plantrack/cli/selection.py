"""The options that commands share, above all those that choose transcripts."""

import inspect
from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from plantrack.core.dialects import NAMES
from plantrack.transcripts.selection import Selection

_PANEL = "Choosing transcripts"
VIA_HELP = "Your Anthropic key, your own claude, or an OpenAI-compatible server."


class Via(StrEnum):
    api = "api"
    claude = "claude"
    openai = "openai"


Days = Annotated[
    int | None,
    typer.Option("--days", metavar="N", help="Length of the window.", rich_help_panel=_PANEL),
]
Until = Annotated[
    str | None,
    typer.Option(
        "--until",
        metavar="WHEN",
        help="End of the window: an ISO time, or a date (that whole day). Default: now.",
        rich_help_panel=_PANEL,
    ),
]
Transcripts = Annotated[
    list[Path] | None,
    typer.Option(
        "--transcripts",
        metavar="PATH",
        readable=False,
        help="Read this file or folder, whole, in place of the hosts' own. Repeatable.",
        rich_help_panel=_PANEL,
    ),
]
Demo = Annotated[
    bool, typer.Option("--demo", help="Read a bundled example.", rich_help_panel=_PANEL)
]
AllProjects = Annotated[
    bool,
    typer.Option(
        "--all-projects", help="Every project, not only this repository.", rich_help_panel=_PANEL
    ),
]
Host = Annotated[
    str | None,
    typer.Option(
        "--host", metavar="NAME", help=f"One of {', '.join(NAMES)}.", rich_help_panel=_PANEL
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]

Command = Callable[..., None]


def choosing(default_days: int | None) -> Callable[[Command], Command]:
    """A decorator that replaces a command's parameter `selection` with the options that choose
    transcripts: `--days`, `--until`, `--transcripts` and the rest."""

    def chosen(
        days: Days = None,
        until: Until = None,
        transcripts: Transcripts = None,
        demo: Demo = False,
        all_projects: AllProjects = False,
        host: Host = None,
    ) -> Selection:
        paths = tuple(transcripts or ())
        return Selection(days, until, paths, demo, all_projects, host, default_days)

    options = inspect.signature(chosen).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            selection = chosen(**{name: given.pop(name) for name in options})
            command(selection=selection, **given)

        own = [
            one for one in inspect.signature(command).parameters.values() if one.name != "selection"
        ]
        shown = [one.replace(kind=one.KEYWORD_ONLY) for one in (*own, *options.values())]
        run.__dict__["__signature__"] = inspect.Signature(shown)
        run.__annotations__ = {one.name: one.annotation for one in shown}
        return run

    return decorate
