"""Move rules out of what every request loads, to where each host in use will still find them."""

import json
import posixpath
import re
import textwrap
from dataclasses import dataclass

import msgspec

from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.globs import path_matches
from plantrack.hosts.base import Host, read
from plantrack.instructions import line_edits
from plantrack.instructions.documents import Document
from plantrack.instructions.line_edits import LineEdit
from plantrack.instructions.passages import Passage, lines_of
from plantrack.instructions.tree import Tree

_RULES_FOLDER = ".claude/rules"
_LONG_SECTION = 30  # lines. Work elsewhere may need such a section too, so a pointer to it stays.
_RELATIVE_LINK = re.compile(r"(?<=\]\()(?!\w+:|/|<)([^)\s]+)")


@dataclass(frozen=True)
class Target:
    """A folder, a glob, or the name of a skill."""

    name: str
    task: str = ""  # of a skill: when to use it, such as "releasing a version"


class Move(msgspec.Struct, omit_defaults=True):
    lines: list[str] = []  # as they arrive
    files: list[str] = []  # where they arrive
    head: list[str] = []  # what a new file starts with
    imports: list[str] = []  # the files that must import the AGENTS.md beside them


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:40].strip("-") or "rules"


def _to_folder(move: Move, folder: str, document: Document, hosts: list[Host], tree: Tree) -> None:
    """Aim the move at an instruction file in `folder`, named as the source is so that the same
    hosts read it, and add the imports that they need. Raises an error if a host would not read
    it."""
    name = posixpath.basename(document.path)
    name = name if name in ("CLAUDE.md", "GEMINI.md") else "AGENTS.md"
    move.files = [f"{folder}/{name}"]
    for host in hosts:
        # A host's own file hides the AGENTS.md beside it.
        is_hidden = name != host.import_file and f"{folder}/{host.import_file}" in tree.paths
        if name in host.loading.names(tree.root) and not is_hidden:
            continue
        if name != "AGENTS.md" or not host.import_file:
            raise PlanTrackError(f"{host.title} would not read {folder}/{name}")
        move.imports.append(f"{folder}/{host.import_file}")


def _skill_files(name: str, hosts: list[Host]) -> list[str]:
    """The paths at which to write a skill, as few as will let every host find it."""
    folders: list[str] = []
    for host in sorted(hosts, key=lambda host: len(host.skill_dirs)):
        if not set(folders) & set(host.skill_dirs):
            folders += host.skill_dirs[:1]
    return [f"{folder}/{name}/SKILL.md" for folder in folders]


def _reads_rule_files(host: Host) -> bool:
    globs = (*host.instruction_globs, *host.loading.borrowed_globs)
    return any(glob.startswith(_RULES_FOLDER) for glob in globs)


def _relinked(lines: list[str], source: str, destination: str) -> list[str]:
    """The lines with their relative links rewritten, so that they lead to the same files from the
    destination."""

    def rebased(link: re.Match[str]) -> str:
        path, mark, anchor = link[1].partition("#")
        target = posixpath.join(posixpath.dirname(source), path) if path else source
        return posixpath.relpath(target, posixpath.dirname(destination)) + mark + anchor

    pieces = re.split(r"(```[^`]*```|`[^`\n]*`)", "\n".join(lines))
    pieces[::2] = [_RELATIVE_LINK.sub(rebased, piece) for piece in pieces[::2]]
    return "".join(pieces).split("\n")


def _with_context(passage: Passage, lines: list[str]) -> list[str]:
    """The lines to move, with the rule's heading and introducing line put before them."""
    own = textwrap.dedent("\n".join(lines)).split("\n")
    if passage.kind == "heading":
        return own
    heading = [f"## {passage.heading}", ""] if passage.heading else []
    return [*heading, *([passage.lead_in, ""] if passage.lead_in else []), *own]


def _aim(
    move: Move, target: Target, document: Document, hosts: list[Host], tree: Tree, is_long: bool
) -> str:
    """Set the move's destination files. Returns the start of a pointer line, such as "Before
    working in `web/`", or "" if the passage is short and every host finds the files."""
    name = target.name.strip().removeprefix("./")
    folder = re.sub(r"/(?:\*\*(?:/\*)?)?$", "", name)
    all_find_it = all(host.loading.on_demand for host in hosts)
    if target.task:
        about = json.dumps(f"Use when {target.task}.", ensure_ascii=False)
        move.head = ["---", f"name: {_slug(name)}", f"description: {about}", "---"]
        move.files, when = _skill_files(_slug(name), hosts), f"When {target.task}"
    elif folder in tree.paths and folder not in tree.files:
        _to_folder(move, folder, document, hosts, tree)
        when = f"Before working in `{folder}/`"
    elif re.fullmatch(r"[\w*./-]+", name) and any(path_matches(name, one) for one in tree.files):
        glob = name if "/" in name else f"**/{name}"
        move.head = ["---", "paths:", f'  - "{glob}"', "---"]
        move.files, when = [f"{_RULES_FOLDER}/{_slug(name)}.md"], f"Before working on `{name}`"
        all_find_it = all(map(_reads_rule_files, hosts))
    else:
        raise PlanTrackError(f"no folder or file of this repository is `{name}`")
    return "" if all_find_it and not is_long else when


def plan(
    passage: Passage, target: Target, document: Document, hosts: list[Host], tree: Tree
) -> tuple[LineEdit, Move]:
    """Plan to move a passage, with its sub-items or section, to the target.

    Returns the edit of the source file, which may leave a line that points to the new place, and
    the move. Raises an error if one of the hosts would lose the rule.
    """
    first, last = passage.first, max(passage.last, passage.end)
    if passage.kind in ("row", "code"):
        raise PlanTrackError("it is part of a table or of a block of code")
    for one in (one for one in document.passages if first <= one.first <= last):
        if tree.paths.intersection(document.imported(one)):
            raise PlanTrackError("it imports a file")
    if tree.ignores(document.path):
        raise PlanTrackError(f"{document.path} is private, and the new file would not be")
    source = line_edits.replacing(document.text, first, last, [])
    move = Move()
    when = _aim(move, target, document, hosts, tree, last - first >= _LONG_SECTION)
    move.lines = _relinked(_with_context(passage, source.old), document.path, move.files[0])
    for file in move.files:
        there = lines_of(read(tree.root / file))
        if any(there) and there[: len(move.head)] != move.head:
            raise PlanTrackError(f"{file} exists already")
        if tree.ignores(file):
            raise PlanTrackError(f"git ignores {file}, so teammates would lose it")
        if (tree.root / file).resolve() == (tree.root / document.path).resolve():
            raise PlanTrackError(f"it is in {file} already")
    if when:
        marker = re.match(r"\s*(?:[-*+]|\d+[.)]) ", source.old[0])
        pointer = f"{marker[0] if marker else ''}{when}, read `{move.files[-1]}`."
        if len(pointer) >= len("\n".join(source.old)):
            raise PlanTrackError("the line that must point to it would be no shorter")
        source = line_edits.replacing(document.text, first, last, [pointer])
    return source, move
