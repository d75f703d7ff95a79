"""OpenCode: a session's `info`, then its messages, from its database or from an export.

A message of 1.x is an `info` with `parts`. One of 2.x is flat, and has a `type`. A fork copies
messages under new ids and keeps their times, so a row's id is made from its time and content.
"""

import re
from datetime import timedelta
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from plantrack.core.base.authorship import is_sent_by_a_program
from plantrack.core.dialects.opencode import as_typed
from plantrack.core.dialects.relayed import DENIED, NOTE
from plantrack.transcripts.readers.arguments import is_ranged, target_of
from plantrack.transcripts.readers.base import (
    Reader,
    State,
    digest,
    text_of,
    tool_kinds,
    without_blocks,
    words,
)
from plantrack.transcripts.readers.codex_records import patched_paths
from plantrack.transcripts.readers.opencode_database import OpenCodeDatabase
from plantrack.transcripts.readers.sizes import IMAGE_BYTES
from plantrack.transcripts.rows import EPOCH, Count, Turn, shorten

_TOOL_KINDS = tool_kinds(
    shell="bash shell",
    edit="edit write multiedit patch apply_patch",
    read="read",
    search="grep glob list",
    web="webfetch websearch codesearch",
    agent="task subagent",
    skill="skill",
    plan="plan_enter plan_exit",
    ask="question",
)
_TARGETS = "command filePath pattern path subagent_type agent name id url query"
_SHELL_MODE = "The following tool was executed by the user"
_REJECTED = re.compile(r"The user (?:rejected permission|declined|dismissed)[^:]*:?")
_DENIED = (DENIED, "The user has specified a rule", "This non-interactive run cannot ask")
_ABORTED = ("MessageAbortedError", "aborted")
_ABORTED_COMMAND = re.compile(r"User aborted the command\s*</(?:shell|bash)_metadata>\s*$")
_TIMED_OUT = re.compile(r"terminated command after exceeding timeout|exceeded timeout of \d")
_EXIT_FOOTER = re.compile(r"\n{0,2}Exited with code -?\d+$")
_UNTITLED = re.compile(r"(?:New|Child) session - \d{4}-")
_ASKS_NOBODY = {"permission": "question", "action": "deny"}

Outcome = tuple[str, str, int | None]  # an outcome, its detail, and a command's exit status
Milliseconds = Annotated[float, Meta(ge=0, le=2e14)]


class Times(Struct, gc=False):
    created: Milliseconds | None = None
    completed: Milliseconds | None = None
    start: Milliseconds | None = None
    end: Milliseconds | None = None


class Cache(Struct, gc=False):
    read: Count = 0
    write: Count = 0


class Tokens(Struct, gc=False):
    total: Count | None = None
    input: Count = 0
    output: Count = 0
    reasoning: Count = 0
    cache: Cache = msgspec.field(default_factory=Cache)


class Error(Struct, gc=False):
    name: str = ""
    type: str = ""
    message: str = ""


class Metadata(Struct, gc=False):
    exit: Any = None  # tools other than the shell may put anything here


class ToolState(Struct, gc=False):
    status: str = ""
    input: Any = None
    output: str | None = None
    content: list[Any] | None = None
    attachments: list[msgspec.Raw] | None = None
    error: Error | str | None = None
    metadata: Metadata | None = None
    time: Times | None = None


class Part(Struct, gc=False):
    type: str = ""
    text: str = ""
    synthetic: bool | None = None
    ignored: bool | None = None
    tool: str = ""
    name: str = ""
    state: ToolState | None = None
    time: Times | None = None


class Location(Struct, gc=False):
    directory: str | None = None


class Model(Struct, gc=False):
    id: str | None = None


class Info(Struct, gc=False):
    """The metadata of a session or of a message."""

    id: str | None = None
    parentID: str | None = None
    directory: str | None = None
    location: Location | None = None
    title: str | None = None
    version: str | None = None
    permission: Any = None
    time: Times = msgspec.field(default_factory=Times)
    role: str = ""
    agent: str | None = None
    summary: Any = None
    modelID: str | None = None
    model: Model | None = None
    tokens: Tokens | None = None
    error: Error | None = None


class Record(Info, gc=False):
    info: Info | None = None
    messages: "list[Record] | None" = None
    parts: list[Part] = []
    type: str = ""
    text: str = ""
    content: list[Part] = []
    status: str = ""
    command: str = ""
    output: Any = None


class OpenCodeState(State, omit_defaults=True):
    created: float = 0  # a message that is older than its session was copied from another
    model: str = "unknown"
    reasoning_is_in_output: bool = False
    in_shell_mode: bool = False  # the next reply holds a command that the person ran


class OpenCodeReader(Reader[OpenCodeState]):
    host = "opencode"
    version = 1
    resume = "opencode --session"
    patterns = ("opencode*.db",)
    export_start = re.compile(rb'\{\s*"info":\s*\{\s*"id":[^\[]*"projectID":')
    database = OpenCodeDatabase()
    state_type = OpenCodeState
    decoder = msgspec.json.Decoder(Record, strict=False)
    read_types = words("user assistant synthetic shell compaction")
    ignored_types = words("idle system skill agent-switched model-switched location-switched")

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return isinstance(record.get("info"), dict) and bool({"messages", "parts"} & record.keys())

    def begin(self) -> None:
        self.state.session = self.file_name()

    def read(self, record: Record) -> None:
        if record.info and record.messages is not None:
            self._header(record.info)
            for message in record.messages:
                self.read(message)
            return
        info = record.info or record
        created = info.time.created or 0
        self._set_milliseconds(created)
        if created and created < self.state.created:
            self.notes.parent = "another session"  # so that the original's rows are preferred
        match info.role or record.type:
            case "user":
                self._user(created, record.parts or [Part("text", record.text)])
            case "synthetic":
                self._user(created, [Part("text", record.text, synthetic=True)])
            case "assistant":
                self._reply(created, info, record.parts or record.content)
            case "compaction":
                self._compaction(created, info, is_done=record.status == "completed")
            case "shell":
                output = record.output
                printed = output.get("output") if isinstance(output, dict) else output
                self._typed_command(created, record.command, text_of(printed))
            case kind:
                self.note_unknown(kind)

    def _set_milliseconds(self, moment: float | None) -> None:
        if moment:
            self.set_time(EPOCH + timedelta(milliseconds=moment))

    def _header(self, info: Info) -> None:
        state = self.state
        state.session = info.parentID or info.id or state.session
        state.agent = info.id if info.parentID else None
        state.created = info.time.created or 0
        state.scripted = _is_headless(info.permission)
        state.reasoning_is_in_output = bool(re.match(r"0\.|1\.[0-3]\.", info.version or ""))
        if folder := info.directory or (info.location and info.location.directory):
            self.set_folder(folder)
        if not _UNTITLED.match(info.title or ""):
            self.title(info.title)

    def _start(self, created: float) -> None:
        """Mark the session's start, unless the message at `created` was copied by a fork."""
        if not created or created >= self.state.created:
            self.start_session()

    def _user(self, created: float, parts: list[Part]) -> None:
        texts = [part for part in parts if part.type == "text" and not part.ignored]
        sent = "\n".join(part.text for part in texts)
        self.count_context(sent)
        self.state.in_shell_mode = sent == _SHELL_MODE
        typed = as_typed("\n".join(part.text for part in texts if not part.synthetic).strip())
        if typed and self.state.agent is None:
            self._start(created)
            if not is_sent_by_a_program(typed):
                self.prompt(digest(created, typed), typed)

    def _typed_command(self, created: float, command: str, printed: str) -> None:
        self._start(created)
        self.mark_shell_command(digest(created, command), command, printed)

    def _reply(self, created: float, info: Info, parts: list[Part]) -> None:
        state = self.state
        calls = [(part, part.state) for part in parts if part.type == "tool" and part.state]
        if state.in_shell_mode and calls:
            state.in_shell_mode, ran = False, calls[0][1]
            command = target_of("shell", ran.input, "command", None)
            self._typed_command(created, command, _printed(ran))
            return
        if info.summary is True:
            self._compaction(created, info, is_done=info.error is None)
            return
        self._start(created)
        if state.agent and info.agent:
            state.agent_type = shorten(info.agent, 200, 100)
        said = "\n".join(part.text for part in parts if part.type == "text")
        turn = self._turn(created, info, said, *(ran.input for _, ran in calls))
        if turn.context or said or calls:
            state.after_rejection = False
            self.add_reply_text(turn, said)
            self.set_context_sizes(turn)
            self.rows.turns.append(turn)
        for number, (part, ran) in enumerate(calls):
            self._set_milliseconds(created)
            self._call(f"{turn.id}:{number}", part, ran)
        if info.error and (info.error.name or info.error.type) in _ABORTED:
            self._set_milliseconds(info.time.completed)
            self.interrupt(f"{turn.id}:stop")

    def _compaction(self, created: float, info: Info, is_done: bool) -> None:
        turn = self._turn(created, info)
        turn.purpose = "compaction"
        if is_done and self.state.agent is None:
            self.mark(turn.id, "compaction")
        if turn.context:
            self.rows.turns.append(turn)

    def _turn(self, created: float, info: Info, *content: object) -> Turn:
        state, tokens = self.state, info.tokens or Tokens()
        model = info.modelID or (info.model and info.model.id) or state.model
        if info.summary is not True:
            state.model = model
        id = digest(created, state.agent, tokens.input, tokens.output, *content)
        turn = Turn(self.at(), id, model, input=tokens.input, output=tokens.output)
        turn.cache_read, turn.cache_write = tokens.cache.read, tokens.cache.write
        # Whether `output` includes the reasoning depends on the version and the provider.
        if tokens.total:
            is_apart = tokens.total >= turn.context + tokens.output + tokens.reasoning
        else:
            is_apart = not state.reasoning_is_in_output
        turn.output += tokens.reasoning if is_apart else 0
        return turn

    def _call(self, id: str, part: Part, ran: ToolState) -> None:
        tool, cwd = part.tool or part.name or "unknown", self.state.cwd
        given = ran.input if isinstance(ran.input, dict) else {}
        if tool == "invalid":  # a malformed call, which is stored as a success of this tool
            tool = shorten(text_of(given.get("tool")), 200, 100) or tool
            ran = ToolState("error", error=text_of(given.get("error")), time=ran.time)
        kind = _TOOL_KINDS.get(tool, "other")
        target = target_of(kind, given, _TARGETS, cwd)
        target = target or patched_paths(text_of(given.get("patchText")), cwd)
        times = ran.time or part.time or Times()
        self._set_milliseconds(times.start or times.created)
        call = self.call(id, tool, kind, target)
        call.ranged = kind == "read" and is_ranged(given)
        if ran.status in ("completed", "error"):
            self._set_milliseconds(times.end or times.completed)
            files = [one for one in ran.content or () if isinstance(one, dict) and "mime" in one]
            images = len(ran.attachments or files)
            call.result_bytes = len(_printed(ran).encode()) + IMAGE_BYTES * images
            self.result(id, *_outcome(ran, kind, self.state.scripted))


def _is_headless(permission: Any) -> bool:
    """Whether a session's permission rules show that `opencode run` started it. In 1.x they forbid
    questions; 2.x leaves no mark."""
    if isinstance(permission, str):
        try:
            permission = msgspec.json.decode(permission)
        except msgspec.DecodeError:
            return False
    rules = permission if isinstance(permission, list) else []
    return any(isinstance(rule, dict) and _ASKS_NOBODY.items() <= rule.items() for rule in rules)


def _printed(ran: ToolState) -> str:
    error = ran.error.message if isinstance(ran.error, Error) else ran.error
    return error or ran.output or text_of(ran.content)


def _outcome(ran: ToolState, kind: str, is_headless: bool) -> Outcome:
    if ran.status == "completed" and kind != "shell":
        return "ok", "", None
    text = without_blocks(_printed(ran), (NOTE,))
    if ran.status == "completed":
        return _command_outcome(text, ran.metadata.exit if ran.metadata else None)
    text = text.removeprefix("Error: ")
    error_type = ran.error.type if isinstance(ran.error, Error) else ""
    rejection = _REJECTED.match(text)
    # With nobody to ask, 1.x rejects in the person's name.
    if rejection and not is_headless:
        return "rejected", text[rejection.end() :].strip(), None
    if rejection or text.startswith(_DENIED):
        return "denied", text, None
    if error_type == "permission.rejected":  # 2.x gives a rule's words, or the person's own
        return "denied" if text.startswith("Permission denied") else "rejected", text, None
    if error_type in _ABORTED or text == "Tool execution aborted":
        return "interrupted", "", None
    return "error", text, None


def _command_outcome(printed: str, code: object) -> Outcome:
    """The outcome of a shell command that OpenCode calls "completed", as it does a failed one. A
    killed command has no exit code, only a note in its output."""
    if isinstance(code, int):
        return ("error", _EXIT_FOOTER.sub("", printed), code) if code else ("ok", "", None)
    if _ABORTED_COMMAND.search(printed):
        return "interrupted", "", None
    return ("error", printed, None) if _TIMED_OUT.search(printed) else ("ok", "", None)
