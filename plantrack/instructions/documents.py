"""The instruction files of a repository: which there are, who loads them, and their lines."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from plantrack.core.base.errors import PlanTrackError
from plantrack.hosts import HOSTS
from plantrack.hosts.base import read
from plantrack.instructions.markdown import without_asides

NAMES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
MOST_BYTES = 2_000_000
_IMPORT = re.compile(r"(?<!\S)@((?:\.{1,2}/)?[\w.-]+(?:/[\w.-]+)*\.\w+)")
_SHELLS = ("", "sh", "bash", "shell", "zsh", "console")


@dataclass(frozen=True)
class Line:
    file: str
    number: int
    text: str
    heading: str
    fence: str | None  # the language of the code block that it is in

    @property
    def place(self) -> str:
        return f"{self.file}:{self.number}"

    @property
    def is_shell(self) -> bool:
        return self.fence in _SHELLS

    @property
    def imports(self) -> list[str]:
        prose = re.sub(r"`[^`]*`", "", self.text) if self.fence is None else ""
        folder = posixpath.dirname(self.file)
        return [posixpath.normpath(posixpath.join(folder, one)) for one in _IMPORT.findall(prose)]


@dataclass
class Document:
    path: str  # from the top of the repository
    text: str
    hosts: list[str] = field(default_factory=list)  # those that load it at every start

    @cached_property
    def lines(self) -> list[Line]:
        found, heading, fence = [], "", None
        for number, raw in enumerate(without_asides(self.text).splitlines(), 1):
            text = raw.strip()
            if text.startswith(("```", "~~~")):
                fence = text.strip("`~ ").lower() if fence is None else None
            elif text:
                heading = text.lstrip("# ") if fence is None and text[0] == "#" else heading
                found.append(Line(self.path, number, text[:2000], heading, fence))
        return found

    @property
    def is_conditional(self) -> bool:
        """A rule file that names the paths it is for is loaded only with them."""
        return (
            re.match(r"(?s)---\s*\n(?:(?!\n---).)*?(?m:^(?:paths|applyTo):)", self.text) is not None
        )


def _starts(root: Path) -> Iterator[tuple[str, str]]:
    for host in HOSTS.values():
        own = [path for glob in host.instruction_globs for path in sorted(root.glob(glob))]
        if host.overriding_file and (root / host.overriding_file).is_file():
            own = [root / host.overriding_file]
        elif not host.needs_import(root):
            own.append(root / "AGENTS.md")
        yield from ((path.relative_to(root).as_posix(), host.name) for path in own)


def find(root: Path, listed: list[str]) -> list[Document]:
    """Each file once, under however many names it is linked."""
    found: dict[Path, Document] = {}

    def add(name: str, host: str = "") -> None:
        path = (root / name).resolve()
        if not path.is_file() or not path.is_relative_to(root.resolve()):
            return
        if is_new := path not in found:
            if path.stat().st_size > MOST_BYTES:
                raise PlanTrackError(
                    f"{name} is larger than {MOST_BYTES:,} bytes, which no agent loads.",
                    "Shorten it, or remove the import of it.",
                )
            found[path] = Document(path.relative_to(root.resolve()).as_posix(), read(path))
        document = found[path]
        loads = bool(host) and host not in document.hosts and not document.is_conditional
        document.hosts += [host] if loads else []
        follows = loads and HOSTS[host].import_file is not None
        for line in document.lines if is_new or follows else ():
            for imported in line.imports:
                add(imported, host if follows else "")

    for name, host in _starts(root):
        add(name, host)
    for name in listed:
        if posixpath.basename(name) in NAMES:
            add(name)
    return list(found.values())
