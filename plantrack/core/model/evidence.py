"""Evidence that a task is done or a criterion met: what was checked, and what is only claimed.

A piece of evidence has a `type` (command, commit, pr, claim, verdict or imported), a `text`, and
`checked`. A command also has the `status` and `summary` of its run, and the `commit` it ran on.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..base.text import one_line

Proof = Mapping[str, Any]


def of(event: Mapping[str, Any]) -> list[Proof]:
    found = event.get("evidence")
    return [one for one in found if isinstance(one, dict)] if isinstance(found, list) else []


def holds(proofs: Sequence[Proof]) -> bool:
    return any(one.get("checked") is True for one in proofs)


def describe(proofs: Sequence[Proof], as_written: bool = False) -> str:
    """Describe the evidence on one line. With `as_written`, imported evidence keeps its file's own
    words, for an export."""
    return one_line("; ".join(_describe(one, as_written) for one in proofs))


def _describe(proof: Proof, as_written: bool) -> str:
    kind, text = proof.get("type"), str(proof.get("text", ""))
    if kind == "imported":
        return text if as_written else f"claimed in an imported plan: {text or 'ticked'}"
    if proof.get("checked") is not True:
        return f"claimed, not checked: {'pull request ' if kind == 'pr' else ''}{text}"
    if kind == "verdict":
        return f"verdict of {text or 'a person'}"
    summary = f" ({proof['summary']})" if proof.get("summary") else ""
    if kind != "command":
        return f"commit {text}{summary}"
    place = f" at {proof['commit']}" if proof.get("commit") else ""
    return f"`{text}` passed{summary}{place}{' with changes' if proof.get('dirty') else ''}"
