"""pi: a header, then a tree of entries, one a line. Abandoned branches count: they were paid for.

A fork repeats its parent's entries, and early files give them no ids. So a row's id is made from
its time and content.
"""

import re
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Raw, Struct

from plantrack.core.base.authorship import is_sent_by_a_program
from plantrack.core.dialects.relayed import DENIED, NOTE
from plantrack.transcripts.readers.arguments import is_ranged, target_of
from plantrack.transcripts.readers.base import (
    Reader,
    State,
    digest,
    tool_kinds,
    without_blocks,
    words,
)
from plantrack.transcripts.readers.sizes import IMAGE_BYTES
from plantrack.transcripts.rows import Count, Turn, shorten

_TOOL_KINDS = tool_kinds(
    shell="bash powershell",
    edit="edit write",
    read="read",
    search="grep find ls",
)
_TARGETS = "command pattern path query url"
_EXIT = re.compile(r"Command exited with code (-?\d{1,10})\Z")
_ABORTED = ("Command aborted", "Operation aborted")
_SKIPPED = "Skipped due to queued user message"
_SKILL = re.compile(r'<skill name="([^"]+)" location="[^"]*">\n.*\n</skill>', re.DOTALL)
_INSTRUCTIONS = re.compile(r'<project_instructions path="([^"]*)">.*?</project_instructions>', re.S)


class Usage(Struct, gc=False):
    input: Count = 0
    output: Count = 0
    cacheRead: Count = 0
    cacheWrite: Count = 0
    cacheWrite1h: Count = 0


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    arguments: Any = None


class Message(Struct, gc=False):
    role: str = ""
    content: str | list[Block] | None = None
    model: str | None = None
    usage: Usage | None = None
    stopReason: str | None = None
    toolCallId: str = ""
    isError: bool | None = None
    command: str = ""
    output: str = ""
    excludeFromContext: bool | None = None
    sections: dict[str, str | None] | None = None
    toolsAdded: Raw = Raw()

    def blocks(self, kind: str) -> list[Block]:
        blocks = [Block("text", self.content)] if isinstance(self.content, str) else self.content
        return [block for block in blocks or () if block.type == kind]

    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks("text")).strip()


class Entry(Message, gc=False):
    type: str = ""
    id: str | None = None
    timestamp: datetime | None = None
    cwd: str | None = None
    parentSession: str | None = None
    branchedFrom: str | None = None
    name: str | None = None
    message: Message | None = None


class PiState(State, omit_defaults=True):
    forked: datetime | None = None  # entries from before this are its parent's
    model: str = "unknown"
    turn: str = ""  # the id of the reply whose calls are being answered


class PiReader(Reader[PiState]):
    host = "pi"
    version = 1
    resume = "pi --session"
    patterns = ("*.jsonl",)
    state_type = PiState
    decoder = msgspec.json.Decoder(Entry, strict=False)
    read_types = words("session message compaction branch_summary usage")
    ignored_types = words("model_change thinking_level_change custom label context_edit")

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        if record.get("type") == "session":
            return {"id", "cwd"} <= record.keys()
        return record.get("type") == "message" and isinstance(record.get("message"), dict)

    def begin(self) -> None:
        self.state.session = self.file_name().rpartition("_")[2]

    def read(self, entry: Entry) -> None:
        self.set_time(entry.timestamp)
        match entry.type:
            case "session":
                self._header(entry)
            case "message":
                self._message(entry.message or Message())
            case "custom_message":
                self.count_context(entry.text())
            case "session_info":
                self.title(entry.name, "name")
            case "compaction" | "branch_summary" | "usage":
                self._side_request(entry)
            case kind:
                self.note_unknown(kind)

    def _id(self, *content: object) -> str:
        return digest(self.state.ts.timestamp(), *content)

    def _header(self, header: Entry) -> None:
        self.state.session = header.id or self.state.session
        if header.cwd:
            self.set_folder(header.cwd)
        if header.parentSession or header.branchedFrom:
            self.state.forked = self.state.ts
            self.notes.parent = "another session"  # so that the original's rows are preferred

    def _message(self, message: Message) -> None:
        state = self.state
        if message.role != "system" and (state.forked is None or state.ts >= state.forked):
            self.start_session()
        match message.role:
            case "system":
                self._system(message)
            case "user":
                self._user(message.text())
            case "assistant":
                self._reply(message)
            case "toolResult":
                self._result(message)
            case "bashExecution":
                self.mark_shell_command(self._id(message.command), message.command, message.output)
                self.count_context(
                    "" if message.excludeFromContext else message.command + message.output
                )
            case "custom" | "hookMessage":
                self.count_context(message.text())
            case role:
                self.note_unknown(f"message: {role}")

    def _system(self, message: Message) -> None:
        """Record a system message: as the start-up context before the first reply, and later as
        added text."""
        prompt = "\n".join(filter(None, [message.text(), *(message.sections or {}).values()]))
        if self.state.first_context:
            self.count_context(prompt)
            return
        found = _INSTRUCTIONS.finditer(prompt)
        loaded = [("instructions", one[1], len(one[0].encode())) for one in found]
        loaded.append(("system", "system prompt", len(_INSTRUCTIONS.sub("", prompt).encode())))
        loaded.append(("host", "built-in tools", len(message.toolsAdded)))
        self.load(self._id(prompt), loaded)

    def _user(self, text: str) -> None:
        self.count_context(text)
        if skill := _SKILL.match(text):
            self.set_skill(skill[1])
            typed = f"{skill[1]} {text[skill.end() :].strip()}".strip()
            self.mark(self._id(text), "command", shorten(typed, 1_500, 500))
        elif text and not is_sent_by_a_program(text):
            self.prompt(self._id(text), text)

    def _turn(self, message: Message, *content: object) -> Turn:
        used = message.usage or Usage()
        id = self._id(used.input, used.output, *content)
        turn = Turn(self.at(), id, message.model or self.state.model)
        turn.input, turn.output, turn.cache_read = used.input, used.output, used.cacheRead
        turn.cache_write = used.cacheWrite
        turn.cache_write_1h = min(used.cacheWrite1h, used.cacheWrite)
        return turn

    def _side_request(self, entry: Entry) -> None:
        turn = self._turn(entry, entry.type)
        turn.purpose = "compaction" if entry.type == "compaction" else "other"
        if entry.type == "compaction":
            self.mark(turn.id, "compaction")
        if turn.context:
            self.rows.turns.append(turn)

    def _reply(self, message: Message) -> None:
        state, said, calls = self.state, message.text(), message.blocks("toolCall")
        turn = self._turn(message, said, *(call.id for call in calls))
        state.model, state.turn = turn.model, turn.id
        if turn.context or said or calls:
            self.add_reply_text(turn, said)
            self.set_context_sizes(turn)
            self.rows.turns.append(turn)
        # The calls of a reply that was cut short are never run.
        for block in calls if message.stopReason not in ("aborted", "error") else ():
            kind = _TOOL_KINDS.get(block.name, "other")
            target = target_of(kind, block.arguments, _TARGETS, state.cwd)
            call = self.call(f"{turn.id}:{block.id}", block.name or "unknown", kind, target)
            call.ranged = kind == "read" and is_ranged(block.arguments)
        if message.stopReason == "aborted":
            self.interrupt(f"{turn.id}:stop")

    def _result(self, message: Message) -> None:
        text = message.text()
        outcome = _failure(text) if message.isError else ("ok", "", None)
        if call := self.result(f"{self.state.turn}:{message.toolCallId}", *outcome):
            call.result_bytes = len(text.encode()) + IMAGE_BYTES * len(message.blocks("image"))


def _failure(text: str) -> tuple[str, str, int | None]:
    """The outcome, the detail and the exit status of a call that pi marks as an error."""
    text = without_blocks(text, (NOTE,))
    if text.startswith(DENIED):
        return "denied", text, None
    if text.endswith(_ABORTED):
        return "interrupted", "", None
    if text.startswith(_SKIPPED):
        return "cancelled", "", None
    if footer := _EXIT.search(text):
        return "error", text[: footer.start()].strip().removeprefix("(no output)"), int(footer[1])
    return "error", text, None
