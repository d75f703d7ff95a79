"""pi."""

from __future__ import annotations

import os

from ..base.files import Json
from .base import field, records_with
from .relayed import Relayed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .base import ShellLine


class Pi(Relayed):
    name = "pi"
    agent_marks = ("PI_CODING_AGENT",)
    session_variable = "PI_SESSION_ID"
    shell_tools = ("bash", "powershell")
    read_tools = ("read",)
    edit_tools = ("edit", "write")

    def normalised(self, payload: Json) -> Json:
        path = field(payload, "tool_input", "path")
        if not isinstance(path, str):
            return payload
        return {**payload, "tool_input": {"path": os.path.expanduser(path.removeprefix("@"))}}

    def shell_lines(self, transcript: bytes) -> list[ShellLine]:
        return [
            (
                f"{entry.get('id')} {entry.get('timestamp')}",
                str(entry.get("timestamp", "")),
                str(field(entry, "message", "command")),
                str(field(entry, "message", "output")),
            )
            for entry in records_with(b'"bashExecution"', transcript)
            if field(entry, "message", "role") == "bashExecution"
        ]


DIALECT = Pi()
