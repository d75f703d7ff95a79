"""The written rules as a model is shown them, each after its place."""

import re
from collections.abc import Iterator

from plantrack.analysis.records import digest
from plantrack.core.base.redact import redact
from plantrack.instructions import load
from plantrack.instructions.documents import Document
from plantrack.instructions.markdown import MOST_CHARACTERS, shown
from plantrack.instructions.passages import Passage, lines_of
from plantrack.instructions.rules import Rule
from plantrack.instructions.vetting import Vetter
from plantrack.retro.project import Project
from plantrack.retro.reading.digest import short
from plantrack.retro.workspace import Workspace

_LARGE = 150  # tokens, from which a section's size is worth telling
_LINE = 4 * MOST_CHARACTERS  # bytes: a rule is never cut a second time


def _remarks(passage: Passage, rule: Rule | None, project: Project, vetter: Vetter) -> list[str]:
    """Facts to show a model beside a rule: its dead paths, a section's size, the date it was
    written, and whether a guard or gate enforces it."""
    found = [redact(fault.text) for fault in vetter.files.dead_in(passage)]
    if passage.kind == "heading":
        lines = lines_of(vetter.files.documents[passage.file].text)
        tokens = load.tokens("\n".join(lines[passage.first - 1 : passage.end]))
        found += [f"{tokens} tokens"] if tokens >= _LARGE else []
    if rule and rule.since and project.moments and rule.since > project.moments[0].source.ts:
        found.append(f"since {rule.since:%Y-%m-%d}")
    if rule and vetter.is_enforced(passage):
        found.append("enforced")
    return found


def without_remarks(text: str) -> str:
    """Remove our bracketed remarks, such as `[enforced]`, which a model may copy into a rewritten
    rule."""
    return re.sub(r" \[(?:since [\d-]+|enforced|\d+ tokens)\]", "", text)


def _of_file(document: Document, project: Project, vetter: Vetter) -> Iterator[str]:
    rules = {rule.place: rule for rule in vetter.files.rules if rule.file == document.path}
    lines = lines_of(document.text)
    accepted = {rule.text for rule in project.rules if rule.fix}
    for passage in document.passages:
        # A block of commands is one rule, whose place is that of its opening line.
        block = rules.pop(f"{passage.file}:{passage.block}", None)
        if block:
            yield f"{block.place} {short(block.text, _LINE)}"
        rule = rules.get(passage.place)
        if passage.is_generated or (rule and rule.text in accepted):
            continue
        remarks = "".join(f" [{one}]" for one in _remarks(passage, rule, project, vetter))
        if rule or remarks or passage.kind == "heading":
            level = re.match("#*", lines[passage.first - 1]) if passage.kind == "heading" else None
            mark = f"{level[0] or '#'} " if level else ""
            yield f"{passage.place} {mark}{short(shown(passage.source) + remarks, _LINE)}"


def rows(project: Project, workspace: Workspace) -> list[str]:
    """The project's written rules for a model, one a line. Those that are always loaded come first,
    in case not all fit."""
    vetter = workspace.vetter(project)
    documents = vetter.files.documents if vetter else {}
    told = {rule.file for rule in project.rules}
    edited = {path for call in project.calls for path in call.edited}
    always, others, on_demand = list[str](), list[str](), list[str]()
    for document in (one for one in documents.values() if one.path in told):
        if vetter and vetter.files.readers(document.path):
            always += _of_file(document, project, vetter)
        elif vetter and any(path.startswith(document.folder) for path in edited):
            on_demand += _of_file(document, project, vetter)
    for rule in project.rules:
        if not rule.fix and rule.file not in documents:
            others.append(f"{rule.place} {short(rule.text, 400)}")
    return always + others + on_demand


def texts(project: Project, workspace: Workspace) -> dict[str, str]:
    """By place, the text by which a rule or a heading is found again when lines have moved."""
    passages = workspace.instructions.passages if workspace.instructions else {}
    found = {place: shown(passage.text) for place, passage in passages.items()}
    return found | {rule.place: rule.text for rule in project.rules}


def mark(project: Project, workspace: Workspace) -> str:
    """A hash of all the rules' texts, which changes when any rule does."""
    return digest(*sorted(texts(project, workspace).values()))
