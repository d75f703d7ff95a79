"""The fields of a Claude Code record that we use. msgspec skips the rest without decoding it.

The common fields stand in the order in which the host writes them, which msgspec finds fastest.
"""

from datetime import datetime
from typing import Any

from msgspec import Raw, Struct

from plantrack.transcripts.rows import Count


class Input(Struct, gc=False):
    """A tool call's arguments. They are `Any`, since other makers' tools may reuse the names."""

    command: Any = None
    file_path: Any = None
    notebook_path: Any = None
    skill: Any = None
    subagent_type: Any = None
    pattern: Any = None
    url: Any = None
    query: Any = None
    path: Any = None
    title: Any = None
    subject: Any = None
    description: Any = None
    offset: Any = None
    limit: Any = None


class Block(Struct, gc=False):
    type: str = ""
    text: str | None = None
    id: str | None = None
    name: str | None = None
    input: Raw = Raw(b"null")
    thinking: Raw = Raw()
    tool_use_id: str | None = None
    is_error: bool | None = None
    content: Raw = Raw(b"null")  # most of a transcript's bytes, and needed for errors only


class CacheCreation(Struct, gc=False):
    ephemeral_1h_input_tokens: Count | None = None


class Usage(Struct, gc=False):
    input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    cache_creation: CacheCreation | None = None
    output_tokens: Count | None = None
    speed: str | None = None
    inference_geo: str | None = None
    iterations: "list[Iteration] | None" = None

    @property
    def context(self) -> int:
        cached = (self.cache_read_input_tokens or 0) + (self.cache_creation_input_tokens or 0)
        return (self.input_tokens or 0) + cached


class Iteration(Usage, gc=False):
    """One of the requests that the API made to give a reply."""

    type: str | None = None
    model: str | None = None


class Message(Struct, gc=False):
    model: str | None = None
    id: str | None = None
    content: str | list[Block] | None = None
    usage: Usage | None = None


class Origin(Struct, gc=False):
    kind: str | None = None


class Exchange(Struct, gc=False):
    """What was sent, or what came back, in a request of the host's own."""

    model: str | None = None
    usage: Usage | None = None


class Attachment(Struct, gc=False):
    type: str = ""
    source: Any = None
    sent: Exchange | str | bool | int | None = None
    came: Exchange | str | bool | int | None = None
    prompt: Any = None
    commandMode: str | None = None
    origin: Origin | None = None
    isMeta: bool | None = None


class Mirrored(Struct, gc=False):
    type: str = ""
    message: Message | None = None
    timestamp: datetime | None = None
    requestId: str | None = None


class Progress(Struct, gc=False):
    agentId: str | None = None
    message: Mirrored | str | None = None


class Decision(Struct, gc=False):
    decision: str | None = None
    source: str | None = None


class Record(Struct, gc=False):
    parentUuid: str | None = None
    isSidechain: bool | None = None
    cwd: str | None = None
    sessionId: str | None = None
    gitBranch: str | None = None
    agentId: str | None = None
    message: Message | None = None
    requestId: str | None = None
    type: str = ""
    uuid: str | None = None
    timestamp: datetime | None = None
    subtype: str | None = None
    entrypoint: str | None = None
    requestRef: str | None = None
    isMeta: bool | None = None
    isCompactSummary: bool | None = None
    permissionMode: str | None = None
    promptSource: str | None = None
    origin: Origin | None = None
    attachment: Raw = Raw()
    data: Progress | None = None
    operation: str | None = None
    content: Any = None
    toolDenialKind: str | None = None
    permissionDecision: Decision | str | None = None
    userFeedback: str | None = None
    parentToolUseID: str | None = None
    attributionSkill: str | None = None
    aiTitle: str | None = None
    customTitle: str | None = None
    toolUseResult: Raw = Raw()
    rendered: Raw = Raw()
    shape: Raw = Raw()
