"""Gemini CLI: messages as JSON lines, or in older versions inside one JSON document.

Operations that remove messages are not applied: they erase the very rejections and interruptions
that a retro is after.
"""

import os
import re
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct

from plantrack.core.base.authorship import is_sent_by_a_program
from plantrack.hosts.base import folder
from plantrack.transcripts import limits
from plantrack.transcripts.projects import HASHED
from plantrack.transcripts.readers.arguments import full_path
from plantrack.transcripts.readers.base import (
    Reader,
    State,
    text_of,
    tool_kinds,
    without_blocks,
    words,
)
from plantrack.transcripts.readers.sizes import size_of
from plantrack.transcripts.rows import Count, Turn, shorten

_TOOL_KINDS = tool_kinds(
    shell="run_shell_command",
    edit="replace write_file",
    read="read_file read_many_files",
    search="glob grep_search search_file_content list_directory",
    web="web_fetch google_web_search",
    agent="delegate_to_agent invoke_agent codebase_investigator",
    skill="activate_skill",
    plan="enter_plan_mode exit_plan_mode",
    ask="ask_user",
)
_RANGE = ("offset", "limit", "start_line", "end_line")
_SHELL_MODE = "I ran the following shell command:"
_FILES_READ = "--- Content from referenced files ---"
_EXIT = re.compile(r"^Exit Code: (-?\d{1,10})$", re.MULTILINE)
_FOOTER = re.compile(r"^(?:Error: \(none\)|Exit Code: |Signal: |Process Group PGID: )", re.M)
_REJECTED = re.compile(r"User (?:did not allow|denied)")
_DENIED = re.compile(r"Tool execution (?:blocked|denied by policy|for \S+ (?:denied|requires))")


class Tokens(Struct, gc=False):
    input: Count | None = None
    output: Count | None = None
    cached: Count | None = None
    thoughts: Count | None = None
    tool: Count | None = None


class ToolCall(Struct, gc=False):
    id: str = ""
    name: str = "unknown"
    args: dict[str, Any] | None = None
    status: str = ""
    result: Any = None
    timestamp: datetime | None = None


class Record(Struct, gc=False):
    type: str = ""
    id: str | None = None
    timestamp: datetime | None = None
    content: str | list[Any] | dict[str, Any] | None = None
    displayContent: Any = None
    model: str | None = None
    tokens: Tokens | None = None
    toolCalls: list[ToolCall] | None = None
    sessionId: str | None = None
    projectHash: str | None = None
    kind: str | None = None
    messages: "list[Record] | None" = None
    patch: Raw = msgspec.field(name="$patch", default=Raw())
    set: Raw = msgspec.field(name="$set", default=Raw())
    rewind: Raw = msgspec.field(name="$rewindTo", default=Raw())


class GeminiState(State, omit_defaults=True):
    copying: bool = False  # a compression is writing recent messages again, under new ids
    turn: Turn | None = None


class GeminiReader(Reader[GeminiState]):
    host = "gemini"
    version = 4
    resume = "gemini --resume"
    patterns = ("session-*.json", "*.jsonl")
    state_type = GeminiState
    decoder = msgspec.json.Decoder(Record, strict=False)
    read_types = words("user gemini info")
    ignored_types = words("info warning error")

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return record.get("type") == "gemini" or {"sessionId", "projectHash"} <= record.keys()

    @staticmethod
    def other_folders() -> list[Path]:
        """The folder where Gemini CLI keeps transcripts when it runs in the macOS sandbox."""
        return [folder("GEMINI_CLI_HOME", "") / ".cache" / ".gemini" / "tmp"]

    def begin(self) -> None:
        self.state.session = self.file_name()
        for above in Path(self.path).parents[1:3]:
            try:
                with open(above / ".project_root", encoding="utf-8", errors="replace") as file:
                    root = file.read(limits.SIDE_FILE_BYTES).strip()
            except OSError:
                continue
            if root:
                self.set_folder(root)
            break

    def read(self, record: Record) -> None:
        self.set_time(record.timestamp)
        if record.type in ("user", "gemini"):
            self._message(record)
        elif record.type == "info" and text_of(record.content).strip() == "Request cancelled.":
            self.interrupt(self._id(record))
        elif record.sessionId and not record.type:
            self._header(record, record.sessionId)
        elif record.patch:
            self.state.copying = False
        elif not (record.set or record.rewind):
            self.note_unknown(record.type)

    def _id(self, record: Record) -> str:
        return record.id or self.make_id(self.line, text_of(record.content))

    def _header(self, header: Record, session: str) -> None:
        state = self.state
        state.session = session
        if header.kind == "subagent":
            state.agent = session
            parent = os.path.basename(os.path.dirname(self.path))
            state.session = session if parent == "chats" or not parent.isascii() else parent
        if state.cwd is None and header.projectHash:
            self.notes.folders.setdefault(HASHED + header.projectHash, "")
        for message in header.messages or ():
            self.read(message)

    def _message(self, message: Record) -> None:
        # Copies carry no tokens, so a response that has some shows that the copying is over.
        if self.state.copying and message.tokens is None:
            return
        self.state.copying = False
        self.start_session()
        if message.type == "gemini":
            self._response(message)
        elif self.state.agent is None:
            self._user(message)

    def _user(self, message: Record) -> None:
        id, shown = self._id(message), text_of(message.displayContent).strip()
        text = without_blocks(text_of(message.content), ("hook_context", "session_context"))
        self.count_context(text)
        if _is_snapshot(text):
            self.mark(id, "compaction")
            self.state.copying = True
        elif shown.startswith("/"):
            self.mark(id, "command", shorten(shown[1:], 1_500, 500))
        elif text.startswith(_SHELL_MODE):
            _, command, _, output, *_ = [*text.split("```", 3), "", "", ""]
            command = command.removeprefix("sh").strip()
            self.mark_shell_command(id, command, output.strip().removesuffix("```"))
        elif not _answers_a_call(message.content):
            typed = without_blocks(shown, ("hook_context",)) or text.partition(_FILES_READ)[0]
            if (typed := typed.strip()) and not is_sent_by_a_program(typed):
                self.prompt(id, typed)

    def _response(self, message: Record) -> None:
        """Add or update a response's turn and calls. Gemini CLI appends the whole response again
        each time that it changes."""
        state, id = self.state, self._id(message)
        if state.turn is None or state.turn.id != id:
            state.turn = Turn(self.at(), id, "unknown")
            state.after_rejection = False
        turn = state.turn
        if not self.rows.turns or self.rows.turns[-1] is not turn:
            self.rows.turns.append(turn)
        turn.model, turn.text = message.model or turn.model, ""
        self.add_reply_text(turn, text_of(message.content))
        if tokens := message.tokens:
            turn.cache_read = tokens.cached or 0
            turn.input = max((tokens.input or 0) - turn.cache_read, 0) + (tokens.tool or 0)
            turn.output = (tokens.output or 0) + (tokens.thoughts or 0)
            self.set_context_sizes(turn)
        for number, call in enumerate(message.toolCalls or ()):
            self.set_time(message.timestamp)
            self._tool(f"{state.session}:{call.id or f'{id}:{number}'}", call)

    def _tool(self, id: str, call: ToolCall) -> None:
        kind = _TOOL_KINDS.get(call.name, "other")
        target = _target(call.args or {})
        if kind in ("edit", "read") and target:
            target = full_path(target, self.state.cwd)
        row = self.call(id, call.name, kind, target)
        row.ranged = kind == "read" and any(map((call.args or {}).get, _RANGE))
        if call.status in ("success", "error", "cancelled"):
            self.set_time(call.timestamp)
            row.result_bytes = size_of(msgspec.json.encode(call.result))
            self.result(id, *_outcome(call, kind))


def _is_snapshot(text: str) -> bool:
    """Whether a text is a compaction's summary. The model may think aloud before the tag."""
    return text.startswith("<state_snapshot>") or text.endswith("</state_snapshot>")


def _answers_a_call(content: object) -> bool:
    parts = content if isinstance(content, list) else [content]
    return any(isinstance(part, dict) and "functionResponse" in part for part in parts)


def _target(arguments: dict[str, Any]) -> str:
    names = ("command", "file_path", "absolute_path", "pattern", "agent_name", "name", "query")
    return text_of(next(filter(None, map(arguments.get, (*names, "dir_path", "path"))), ""))


def _result_text(result: object) -> str:
    match result:
        case [{"functionResponse": {"response": dict(response)}}, *_]:
            text = text_of(response.get("error") or response.get("output"))
        case _:
            text = text_of(result)
    return text.removeprefix("<untrusted_context>").removesuffix("</untrusted_context>").strip()


def _outcome(call: ToolCall, kind: str) -> tuple[str, str, int | None]:
    if call.status == "success" and kind != "shell":
        return "ok", "", None
    text = _result_text(call.result)
    if call.status == "cancelled":
        return "rejected" if _REJECTED.search(text) else "interrupted", "", None
    if call.status == "error":
        return "denied" if _DENIED.match(text) else "error", text, None
    # A command that fails still has the status "success". The host's footer comes last.
    exits = list(_EXIT.finditer(text, max(len(text) - 200, 0)))
    if not exits or not int(exits[-1][1]):
        return "ok", "", None
    footer = _FOOTER.search(text, max(exits[-1].start() - len("Error: (none)\n"), 0))
    printed = text[: footer.start()] if footer else text
    return "error", (printed.partition("Output: ")[2] or printed).strip(), int(exits[-1][1])
