"""Give the agent a pitfall's remedy when its error happens, once a session."""

from __future__ import annotations

from .call import Hook

_SEARCHED = 100_000  # characters at each end of an output


def after_tool(hook: Hook) -> None:
    output = hook.dialect.output(hook.payload)
    text = " ".join((output[:_SEARCHED] + output[_SEARCHED:][-_SEARCHED:]).split())
    met = [one for one in hook.hot["hints"] if any(error in text for error in one["errors"])]
    # A pipe may hide a command's failure, but a file or a log that quotes an error is none.
    if not met or (hook.dialect.ended_well(hook.payload) and "2>&1 |" not in hook.command):
        return
    given = hook.claim.data.setdefault("hinted", [])
    for hint in met:
        # A subagent has not seen what its parent was told.
        if (key := hint["uid"] + hook.subagent) not in given:
            given.append(key)
            hook.inject(f"PlanTrack knows this error (pitfall {hint['id']}): {hint['text']}")
            hook.record("hint", pitfall=hint["uid"])
