"""OpenCode, 1.x and 2.x."""

from __future__ import annotations

import os

from ..base.files import Json
from .relayed import Relayed

_COMMON_KEYS = {"filePath": "file_path", "patchText": "patch"}


def data_folder() -> str:
    """OpenCode's data folder, which follows XDG on every system."""
    shared = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    return os.path.join(shared, "opencode")


def database() -> str:
    return os.path.join(data_folder(), os.environ.get("OPENCODE_DB") or "opencode.db")


def as_typed(prompt: str) -> str:
    """The prompt without the quotes that `opencode run` puts around an argument with a space."""
    inside = prompt[1:-1]
    if prompt == f'"{inside}"' and " " in inside and '"' not in inside.replace('\\"', ""):
        return inside.replace('\\"', '"')
    return prompt


class OpenCode(Relayed):
    name = "opencode"
    agent_marks = ("OPENCODE",)
    session_variable = "OPENCODE_SESSION_ID"
    shell_tools = ("bash", "shell")
    read_tools = ("read",)
    edit_tools = ("edit", "write", "multiedit", "patch", "apply_patch")
    powershell_on_windows = True
    wakes_for_background = True

    def normalised(self, payload: Json) -> Json:
        """The payload with the common keys. Its `transcript_path` is `DATABASE#SESSION`, which is
        no file, so that no hook reads or archives the database."""
        common: Json = {
            "prompt": as_typed(str(payload.get("prompt", "")).strip()),
            "transcript_path": f"{database()}#{payload.get('session_id')}",
        }
        given = payload.get("tool_input")
        if isinstance(given, dict):
            common["tool_input"] = {_COMMON_KEYS.get(key, key): given[key] for key in given}
        return {**payload, **common}


DIALECT = OpenCode()
