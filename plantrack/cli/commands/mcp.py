"""`mcp`: the journal, learnings and the code map, for agents that have no hooks."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from plantrack.core import api
from plantrack.core.base.errors import PlanTrackError


def register(app: typer.Typer) -> None:
    app.command()(mcp)


def mcp(
    repo: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH",
            exists=True,
            file_okay=False,
            help="The repository, for a client that starts its servers elsewhere.",
        ),
    ] = None,
) -> None:
    """Serve the journal, learnings and the code map to an MCP client, over stdio."""
    if not find_spec("mcp"):
        raise PlanTrackError(
            "The MCP server needs the extra `mcp`, which is not installed.",
            "Install PlanTrack again with it, from the same source: "
            "uv tool install --force 'plantrack[mcp] @ SOURCE'",
        )
    from plantrack.cli.mcp.server import serve

    if repo:
        os.chdir(repo)
    serve(api.require_repo())
