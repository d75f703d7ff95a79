"""The instruction files of a repository: which there are, and when each host loads them."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from plantrack.core.base.errors import PlanTrackError
from plantrack.hosts import HOSTS
from plantrack.hosts.base import Host, read
from plantrack.instructions import passages
from plantrack.instructions.passages import Passage

NAMES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
MOST_BYTES = 2_000_000
PROSE = (".md", ".mdx", ".mdc", ".markdown", ".txt")
_MOST_IMPORTS = 5  # in a chain, as in Claude Code
# Instructions below these folders were written for some other project.
_FOREIGN = re.compile(
    r"""(?ix) (?:^|/) (?:
        [\w.-]*fixtures?_* | test[-_]?data | _*snapshots_* | golden | mocks? | stubs
        | vendor(?:ed)? | third[-_]?party | node_modules | site-packages | externals?
        | [\w.-]*templates? | boilerplates? | scaffolds? | starters? | assets | archived?
        | \.[\w-]+/(?:skills|plugins|extensions)
        | (?:examples?|samples?|demos?|skills)/[^/]+
        | (?:_*tests?_*|specs?|e2e|evals?)/[^/]+/[^/]+
    ) /"""
)


@dataclass
class Document:
    path: str  # from the top of the repository, with links resolved
    text: str
    folder: str = ""  # for which it speaks
    hosts: list[str] = field(default_factory=list)  # those that load it at every start
    later_hosts: list[str] = field(default_factory=list)  # those that load it when it is needed

    @property
    def passages(self) -> list[Passage]:
        """The file's Markdown passages. Empty for an imported file that is no prose, such as
        `package.json`."""
        return passages.read(self.text, self.path) if self.path.endswith(PROSE) else []

    @property
    def is_conditional(self) -> bool:
        """Whether its front matter limits it to some paths, so that it is loaded only with them."""
        head = passages.front_matter(self.text)
        if self.path.endswith(".mdc"):  # This format's rules must ask to be always loaded.
            return not re.search(r"(?m)^alwaysApply:\s*true", head)
        scoped = re.search(r"(?m)^(?:paths|applyTo):(.*)", head)
        return scoped is not None and scoped[1].strip(" \"'") not in ("**", "**/*")

    def imported(self, passage: Passage) -> list[str]:
        folder = posixpath.dirname(self.path)
        return [posixpath.normpath(posixpath.join(folder, one)) for one in passage.imports]


class _Search:
    def __init__(self, root: Path, changed: Mapping[Path, str]) -> None:
        self.root, self.changed = root.resolve(), changed
        self.found: dict[Path, Document] = {}

    def document(self, name: str, folder: str) -> Document | None:
        """The document at this path, or None if there is no such file in the repository. Links to
        one file give the same document."""
        path = Path(os.path.realpath(self.root / name))
        exists = bool(self.changed[path]) if path in self.changed else os.path.isfile(path)
        if not exists or not path.is_relative_to(self.root):
            return None
        if path not in self.found:
            if path not in self.changed and path.stat().st_size > MOST_BYTES:
                raise PlanTrackError(
                    f"{name} is larger than {MOST_BYTES:,} bytes, which no agent loads.",
                    "Shorten it, or remove the import of it.",
                )
            text = self.changed.get(path) or read(path)
            self.found[path] = Document(path.relative_to(self.root).as_posix(), text, folder)
        return self.found[path]

    def load(self, name: str, host: Host, folder: str, at_start: bool, depth: int = 0) -> None:
        document = self.document(name, folder)
        if document is None or host.name in document.hosts:
            return
        at_start = at_start and not document.is_conditional
        if not at_start and (host.name in document.later_hosts or not host.loading.on_demand):
            return
        (document.hosts if at_start else document.later_hosts).append(host.name)
        if host.loading.follows_imports and depth < _MOST_IMPORTS and "@" in document.text:
            for passage in document.passages:
                for imported in document.imported(passage):
                    self.load(imported, host, folder, at_start, depth + 1)

    def at_the_root(self, host: Host) -> Iterator[str]:
        yield from host.loading.names(self.root)
        for glob in (*host.instruction_globs, *host.loading.borrowed_globs):
            if "/" in glob:
                paths = sorted(self.root.glob(glob))
                yield from (path.relative_to(self.root).as_posix() for path in paths)


def find(
    root: Path, listed: list[str], changed: Mapping[Path, str] | None = None
) -> list[Document]:
    """Find the instruction files: those of the root, and the nested ones among the `listed` paths.

    `changed` holds texts to read in place of those on disk, by their real paths.
    """
    search = _Search(root, changed or {})
    for host in HOSTS.values():
        for name in search.at_the_root(host):
            search.load(name, host, "", at_start=True)
    nested = [
        one for one in listed if posixpath.basename(one) in NAMES and not _FOREIGN.search(one)
    ]
    for name in nested:
        search.document(name, posixpath.dirname(name))
    for host in HOSTS.values():
        names = host.loading.names(search.root)
        for name in (one for one in nested if posixpath.basename(one) in names):
            search.load(name, host, posixpath.dirname(name), at_start=False)
    return [one for one in search.found.values() if one.path.endswith(PROSE) or one.hosts]


def named_and_not_loaded(found: list[Document]) -> Iterator[tuple[Host, Passage]]:
    """Each host that does not load AGENTS.md although its own file mentions it, with that
    passage."""
    shared = next((one for one in found if one.path == "AGENTS.md"), None)
    for host in HOSTS.values():
        if shared is None or host.name in shared.hosts:
            continue
        own = (one for one in found if posixpath.basename(one.path) == host.import_file)
        every = (passage for one in own if host.name in one.hosts for passage in one.passages)
        for passage in every:
            if re.search(r"(?<![\w/])(?:\./)?AGENTS\.md", passage.source):
                yield host, passage
                break
