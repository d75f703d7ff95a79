"""Turn a Markdown file into an outline: phases with a goal, criteria, tasks and decisions."""

from __future__ import annotations

import codecs
import re

from ...base import limits
from ...base.errors import Refusal
from ...base.files import Json
from ...base.redact import redact
from ...base.text import printable
from . import markdown_blocks
from .markdown_blocks import Block
from .markdown_lines import NUMBERED, STEP, Marked, clean, label

MARK = "<!-- plantrack:plan"


def read(path: str, name: str) -> Json:
    try:
        with open(path, "rb") as file:
            data = file.read(limits.PLAN_BYTES + 1)
    except OSError as error:
        raise Refusal(f"{name} cannot be read: {error.strerror}.", "Check its path.") from error
    text = _decoded(data)
    if len(data) > limits.PLAN_BYTES or "\0" in text:
        too_large = f"it is over {limits.PLAN_BYTES // 10**6} MB"
        why = "it holds NUL bytes, as binary files do" if "\0" in text else too_large
        raise Refusal(f"{name} is no Markdown plan: {why}.", "Check the file.")
    text = printable(text)
    hidden = redact(text)
    found = {**outline(hidden), "redacted": hidden != text}
    if not found["phases"]:
        raise Refusal(
            f"No phase or task was found in {name}.",
            "A plan has headings, and under them lists: `- [ ] task`, `- task` or `1. task`.",
        )
    return found


def _decoded(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")  # What a Windows editor calls ANSI.


def outline(text: str) -> Json:
    """Parse a Markdown plan into its `phases`, and `left_out`: the numbers of the lines that were
    not used."""
    reader = _Reader()
    root = markdown_blocks.parse(text)
    headings = [block for block in root.children if block.kind == "heading"]
    titled = len(headings) == 1 and not _is_phase(headings[0]) and not label(headings[0].text)[0]
    if titled:
        headings[0].children[:0] = [block for block in root.children if block.kind != "heading"]
    top = headings[0] if titled else root
    reader.document(top, unnamed=MARK in text)
    phases = [
        phase
        for phase in reader.phases
        if phase.pop("named") | any(phase[key] for key in ("goal", "criteria", "tasks"))
    ]
    for phase in phases:
        _reopen_if_tasks_remain(phase)
    overall = phases[0] if len(phases) > 1 and phases[0] is reader.phases[0] else None
    if overall and overall["title"] and not overall["tasks"]:
        # The title's goal and criteria span the phases below, so it is under way with them.
        overall["status"] = overall["status"] or "in_progress"
    return {"phases": phases, "left_out": sorted(set(reader.left_out))}


def _reopen_if_tasks_remain(phase: Json) -> None:
    """Take back a phase's "done" if it still has open tasks. A closing `(done)` then means in
    progress, and a closing tick is only decoration in the title."""
    written = phase.pop("written")
    if phase["status"] == "done" and any(
        task["status"] in ("todo", "in_progress") for task in phase["tasks"]
    ):
        decorated = not written.endswith((")", "]"))
        phase.update({"title": written, "status": ""} if decorated else {"status": "in_progress"})


def _is_phase(heading: Block) -> bool:
    return bool(NUMBERED.match(heading.text))


def _is_step(heading: Block) -> bool:
    """Whether a heading is itself a task: it has a number or a checkbox, and no list, goal or
    criteria under it."""
    listed = any(one.kind == "item" for one in _below(heading))
    boxed = heading.text.startswith("[") and Marked(heading.text).status
    return bool(boxed or STEP.match(heading.text)) and not listed and not _states_its_aim(heading)


def _has_boxes(block: Block) -> bool:
    return any(one.kind == "item" and Marked(one.text).status for one in _below(block))


def _holds_work(section: Block) -> bool:
    later = re.search(r"(?i)backlog|later|future|next|follow-?up|plus tard|to-?do", section.text)
    headings = [one for one in _below(section) if one.kind == "heading"]
    return bool(later) or _has_boxes(section) or any(map(_is_phase, headings))


def _states_its_aim(block: Block) -> bool:
    return any(label(child.text)[0] in ("goal", "criteria") for child in block.children)


def _parts(block: Block) -> list[Block]:
    """The headings under a block that are not labels, including those under a `Tasks` or `Steps`
    heading."""
    found = []
    for child in block.children:
        kind = label(child.text)[0] if child.kind == "heading" else "other"
        found += [child] if not kind else _parts(child) if kind == "tasks" else []
    return found


class _Reader:
    def __init__(self) -> None:
        self.phases: list[Json] = []
        self.left_out: list[int] = []
        self._promoted: set[Block] = set()
        self._asides: set[Block] = set()

    def document(self, top: Block, unnamed: bool) -> None:
        """Read a whole document into `phases`. Its plain headings become phases, unless the title
        has a goal or a task section of its own: then they are groups of tasks."""
        parts = [part for part in _parts(top) if not part.text.startswith("Group: ")]
        parts = [part for part in parts if not _is_step(part)]
        own = {part for part in parts if _is_phase(part) or _states_its_aim(part)}
        lists_tasks = any(
            label(one.text)[0] == "tasks" for one in top.children if one.kind == "heading"
        )
        if own or not (_states_its_aim(top) or lists_tasks):
            self._promoted = {
                one for one in parts if own or one.depth != markdown_blocks.BOLD_LEVEL
            }
        # Beside numbered phases of checkboxes, a section of plain bullets only comments on them.
        phases = [part for part in parts if _is_phase(part)]
        if len(phases) > 1 and any(map(_has_boxes, phases)):
            self._asides = {part for part in parts if part not in own and not _holds_work(part)}
        self._phase(top, "" if unnamed else top.text or "Plan", is_title=True)

    def _phase(self, block: Block, title: str, is_title: bool = False) -> None:
        marked = Marked(title)
        phase: Json = {
            "title": clean(re.sub(r"^Phase: |(?<!\\) ?[:：]$", "", marked.raw)),
            "status": marked.status,
        }
        phase.update(goal="", criteria=[], tasks=[], decisions=[])
        phase["written"] = clean(title)
        phase["named"] = _is_phase(block) and not is_title
        self.phases.append(phase)
        first = block.children[0] if block.children else None
        plain = first and first.kind == "text" and not label(first.text)[0] and not _leads(first)
        self._content(block.children[1:] if plain else block.children, phase, "tasks", "")
        # With no goal stated, the sentence that opens a phase is its goal.
        if first and plain and not phase["goal"] and (phase["tasks"] or phase["named"]):
            phase["goal"] = clean(first.text)
        elif first and plain:
            self.left_out.append(first.line)

    def _content(self, children: list[Block], phase: Json, into: str, group: str) -> None:
        """Add blocks to a phase, as the part that `into` names. A line such as `Done when:` or
        `Backend:` changes the part or the group of the list that follows it."""
        outer = into, group
        for block in children:
            kind, rest = label(block.text)
            if block.kind == "heading":
                self._heading(block, phase, *outer)
            elif block.kind == "item":
                self._item(block, phase, into, group)
            elif block.kind == "row" and into in ("tasks", "goal"):
                self.left_out.append(block.line)
            elif kind and not rest:
                into, group = kind, outer[1]
            elif not kind and _leads(block) and outer[0] == "tasks":
                into, group = "tasks", _within(outer[1], clean(block.text).rstrip(":： "))
            else:
                self._put(block, phase, kind or (into if into != "tasks" else "other"), rest, group)
                into, group = outer if kind or into == "goal" else (into, group)

    def _heading(self, block: Block, phase: Json, into: str, group: str) -> None:
        kind, rest = label(block.text)
        if block in self._asides:
            self._content(block.children, phase, "other", group)
            return
        if block in self._promoted or (not kind and _is_phase(block)):
            self._phase(block, block.text)
            return
        if not kind and into == "tasks" and _is_step(block):
            self._put(block, phase, into, block.text, group)
            self.left_out += [one.line for one in _below(block)]
            return
        if kind and rest:
            self._put(block, phase, kind, rest, group)
        if not kind:
            name = Marked(re.sub(r"^Group: |(?<!\\) ?[:：]$", "", block.text)).text
            group = _within(group, name)
        # Blocks under a heading such as `Goal: …` belong to the phase, not to the goal.
        rules = kind if kind and not (rest and kind in ("goal", "evidence")) else into
        if block.depth == markdown_blocks.BOLD_LEVEL and kind == "other" and rest:
            rules = into
        self._content(block.children, phase, rules, group)

    def _item(self, block: Block, phase: Json, into: str, group: str) -> None:
        marked = Marked(block.text)
        kind, rest = ("", "") if marked.status else label(block.text)
        if kind and (rest or block.children) and kind != "tasks":
            self._put(block, phase, kind, rest, group)
            self._content(block.children, phase, kind, group)
            return
        nested = [one for one in block.children if one.kind == "item" and not _is_remark(one)]
        boxed = any(Marked(one.text).status for one in nested)
        if into == "other" and marked.status:
            into = "tasks"  # An item with a checkbox is a task in any section.
        if into == "tasks" and nested and not marked.status and _is_phase(block):
            self._phase(block, block.text)
        elif into == "tasks" and nested and not marked.status:
            name = "" if kind == "tasks" else marked.text.rstrip(":：")
            self._content(block.children, phase, into, _within(group, name))
        else:
            entry = self._put(block, phase, into, block.text, group)
            below = [one for one in block.children if not self._remark(one, entry, boxed)]
            self._content(below, phase, into, _within(group, marked.text))

    def _remark(self, block: Block, entry: Json | None, among_boxes: bool) -> bool:
        """Add a block nested under a task to that task's evidence or note. Returns False, and adds
        nothing, if it is a subtask, a decision, a criterion or a goal."""
        kind, rest = label(block.text)
        if entry is None or kind in ("decisions", "criteria", "goal") or Marked(block.text).status:
            return False
        if among_boxes and block.kind == "item" and not kind:
            return False
        key = "evidence" if kind == "evidence" else "note"
        said = rest if key == "evidence" or re.match(r"(?i)\W*notes?\b", block.text) else block.text
        texts = [entry[key], clean(said), *(clean(one.text) for one in _below(block))]
        entry[key] = "; ".join(filter(None, texts))
        return True

    def _put(self, block: Block, phase: Json, into: str, text: str, group: str) -> Json | None:
        marked = Marked(text)
        if not marked.text:
            return None
        if into in ("tasks", "criteria"):
            entry = {"text": marked.text, "status": marked.status or "todo", "note": ""}
            entry["evidence"] = marked.evidence
            more = {"group": group, "tags": marked.tags} if into == "tasks" else {}
            phase[into].append({**entry, **more})
            last: Json = phase[into][-1]
            return last
        if into == "goal":
            self._goal(phase, text)
        elif into == "decisions":
            phase["decisions"].append(clean(text))
        elif into == "evidence" and phase["tasks"] and not phase["tasks"][-1]["evidence"]:
            phase["tasks"][-1]["evidence"] = clean(text)
        else:
            self.left_out.append(block.line)
        return None

    def _goal(self, phase: Json, text: str) -> None:
        """Add text to a phase's goal. A `Done when: …` on the same line becomes a criterion."""
        goal, *criteria = re.split(r"(?<!\\)[.;,]\s+(?:\*\*)?[Dd]one when\b:?(?:\*\*)?:?\s*", text)
        phase["goal"] = "; ".join(filter(None, [phase["goal"], clean(goal)]))
        for one in criteria:
            self._put(Block("text", one, 0), phase, "criteria", one, "")


def _leads(block: Block) -> bool:
    return block.text.rstrip("*_ ").endswith((":", "：")) and len(block.text) <= 60


def _is_remark(block: Block) -> bool:
    return label(block.text)[0] in ("evidence", "other") and not Marked(block.text).status


def _below(block: Block) -> list[Block]:
    return [one for child in block.children for one in (child, *_below(child))]


def _within(group: str, name: str) -> str:
    return " / ".join(filter(None, [group, name]))
