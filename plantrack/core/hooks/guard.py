"""Before a tool: stop what would damage the journal or break a guard.

This stops mistakes. It is no security boundary: an agent that means to can get round it.
"""

from __future__ import annotations

import os

from ..base.files import Json
from . import file_knowledge, journal_files, watching
from .call import Hook

_OURS = ("plantrack", "pt.py", "/pt ")


def before_tool(hook: Hook) -> None:
    command, edited = hook.command, hook.edited
    stop = _journal_stop(hook, command) or _guard_stop(hook)
    if not stop and hook.view["gates"]:
        stop = watching.stop(hook)
    if not stop and not hook.dialect.runs_git_hooks and "commit" in command:
        from . import commits

        stop = commits.before_shell(hook)
    if stop:
        hook.refuse(f"PlanTrack: {stop[1]}")
        hook.record("guard_stop", guard=stop[0])
        return
    if hook.view["gates"]:
        watching.before_tool(hook)
    if "git" in command and "commit" in command:
        from ..setup import sharing

        hook.tell(sharing.restore_git_hooks(hook.repo))
    if (
        hook.dialect.can_allow
        and hook.tool == "Bash"
        and ("plantrack" in command or "/pt " in command)
    ):
        from . import protected

        hook.allows = protected.is_harmless(hook, command)
    if hook.dialect.keeps_context_before_a_call:
        hook.inject(file_knowledge.parked_warning(hook, edited))
    # Other hosts get a read's learnings after the call.
    read = hook.read if hook.dialect.keeps_context_before_a_call else []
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
    if not any(sign in command.lower() for sign in _OURS):
        return None
    from . import protected

    return protected.check(hook)


def _guard_stop(hook: Hook) -> tuple[str, str] | None:
    for guard in hook.view["guards"]:
        if _stops_command(hook, guard) or _stops_edit(hook, guard):
            return guard["uid"], f"{guard['text']} (guard {guard['id']}, which the person accepted)"
    return None


def _stops_command(hook: Hook, guard: Json) -> bool:
    if not hook.may_run(guard["screen"]):
        return False
    from ..shell.patterns import Pattern

    return bool(Pattern(guard["pattern"], guard["text"]).runs_in(hook.line))


def _stops_edit(hook: Hook, guard: Json) -> bool:
    if not guard["globs"] or not hook.edited_anywhere:
        return False
    from ..base.globs import path_matches

    return any(
        path_matches(glob, one.path) for one in hook.edited_places for glob in guard["globs"]
    )
