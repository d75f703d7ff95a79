"""The files that only PlanTrack's commands may write."""

from __future__ import annotations

import os

from .call import Hook

_KEPT_LOCALLY = ("", "events.jsonl", "clone", "private", "config.json", "AGENTS.md")


def why_untouchable(hook: Hook, path: str) -> str:
    """Why an agent may not write to this path, if it is a journal's file or a learning. Otherwise
    empty."""
    if "\0" in path:
        return ""
    full = os.path.realpath(path).replace("\\", "/")
    holder, found, inside = f"{full}/".rpartition("/.plantrack/")
    # A scratch repository's journal, a fixture or a backup is the agent's own business.
    if not found or os.path.normpath(holder) not in hook.repo.checkouts():
        return ""
    part, _, rest = inside.rstrip("/").partition("/")
    if part == "learnings":
        return (
            f"a learning is written, or superseded, by `{hook.view['cli']} learn`, never by hand."
        )
    is_local = part == "local" and (rest in _KEPT_LOCALLY or "*" in rest.partition("/")[0])
    if is_local or part in ("", "*", "events", "events.jsonl"):
        return f"the journal's files are never edited. Use `{hook.view['cli']} amend` or `retract`."
    return ""
