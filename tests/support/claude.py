"""Write a Claude Code transcript from a few calls.

session = Session(cwd=repo).prompt("add a cart").bash("make", "make: not found", code=127)
session.save()  # under ~/.claude/projects, or session.save(folder)
"""

import itertools
import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

REJECTED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it "
    "was a file edit, the new_string was NOT written to the file)."
)
_numbers = itertools.count(1)


class Session:
    """Each call adds records, `step` seconds apart, and returns the session."""

    def __init__(self, id=None, cwd="/home/dev/shop", start=None, step=10, **fields):
        """`start` is a datetime or ISO time, an hour ago by default. `fields` go on each line."""
        self.id = id or f"session-{next(_numbers):04d}"
        self.cwd = str(cwd)
        start = datetime.fromisoformat(start) if isinstance(start, str) else start
        self.now = start or datetime.now(UTC) - timedelta(hours=1)
        self.step = step
        self.model = "claude-sonnet-4-6"
        self.fields = {"isSidechain": False, "gitBranch": "main", "entrypoint": "cli", **fields}
        self.records = []

    def wait(self, **duration):
        self.now += timedelta(**duration)
        return self

    def add(self, type, **fields):
        self.wait(seconds=self.step)
        stamp = self.now.astimezone(UTC).isoformat(timespec="milliseconds")
        self.records.append(
            {
                "type": type,
                "uuid": self._id("line"),
                "sessionId": self.id,
                "cwd": self.cwd,
                "timestamp": stamp.replace("+00:00", "Z"),
                **self.fields,
                **fields,
            }
        )
        return self

    def prompt(self, content, **fields):
        return self.add("user", message={"role": "user", "content": content}, **fields)

    def reply(self, blocks, id=None, input=100, output=20, cache_read=1000, cache_write=10, **more):
        usage = {
            "input_tokens": input,
            "output_tokens": output,
            "cache_read_input_tokens": cache_read,
            "cache_creation_input_tokens": cache_write,
            **more,
        }
        message = {"id": id or self._id("msg"), "role": "assistant", "model": self.model}
        return self.add("assistant", message={**message, "content": blocks, "usage": usage})

    def say(self, text, **usage):
        return self.reply([{"type": "text", "text": text}], **usage)

    def use(self, tool, arguments, **usage):
        self.call_id = self._id("toolu")
        block = {"type": "tool_use", "id": self.call_id, "name": tool, "input": arguments}
        return self.reply([block], **usage)

    def result(self, text, error=False, **fields):
        block = {"type": "tool_result", "tool_use_id": self.call_id, "content": text}
        return self.prompt([{**block, "is_error": error}], **fields)

    def tool(self, tool, arguments, result="", error=False, **usage):
        return self.use(tool, arguments, **usage).result(result, error)

    def bash(self, command, printed="", code=0, **usage):
        result = f"Exit code {code}\n{printed}" if code else printed
        return self.tool("Bash", {"command": command}, result, bool(code), **usage)

    def edit(self, path, error=None):
        arguments = {"file_path": str(Path(self.cwd, path)), "old_string": "a", "new_string": "b"}
        result = f"<tool_use_error>{error}</tool_use_error>" if error else "Updated."
        return self.tool("Edit", arguments, result, bool(error))

    def read(self, path):
        return self.tool("Read", {"file_path": str(Path(self.cwd, path))}, "1\tline")

    def reject(self, command, reason=None, tool="Bash"):
        """`command` is a shell command, or the arguments of `tool`."""
        self.use(tool, {"command": command} if isinstance(command, str) else command)
        if reason:
            said = f"{REJECTED} To tell you how to proceed, the user said:\n{reason}"
            return self.result(said, error=True)
        self.result(f"{REJECTED} STOP what you are doing and wait for the user.", error=True)
        return self.prompt([{"type": "text", "text": "[Request interrupted by user for tool use]"}])

    def approve(self, command):
        """A command that ran after the person was asked."""
        self.use("Bash", {"command": command})
        return self.result("", permissionDecision={"decision": "accept", "source": "user"})

    def deny(self, command, message="not allowed"):
        denial = f"PreToolUse:Bash hook error: {message}"
        return self.tool("Bash", {"command": command}, denial, error=True)

    def interrupt(self):
        return self.prompt([{"type": "text", "text": "[Request interrupted by user]"}])

    def shell(self, command, printed=""):
        """A command that the person runs in shell mode."""
        self.prompt(f"<bash-input>{command}</bash-input>")
        return self.prompt(f"<bash-stdout>{printed}</bash-stdout><bash-stderr></bash-stderr>")

    def slash(self, name, arguments=""):
        return self.prompt(
            f"<command-name>/{name}</command-name>\n<command-args>{arguments}</command-args>"
        )

    def compact(self):
        self.add("system", subtype="compact_boundary")
        summary = "This session is being continued from a previous conversation."
        return self.prompt(summary, isCompactSummary=True)

    def text(self):
        return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in self.records)

    def save(self, folder=None, name=None):
        """Write the transcript, again if it has grown, and return its path."""
        if folder is None:
            folder = Path.home() / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", self.cwd)
        path = Path(folder, name or f"{self.id}.jsonl")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.text(), encoding="utf-8")
        return path

    def _id(self, kind):
        return f"{kind}-{self.id}-{self.fields.get('agentId', '')}{len(self.records)}"
