"""Check the paths and commands that a proposed rule names, as those of a written one are."""

import posixpath

from plantrack.instructions import paths, scripts
from plantrack.instructions.documents import Document
from plantrack.instructions.tree import Tree

_TASK_FILES = ("package.json", "Makefile", "justfile", "mise.toml")


def faults(text: str, tree: Tree, file: str = "AGENTS.md") -> list[str]:
    """A repository that defines no task at all says nothing of the commands that ran in it."""
    document = Document(file, text, posixpath.dirname(file))
    found = list(paths.faults(document, tree))
    if any(tree.has(name) or tree.had(name) for name in _TASK_FILES):
        found += scripts.faults(document, tree)
    return [fault.text for fault in found]
