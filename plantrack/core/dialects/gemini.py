"""Gemini CLI."""

from __future__ import annotations

import os
import re

from ..base.files import Json
from .base import FAILURE, Dialect, field, records_with

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from .base import ShellLine

_OWN_EVENTS = ("BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool", "PreCompress")
_CONTEXT_START, _CONTEXT_END = "<hook_context>", "</hook_context>"
_CANCELLED = r"(?m)^Command was .*cancelled"
_IN_BACKGROUND = r"(?m)^Command (?:moved to|is running in) background\W+PID: (\d+)"
_RAN = "I ran the following shell command:"
_SHELL_LINE = rf"(?s){_RAN}\n```sh\n(.*?)\n```\n(.*)"
_SUMMARY = b'"<state_snapshot>'
# After its summary, a compression writes the latest messages again, under new ids and times.
_COPIES = b"(?s)" + _SUMMARY + rb'.*?\n\{"\$patch"'


class Gemini(Dialect):
    name = "gemini"
    agent_marks = ("GEMINI_CLI",)
    session_variable = "GEMINI_SESSION_ID"
    shell_tools = ("run_shell_command",)
    read_tools = ("read_file",)
    edit_tools = ("replace", "write_file")
    events: Mapping[str, str] = {
        "hook-prompt": "BeforeAgent",
        "hook-context": "SessionStart",
        "hook-guard": "BeforeTool",
        "hook-filelog": "AfterTool",
        FAILURE: "AfterTool",
    }
    powershell_on_windows = True
    runs_git_hooks = False
    keeps_context_before_a_call = False
    restarts_after_compaction = False
    # Its hook fires before every request, and none follows a real compaction.
    hides_compactions = True

    def hook_files(self, root: str, main: str) -> list[str]:
        return [os.path.join(root, ".gemini", "settings.json")]

    def recognises(self, payload: Json) -> bool:
        return (
            "timestamp" in payload
            or payload.get("hook_event_name") in _OWN_EVENTS
            or payload.get("tool_name") in (*self.shell_tools, *self.read_tools, *self.edit_tools)
            or str(payload.get("prompt")).startswith(_CONTEXT_START)
        )

    def normalised(self, payload: Json) -> Json:
        """The payload with the prompt as typed. When headless, Gemini CLI puts the start hook's
        context before it."""
        text = payload.get("prompt")
        if not isinstance(text, str):
            return payload
        while text.lstrip().startswith(_CONTEXT_START) and _CONTEXT_END in text:
            text = text.partition(_CONTEXT_END)[2]
        return {**payload, "prompt": text}

    def ended_well(self, payload: Json) -> bool | None:
        said = str(field(payload, "tool_response", "llmContent"))
        if self.background_ticket(payload) or re.search(_CANCELLED, said[:300]):
            return None
        if field(payload, "tool_input", "is_background") and "PGID" not in said[-300:]:
            return None
        failed = re.search(r"(?m)^(?:Exit Code: [1-9]|Signal: \w)", said[-300:])
        return not (failed or field(payload, "tool_response", "error"))

    def background_ticket(self, payload: Json) -> str:
        found = re.search(_IN_BACKGROUND, str(field(payload, "tool_response", "llmContent"))[:300])
        return found[1] if found else ""

    def result_in_transcript(self, ticket: str, transcript: bytes) -> bool | None:
        """Whether the background process `ticket` ended with 0, or None if unknown. Gemini CLI
        records that only when the agent lists the background processes."""
        row = rf"(?s)\[PID {ticket}\] EXITED: (.*?)(?=\n- \[PID |\Z)"
        for record in records_with(f"[PID {ticket}] EXITED".encode(), transcript):
            for call in record.get("toolCalls") or ():
                found = re.search(row, str(field(call, "resultDisplay")))
                if found and field(call, "name") == "list_background_processes":
                    return found[1].rstrip().endswith("(Exit Code: 0)")
        return None

    def denied_call(self, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}

    def shows_compaction(self, transcript: bytes) -> bool:
        found = records_with(_SUMMARY, transcript)
        return any(one.get("type") == "user" and "toolCalls" not in one for one in found)

    def shell_lines(self, transcript: bytes) -> list[ShellLine]:
        if _RAN.encode() not in transcript:
            return []
        found: list[ShellLine] = []
        for record in records_with(_RAN.encode(), re.sub(_COPIES, b"", transcript)):
            match = re.fullmatch(_SHELL_LINE, str(field(record, "content", 0, "text")))
            if match and record.get("type") == "user":
                when, text = str(record.get("timestamp", "")), re.sub(r"\\([\\`])", r"\1", match[1])
                found.append((str(record.get("id")), when, text, match[2]))
        return found


DIALECT = Gemini()
