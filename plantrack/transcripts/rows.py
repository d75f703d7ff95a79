"""The rows that readers write. They become the tables of `schema`, and need no polars."""

from datetime import UTC, datetime
from typing import Annotated

from msgspec import Meta, Struct, field

from plantrack.transcripts import limits
from plantrack.transcripts.screening import redact

CUT = "\n[…]\n"
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

# A count that a transcript gives. The bound keeps any sum of them inside 64 bits.
Count = Annotated[int, Meta(ge=0, le=limits.TOKENS)]

# No secret is this long, so what lies further from either end cannot matter to what is kept.
_MARGIN = 16_000


def shorten(text: str, head: int, tail: int) -> str:
    """The redacted text; of a long one, its first `head` and last `tail` characters."""
    if len(text) <= head:
        return redact(text)
    if len(text) > head + tail + 2 * _MARGIN:
        text = text[: head + _MARGIN] + CUT + text[-tail - _MARGIN :]
    text = redact(text)
    if len(text) <= head + tail + len(CUT):
        return text
    return text[:head] + CUT + text[-tail:]


def whole(command: str) -> str:
    """The redacted command, all of it up to the limit."""
    if len(command) <= limits.COMMAND_CHARACTERS:
        return redact(command)
    return shorten(command, limits.COMMAND_CHARACTERS // 2, limits.COMMAND_CHARACTERS // 2)


class At(Struct, gc=False, omit_defaults=True):
    """Where and when something happened."""

    session: str
    ts: datetime
    line: int
    cwd: str | None = None
    agent: str | None = None
    agent_type: str | None = None
    scripted: bool = False
    branch: str | None = None
    skill: str | None = None


class Prompt(Struct, gc=False):
    at: At
    id: str
    kind: str  # `VOID` takes back an earlier row of this id
    text: str
    chars: int
    unattended: bool


VOID = "void"
UNMATCHED = "mirror:"  # starts the id of a mirror that cannot be matched with its original


class Turn(Struct, gc=False, omit_defaults=True):
    at: At
    id: str
    model: str
    text: str = ""
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    fast: bool = False
    us_only: bool = False  # the request had to be served in the United States
    mirror: bool = False  # a copy of a subagent's turn, in its parent's file
    purpose: str | None = None
    first_context: int = 0
    heard_bytes: int = 0
    reply_bytes: int = 0

    @property
    def context(self) -> int:
        return self.input + self.cache_read + self.cache_write


class Call(Struct, gc=False, omit_defaults=True):
    at: At
    id: str
    tool: str
    kind: str
    target: str
    outcome: str
    detail: str | None = None
    exit_code: int | None = None
    result_line: int | None = None
    result_ts: datetime | None = None
    approval: str | None = None
    result_bytes: int | None = None
    ranged: bool = False


class Mark(Struct, gc=False, omit_defaults=True):
    at: At
    id: str
    kind: str
    text: str = ""
    detail: str | None = None


class Load(Struct, gc=False):
    at: At
    id: str
    kind: str
    name: str
    bytes: int


class Rows(Struct):
    """What one pass over a file found. A row may revise one that an earlier pass wrote."""

    prompts: list[Prompt] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    loads: list[Load] = field(default_factory=list)
