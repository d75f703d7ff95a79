"""What each hook does for the gates. Their modules load only when they have work to do."""

from __future__ import annotations

from ..enforcement import running
from .call import Hook


def _collect_results(hook: Hook, notice: str = "") -> bool:
    """Record the results of background checks that have ended. Returns whether any check was
    running, in any session."""
    if not running.calls(hook.repo):
        return False
    from . import gates

    gates.collect_results(hook, notice)
    return True


def on_prompt(hook: Hook) -> None:
    _collect_results(hook, hook.text("prompt"))
    if hook.watches_turns:
        from . import turns

        turns.on_prompt(hook)


def stop(hook: Hook) -> tuple[str, str] | None:
    """Before a tool: the uid of the gate that stops it, and why."""
    _collect_results(hook)
    entries = [entry for entry in hook.view["gates"] if hook.may_run(entry["screen"])]
    if not entries:
        return None
    from . import gates

    return gates.stop(hook, entries)


def before_tool(hook: Hook) -> None:
    """Record what the gates need to know before a tool call that was not stopped."""
    if hook.gates_of_check:
        from . import gates

        gates.before_check(hook)
    if hook.command and hook.watches_turns:
        from . import turns

        turns.before_command(hook)


def after_tool(hook: Hook) -> None:
    if hook.gates_of_check:
        from . import gates

        gates.after_check(hook)
    if _collect_results(hook):
        from . import gates

        gates.note_edits(hook)
    if hook.watches_turns:
        from . import turns

        turns.after_tool(hook)
