"""Edits to one passage: new words in its own layout, and the mending that git alone justifies."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from plantrack.instructions import line_edits
from plantrack.instructions.documents import Document
from plantrack.instructions.faults import Fault
from plantrack.instructions.line_edits import LineEdit
from plantrack.instructions.passages import Passage, lines_of

_MARKER = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)])\s+(?:\[.\]\s+)?)*")
_LABEL_WORDS = 10  # in "Deploy to staging with `./ship.sh`"
_SECOND_THOUGHT = re.compile(
    r"(?i)[,;(]|[.!?。] ?\S|\b(?:and|or|but|then|because|since|so|which|not|never|only|must"
    r"|before|after|when|if|unless)\b"
)


@dataclass(frozen=True)
class Mending:
    type: str  # rewrite or remove
    passage: Passage
    edit: LineEdit
    reason: str


def own_lines(passage: Passage, document: Document) -> list[str]:
    return lines_of(document.text)[passage.first - 1 : passage.last]


def reworded(passage: Passage, document: Document, text: str) -> LineEdit:
    """The text takes the passage's list marker and indentation, and is wrapped if that was."""
    old = own_lines(passage, document)
    marker = _MARKER.match(old[0])
    start = marker[0] if marker else ""
    text = re.sub(r"^(?:(?:[-*+]|\d+[.)]) )?(?:\[.\] )?", "", text)
    new = [start + text]
    if len(old) > 1:
        indent = re.sub(r"[^\s>]", " ", start)
        # A break inside code, or before a word that could open a list, would change the meaning.
        glued = re.sub(r"`[^`]*`| (?=[-*+#>|]|\d+[.)])", lambda m: m[0].replace(" ", "\0"), text)
        width = max(80, *map(len, old))
        wrapper = textwrap.TextWrapper(width, start, indent)
        wrapper.break_long_words = wrapper.break_on_hyphens = False
        new = [line.replace("\0", " ") for line in wrapper.wrap(glued)]
    return line_edits.replacing(document.text, passage.first, passage.last, new)


def removed(passage: Passage, document: Document) -> LineEdit:
    return line_edits.replacing(document.text, passage.first, passage.last, [])


def _renamed(passage: Passage, document: Document, faults: list[Fault]) -> LineEdit:
    new = own_lines(passage, document)
    for fault in faults:
        whole = re.compile(rf"(?<![\w./-]){re.escape(fault.named)}(?![\w-]|[./]\w)")
        new = [fault.renamed.join(whole.split(line)) for line in new]
    return line_edits.replacing(document.text, passage.first, passage.last, new)


def _only_names_it(passage: Passage, document: Document) -> bool:
    """Whether the passage is one command and a label for it, on which no other line depends."""
    if passage.has_children or "<!--" in "".join(own_lines(passage, document)):
        return False
    if passage.kind == "code":
        block = [one for one in document.passages if one.block == passage.block]
        above = [one.source for one in block if one.last == passage.first - 1]
        is_tied = any(line.startswith("#") or line.endswith(("\\", "&&")) for line in above)
        command, _, label = passage.source.partition("#")
        is_alone = len(block) > 1 and not is_tied
    else:
        command, label = " ".join(passage.code_spans), passage.prose
        is_alone = len(passage.code_spans) == 1 and not passage.links and passage.kind != "heading"
    is_label = len(label.split()) <= _LABEL_WORDS and not _SECOND_THOUGHT.search(label)
    # We cannot tell where a second thought starts in another language.
    is_label = is_label and not re.search(r"[^\W\d_a-zA-Z]", label)
    return is_alone and is_label and not re.search(r"[;&|\\]", command)


def mendings(document: Document, faults: list[Fault]) -> Iterator[Mending]:
    """Follow a path that was renamed, and remove a line that only names a deleted script."""
    by_place = {passage.place: passage for passage in document.passages}
    for place, group in groupby(sorted(faults, key=lambda one: one.place), lambda one: one.place):
        own, passage = list(group), by_place[place]
        if renamed := [fault for fault in own if fault.renamed]:
            edit = _renamed(passage, document, renamed)
            reason = "; ".join(f"`{one.named}` was renamed to `{one.renamed}`" for one in renamed)
            if edit.new != edit.old:
                yield Mending("rewrite", passage, edit, reason)
        elif _is_deleted_script(own[0]) and _only_names_it(passage, document):
            reason = f"`{own[0].named}` was deleted"
            yield Mending("remove", passage, removed(passage, document), reason)


def _is_deleted_script(fault: Fault) -> bool:
    is_script = fault.kind == "dead_command" or re.search(r"\.sh$|(?:^|/)scripts/.", fault.named)
    return fault.is_deleted and bool(is_script)
