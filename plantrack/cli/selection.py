"""The options that choose transcripts."""

from pathlib import Path
from typing import Annotated

import typer

from plantrack.core.dialects import NAMES

_PANEL = "Choosing transcripts"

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
