"""What a tool's arguments say of its call, in hosts that record them as a JSON object."""

import os
import re

from plantrack.transcripts.readers.base import text_of

_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:")  # on whichever system the session ran


def target_of(kind: str, arguments: object, names: str, cwd: str | None) -> str:
    """What a call acts on: the value of the first argument that it has among the space-separated
    `names`, or "". A file that is read or edited gets its full path."""
    if not isinstance(arguments, dict):
        return ""
    target = text_of(next(filter(None, map(arguments.get, names.split())), ""))
    return full_path(target, cwd) if kind in ("edit", "read") and target else target


def full_path(path: str, cwd: str | None) -> str:
    """The path joined to the session's folder, unless it is absolute on either kind of system."""
    return path if _ABSOLUTE.match(path) else os.path.join(cwd or "", path)


def is_ranged(arguments: object) -> bool:
    """Whether a read asks for a part of its file."""
    return isinstance(arguments, dict) and bool(arguments.get("offset") or arguments.get("limit"))
