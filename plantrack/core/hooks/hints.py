"""Give the agent a pitfall's remedy when its error happens, once a session."""

from __future__ import annotations

import re

from .call import Hook

_SEARCHED = 100_000  # characters at each end of an output
_LONGEST_LINE = 2000
_ANY_TEXT = "…"  # a wildcard in a pitfall's error text
# A line that reports a success may name a check too, as `ruff check....Passed` does.
_SUCCESS = r"(?i)\b(?:passed|skipped|ok)$|^(?:[✓✔]|ok\b|\(pass\))"


def _shows(error: str, line: str) -> bool:
    """Whether a line holds the error in whole words: `go: not found` is not `cargo: not found`."""
    at = 0
    for piece in filter(None, error.split(_ANY_TEXT)):
        start = r"(?<![\w-])" if piece[0].isalnum() else ""
        end = r"(?![\w-]|\.\w)" if piece[-1].isalnum() else ""
        found = re.compile(start + re.escape(piece) + end).search(line, at)
        if found is None:
            return False
        at = found.end()
    return at > 0 and not re.search(_SUCCESS, line[at:]) and not re.match(_SUCCESS, line)


def _is_met(error: str, lines: list[str]) -> bool:
    first = error.partition(_ANY_TEXT)[0]
    return any(_shows(error, line[:_LONGEST_LINE]) for line in lines if first in line)


def _may_have_failed(hook: Hook) -> bool:
    """Whether the call may have failed, so that an error in its output is real. A pipe may hide a
    failure; a successful `cat` of a log that quotes the error is not one."""
    if not hook.command:
        return True
    from ..shell import kinds

    acting = [run for run in hook.line.runs if not kinds.only_looks(run.command)]
    if not all(map(hook.line.proves, acting)):
        return True
    return not hook.dialect.ended_well(hook.payload)


def after_tool(hook: Hook) -> None:
    output = hook.dialect.output(hook.payload)
    searched = output[:_SEARCHED] + output[_SEARCHED:][-_SEARCHED:]
    if "\x1b" in searched:
        searched = re.sub(r"\x1b\[[\d;]*m", "", searched)
    lines = [" ".join(line.split()) for line in searched.splitlines()]
    met = [one for one in hook.view["hints"] if any(_is_met(text, lines) for text in one["errors"])]
    if not met or not _may_have_failed(hook):
        return
    given = hook.claim.data.setdefault("hinted", [])
    for hint in met:
        # A subagent has not seen what its parent was told.
        if (key := hint["uid"] + hook.subagent) not in given:
            given.append(key)
            hook.inject(f"PlanTrack knows this error (pitfall {hint['id']}): {hint['text']}")
            hook.record("hint", pitfall=hint["uid"])
