"""After a tool: note the files that it edited, the checks that passed and the errors it met."""

from __future__ import annotations

from ..checkout import activity
from . import briefing, file_knowledge
from .call import Hook

_KEPT = 30


def _watch(hook: Hook) -> None:
    """Pass a finished call to the gates and the hints, importing each only if it has work to do."""
    if hook.view["gates"]:
        from . import watching

        watching.after_tool(hook)
    if hook.view["hints"] and (hook.command or hook.failed):
        from . import hints

        hints.after_tool(hook)


def after_tool(hook: Hook) -> None:
    failed = hook.failed
    paths = [] if failed else hook.edited
    if paths:
        if hook.view["thread"]:
            activity.extend_trail(hook.repo, hook.view["thread"]["uid"], "file", paths)
        earlier = [path for path in hook.claim.data.get("files", []) if path not in paths]
        hook.claim.data["files"] = [*earlier, *paths][-_KEPT:]
    _watch(hook)
    if not hook.dialect.runs_git_hooks and "commit" in hook.command:
        from . import commits

        commits.after_shell(hook)
    # A state block that is owed must go to the main agent.
    if not hook.subagent:
        briefing.keep_informed(hook)
    if not hook.dialect.keeps_context_before_a_call and not failed:
        hook.inject(file_knowledge.learnings_for(hook, hook.read))
        hook.inject(file_knowledge.parked_warning(hook, paths))
    hook.inject(file_knowledge.map_after_edit(hook, paths))
