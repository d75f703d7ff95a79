"""Serve the tools over standard input and output, with the official SDK."""

from typing import Any

import anyio
import anyio.to_thread
from mcp import stdio_server, types
from mcp.server import Server

from plantrack.cli.mcp import journal, knowledge, sessions
from plantrack.cli.mcp.tool import Tool
from plantrack.core import api
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.text import one_line, printable
from plantrack.core.version import VERSION

_INSTRUCTIONS = (
    "This project's journal and code map. Call `status` when you start and after a compaction, "
    "`learnings` before you edit a file, and `attempt` before you try a fix for a noted bug. "
    "Only a person verifies a fix or answers a question."
)


def serve(repo: api.Repo) -> None:
    tools = {tool.name: tool for tool in (*journal.tools(), *knowledge.TOOLS, *sessions.TOOLS)}
    # Whatever the environment says, what comes through this door is an agent's.
    caller = api.detect_caller()
    caller.agent = True

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(tool) for tool in tools.values()])

    def answer(name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        try:
            if name not in tools:
                raise PlanTrackError(
                    f"There is no tool {one_line(name)}.",
                    "If it is a person's command, ask them to run it in a terminal.",
                )
            text, failed = tools[name].run(repo, caller, tools[name].checked(arguments)), False
        except PlanTrackError as error:
            text, failed = str(error), True
        content = types.TextContent(type="text", text=printable(text) or "Nothing to show.")
        return types.CallToolResult(content=[content], is_error=failed)

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        # Building a map takes seconds, during which the client may ping or ask for more.
        return await anyio.to_thread.run_sync(answer, params.name, params.arguments or {})

    server: Server[Any] = Server(
        "plantrack",
        version=VERSION,
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


def _listed(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool.read_only, destructive_hint=False, open_world_hint=False
    )
    return types.Tool(
        name=tool.name, description=tool.description, input_schema=tool.schema(), annotations=hints
    )
