"""GitHub Copilot CLI. It runs Claude Code's hooks with Claude's tool names, but expects answers in
its own format."""

from __future__ import annotations

import os
import re

from ..base import files
from ..base.files import Json
from .base import Answer, Dialect, field, records_with

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .base import ShellLine

_SKILL_START, _SKILL_END = 'The user explicitly invoked the "/pt" skill.', "</skill-context>"
# The footers of a shell call's output: the command has ended, or it is still running.
_ENDED = r"<([^<>]*) with exit code (-?\d+)>\s*\Z"
_GOES_ON = (
    r"<command (?:started in [\w ]*background with shellId: ([^\s>]+)"
    r"|with shellId: (\S+) is still running)[^<]*\Z"
)


def home() -> str:
    return os.path.expanduser(os.environ.get("COPILOT_HOME") or "~/.copilot")


class Copilot(Dialect):
    name = "copilot"
    agent_marks = ("COPILOT_CLI",)
    session_variable = "COPILOT_AGENT_SESSION_ID"
    runs_hooks_of = "claude"
    powershell_on_windows = True
    restarts_after_compaction = False
    wakes_for_background = True

    def hook_files(self, root: str, main: str) -> list[str]:
        return [os.path.join(root, ".claude", f"settings{one}.json") for one in ("", ".local")]

    def recognises(self, payload: Json) -> bool:
        # Only Copilot's hooks get this variable, so another host started in its agent's shell is
        # not mistaken for it.
        return "timestamp" in payload and "COPILOT_PROJECT_DIR" in os.environ

    def normalised(self, payload: Json) -> Json:
        """The payload with the main session's id, the transcript's path and the prompt as typed.
        Copilot gives a subagent an id of its own, and seldom names the transcript."""
        session = str(payload.get("parent_agent_id") or payload.get("session_id") or "")
        transcript = os.path.join(home(), "session-state", session, "events.jsonl")
        common = {"session_id": session, "prompt": _as_typed(str(payload.get("prompt", "")))}
        return {"transcript_path": transcript, **payload, **common}

    def encoded(self, answer: Answer) -> bytes:
        """The answer as bytes. A notice goes in a progress line, since Copilot shows no
        `systemMessage`."""
        shown = {"type": "progress", "message": answer.notice}
        rest = super().encoded(Answer(answer.hook, answer.context, "", answer.refusal))
        return files.encode(shown) + b"\n" + rest if answer.notice else rest

    def output(self, payload: Json) -> str:
        return str(field(payload, "tool_result", "text_result_for_llm") or super().output(payload))

    def ended_well(self, payload: Json) -> bool | None:
        if payload.get("error"):
            return False
        ended = re.search(_ENDED, self.output(payload)[-500:])
        return ended[2] == "0" if ended else None

    def background_ticket(self, payload: Json) -> str:
        return _shell_that_goes_on(self.output(payload))

    def result_in_transcript(self, ticket: str, transcript: bytes) -> bool | None:
        """Whether the background shell `ticket` ended with 0, or None if unknown. The agent may
        reuse an id, so the first end after the start counts."""
        has_started = False
        for record in records_with(b"shellId", transcript):
            said = str(field(record, "data", "result", "content"))
            notice, ended = field(record, "data", "kind"), re.search(_ENDED, said[-500:])
            if not has_started:
                has_started = _shell_that_goes_on(said) == ticket
            elif field(notice, "type") == "shell_completed" and field(notice, "shellId") == ticket:
                return field(notice, "exitCode") == 0
            elif ended and ended[1].startswith(f"shellId: {ticket} "):
                return ended[2] == "0"
            elif _stops_shell(record, ticket):
                return False
        return None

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


def _shell_that_goes_on(said: str) -> str:
    found = re.search(_GOES_ON, said[-1000:])
    return (found[1] or found[2]) if found else ""


def _stops_shell(record: Json, shell: str) -> bool:
    is_a_stop = field(record, "data", "toolName") in ("stop_bash", "stop_powershell")
    return is_a_stop and field(record, "data", "arguments", "shellId") == shell


def _as_typed(prompt: str) -> str:
    """Recover `/pt …` from the skill text that Copilot wraps it in. Other prompts are unchanged."""
    if not prompt.startswith(_SKILL_START):
        return prompt
    return "/pt " + prompt.rpartition(_SKILL_END)[0].partition("\nARGUMENTS: ")[2]


DIALECT = Copilot()
