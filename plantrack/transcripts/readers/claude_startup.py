"""What Claude Code says that it put before a session's first request, with the size of each."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Raw, Struct

from plantrack.transcripts.readers.base import text_of
from plantrack.transcripts.readers.claude_records import Record

Item = tuple[str, str, int]  # a kind of `schema.LOADS`, a name, and a size

_ENTRY = re.compile(r"^- (\S+?)(?:: |:?$)", re.MULTILINE)


class _File(Struct):
    path: str = ""
    content: str = ""


class _Attached(Struct):
    type: str = ""
    content: Any = None
    files: list[_File] = []
    addedNames: list[str] = []
    addedLines: list[str] = []
    addedBlocks: list[str] = []
    hookName: str = ""


class _Tool(Struct):
    name: str = ""
    defer_loading: bool = False


class _Shape(Struct):
    system: Any = None
    tools: list[Raw] = []


def items(record: Record) -> list[Item]:
    """The kind, name and size of each thing that a record loaded into the context. Empty if the
    record's layout is unknown."""
    try:
        if record.shape:
            return list(_of_shape(msgspec.json.decode(record.shape, type=_Shape)))
        found = list(_of_attachment(msgspec.json.decode(record.attachment, type=_Attached)))
    except msgspec.ValidationError:
        return []
    rest = rendered_size(record) - sum(size for _, _, size in found)
    return [*found, ("host", "notices", rest)] if rest > 0 else found


def rendered_size(record: Record) -> int:
    parts = msgspec.json.decode(record.rendered) if record.rendered else None
    if not isinstance(parts, list):
        return 0
    return sum(_size(text_of(part.get("content"))) for part in parts if isinstance(part, dict))


def _of_shape(shape: _Shape) -> Iterator[Item]:
    yield "system", "system prompt", _size(text_of(shape.system))
    for schema in shape.tools:
        tool = msgspec.json.decode(schema, type=_Tool)
        if not tool.defer_loading:
            yield _of_tool(tool.name, len(schema))


def _of_attachment(attached: _Attached) -> Iterator[Item]:
    if attached.type == "instructions":
        yield from (("instructions", one.path, _size(one.content)) for one in attached.files)
    elif attached.type == "skill_listing":
        yield from _listed("skill", text_of(attached.content))
    elif attached.type == "agent_listing_delta":
        yield from _listed("subagent", "\n".join(attached.addedLines))
    elif attached.type == "deferred_tools_delta":
        yield from (_of_tool(line, len(line) + 1) for line in attached.addedLines)
    elif attached.type == "mcp_instructions_delta":
        for name, block in zip(attached.addedNames, attached.addedBlocks, strict=False):
            # Spell the server's name as the names of its tools do.
            yield "mcp", re.sub(r"[^\w-]", "_", name), _size(block)
    elif attached.type == "hook_additional_context":
        yield "hook", attached.hookName, _size(text_of(attached.content))


def _of_tool(name: str, size: int) -> Item:
    if name.startswith("mcp__"):
        return "mcp", name.split("__")[1], size
    return "host", "built-in tools", size


def _listed(kind: str, listing: str) -> Iterator[Item]:
    """Yield an item for each entry of a list of skills or subagents. A plugin's entries go under
    the plugin's name, since they are turned on and off together."""
    pieces = _ENTRY.split(listing)
    for name, description in zip(pieces[1::2], pieces[2::2], strict=True):
        plugin, is_a_plugins, _ = name.partition(":")
        yield "plugin" if is_a_plugins else kind, plugin, _size(f"- {name}: {description}")


def _size(text: str) -> int:
    return len(text.encode())
