"""What every request could do without, as far as fixed methods can tell."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress

from plantrack.core.base.errors import PlanTrackError
from plantrack.instructions import mending, statements
from plantrack.instructions.moving import Target
from plantrack.instructions.passages import Passage
from plantrack.instructions.revision import Revision
from plantrack.instructions.vetting import Vetter

_LEAST_PATHS = 3  # in a section whose heading names no folder


def _folder_of(heading: Passage, vetter: Vetter) -> str:
    """The one folder that the section under this heading is about, or "". The heading names it, or
    it holds every path that the section names."""
    files, tree = vetter.files, vetter.files.tree
    own = range(heading.first, heading.end + 1)
    rules = [rule for rule in files.rules if rule.file == heading.file and rule.first in own]
    if any(rule.forbids or rule.duty for rule in rules):
        return ""  # A command may be run from anywhere.
    passages = [one for one in files.documents[heading.file].passages if one.first in own]
    named = {name.rstrip("/") for one in passages for name in one.code_spans} & tree.paths
    titles = {name.strip("`()/") for name in heading.text.split()} & tree.paths
    if len(named) < _LEAST_PATHS and not any("/" in word for word in heading.text.split()):
        return ""
    folder = posixpath.commonpath(named | titles) if named | titles else ""
    is_part = 2 * sum(file.startswith(f"{folder}/") for file in tree.files) < len(tree.files)
    return folder if is_part and folder not in tree.files and not folder.startswith(".") else ""


def find(vetter: Vetter) -> Iterator[Revision]:
    """Edits that shorten what every request loads: remove rules that are said twice or enforced,
    and move sections that concern one folder."""
    files = vetter.files
    repeats = {fault.place for fault in statements.duplicates(files.rules, files.documents)}
    for passage in files.passages.values():
        document = files.documents[passage.file]
        if passage.section or vetter.hosts.isdisjoint(document.hosts):
            continue
        if passage.kind == "heading":
            if passage.has_children and (folder := _folder_of(passage, vetter)):
                with suppress(PlanTrackError):
                    yield vetter.move(passage, Target(folder), f"It concerns only `{folder}/`")
        elif passage.has_children:
            continue
        elif passage.place in repeats and (repeat := vetter.as_repeat(passage)):
            yield repeat
        elif vetter.is_enforced(passage):
            yield mending.removal(passage, document, "A guard or a gate enforces it")
