"""Codex CLI."""

from __future__ import annotations

import os
import time

from ..base import files
from ..base.files import Json
from .base import Dialect, field, records_with

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .base import ShellLine

_TAIL = 8_000_000
_OWN_TOOLS = ("shell", "exec_command", "apply_patch")
_PASSED = "plantrack-saw-status-0"


class Codex(Dialect):
    name = "codex"
    prompt_prefix = "pt"  # Codex refuses a slash command that it does not know.
    # A person's `!` shell has the session's id too, so that alone proves nothing.
    agent_marks = (
        "CODEX_TOOL_CALL_ID",
        "CODEX_CI",
        "CODEX_SANDBOX",
        "CODEX_SANDBOX_NETWORK_DISABLED",
    )
    session_variable = "CODEX_THREAD_ID"
    shell_tools = (*Dialect.shell_tools, "shell", "exec_command")
    edit_tools = (*Dialect.edit_tools, "apply_patch")
    powershell_on_windows = True
    skips_untrusted_hooks = True

    def hook_files(self, root: str, main: str) -> list[str]:
        return [os.path.join(main, ".codex", "hooks.json")]

    def recognises(self, payload: Json) -> bool:
        return "turn_id" in payload or payload.get("tool_name") in _OWN_TOOLS

    def ended_well(self, payload: Json) -> bool | None:
        """Whether a command ended with 0, or None if unknown. Only the transcript has the exit
        code, which may be written late, so this waits for up to two seconds."""
        if _PASSED in str(field(payload, "tool_input", "command")):
            return self.output(payload).rstrip().endswith(_PASSED)
        call, path = str(payload.get("tool_use_id")), str(payload.get("transcript_path"))
        for pause in (0, 0.1, 0.4, 1.5) if files.size(path) else ():
            time.sleep(pause)
            latest = files.read_bytes(path, max(files.size(path) - _TAIL, 0))
            if (result := self.result_in_transcript(call, latest)) is not None:
                return result
        return None

    def status_suffix(self, payload: Json, is_powershell: bool) -> str:
        """Text that makes a command print a marker on success, or "" if there is a transcript to
        read the status from. Under `--ephemeral` there is none."""
        if payload.get("transcript_path"):
            return ""
        if is_powershell:
            return f"; if ($?) {{ echo {_PASSED} }} else {{ exit 1 }}"
        return f" && echo {_PASSED}"

    def rewritten_call(self, command: str) -> Json:
        """The answer's fields that make Codex run `command` instead. It takes a new input only with
        `allow`; its sandbox and approvals still apply."""
        given = {"command": command}
        return self.hook_output("hook-guard", permissionDecision="allow", updatedInput=given)

    def ticket_at_start(self, payload: Json) -> str:
        """The call's id, by which its result is found in the transcript, or "" with no transcript.
        A command that outlasts its call gets a hook only if the agent asks for its output."""
        return str(payload.get("tool_use_id") or "") if payload.get("transcript_path") else ""

    def result_in_transcript(self, ticket: str, transcript: bytes) -> bool | None:
        for record in records_with(ticket.encode(), transcript):
            item = field(record, "payload", "item")
            has_ended = field(item, "status") in ("completed", "failed", "declined")
            code = field(item, "exit_code")
            if field(item, "id") == ticket and (has_ended or isinstance(code, int)):
                return code == 0
        return None

    def shell_lines(self, transcript: bytes) -> list[ShellLine]:
        return [
            (
                str(field(item, "id")),
                str(record.get("timestamp", "")),
                str(field(item, "command", -1)),
                str(field(item, "aggregated_output")),
            )
            for record in records_with(b'"user_shell"', transcript)
            if field(item := field(record, "payload", "item"), "source") == "user_shell"
        ]


DIALECT = Codex()
