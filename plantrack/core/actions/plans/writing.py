"""The plan as one Markdown file, which imports back the same."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...base.files import Json
from ...base.text import one_line
from ...model import evidence
from .markdown_lines import NUMBERED, Marked, label
from .reading import MARK as MARK

_BOXES = {"planned": " ", "in_progress": "~", "done": "x", "cancelled": "-"}
_ENDINGS = {"active": " (in progress)", "done": " (done)", "cancelled": " (cancelled)"}


def markdown(phases: Sequence[Json]) -> str:
    lines = ["# Progress", "", f"{MARK}: `plantrack plan import` reads this file back -->"]
    for phase in phases:
        if phase["id"]:
            title = _safe(phase["title"])
            named = title if re.match(r"(?i)phase \w", title) else f"Phase: {title}"
            lines += ["", f"## {named}{_ENDINGS.get(phase['status'], '')}"]
        lines += ["", f"Goal: {_safe(phase['goal'])}"] if phase["goal"] else []
        lines += ["", "### Acceptance criteria", ""] if phase["criteria"] else []
        for one in phase["criteria"]:
            lines += [f"- [{'x' if one['proofs'] else ' '}] {_safe(one['text'])}", *_remarks(one)]
        lines += _tasks(phase["tasks"], named=bool(phase["id"]))
        lines += ["", "### Decisions", ""] if phase["decisions"] else []
        lines += [f"- {_safe(one['text'])}" for one in phase["decisions"]]
    return "\n".join(lines) + "\n"


def _tasks(tasks: Sequence[Json], named: bool) -> list[str]:
    lines, group = [], None
    for task in tasks:
        if task["group"] != group:
            group = task["group"]
            lines += ["", f"{'###' if named else '##'} {_group(group, named)}", ""]
        tags = "".join(f" ({tag})" for tag in task["tags"])
        lines += [f"- [{_BOXES[task['state']]}] {_safe(task['text'])}{tags}", *_remarks(task)]
    return lines


def _group(name: str, in_a_phase: bool) -> str:
    """The heading for a group of tasks. It starts with `Group:` where an import could mistake it
    for a phase or a label."""
    if not name:
        return "Tasks"
    plain = in_a_phase and not label(name)[0] and not NUMBERED.match(name) and ":" not in name
    return _safe(name) if plain else f"Group: {_safe(name)}"


def _remarks(entry: Json) -> list[str]:
    proof = evidence.describe(entry["proofs"], as_written=True)
    remarks = (("Note", entry.get("note")), ("Evidence", proof))
    return [f"  - {name}: {_safe(text)}" for name, text in remarks if text]


def _safe(text: str) -> str:
    """The text on one line, with its punctuation escaped if an import would read any as markup."""
    text = one_line(text)
    risky = re.search(r"(?i)<[!/a-z]|[.;,]\s+\W*done when|[:：#]$|^[\W_]*$|^[*_(\[]", text)
    if Marked(text).text == text and not label(text)[0] and not risky:
        return text
    return re.sub(r"[^\w\s]|_", lambda match: "\\" + match[0], text)
