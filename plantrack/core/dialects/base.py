"""The base class of the dialects, with the behaviour that most hosts share."""

from __future__ import annotations

import os

from ..base import files
from ..base.files import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    # A command typed in shell mode: an id that survives copying, the time, the command, and its
    # output if known.
    ShellLine = tuple[str, str, str, str | None]


# The hook name under which `hook-filelog` answers a host's separate event for a failed call.
FAILURE = "after a failure"
# What a repository's hooks run, in every host. It finds a Python for the launcher.
SCRIPT = ".claude/hooks/pt.sh"


class Answer:
    """A hook's answer, before a dialect encodes it for the host."""

    def __init__(self, hook: str, context: str, notice: str, refusal: str) -> None:
        self.hook = hook
        self.context = context  # for the model
        self.notice = notice  # for the person
        self.refusal = refusal  # why the prompt or the tool call is stopped
        self.allows = False  # the tool call needs no permission
        self.rewritten = ""  # the command to run in place of the agent's


class Dialect:
    name = ""
    prompt_prefix = "/pt"  # what a person types before a command
    agent_marks: tuple[str, ...] = ()  # variables that are set in its agent's shell
    session_variable = ""  # the variable that holds the session's id
    # The variable that names a file which the host's shells load, and a start hook may write.
    shell_setup_variable = ""

    lends_hooks = False  # other programs run the hooks of its settings too
    runs_hooks_of = ""  # the host whose settings this one reads
    own_hooks_file = ""  # If this file has our hooks, the borrowed ones are not needed.

    shell_tools: tuple[str, ...] = ("Bash", "PowerShell")
    read_tools: tuple[str, ...] = ("Read",)
    edit_tools: tuple[str, ...] = ("Edit", "Write", "MultiEdit", "NotebookEdit")
    events: Mapping[str, str] = {
        "hook-prompt": "UserPromptSubmit",
        "hook-context": "SessionStart",
        "hook-subagent": "SubagentStart",
        "hook-guard": "PreToolUse",
        "hook-filelog": "PostToolUse",
        FAILURE: "PostToolUseFailure",
    }

    powershell_on_windows = False  # its usual shell tool runs PowerShell there
    heeds_errexit = True  # `set -e` works in its shell
    runs_git_hooks = True  # git's hooks run when its agent commits
    keeps_context_before_a_call = True
    restarts_after_compaction = True  # it calls the start hook after a compaction
    hides_compactions = False  # some compactions call no hook: see `shows_compaction`

    wakes_for_background = False  # it starts a new turn when a background command ends

    can_allow = False  # a hook may spare the person a permission prompt
    project_variable = ""  # the variable that names the folder where the host started
    skips_untrusted_hooks = False  # if so, its settings do not tell whether a hook runs

    def is_in_agents_shell(self) -> bool:
        return any(map(is_set, self.agent_marks))

    def shell(self, tool: str, folder: str) -> str:
        """The kind of shell in which `tool` runs commands. The form of `folder` shows whether the
        system is Windows."""
        from ..shell import flow

        is_windows = folder[1:2] == ":" or folder.startswith("\\\\")
        if tool.lower() == "powershell" or (is_windows and self.powershell_on_windows):
            return flow.POWERSHELL
        return flow.BASH if self.heeds_errexit else flow.BASH_WITHOUT_ERREXIT

    def hook_files(self, root: str, main: str) -> list[str]:
        """The paths of the files from which this session takes hooks. `root` is the checkout, and
        `main` is the main checkout if that is a worktree."""
        return []

    def recognises(self, payload: Json) -> bool:
        """Whether a payload looks like this host's."""
        return False

    def normalised(self, payload: Json) -> Json:
        """The payload with the common keys: `prompt` as it was typed, `session_id`, and so on."""
        return payload

    def output(self, payload: Json) -> str:
        """What a finished tool call printed, or its error."""
        given = payload.get("error") or payload.get("tool_response")
        parts = given.values() if isinstance(given, dict) else [given]
        return "\n".join(part for part in parts if isinstance(part, str))

    def ended_well(self, payload: Json) -> bool | None:
        """Whether a tool call ended with status 0. None while it runs, or if that is unknown."""
        unfinished = (
            field(payload, "tool_input", "run_in_background"),
            field(payload, "tool_response", "backgroundTaskId"),
            field(payload, "tool_response", "interrupted"),
            payload.get("is_interrupt"),
        )
        if any(unfinished):
            return None
        # Claude Code explains a status of 1 that it reports as a success, as for `… && git diff`.
        explanations = ("returnCodeInterpretation", "exitMeaning")
        is_explained = any(field(payload, "tool_response", key) for key in explanations)
        return not payload.get("error") and not is_explained

    def status_suffix(self, payload: Json, is_powershell: bool) -> str:
        """Text to append to a command before it runs, so that `ended_well` can tell its status.
        Empty if none is needed."""
        return ""

    # A ticket is the host's id for a command that goes on in the background.

    def ticket_at_start(self, payload: Json) -> str:
        """The ticket of a call that is about to run, if the host may call no hook when it ends.
        Otherwise empty."""
        return ""

    def background_ticket(self, payload: Json) -> str:
        """The ticket of a command that still runs after its tool call returned, or else ""."""
        return ""

    def result_in_transcript(self, ticket: str, transcript: bytes) -> bool | None:
        """Whether a background command ended with 0, according to the part of the transcript
        written since it started. None if that does not say."""
        return None

    def result_in_notice(self, ticket: str, prompt: str) -> bool | None:
        """Whether a background command ended with 0, according to a prompt that the host wrote to
        report on it. None if the prompt is no such report."""
        return None

    def shows_compaction(self, transcript: bytes) -> bool:
        return False

    def shell_lines(self, transcript: bytes) -> list[ShellLine]:
        """The lines that a person typed in the host's shell mode."""
        return []

    def shell_outputs(self, sign: str, transcript: bytes) -> int:
        """Count the shell outputs in a transcript that contain `sign`. Only a host with a
        `shell_setup_variable` needs this."""
        return 0

    def encoded(self, answer: Answer) -> bytes:
        fields: Json = {"systemMessage": answer.notice} if answer.notice else {}
        if answer.refusal and answer.hook == "hook-prompt":
            fields.update(self.blocked_prompt(answer.refusal))
        elif answer.refusal and answer.hook == "hook-stop":
            fields.update(decision="block", reason=answer.refusal)
        elif answer.refusal:
            fields.update(self.denied_call(answer.refusal))
        elif answer.rewritten:
            fields.update(self.rewritten_call(answer.rewritten))
        elif answer.allows:
            fields.update(self.hook_output(answer.hook, permissionDecision="allow"))
        elif answer.context:
            fields.update(self.added_context(answer.hook, answer.context))
        return files.encode(fields) + b"\n" if fields else b""

    def blocked_prompt(self, reason: str) -> Json:
        return {"decision": "block", "reason": reason}

    def denied_call(self, reason: str) -> Json:
        return self.hook_output(
            "hook-guard", permissionDecision="deny", permissionDecisionReason=reason
        )

    def rewritten_call(self, command: str) -> Json:
        """The answer's fields that make the host run `command` in place of the agent's. Only a host
        with a `status_suffix` needs this."""
        return {}

    def added_context(self, hook: str, text: str) -> Json:
        return self.hook_output(hook, additionalContext=text)

    def hook_output(self, hook: str, **fields: object) -> Json:
        return {"hookSpecificOutput": {"hookEventName": self.events[hook], **fields}}


def is_set(variable: str) -> bool:
    return os.environ.get(variable, "") not in ("", "0")


def records_with(sign: bytes, transcript: bytes) -> list[Json]:
    """Decode the lines of a JSONL transcript that contain `sign`, and skip the others."""
    lines = transcript.split(b"\n") if sign in transcript else []
    return [record for line in lines if sign in line and (record := files.parse_object(line))]


def field(value: object, *path: str | int) -> object:
    """The nested value at a path of keys and indexes, or None if there is none."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(step, int) and isinstance(value, list) and value:
            value = value[step]
        else:
            return None
    return value
