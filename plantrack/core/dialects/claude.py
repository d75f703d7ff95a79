"""Claude Code."""

from __future__ import annotations

import os
import re

from ..base.files import Json
from .base import Answer, Dialect, field, is_set, records_with

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .base import ShellLine

_OPENING, _CLOSING = "<bash-input>", "</bash-input>"
_NOTICE = "<task-notification>"


class Claude(Dialect):
    name = "claude"
    agent_marks = ("CLAUDECODE",)
    session_variable = "CLAUDE_CODE_SESSION_ID"
    shell_setup_variable = "CLAUDE_ENV_FILE"
    project_variable = "CLAUDE_PROJECT_DIR"
    lends_hooks = True
    can_allow = True
    heeds_errexit = False
    wakes_for_background = True

    def is_in_agents_shell(self) -> bool:
        """Whether this process runs in the agent's shell. The session variable is required too,
        since IDE extensions also set CLAUDECODE in a person's terminal."""
        return super().is_in_agents_shell() and is_set(self.session_variable)

    def hook_files(self, root: str, main: str) -> list[str]:
        started = os.environ.get(self.project_variable) or root
        personal = [os.path.join(one, ".claude", "settings.local.json") for one in (root, main)]
        return [os.path.join(started, ".claude", "settings.json"), *personal]

    def recognises(self, payload: Json) -> bool:
        """Whether a payload lacks the keys added by the programs that borrow Claude Code's
        hooks."""
        return not payload.keys() & {"timestamp", "workspace_roots", "cursor_version"}

    def encoded(self, answer: Answer) -> bytes:
        if answer.hook == "hook-context" and not answer.notice:
            # Plain text is easier to read when the hook is run by hand.
            return answer.context.encode("utf-8", "replace")
        return super().encoded(answer)

    def blocked_prompt(self, reason: str) -> Json:
        hidden = self.hook_output("hook-prompt", suppressOriginalPrompt=True)
        return {**super().blocked_prompt(reason), **hidden}

    def background_ticket(self, payload: Json) -> str:
        return str(field(payload, "tool_response", "backgroundTaskId") or "")

    def result_in_notice(self, ticket: str, prompt: str) -> bool | None:
        for notice in prompt.split(_NOTICE) if prompt.lstrip().startswith(_NOTICE) else ():
            if f"<task-id>{ticket}</task-id>" in notice and "<status>" in notice:
                is_zero = re.search(r"\(exit code 0\)\s*</summary>", notice) is not None
                return is_zero and "<status>completed</status>" in notice
        return None

    def result_in_transcript(self, ticket: str, transcript: bytes) -> bool | None:
        """Whether a background task ended with 0, or None if unknown. The result is in a notice, or
        in a tool's result if the agent waited for the task."""
        for record in records_with(ticket.encode(), transcript):
            task = field(record, "toolUseResult", "task")
            code = field(task, "exitCode")
            if field(task, "task_id") == ticket and isinstance(code, int):
                return code == 0
            for path in (("content",), ("attachment", "prompt"), ("message", "content")):
                result = self.result_in_notice(ticket, str(field(record, *path)))
                if result is not None:
                    return result
        return None

    def shell_lines(self, transcript: bytes) -> list[ShellLine]:
        """The commands that a person typed after `!`, each with the output in the next record. Tool
        results that quote the tags are lists, and so are skipped."""
        said = [
            (record, text)
            for record in records_with(b"<bash-", transcript)
            if record.get("type") == "user" and not record.get("isSidechain")
            if isinstance(text := field(record, "message", "content"), str)
        ]
        return [
            (
                str(record.get("uuid") or record),
                str(record.get("timestamp", "")),
                text.removeprefix(_OPENING).rpartition(_CLOSING)[0],
                after if after.startswith("<bash-stdout>") else None,
            )
            for (record, text), (_, after) in zip(said, [*said[1:], ({}, "")])
            if text.startswith(_OPENING)
        ]

    def shell_outputs(self, sign: str, transcript: bytes) -> int:
        return sum(one.get("type") == "user" for one in records_with(sign.encode(), transcript))


DIALECT = Claude()
