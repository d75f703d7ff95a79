"""Check the paths and commands that a proposed rule names, as those of a written one are."""

import posixpath

from plantrack.instructions import paths, scripts
from plantrack.instructions.documents import Document
from plantrack.instructions.tree import Tree


def faults(text: str, tree: Tree, file: str = "AGENTS.md") -> list[str]:
    document = Document(file, text, posixpath.dirname(file))
    return [one.text for one in (*paths.faults(document, tree), *scripts.faults(document, tree))]
