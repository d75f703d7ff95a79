"""Before a tool: stop what would damage the journal or break a guard.

This stops mistakes. It is no security boundary: an agent that means to can get round it.
"""

from __future__ import annotations

import os

from . import file_knowledge, journal_files
from .call import Hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..base.files import Json

_OURS = ("plantrack", "pt.py", "/pt ")


def before_tool(hook: Hook) -> None:
    command, edited = hook.command, hook.edited
    stop = _journal_stop(hook, command) or _guard_stop(hook, command, edited)
    stop = stop or _gate_stop(hook, command)
    if not stop and not hook.dialect.runs_git_hooks and "commit" in command:
        from . import commits

        stop = commits.before_shell(hook)
    if stop:
        hook.refuse(f"PlanTrack: {stop[1]}")
        hook.record("guard_stop", guard=stop[0])
        return
    if "git" in command and "commit" in command:
        from ..setup import sharing

        hook.tell(sharing.keep_up(hook.repo))
    if (
        hook.dialect.can_allow
        and hook.tool == "Bash"
        and ("plantrack" in command or "/pt " in command)
    ):
        from . import protected

        hook.allows = protected.is_harmless(hook, command)
    if hook.dialect.keeps_context_before_a_call:
        hook.inject(file_knowledge.parked_warning(hook, edited))
    read = hook.read if hook.dialect.keeps_context_before_a_call else []  # Else served afterwards.
    known = file_knowledge.learnings_for(hook, edited or read)
    if known and edited:
        # Added context arrives only after the call, which is too late for an edit.
        hook.refuse(f"{known}\n\nPlanTrack stopped this edit once, so that you read this first.")
    else:
        hook.inject(known)


def _journal_stop(hook: Hook, command: str) -> tuple[str, str] | None:
    for path in hook.edited_anywhere:
        why = journal_files.why_untouchable(hook, os.path.join(hook.repo.cwd, path))
        if why:
            return "journal", why
    if not any(sign in command for sign in _OURS):
        return None
    from . import protected

    return protected.check(hook, command)


def _may_match(pattern: Json, command: str) -> bool:
    """Most commands lack a word of each pattern, and need not be parsed."""
    words = pattern.get("command")
    named = words if command and isinstance(words, list) else []
    return bool(named) and all(str(word).rpartition("/")[2] in command for word in named)


def _guard_stop(hook: Hook, command: str, edited: list[str]) -> tuple[str, str] | None:
    for guard in hook.hot["guards"] if command or edited else ():
        pattern = guard["pattern"]
        if _may_match(pattern, command) or (edited and "paths" in pattern):
            from ..base.guard_patterns import matches

            if matches(pattern, command or None, edited):
                why = f"{guard['text']} (guard {guard['id']}, which the person accepted)"
                return guard["uid"], why
    return None


def _gate_stop(hook: Hook, command: str) -> tuple[str, str] | None:
    if not command or not any(_may_match(gate["pattern"], command) for gate in hook.hot["gates"]):
        return None
    from . import gates

    return gates.before_command(hook)
