"""A proposed change to one rule of an instruction file, as the retro stores it."""

import re
import textwrap

import msgspec

from plantrack.instructions import line_edits, load
from plantrack.instructions.documents import Document
from plantrack.instructions.line_edits import LineEdit
from plantrack.instructions.moving import Move
from plantrack.instructions.passages import Passage, lines_of

REWRITE, REMOVE, MOVE = TYPES = ("rewrite", "remove", "move")

_MARKER = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)])\s+(?:\[.\]\s+)?|#+ )*")


class Twin(msgspec.Struct):
    """The rule that says the same as a removed one, and so must stay."""

    place: str
    lines: list[str]


class Revision(msgspec.Struct, omit_defaults=True):
    type: str
    place: str  # FILE:LINE
    edit: LineEdit
    text: str  # the new wording, or what is done
    reason: str
    move: Move | None = None
    twin: Twin | None = None

    @property
    def file(self) -> str:
        return self.place.rpartition(":")[0]

    @property
    def saving(self) -> int:
        """The tokens by which its file gets shorter."""
        return load.tokens("\n".join(self.edit.old)) - load.tokens("\n".join(self.edit.new))

    def reworded(self, text: str) -> "Revision":
        edit = msgspec.structs.replace(self.edit, new=laid_out(text, self.edit.old), new_copies=0)
        return msgspec.structs.replace(self, edit=edit, text=text)

    def _covers(self, place: str) -> bool:
        file, _, line = place.rpartition(":")
        return file == self.file and 0 <= int(line) - self.edit.line < len(self.edit.old)

    def clashes(self, other: "Revision") -> bool:
        """Whether the two edits cannot both be made: one changes the other's lines, or the
        duplicate rule that the other relies on."""
        for one, another in ((self, other), (other, self)):
            if one._covers(another.place) or (another.twin and one._covers(another.twin.place)):
                return True
        return False


def own_lines(passage: Passage, document: Document) -> list[str]:
    return lines_of(document.text)[passage.first - 1 : passage.last]


def replacing(passage: Passage, document: Document, new: list[str]) -> LineEdit:
    return line_edits.replacing(document.text, passage.first, passage.last, new)


def laid_out(text: str, old: list[str]) -> list[str]:
    """Lay the text out as the old lines were: with their list marker and indentation, and wrapped
    if they were."""
    marker = _MARKER.match(old[0])
    start = marker[0] if marker else ""
    text = re.sub(r"^(?:(?:[-*+]|\d+[.)]|#+) )*(?:\[.\] )?", "", text)
    if len(old) == 1:
        return [start + text]
    # A break inside code, or before a word that could open a list, would change the meaning.
    glued = re.sub(r"`[^`]*`| (?=[-*+#>|]|\d+[.)])", lambda part: part[0].replace(" ", "\0"), text)
    wrapper = textwrap.TextWrapper(max(80, *map(len, old)), start, re.sub(r"[^\s>]", " ", start))
    wrapper.break_long_words = wrapper.break_on_hyphens = False
    return [line.replace("\0", " ") for line in wrapper.wrap(glued)]
