"""Codex: rollouts of `{timestamp, type, payload}` lines, with events (older) or items (newer).

A fork starts with a re-dated copy of its parent's history. So no id here depends on a line's time:
each is `SCOPE/KEY`, where the scope is the turn's id if there is one, and else the thread's.
"""

import os
import re
from datetime import datetime, timedelta
from typing import Any

import msgspec

from plantrack.core.base.authorship import is_sent_by_a_program, without_app_context
from plantrack.transcripts import limits
from plantrack.transcripts.readers import codex_records as records
from plantrack.transcripts.readers.base import Reader, State, digest, text_of, words
from plantrack.transcripts.readers.codex_records import Git, Info, Item, Payload, Record, Usage
from plantrack.transcripts.readers.sizes import IMAGE_BYTES, size_of
from plantrack.transcripts.rows import EPOCH, At, Turn, whole

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_UUID7 = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7")
_INSTRUCTIONS = re.compile(r"# AGENTS\.md instructions(?: for ([^\n]+))?")
_IMPORTED = "external-import-turn-"  # replayed from another host, whose transcript counts
_FAR_FUTURE = 10**14  # in milliseconds: no id of a real session is dated later


class CodexState(State, omit_defaults=True):
    thread: str = ""
    turn: str = ""
    ordinal: int = 0  # of the prompts and marks of this turn
    copied_at: datetime | None = None  # when the turn first took place, if it is a copy
    model: str = "unknown"
    fast: bool = False
    total: Usage | None = None
    has_usage_records: bool = False
    draft: Turn | None = None  # what the agent said, until its token counts come
    # the id of the call that started each running process
    running: dict[str, str] = msgspec.field(default_factory=dict)
    # the process that each polling call asks about
    polls: dict[str, str] = msgspec.field(default_factory=dict)
    script: str = ""  # the id of the code-mode script under way
    script_images: int = 0  # how many images the script views; they get no row of their own
    # the script's calls that have no item yet
    script_calls: list[tuple[str, str]] = msgspec.field(default_factory=list)


class CodexReader(Reader[CodexState]):
    host = "codex"
    version = 5
    resume = "codex resume"
    patterns = ("rollout-*.jsonl", "rollout-*.jsonl.zst")
    look_alikes = (r"history\.jsonl", r"session_index\.jsonl")
    names_file = "session_index.jsonl"
    state_type = CodexState
    decoder = msgspec.json.Decoder(Record, strict=False)
    read_types = words("session_meta turn_context event_msg response_item token_usage_record")
    ignored_types = words(
        """world_state
        response_item/reasoning response_item/web_search_call
        response_item/tool_search_call response_item/tool_search_output response_item/compaction
        response_item/ghost_snapshot response_item/image_generation_call
        response_item/additional_tools
        event_msg/task_complete event_msg/agent_reasoning event_msg/agent_reasoning_raw_content
        event_msg/context_compacted event_msg/exec_command_end event_msg/patch_apply_end
        event_msg/web_search_end event_msg/mcp_tool_call_end event_msg/view_image_tool_call
        event_msg/collab_agent_spawn_end event_msg/collab_waiting_end event_msg/collab_close_end
        event_msg/collab_agent_interaction_end event_msg/collab_resume_end event_msg/error
        event_msg/entered_review_mode event_msg/exited_review_mode event_msg/thread_rolled_back
        event_msg/thread_goal_updated
        item/ContextCompaction item/Reasoning item/Plan item/WebSearch item/HookPrompt
        item/ImageView item/CollabAgentToolCall"""
    )

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return isinstance(record.get("payload"), dict) and isinstance(record.get("type"), str)

    def begin(self) -> None:
        self.state.session = self.file_name()

    def read(self, record: Record) -> None:
        state, payload = self.state, record.payload or Payload()
        self.set_time(record.timestamp)
        if payload.turn_id and (record.type == "turn_context" or payload.type == "task_started"):
            self._enter_turn(payload.turn_id)
        state.ts = state.copied_at or state.ts
        if state.turn.startswith(_IMPORTED):
            # An import ends with its turn, even where what follows names none.
            if payload.type == "task_complete":
                state.turn = ""
            return
        if record.type == "response_item":
            self._response_item(payload)
        elif record.type == "event_msg":
            self._event(payload)
        elif record.type == "token_usage_record" and payload.usage:
            state.has_usage_records = True
            state.model = payload.model or state.model
            self._turn(payload.response_id or self._id("response"), payload.usage)
        elif record.type == "turn_context":
            state.model = payload.model or state.model
            state.unattended = payload.approval_policy == "never"
            if payload.cwd:
                self.set_folder(payload.cwd)
        elif record.type == "session_meta":
            self._session(payload)
        elif record.type == "compacted":
            if state.agent is None:
                self.mark(self._id("compaction"), "compaction")
        else:
            self.note_unknown(record.type)

    def _session(self, meta: Payload) -> None:
        state = self.state
        if state.thread:
            # A second `session_meta` is the parent's, at the head of the copied history.
            if meta.id and meta.id != state.thread:
                self.notes.parent = self.notes.parent or meta.id
            return
        state.thread = state.session = meta.id or state.session
        self.notes.parent = meta.forked_from_id
        state.scripted = meta.source in ("exec", "mcp")
        if meta.cwd:
            git = meta.git or Git()
            self.set_folder(meta.cwd, git.branch, git.repository_url)
        if isinstance(meta.source, dict) and "subagent" in meta.source:
            kind = meta.source["subagent"]
            spawn = kind.get("thread_spawn") if isinstance(kind, dict) else None
            parent = spawn.get("parent_thread_id") if isinstance(spawn, dict) else None
            state.agent = state.thread
            state.agent_type = meta.agent_role or text_of(kind) or None
            state.session = meta.parent_thread_id or text_of(parent) or state.thread

    def _enter_turn(self, turn: str) -> None:
        state = self.state
        if turn != state.turn:
            self._end_draft()
            state.turn, state.ordinal = turn, 0
            # These ids hold their time of creation, which dates a copy without its parent's file.
            began, forked = _created(turn), _created(state.thread)
            copied = self.notes.parent and 0 < began < forked < _FAR_FUTURE
            state.copied_at = EPOCH + timedelta(milliseconds=began) if copied else None

    def at(self) -> At:
        """The current place, for a new row. The first call also marks the session's start, so a
        session that was only imported gets none."""
        if self.state.thread:
            self.start_session()
        return super().at()

    def _scope(self) -> str:
        return self.state.turn or self.state.thread or self.state.session

    def _id(self, *key: object) -> str:
        self.state.ordinal += 1
        return f"{self._scope()}/{digest(self.state.ordinal, *key)}"

    def _event(self, event: Payload) -> None:
        kind = event.type
        if kind == "token_count":
            if event.info is not None and not self.state.has_usage_records:
                self._token_count(event.info)
        elif kind == "item_completed" and event.item is not None:
            self._item(event.item)
        elif kind == "user_message":
            self._typed(text_of(event.message))
        elif kind == "agent_message":
            self._agent_text(text_of(event.message))
        elif kind == "turn_aborted":
            self._end_draft()
            if event.reason == "interrupted":
                self.interrupt(self._id("interruption"))
        elif kind == "thread_settings_applied":
            tier = event.thread_settings.service_tier if event.thread_settings else None
            self.state.fast = tier in ("fast", "priority")
        elif kind == "thread_name_updated":
            self.title(event.thread_name)
        elif kind != "task_started":
            self.note_unknown(f"event_msg/{kind}")

    def _typed(self, text: str) -> None:
        self._end_draft()
        if self.state.agent is not None:
            return
        if is_sent_by_a_program(text):
            self.title_by_brief(text)
        elif request := without_app_context(text):
            self.prompt(self._id(request), request)
            if not self.state.first_context:
                self.count_context(text)

    def _agent_text(self, text: str) -> None:
        state = self.state
        state.after_rejection = False
        state.draft = state.draft or Turn(self.at(), "", state.model)
        self.add_reply_text(state.draft, text)

    def _end_draft(self) -> None:
        """Close the draft turn. If it has text, add it with no tokens: the response was cut
        short."""
        if self.state.draft is not None and self.state.draft.text:
            self._turn(self._id(self.state.draft.text), Usage())
        self.state.draft = None

    def _token_count(self, info: Info) -> None:
        """Add a turn for a `token_count` event, if its running total has changed. These events
        repeat."""
        total, before = info.total_token_usage, self.state.total or Usage()
        if total is None or total == before:
            return
        self.state.total = total
        now, then = msgspec.structs.astuple(total), msgspec.structs.astuple(before)
        moved = Usage(*(max(new - old, 0) for new, old in zip(now, then, strict=True)))
        self._turn(f"{self._scope()}/{digest(*now)}", info.last_token_usage or moved)

    def _turn(self, id: str, usage: Usage) -> None:
        state = self.state
        turn, state.draft = state.draft or Turn(self.at(), id, state.model), None
        turn.id, turn.model, turn.fast = id, state.model, state.fast
        turn.cache_read = usage.cached_input_tokens
        turn.cache_write = usage.cache_write_input_tokens
        turn.input = max(usage.input_tokens - turn.cache_read - turn.cache_write, 0)
        turn.output = usage.output_tokens
        self.set_context_sizes(turn)
        self.rows.turns.append(turn)

    def _response_item(self, item: Payload) -> None:
        if item.type in _CALLS:
            self._call(item.call_id or item.id or self.make_id(self.line), item)
        elif item.type in _OUTPUTS:
            if call := self.state.open_calls.get(item.call_id or ""):
                call.result_bytes = size_of(item.output)
            self._output(item.call_id or "", records.decoded(item.output))
        elif item.type == "message":
            if item.role != "assistant" and self.state.agent is None:
                self._message(item)
        else:
            self.note_unknown(f"response_item/{item.type}")

    def _message(self, message: Payload) -> None:
        """Measure a message to the model, from the person or the host. Before the first reply,
        record only the AGENTS.md files in it."""
        if self.state.first_context:
            self.state.heard += size_of(message.content)
            return
        parts = msgspec.json.decode(message.content)
        for text in map(text_of, parts if isinstance(parts, list) else ()):
            if named := _INSTRUCTIONS.match(text):
                path = os.path.join(named[1] or "", "AGENTS.md")
                self.load(
                    f"{self._scope()}/{digest(path)}",
                    [("instructions", path, len(text.encode()))],
                )

    def _call(self, id: str, call: Payload) -> None:
        state, tool = self.state, call.name or "local_shell"
        state.after_rejection = False
        # A turn starts before its calls, though its token counts come after them.
        state.draft = state.draft or Turn(self.at(), "", state.model)
        if tool == "exec" and call.type == "custom_tool_call":
            inner = records.calls_in_script(text_of(call.input), state.cwd)
            state.script = id
            state.script_images = sum(name == "view_image" for name, _ in inner)
            state.script_calls = [(name, whole(target)) for name, target in inner]
            return
        arguments = records.arguments_of(call)
        if tool == "write_stdin":
            state.polls[id] = str(arguments.get("session_id"))
        target = records.target_of(tool, arguments, call.input, state.cwd)
        if target.startswith("apply_patch") and "*** Begin Patch" in target:
            self.call(id, tool, "edit", records.patched_paths(target, state.cwd))
        else:
            self.call(id, tool, records.TOOL_KINDS.get(tool, "other"), target)

    def _output(self, id: str, output: str) -> None:
        state = self.state
        process = state.polls.pop(id, "")
        if id == state.script:
            self._script_ended(id, output)
        elif (running := records.running_process_id(output)) and not process:
            state.running = dict([*state.running.items(), (running, id)][-limits.WAITING :])
            self.result(id, "ok", final=False)
        elif not running and process in state.running:
            # A long command's exit comes in a later poll. It is the command that failed.
            self.result(id, "ok")
            self.result(state.running.pop(process), *records.outcome_of(output))
        elif id in state.open_calls:
            self.result(id, *records.outcome_of(output))

    def _script_ended(self, id: str, output: str) -> None:
        """End a code-mode script. If it failed, add a failed call for its first unreported one: a
        hook's denial and a patch that does not match leave no item, only this output."""
        state = self.state
        failure = records.script_failure(output)
        if failure and state.script_calls and not state.after_rejection:
            tool, target = state.script_calls[0]
            self.call(id, tool, records.TOOL_KINDS.get(tool, "other"), target)
            self.result(id, *failure)
        if state.agent is None:
            state.heard += IMAGE_BYTES * state.script_images
        state.script, state.script_calls, state.script_images = "", [], 0

    def _item(self, item: Item) -> None:
        if item.type == "UserMessage":
            self._typed(text_of(item.content))
        elif item.type == "AgentMessage":
            self._agent_text(text_of(item.content))
        elif item.type == "CommandExecution" and item.source == "user_shell":
            command = records.script_of(item.command)
            output = records.decoded(item.aggregated_output)
            self.mark_shell_command(item.id or self._id(whole(command)), command, output)
        elif item.type == "CommandExecution":
            self._tool_item(item, "exec_command", records.script_of(item.command))
        elif item.type == "FileChange":
            paths = item.changes if isinstance(item.changes, dict) else ()
            folder = self.state.cwd or ""
            self._tool_item(item, "apply_patch", "\n".join(os.path.join(folder, p) for p in paths))
        elif item.type == "McpToolCall":
            self._tool_item(item, f"mcp__{item.server}__{item.tool}", "")
        else:
            self.note_unknown(f"item/{item.type}")

    def _tool_item(self, item: Item, tool: str, target: str) -> None:
        """Record a finished tool item's result. A direct call already has a row under the item's
        id; in code mode the row is added here."""
        state, id = self.state, item.id or self.make_id(self.line)
        direct = id in state.open_calls
        if not direct:
            self.call(id, tool, records.TOOL_KINDS.get(tool, "other"), target)
            names = [name for name, _ in state.script_calls]
            del state.script_calls[: names.index(tool) + 1 if tool in names else 0]
        if call := state.open_calls.get(id):
            call.result_bytes = len(item.aggregated_output) + size_of(item.result)
        if item.status == "declined":
            self.result(id, "rejected")
        elif item.status == "failed" or item.exit_code:
            texts = map(records.decoded, (item.aggregated_output, item.stderr, item.error))
            detail = next(filter(None, texts), "").strip()
            # With nothing to say here, a direct call's own output says why it failed.
            self.result(id, "error", detail, item.exit_code, final=bool(detail) or not direct)
        else:
            self.result(id, "ok")


def _created(uuid: str) -> int:
    match = _UUID7.match(uuid)
    return int(match[1] + match[2], 16) if match else 0
