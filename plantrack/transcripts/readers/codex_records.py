"""The fields of a Codex record that we use, and what the text of a tool's output means."""

import json
import re
import shlex
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Raw, Struct

from plantrack.transcripts.readers.arguments import full_path
from plantrack.transcripts.readers.base import text_of
from plantrack.transcripts.rows import Count

_NULL = Raw(b"null")


class Record(Struct, gc=False):
    type: str = ""
    timestamp: datetime | None = None
    payload: "Payload | None" = None


class Usage(Struct, gc=False):
    input_tokens: Count = 0
    cached_input_tokens: Count = 0
    cache_write_input_tokens: Count = 0
    output_tokens: Count = 0
    reasoning_output_tokens: Count = 0


class Info(Struct, gc=False):
    total_token_usage: Usage | None = None
    last_token_usage: Usage | None = None


class Git(Struct, gc=False):
    branch: str | None = None
    repository_url: str | None = None


class ThreadSettings(Struct, gc=False):
    service_tier: str | None = None


class Item(Struct, gc=False):
    type: str = ""
    id: str = ""
    content: Any = None
    command: list[str] | str = ""
    changes: dict[str, Raw] | list[Raw] | None = None
    status: str | None = None
    source: Any = None
    exit_code: int | None = None
    aggregated_output: Raw = _NULL
    stderr: Raw = _NULL
    error: Raw = _NULL
    result: Raw = _NULL
    server: str | None = None
    tool: str | None = None


class Payload(Struct, gc=False):
    type: str = ""
    id: str | None = None
    cwd: str | None = None
    git: Git | None = None
    source: Any = None
    forked_from_id: str | None = None
    parent_thread_id: str | None = None
    agent_role: str | None = None
    turn_id: str | None = None
    model: str | None = None
    approval_policy: Any = None
    thread_settings: ThreadSettings | None = None
    message: Any = None
    reason: Any = None
    item: Item | None = None
    info: Info | None = None
    usage: Usage | None = None
    response_id: str | None = None
    call_id: str | None = None
    name: str | None = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: Raw = _NULL
    role: str | None = None
    content: Raw = _NULL
    thread_name: str | None = None


TOOL_KINDS = {
    "exec_command": "shell",
    "shell": "shell",
    "shell_command": "shell",
    "local_shell": "shell",
    "container.exec": "shell",
    "apply_patch": "edit",
    "read_file": "read",
    "view_image": "read",
    "list_dir": "search",
    "grep_files": "search",
    "spawn_agent": "agent",
    "request_user_input": "ask",
}
_MAIN_ARGUMENTS = ("cmd", "command", "file_path", "path", "agent_type", "pattern", "url", "query")
_SHELLS = re.compile(r"(?i)(?:.*[/\\])?(?:(?:ba|z|da|fi)?sh|pwsh|powershell)(?:\.exe)?")
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)
_STRING = r'"(?:[^"\\]|\\.)*+"'
_SCRIPT_CALL = re.compile(
    rf"""tools\.(\w+)\(\s*(?:\{{\s*["']?cmd["']?\s*:\s*)?({_STRING}|'[^']*+'|`[^`]*+`)?"""
)


_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
_HEADERS = ("Chunk ID:", "Command:", "Wall time", "Exit code:", "Process ")
_FAILURE = re.compile(
    r"apply_patch verification failed|(?:exec_command|write_stdin|apply_patch|collab \w+) failed"
    r"|failed to parse function arguments|unsupported (?:custom tool )?call|execution error"
    r"|failed in sandbox|patch rejected|(?:exec )?command rejected|tool call error"
    r"|(?:Command|Tool call) blocked by PreToolUse hook"
)
_BLOCKED = re.compile(r"blocked by PreToolUse hook|blocked by policy|rejected by user approval set")


def script_of(command: object) -> str:
    """A command as the agent wrote it, without the `bash -lc` or the like that Codex adds."""
    if not isinstance(command, list):
        return command if isinstance(command, str) else ""
    words = [str(word) for word in command]
    if len(words) >= 3 and _SHELLS.fullmatch(words[0]) and words[-2] in ("-lc", "-c", "-Command"):
        return words[-1]
    return shlex.join(words)


def patched_paths(patch: str, cwd: str | None) -> str:
    return "\n".join(full_path(path.strip(), cwd) for path in _PATCHED.findall(patch))


def arguments_of(payload: Payload) -> dict[str, Any]:
    arguments = payload.arguments or payload.action
    if isinstance(arguments, str):
        try:
            arguments = msgspec.json.decode(arguments)
        except msgspec.DecodeError:
            return {}
    return arguments if isinstance(arguments, dict) else {}


def target_of(tool: str, arguments: dict[str, Any], text: object, cwd: str | None) -> str:
    if tool == "apply_patch":
        return patched_paths(text_of(text or arguments.get("input")), cwd)
    return script_of(next(filter(None, map(arguments.get, _MAIN_ARGUMENTS)), ""))


def calls_in_script(script: str, cwd: str | None) -> list[tuple[str, str]]:
    """The tools that a code-mode script calls, each with its target where that is a literal."""
    calls = []
    for tool, literal in _SCRIPT_CALL.findall(script):
        try:
            text = json.loads(literal).encode(errors="replace").decode()
        except ValueError:
            text = literal[1:-1]
        calls.append((tool, patched_paths(text, cwd) if tool == "apply_patch" else text))
    return calls


def decoded(raw: Raw) -> str:
    value = msgspec.json.decode(raw)
    if isinstance(value, dict):
        value = value.get("content") or value.get("message")
    return text_of(value)


def running_process_id(output: str) -> str | None:
    """The id of the process, if the command had not ended when this output was written."""
    match = output.startswith(_HEADERS) and _RUNNING.search(output.partition("\nOutput:")[0])
    return match[1] if match else None


def outcome_of(output: str) -> tuple[str, str, int | None]:
    """The outcome, detail and exit code of a call, read from its output: Codex flags no error."""
    code = None
    if output.startswith('{"output":'):
        output, code = _unwrapped(output)
    elif output.startswith(_HEADERS):
        header, _, output = output.partition("\nOutput:")
        if "aborted by user" in header or output.lstrip().startswith("aborted by user"):
            return "interrupted", "", None
        exit = _EXIT.search(header)
        code = int(exit[1]) if exit else 0
    if code == 0:
        return "ok", "", None
    if output.startswith("aborted"):
        return "interrupted", "", None
    if _FAILURE.match(output):
        if _BLOCKED.search(output):
            return "denied", output, None
        return ("rejected", "", None) if "rejected by user" in output else ("error", output, code)
    return ("error", output.strip(), code) if code else ("ok", "", None)


def script_failure(output: str) -> tuple[str, str] | None:
    """The outcome and detail of a code-mode script that stopped on an error, or else None. A
    command that merely fails does not stop a script."""
    if not output.startswith(("Script failed", "Script error")):
        return None
    cause = (output.partition("Script error:")[2] or output).strip()
    if _BLOCKED.search(cause):
        return "denied", cause
    return ("rejected", "") if "rejected by user" in cause else ("error", cause)


class _Metadata(Struct):
    exit_code: int | None = None


class _Wrapped(Struct):
    output: str
    metadata: _Metadata | None = None


def _unwrapped(output: str) -> tuple[str, int | None]:
    try:
        wrapped = msgspec.json.decode(output, type=_Wrapped)
    except msgspec.DecodeError:
        return output, None
    return wrapped.output, wrapped.metadata.exit_code if wrapped.metadata else None
