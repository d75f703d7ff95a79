"""Where learnings and the code map join the hooks. Neither is imported until it is in use."""

from __future__ import annotations

from .call import Hook


def learnings_for(hook: Hook, paths: list[str]) -> str:
    """What is known about these files, and was not yet delivered in this session."""
    if not paths or not hook.hot["learnings"]:
        return ""
    from ..recall import learnings

    # A subagent has a context of its own: what it was told, its parent has not heard.
    reader, by_reader = hook.subagent, hook.claim.data.setdefault("delivered", {})
    seen = by_reader.get(reader, [])
    found = learnings.deliver(hook.repo, paths, seen)
    by_reader[reader] = [*seen, *(key for key, _ in found)]
    told = {key: text for key, text in found if text}
    for key in told:
        hook.record("learning_delivered", learning=key)
    return "\n".join(told.values())


def map_for_prompt(hook: Hook, prompt: str) -> str:
    if not hook.hot["settings"]["map"]:
        return ""
    from ..recall import map_lookup

    return map_lookup.for_prompt(hook.repo, prompt)


def map_after_edit(hook: Hook, paths: list[str]) -> str:
    if not paths or not hook.hot["settings"]["map"]:
        return ""
    from ..recall import map_lookup

    return map_lookup.after_edit(hook.repo, paths)
