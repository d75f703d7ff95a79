"""Claude Code: one JSON record a line, from version 1.0 on."""

import os
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from plantrack.core.base.authorship import is_a_programs_brief
from plantrack.core.dialects.claude import DIALECT
from plantrack.core.shell import flow, kinds
from plantrack.hosts.base import folder
from plantrack.transcripts import limits
from plantrack.transcripts.readers import claude_startup
from plantrack.transcripts.readers import claude_text as strings
from plantrack.transcripts.readers.base import Notes, Reader, State, digest, inside, text_of, words
from plantrack.transcripts.readers.claude_records import (
    Attachment,
    Block,
    Decision,
    Exchange,
    Input,
    Iteration,
    Message,
    Mirrored,
    Record,
    Usage,
)
from plantrack.transcripts.readers.sizes import IMAGE_BYTES, size_of
from plantrack.transcripts.rows import UNMATCHED, VOID, Call, Mark, Prompt, Turn, shorten, whole
from plantrack.transcripts.screening import redact

# Editors and desktop apps come in through the TypeScript SDK, with a person at the keyboard.
_HEADLESS = frozenset({"sdk-cli", "sdk-py", "claude-code-github-action"})
# Where the claude-mem plugin runs the sessions that watch a person's.
_OBSERVERS_FOLDER = "observer-sessions"
_UNATTENDED = frozenset({"bypassPermissions", "auto", "dontAsk"})
_OPEN_TURNS = 2
_RANDOM_ID = 20  # characters: a shorter id is a counter or a constant
# attachments that the model never sees
_UNSENT = frozenset({"hook_success", "hook_system_message", "prompt_snapshot"})
_decode_input = msgspec.json.Decoder(Input | str | list[Any] | None).decode
_decode_attachment = msgspec.json.Decoder(Attachment | None, strict=False).decode


class Queued(msgspec.Struct):
    key: str  # a digest of the text
    prompt: Prompt | None  # None for a notice or a slash command


class Reply(msgspec.Struct):
    """The latest reply that came with no request id, as behind a gateway."""

    id: str  # the uuid of its first line
    key: str
    context: int = 0
    answered: bool = False  # a tool's result has come since


class ClaudeState(State, omit_defaults=True):
    open_turns: dict[str, Turn] = msgspec.field(default_factory=dict)
    queue: list[Queued] = msgspec.field(default_factory=list)
    # queued prompts that were counted with no record of their own
    handed: list[Queued] = msgspec.field(default_factory=list)
    awaits_summary: bool = False
    shell: Mark | None = None
    reply: Reply | None = None
    asked: dict[str, str] = msgspec.field(default_factory=dict)  # side requests' models, by uuid
    entrypoint: str | None = None
    prompted: bool = False
    shaped: bool = False  # the first request's system prompt and tools have been noted
    attributed: bool = False  # the host itself named the running skill
    driven: bool = False  # a program writes every message of this session


class _AgentMeta(msgspec.Struct):
    agentType: str | None = None


class ClaudeReader(Reader[ClaudeState]):
    host = "claude"
    version = 6
    resume = "claude --resume"
    patterns = ("*.jsonl", "calls.jsonl.record")
    look_alikes = (
        r"history\.jsonl",
        r"audit\.jsonl",
        # Beside its transcripts it keeps a workflow's journal, long outputs, and the agent's notes.
        r"subagents/workflows/[^/]+/(?!agent-)[^/]+",
        r"tool-results/[^/]+",
        r"projects/[^/]*-[^/]*/memory/[^/]+",
    )
    state_type = ClaudeState
    decoder = msgspec.json.Decoder(Record, strict=False)
    read_types = words("user assistant queue-operation")
    ignored_types = words(
        """agent-color agent-name agent-setting ai-title api-request api-request-blob
        api-request-route api-request-shape atis-latch attachment attribution-snapshot
        bridge-session call-started content-replacement cost-state custom-title declined-call
        file-history-snapshot last-prompt mode permission-mode pr-link progress summary system tag
        tools-used worktree-state"""
    )

    def __init__(self, path: str, modified: datetime, saved: bytes, notes: Notes) -> None:
        super().__init__(path, modified, saved, notes)
        # Turns that an earlier pass wrote. Each is written again if it gets another line.
        self._carried_turns = dict(self.state.open_turns)
        self._branch: str | None = None

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        kind = record.get("type")
        if kind in ("user", "assistant"):
            return "message" in record
        return isinstance(kind, str) and (
            kind in ClaudeReader.ignored_types or kind == "queue-operation"
        )

    @staticmethod
    def other_folders() -> list[Path]:
        """The transcript folders of the desktop app, which has one for each agent session."""
        apps = [
            folder("XDG_CONFIG_HOME", ".config"),
            Path.home() / "Library" / "Application Support",
            folder("APPDATA", "AppData/Roaming"),
            *folder("LOCALAPPDATA", "AppData/Local").glob("Packages/Claude_*/LocalCache/Roaming"),
        ]
        roots = [root for app in apps for root in app.glob("Claude*/local-agent-mode-sessions")]
        # Not `**`, which would walk through everything that those sessions made.
        homes = ["*/" * depth + ".claude/projects" for depth in range(5)]
        return sorted(found for root in roots for home in homes for found in root.glob(home))

    def begin(self) -> None:
        stem = os.path.splitext(self.path)[0]
        self.state.session = self.file_name()
        if self.state.session.startswith("agent-"):
            try:
                with open(f"{stem}.meta.json", "rb") as file:
                    meta = msgspec.json.decode(file.read(limits.SIDE_FILE_BYTES), type=_AgentMeta)
                self.state.agent_type = meta.agentType and redact(meta.agentType)
            except (OSError, ValueError, RecursionError, msgspec.DecodeError):
                pass

    def read(self, record: Record) -> None:
        kind, message = record.type, record.message
        if record.agentId == "model-calls":
            self._side_request(record)
        elif message is not None and kind == "assistant":
            self._assistant(record, message)
        elif message is not None and kind == "user":
            self._user(record, message)
        elif record.data is not None and kind == "progress":
            if record.data.message is not None:
                self._mirror(record, record.data.message, record.data.agentId)
        elif kind == "attachment" and record.attachment:
            self._attachment(record, _decode_attachment(record.attachment) or Attachment())
        elif record.shape:
            self._loaded(record)
        elif kind == "ai-title":
            self.title(record.aiTitle)
        elif kind == "custom-title":
            self.title(record.customTitle, "name")
        elif kind == "queue-operation":
            self._enter(record)
            self._queue(record.operation, strings.unwrapped(text_of(record.content)))
        elif kind == "system":
            self._system(record)
        else:
            self.note_unknown(kind)

    def _enter(self, record: Record) -> None:
        """Update the state's time, session, agent, folder and branch from a record."""
        self.set_time(record.timestamp)
        state = self.state
        if record.isSidechain or state.agent is not None:
            state.agent = (record.agentId or "sidechain") if record.isSidechain else None
        if record.sessionId != state.session and record.sessionId:
            state.session = record.sessionId
        if record.cwd != state.cwd and record.cwd:
            self.set_folder(record.cwd, record.gitBranch)
            if record.cwd.endswith(_OBSERVERS_FOLDER):
                self._mark_driven()
        if record.gitBranch != self._branch and record.gitBranch is not None:
            self._branch = record.gitBranch
            self.set_branch(record.gitBranch)
        if record.entrypoint and record.entrypoint != state.entrypoint:
            state.entrypoint = record.entrypoint
            state.scripted = state.driven or record.entrypoint in _HEADLESS
        if record.message is not None and state.session not in state.started:
            self.start_session()

    def _mark_driven(self) -> None:
        self.state.driven = self.state.scripted = self.notes.scripted = True

    def _id(self, record: Record) -> str:
        return record.uuid or self.make_id(self.line)

    def _assistant(self, record: Record, message: Message) -> None:
        self._enter(record)
        if message.model == "<synthetic>":
            return
        state = self.state
        state.after_rejection = False
        if record.requestId:
            id = _request_key(record.requestId, message)
        else:
            id = self._reply_id(record, message)
        if record.attributionSkill or state.attributed:
            self.set_skill(record.attributionSkill)
            state.attributed = bool(record.attributionSkill)
        turn = self._turn(id, message)
        if not turn.first_context:
            self.set_context_sizes(turn)
        content = message.content
        if not isinstance(content, list):
            self.add_reply_text(turn, content or "")
            return
        for block in content:
            if block.type == "tool_use":
                tool = block.name or "unknown"
                given = _decode_input(block.input)
                target = strings.target(given) if isinstance(given, Input) else ""
                turn.reply_bytes += len(block.input)
                id = block.id or self.make_id(self.line, tool)
                call = self.call(id, tool, strings.TOOL_KINDS.get(tool, "other"), target)
                if call.kind == "read" and isinstance(given, Input):
                    call.ranged = bool(given.offset or given.limit)
                if len(id) < _RANDOM_ID and not id.startswith("toolu"):
                    call.id = digest(turn.id, id)
            elif block.type == "text" and block.text:
                self.add_reply_text(turn, block.text)
                turn.reply_bytes += len(block.text)
            else:
                turn.reply_bytes += len(block.thinking)

    def _reply_id(self, record: Record, message: Message) -> str:
        """The id of the reply that a line with no request id belongs to. A gateway may give every
        reply the same message id, so that id is not enough."""
        key, reply = f"{message.id} {record.requestRef}", self.state.reply
        context = message.usage.context if message.usage else 0
        if (
            reply is None
            or reply.key != key
            or not _continues_reply(reply, record, message, context)
        ):
            reply = self.state.reply = Reply(self._id(record), key)
        reply.context, reply.answered = context or reply.context, False
        return reply.id

    def _turn(self, id: str, message: Message) -> Turn:
        """Find or add the turn with this id, and update its tokens. A response takes a line for
        each block, and only the last has the true output count."""
        turns = self.state.open_turns
        turn = turns.get(id)
        if turn is None:
            turn = turns[id] = Turn(self.at(), id, message.model or "unknown")
            self.rows.turns.append(turn)
            if len(turns) > _OPEN_TURNS:
                del turns[next(iter(turns))]
        elif self._carried_turns and self._carried_turns.pop(id, None) is turn:
            self.rows.turns.append(turn)
        usage = message.usage
        if usage is not None and (usage.output_tokens or 0) >= turn.output:
            _count(turn, usage)
            if usage.iterations:
                self._advisors(turn, usage.iterations)
        return turn

    def _advisors(self, turn: Turn, parts: list[Iteration]) -> None:
        """Add a turn for each advisor model that a reply consulted. Its own usage leaves them
        out."""
        for number, part in enumerate(parts):
            if part.type == "advisor_message":
                advice = Turn(turn.at, f"{turn.id}:{number}", part.model or "unknown")
                _count(advice, part)
                advice.us_only, advice.purpose = turn.us_only, "advice"
                self.rows.turns.append(advice)

    def _side_request(self, record: Record) -> None:
        """Read one record of a request that the host made for itself, such as a compaction. The
        record with the response adds a turn."""
        self._enter(record)
        state, call = self.state, _decode_attachment(record.attachment or b"null") or Attachment()
        state.agent = None
        model = state.asked.pop(record.parentUuid or "", "unknown")
        if isinstance(call.sent, Exchange):
            model = call.sent.model or model
        if isinstance(call.came, Exchange):
            turn = Turn(self.at(), self._id(record), call.came.model or model)
            _count(turn, call.came.usage or Usage())
            turn.purpose = "compaction" if call.source == "compact" else "other"
            self.rows.turns.append(turn)
        else:
            state.asked = dict([*state.asked.items(), (self._id(record), model)][-limits.WAITING :])

    def _mirror(self, record: Record, copy: Mirrored | str, agent: str | None) -> None:
        """Add a turn for a subagent's reply that was copied into its parent's transcript. If the
        subagent's own file is missing, these copies are the only record of its cost."""
        if not isinstance(copy, Mirrored) or copy.type != "assistant" or copy.message is None:
            return
        if copy.message.id and copy.message.model != "<synthetic>":
            self._enter(record)
            self.set_time(copy.timestamp)
            self.state.agent = agent or "sidechain"
            if copy.requestId:
                id = _request_key(copy.requestId, copy.message)
            else:
                context = copy.message.usage.context if copy.message.usage else 0
                id = UNMATCHED + digest(agent, copy.message.id, context)
            turn = self._turn(id, copy.message)
            turn.mirror = True
            if call := self.state.open_calls.get(record.parentToolUseID or ""):
                turn.at.agent_type = call.target or None

    def _user(self, record: Record, message: Message) -> None:
        self._enter(record)
        if record.permissionMode:
            self.state.unattended = record.permissionMode in _UNATTENDED
        kind, texts = "plain", []
        if isinstance(message.content, list):
            for block in message.content:
                if block.type == "tool_result":
                    kind = "beside_tool_result"
                    self._result(record, block)
                elif block.type == "text" and block.text:
                    texts.append(block.text)
                elif block.type == "image" and self.state.agent is None:
                    self.state.heard += IMAGE_BYTES
        elif message.content is not None:
            texts.append(message.content)
        if self.state.reply is not None:
            self.state.reply.answered = True
            if kind == "plain" and not record.isMeta:
                self.state.reply = None
        if texts and self.state.agent is None:
            self.count_context("".join(texts))
            if self.state.scripted and any(map(strings.comes_from_an_app, texts)):
                self._mark_attended()
            self._user_texts(record, [text for text in map(strings.unwrapped, texts) if text], kind)

    def _mark_attended(self) -> None:
        """Mark a session that looked scripted as a person's, unless a program is known to drive
        it."""
        if not self.state.driven:
            self.notes.scripted = False

    def _result(self, record: Record, block: Block) -> None:
        id = block.tool_use_id or ""
        decision = record.permissionDecision
        if block.is_error:
            call = self.result(id, *_failure(record, block))
        else:
            call = self.result(id, *_success(record, block, self.state.open_calls.get(id)))
        if call is None:
            return
        call.result_bytes = size_of(block.content)
        if type(decision) is Decision and decision.decision == "accept":
            call.approval = "asked" if (decision.source or "").startswith("user") else "auto"

    def _user_texts(self, record: Record, texts: list[str], kind: str) -> None:
        """Record the texts of a user message as a prompt, a command or a compaction. The host
        writes such messages more often than the person does."""
        if not texts:
            return
        id = self._id(record)
        if record.isCompactSummary or texts[0].startswith(strings.COMPACT_SUMMARY):
            if record.isCompactSummary and not self.state.awaits_summary:
                self.mark(id, "compaction")
            self.state.awaits_summary = False
            return
        if record.isMeta:
            return
        for text in texts:
            self._host_text(id, text)
        typed = "\n".join(filter(strings.is_typed, texts))
        by_person = record.promptSource != "system" and (
            record.origin is None or record.origin.kind in (None, "human")
        )
        if typed and by_person:
            self._drop_queued_copy(typed)
            self._judge_author(typed)
            if not self.state.driven:
                self.prompt(id, typed, kind)

    def _judge_author(self, text: str) -> None:
        """Decide from a prompt whether a program or a person drives the session. The entry point
        does not tell: people's apps, scripts and plugins all use the SDK."""
        state = self.state
        if not state.prompted:
            if (state.scripted or state.entrypoint == "sdk-ts") and is_a_programs_brief(text):
                self._mark_driven()
        elif state.scripted and state.entrypoint is None:
            # With no entry point to go by: `claude -p` asks once, and a person answers back.
            self._mark_attended()
        state.prompted = True

    def _host_text(self, id: str, text: str) -> None:
        state = self.state
        if text.startswith(strings.INTERRUPTED):
            self.interrupt(id)
        elif text.startswith(strings.SLASH_COMMAND):
            name = inside(text, "command-name").removeprefix("/")
            command = f"{name} {inside(text, 'command-args')}".strip()
            # The host's own commands, which the model never sees, start with their name.
            self.set_skill(name if text.startswith("<command-message>") else None)
            self.mark(id, "command", shorten(command, 1_500, 500))
        elif plan := strings.HANDED_PLAN.match(text):
            self.title(plan[1])
        elif text.startswith("<bash-input>"):
            state.shell = self.mark(id, "shell", whole(inside(text, "bash-input")))
        elif text.startswith(strings.SHELL_OUTPUT) and state.shell is not None:
            output = f"{inside(text, 'bash-stdout')}\n{inside(text, 'bash-stderr')}".strip()
            state.shell.detail = shorten(output, 500, 500)
            self.rows.marks.append(state.shell)
            state.shell = None
        else:
            self.title_by_brief(text)

    def _system(self, record: Record) -> None:
        if record.isSidechain:
            return
        if record.subtype == "turn_duration":
            self.state.open_turns.clear()  # They have ended, and were most of the stored state.
        elif record.subtype == "compact_boundary":
            self._enter(record)
            self.mark(self._id(record), "compaction")
            self.state.awaits_summary = True
        elif record.subtype == "local_command" and self.state.started:
            self._enter(record)
            self._host_text(self._id(record), text_of(record.content).strip())

    def _attachment(self, record: Record, attachment: Attachment) -> None:
        if attachment.type == "queued_command":
            self._enter(record)
            self._queued(record, attachment)
        if record.isSidechain or attachment.type in _UNSENT:
            return
        if self.state.first_context or attachment.type in ("file", "directory"):
            self.state.heard += size_of(record.rendered or record.attachment)
        else:
            self._loaded(record)

    def _loaded(self, record: Record) -> None:
        state = self.state
        if state.first_context or record.isSidechain or state.shaped:
            return
        if items := claude_startup.items(record):
            self._enter(record)
            state.shaped = bool(record.shape)
            self.load(self._id(record), items)

    def _queued(self, record: Record, attachment: Attachment) -> None:
        text = strings.unwrapped(text_of(attachment.prompt))
        by_person = attachment.origin is None or attachment.origin.kind in (None, "human")
        if attachment.commandMode != "prompt" or not text or self.state.agent is not None:
            return
        self._drop_queued_copy(text)
        if by_person and not attachment.isMeta and strings.is_typed(text) and not self.state.driven:
            self.prompt(self._id(record), text, "queued_attachment")

    def _queue(self, operation: str | None, text: str) -> None:
        """Apply an operation to the queue of messages typed during a turn. A removed prompt is
        counted here, since older versions write no other record of it."""
        state = self.state
        key = digest(text)
        if operation == "enqueue":
            typed = strings.is_queued_prompt(text) and not state.driven
            row = self.prompt_row(self.make_id(key), text, "queued_only") if typed else None
            state.queue = [*state.queue[-limits.WAITING :], Queued(key, row)]
        elif not state.queue:
            # In the versions that name no entry point, the SDK starts with a bare dequeue.
            state.scripted |= operation == "dequeue" and self.line == 1
        elif operation == "popAll" and not text:
            state.queue = [entry for entry in state.queue if entry.prompt is None]
        elif operation in ("remove", "dequeue", "popAll"):
            entry = next((entry for entry in state.queue if not text or entry.key == key), None)
            if entry is None:
                return
            state.queue.remove(entry)
            if operation == "remove" and entry.prompt is not None:
                self.rows.prompts.append(entry.prompt)
                state.handed = [*state.handed[-limits.WAITING :], entry]

    def _drop_queued_copy(self, text: str) -> None:
        """Cancel the queue's copy of a prompt that now has its own record, so that it counts
        once."""
        state = self.state
        if not state.handed and not state.queue:
            return
        key = digest(text)
        for entry in state.handed:
            if entry.key == key and entry.prompt is not None:
                state.handed.remove(entry)
                self.rows.prompts.append(msgspec.structs.replace(entry.prompt, kind=VOID))
                return
        for entry in state.queue:
            if entry.key == key and entry.prompt is not None:
                entry.prompt = None
                return


def _request_key(request: str, message: Message) -> str:
    is_anthropics = request[:4] == "req_"
    return message.id if message.id and is_anthropics else digest(message.id, request)


def _continues_reply(reply: Reply, record: Record, message: Message, context: int) -> bool:
    """Whether a line with the same message id as `reply` continues that reply."""
    if record.requestRef:
        return True
    if not message.id or (context and reply.context and context != reply.context):
        return False
    # Calls start before a reply has ended, so only more calls can follow a result.
    blocks = message.content if isinstance(message.content, list) else []
    return not reply.answered or (bool(blocks) and blocks[0].type == "tool_use")


def _count(turn: Turn, usage: Usage) -> None:
    turn.input = usage.input_tokens or 0
    turn.output = usage.output_tokens or 0
    turn.cache_read = usage.cache_read_input_tokens or 0
    turn.cache_write = usage.cache_creation_input_tokens or 0
    turn.fast = usage.speed == "fast"
    turn.us_only = usage.inference_geo == "us"
    if usage.cache_creation and (hour := usage.cache_creation.ephemeral_1h_input_tokens):
        turn.cache_write_1h = min(hour, turn.cache_write)


def _success(record: Record, block: Block, call: Call | None) -> tuple[str, str, int | None]:
    """The outcome, detail and exit code of a result that is not flagged as an error. Claude Code
    reports status 1 as a success if the command ends in grep, diff, find or test, so that case is
    checked here."""
    if call is None or call.kind != "shell":
        return "ok", "", None
    if b'"returnCodeInterpretation"' not in bytes(record.toolUseResult):
        return "ok", "", None
    output = text_of(msgspec.json.decode(block.content))
    line = flow.read(call.target, DIALECT.shell(call.tool, ""))
    return ("ok", "", 1) if kinds.is_answer(line, output) else ("error", output, 1)


def _failure(record: Record, block: Block) -> tuple[str, str, int | None]:
    """The outcome, detail and exit code of a result that is flagged as an error. Recent versions
    have fields for a denial; older ones have only the text."""
    outcome, detail, code = strings.failure(text_of(msgspec.json.decode(block.content)))
    if record.toolDenialKind == "user-rejected" and outcome != "interrupted":
        return "rejected", record.userFeedback or (detail if outcome == "rejected" else ""), None
    decision = record.permissionDecision
    if outcome == "error" and isinstance(decision, Decision) and decision.decision == "reject":
        return "denied", detail, None
    return outcome, detail, code
