"""GitHub Copilot CLI. It runs Claude Code's hooks under Claude's tool names, and answers differ."""

from __future__ import annotations

import os

from ..base import files
from ..base.files import Json
from .base import Answer, Dialect, field, records_with

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .base import ShellLine

_SKILL_START, _SKILL_END = 'The user explicitly invoked the "/pt" skill.', "</skill-context>"


def home() -> str:
    return os.path.expanduser(os.environ.get("COPILOT_HOME") or "~/.copilot")


class Copilot(Dialect):
    name = "copilot"
    agent_marks = ("COPILOT_CLI",)
    session_variable = "COPILOT_AGENT_SESSION_ID"
    runs_hooks_of = "claude"
    restarts_after_compaction = False

    def hook_files(self, root: str, main: str) -> list[str]:
        return [os.path.join(root, ".claude", f"settings{one}.json") for one in ("", ".local")]

    def recognises(self, payload: Json) -> bool:
        # Its agent's shell lacks this variable, so a host that is started there is not mistaken.
        return "timestamp" in payload and "COPILOT_PROJECT_DIR" in os.environ

    def normalised(self, payload: Json) -> Json:
        """A subagent has a session id of its own, and few payloads name the transcript."""
        session = str(payload.get("parent_agent_id") or payload.get("session_id") or "")
        transcript = os.path.join(home(), "session-state", session, "events.jsonl")
        common = {"session_id": session, "prompt": _as_typed(str(payload.get("prompt", "")))}
        return {"transcript_path": transcript, **payload, **common}

    def encoded(self, answer: Answer) -> bytes:
        """The person is shown lines of progress, and no `systemMessage`."""
        shown = {"type": "progress", "message": answer.notice}
        rest = super().encoded(Answer(answer.hook, answer.context, "", answer.refusal))
        return files.encode(shown) + b"\n" + rest if answer.notice else rest

    def output(self, payload: Json) -> str:
        return str(field(payload, "tool_result", "text_result_for_llm") or super().output(payload))

    def ended_well(self, payload: Json) -> bool | None:
        if payload.get("error"):
            return False
        _, ended, code = self.output(payload).rpartition(" with exit code ")
        return code.startswith("0>") if ended else None

    def denied_call(self, reason: str) -> Json:
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}

    def added_context(self, hook: str, text: str) -> Json:
        return {"additionalContext": text}

    def shell_lines(self, transcript: bytes) -> list[ShellLine]:
        outputs = {
            str(field(data, "toolCallId")): str(field(data, "error") or field(data, "result"))
            for record in records_with(b'"isUserRequested"', transcript)
            if (data := record.get("data"))
        }
        return [
            (
                key := str(field(record, "data", "toolCallId")),
                str(record.get("timestamp", "")),
                str(field(record, "data", "arguments", "command")),
                outputs.get(key),
            )
            for record in records_with(b'"tool.user_requested"', transcript)
            if record.get("type") == "tool.user_requested"
        ]


def _as_typed(prompt: str) -> str:
    """Its terminal takes `/pt …` for a skill, and wraps the words in that skill's text."""
    if not prompt.startswith(_SKILL_START):
        return prompt
    return "/pt " + prompt.rpartition(_SKILL_END)[0].partition("\nARGUMENTS: ")[2]


DIALECT = Copilot()
