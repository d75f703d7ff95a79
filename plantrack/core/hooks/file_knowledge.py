"""Where learnings and the code map join the hooks. Neither is imported until it is in use."""

from __future__ import annotations

from .call import Hook


def learnings_for(hook: Hook, paths: list[str]) -> str:
    """The learnings about these files that this session has not been given yet, as text."""
    if not paths or not hook.view["learnings"]:
        return ""
    from ..recall import learnings

    # A subagent has its own context, so deliveries are tracked for each one.
    reader, by_reader = hook.subagent, hook.claim.data.setdefault("delivered", {})
    seen = by_reader.get(reader, [])
    found = learnings.deliver(hook.repo, paths, seen)
    by_reader[reader] = [*seen, *(key for key, _ in found)]
    told = {key: text for key, text in found if text}
    for key in told:
        hook.record("learning_delivered", learning=key)
    return "\n".join(told.values())


def parked_warning(hook: Hook, paths: list[str]) -> str:
    """A warning for edits to a parked thread's files, once a session for each file. It is given at
    the edit, because the commit hook lets an edited file through."""
    if not paths or not hook.view["parked_files"]:
        return ""
    from ..base.text import one_line
    from ..recall import hook_cache

    found, told = [], hook.claim.data.get("warned", [])
    for thread in hook_cache.parked(hook.repo):
        hits = [one for one in paths if one in thread["files"] and one + hook.subagent not in told]
        if hits:
            told = hook.claim.data["warned"] = [*told, *(one + hook.subagent for one in hits)]
            found.append(
                f"[PlanTrack] {one_line(', '.join(hits))} belongs to the parked thread "
                f"{thread['name']}, and may hold its unfinished work. Unless the task needs it, "
                "leave it alone; if you change it, tell the person."
            )
    return "\n".join(found)


def map_for_prompt(hook: Hook, prompt: str) -> str:
    if not hook.view["settings"]["map"]:
        return ""
    from ..recall import map_lookup

    return map_lookup.for_prompt(hook.repo, prompt)


def map_after_edit(hook: Hook, paths: list[str]) -> str:
    if not paths or not hook.view["settings"]["map"]:
        return ""
    from ..recall import map_lookup

    return map_lookup.after_edit(hook.repo, paths)
