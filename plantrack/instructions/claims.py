"""Check the paths and commands that a proposed rule names, as those of a written one are."""

import posixpath

from plantrack.instructions import paths, scripts
from plantrack.instructions.documents import Document
from plantrack.instructions.tree import Tree

_TASK_FILES = ("package.json", "Makefile", "justfile", "mise.toml")


def faults(text: str, tree: Tree, file: str = "AGENTS.md") -> list[str]:
    """A sentence for each path or script that the text names and the repository lacks. Scripts are
    not checked in a repository that has never had a file of tasks."""
    document = Document(file, text, posixpath.dirname(file))
    found = list(paths.faults(document, tree))
    if any(tree.has(name) or tree.had(name) for name in _TASK_FILES):
        found += scripts.faults(document, tree)
    return [fault.text for fault in found]
