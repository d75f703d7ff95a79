"""Before a compaction, at the end of a turn, and at the end of a session."""

from __future__ import annotations

from ..checkout import live_sessions
from ..setup import sharing
from . import bang_commands
from .call import Hook

_FILES_SHOWN = 8


def before_compaction(hook: Hook) -> None:
    bang_commands.file_commands(hook)
    data = hook.claim.data
    if hook.view["warm"]:
        data["checkpoint"] = _automatic_checkpoint(data.get("asked", ""), data.get("files", []))
    if not hook.dialect.restarts_after_compaction:
        data["owed"] = "compact"
    hook.record("compaction")
    hook.claim.save()
    if hook.view["settings"]["archive"] and hook.transcript:
        from . import archive

        archive.keep(hook)


def _automatic_checkpoint(asked: str, edited: list[str]) -> list[list[str]]:
    """A checkpoint's rows: the last request and the files edited. It quotes a prompt, so it is
    never shared."""
    from ..base.text import one_line

    names = ", ".join(reversed(edited[-_FILES_SHOWN:]))
    facts = (("last request: ", asked), ("files edited, latest first: ", names))
    return [[label, one_line(value)] for label, value in facts if value]


def on_stop(hook: Hook) -> None:
    bang_commands.file_commands(hook)
    hook.tell(sharing.restore_git_hooks(hook.repo))
    if "turn" in hook.claim.data:
        from . import turns

        turns.on_stop(hook)


def on_end(hook: Hook) -> None:
    bang_commands.file_commands(hook)
    hook.claim.close("exited")
    live_sessions.prune(hook.repo)
