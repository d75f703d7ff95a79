"""What most hosts have in common. A host's dialect overrides where it differs."""

from __future__ import annotations

import os

from ..base import files
from ..base.files import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    # A key that the line keeps when it is copied, its time, its text, and its output if known.
    ShellLine = tuple[str, str, str, str | None]


FAILURE = "after a failure"  # what `hook-filelog` answers as, where that is an event of its own


class Answer:
    """What a hook has to say."""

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
    session_variable = ""  # the one that holds the session's id
    shell_setup_variable = ""  # names a file that its shells load, and a start hook may write

    lends_hooks = False  # other programs run the hooks of its settings too
    runs_hooks_of = ""  # the host whose settings this one reads
    own_hooks_file = ""  # where it has our hooks too, so that the borrowed ones are not needed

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
    runs_git_hooks = True  # its agent's `git commit` does
    keeps_context_before_a_call = True
    restarts_after_compaction = True  # it calls the start hook then
    hides_compactions = False  # some have no hook: see `shows_compaction`

    wakes_for_background = False  # it starts a new turn when a background command ends

    can_allow = False  # a hook may spare the person a permission prompt
    project_variable = ""  # names the folder in which the host was started
    skips_untrusted_hooks = False  # so its settings do not tell whether a hook runs

    def is_in_agents_shell(self) -> bool:
        return any(map(is_set, self.agent_marks))

    def shell(self, tool: str, folder: str) -> str:
        """The shell in which a tool runs a line. The folder shows whether it is Windows."""
        from ..shell import flow

        is_windows = folder[1:2] == ":" or folder.startswith("\\\\")
        if tool.lower() == "powershell" or (is_windows and self.powershell_on_windows):
            return flow.POWERSHELL
        return flow.BASH if self.heeds_errexit else flow.BASH_WITHOUT_ERREXIT

    def hook_files(self, root: str, main: str) -> list[str]:
        """The files of a checkout, or of its main one, from which this session takes hooks."""
        return []

    def recognises(self, payload: Json) -> bool:
        """Whether a payload looks like this host's."""
        return False

    def normalised(self, payload: Json) -> Json:
        """The payload with the common keys: `prompt` as it was typed, `session_id`, and so on."""
        return payload

    def output(self, payload: Json) -> str:
        """After a tool: what it printed, or its error."""
        given = payload.get("error") or payload.get("tool_response")
        parts = given.values() if isinstance(given, dict) else [given]
        return "\n".join(part for part in parts if isinstance(part, str))

    def ended_well(self, payload: Json) -> bool | None:
        """After a tool: whether it ended with 0. None while it runs, or where that is unknown."""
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
        """Before a tool: what to append to a line whose status `ended_well` could not tell."""
        return ""

    # A command that goes on in the background is known by a ticket.

    def ticket_at_start(self, payload: Json) -> str:
        """Before a tool, in a host that may call no hook when the command ends."""
        return ""

    def background_ticket(self, payload: Json) -> str:
        """After a tool. Empty if the command has ended."""
        return ""

    def result_in_transcript(self, ticket: str, transcript: bytes) -> bool | None:
        """Whether it ended with 0, by what was written since it started. None if nothing says."""
        return None

    def result_in_notice(self, ticket: str, prompt: str) -> bool | None:
        """The same, by a prompt that the host wrote to report on it."""
        return None

    def shows_compaction(self, transcript: bytes) -> bool:
        return False

    def shell_lines(self, transcript: bytes) -> list[ShellLine]:
        """The lines that a person typed in the host's shell mode."""
        return []

    def shell_outputs(self, sign: str, transcript: bytes) -> int:
        """How many outputs of its shells hold a text. Only for a host with a set-up file."""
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
            fields.update(self.about(answer.hook, permissionDecision="allow"))
        elif answer.context:
            fields.update(self.added_context(answer.hook, answer.context))
        return files.encode(fields) + b"\n" if fields else b""

    def blocked_prompt(self, reason: str) -> Json:
        return {"decision": "block", "reason": reason}

    def denied_call(self, reason: str) -> Json:
        return self.about("hook-guard", permissionDecision="deny", permissionDecisionReason=reason)

    def rewritten_call(self, command: str) -> Json:
        """Only for a host with a `status_suffix`."""
        return {}

    def added_context(self, hook: str, text: str) -> Json:
        return self.about(hook, additionalContext=text)

    def about(self, hook: str, **fields: object) -> Json:
        return {"hookSpecificOutput": {"hookEventName": self.events[hook], **fields}}


def is_set(variable: str) -> bool:
    return os.environ.get(variable, "") not in ("", "0")


def records_with(sign: bytes, transcript: bytes) -> list[Json]:
    """The records whose line holds a text, which spares decoding the others."""
    lines = transcript.split(b"\n") if sign in transcript else []
    return [record for line in lines if sign in line and (record := files.parse_object(line))]


def field(value: object, *path: str | int) -> object:
    """What lies at the end of a path of keys and indexes; None when it leads nowhere."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(step, int) and isinstance(value, list) and value:
            value = value[step]
        else:
            return None
    return value
