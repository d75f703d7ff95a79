"""Cursor, from its documentation. It also runs Claude Code's hooks, with payloads of its own."""

from __future__ import annotations

import json
import os

from ..base import files
from ..base.files import Json
from .base import Answer, Dialect, field


class Cursor(Dialect):
    name = "cursor"
    agent_marks = ("CURSOR_AGENT",)
    runs_hooks_of = "claude"
    own_hooks_file = ".cursor/hooks.json"
    shell_tools = ("Shell",)
    edit_tools = ("Write", "Delete")
    powershell_on_windows = True
    keeps_context_before_a_call = False
    restarts_after_compaction = False

    def hook_files(self, root: str, main: str) -> list[str]:
        names = (self.own_hooks_file, ".claude/settings.json", ".claude/settings.local.json")
        return [os.path.join(root, name) for name in names]

    def recognises(self, payload: Json) -> bool:
        return "workspace_roots" in payload or "cursor_version" in payload

    def normalised(self, payload: Json) -> Json:
        given, output = payload.get("tool_input"), payload.get("tool_output")
        if isinstance(given, dict):
            given = {"workdir": given.get("working_directory") or given.get("cwd"), **given}
        if isinstance(output, str):
            output = files.parse_object(output.encode("utf-8", "replace")) or {"output": output}
        return {
            **payload,
            "session_id": payload.get("conversation_id") or payload.get("session_id"),
            "tool_input": given,
            "tool_response": output,
            "error": payload.get("error_message") or payload.get("failure_type"),
            # A turn that was stopped, or that a gate has already sent back, is left to end.
            "stop_hook_active": payload.get("loop_count") or _was_cut_short(payload),
        }

    def ended_well(self, payload: Json) -> bool | None:
        if payload.get("error"):
            never_ran = payload.get("failure_type") == "permission_denied"
            return None if never_ran or payload.get("is_interrupt") else False
        code = field(payload, "tool_response", "exitCode")
        return code == 0 if isinstance(code, int) else None

    def encoded(self, answer: Answer) -> bytes:
        """The answer as Cursor's JSON. A notice is shown only with a refused prompt."""
        fields: Json = {}
        if answer.refusal and answer.hook == "hook-prompt":
            shown = f"{answer.refusal}\n{answer.notice}".strip()
            fields = {"continue": False, "user_message": shown}
        elif answer.refusal and answer.hook == "hook-stop":
            fields = {"followup_message": answer.refusal}
        elif answer.refusal:
            fields = {"permission": "deny", "user_message": answer.refusal}
            fields["agent_message"] = answer.refusal
        elif answer.context and answer.hook == "hook-prompt":
            fields = {"continue": True, "additional_context": answer.context}
        elif answer.context:
            fields = {"additional_context": answer.context}
        # In ASCII, since on Windows it passes through PowerShell's code page.
        return json.dumps(fields).encode() + b"\n" if fields else b""


def _was_cut_short(payload: Json) -> bool:
    return payload.get("status") in ("aborted", "error")


DIALECT = Cursor()
