"""What PlanTrack needs to know about a host. Each host is a module with a `Host` in it."""

import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from plantrack.hosts.hooks import Hooks
from plantrack.hosts.saved import Saved


@dataclass(frozen=True)
class Allowance:
    """How a host is told to run one command without asking."""

    file: str  # relative to the repository
    entry: str
    grants: str  # all that the entry allows, in plain words
    json_path: tuple[str, ...] = ()  # the list that holds the entry; empty for a line of text


@dataclass(frozen=True)
class Obstacle:
    """What keeps installed hooks from running."""

    message: str
    remedy: str
    is_fault: bool = False  # else it is a step of the set-up that remains


@dataclass(frozen=True)
class Loading:
    """How a host reads instruction files. tests/real/test_instructions.py checks these facts."""

    # The files that it reads in a folder of this repository.
    names: Callable[[Path], tuple[str, ...]] = lambda root: ("AGENTS.md",)
    borrowed_globs: tuple[str, ...] = ()  # other hosts' rule files, which it reads too
    follows_imports: bool = False  # `@path` brings that file in
    hides_comments: bool = False
    cuts_at_limit: bool = False  # past `instruction_limit` it reads no more. Others only warn.
    # It loads a subfolder's file, a rule with `paths` or a skill when the work comes to them.
    on_demand: bool = False


class Host(ABC):
    """What most hosts have in common. A host overrides where it differs."""

    name: str
    title: str
    hooks: Hooks
    after_init: str  # what the user has to do, once
    loading = Loading()
    # What shows that a repository uses it. A host that has these is set up only where it is used.
    marks: tuple[str, ...] = ()
    # The file that must import AGENTS.md for this host to read it, if any.
    import_file: str | None = None
    # Globs, relative to the repository, of the instructions that the host loads.
    instruction_globs: tuple[str, ...] = ("AGENTS.md",)
    # Folders of skills (`NAME/SKILL.md`), the one to write to first, and of subagents and commands.
    skill_dirs: tuple[str, ...] = (".agents/skills",)
    prompt_dirs: tuple[str, ...] = ()
    # Where `/pt` is declared, for a host that refuses a command that it does not know.
    command_file: str | None = None
    # A file that the host reads in place of AGENTS.md, if it is there.
    overriding_file: str | None = None

    @abstractmethod
    def home(self) -> Path:
        """The host's per-user folder. It may not exist."""

    @abstractmethod
    def transcript_dirs(self) -> list[Path]:
        """The folders under which transcripts lie, at any depth. They may not exist."""

    @abstractmethod
    def saved_command(self, name: str, prompt: str) -> Saved:
        """A prompt that the person can call by name. `$ARGUMENTS` in it is what they add."""

    @abstractmethod
    def obstacle(self, root: Path) -> Obstacle | None:
        """What still keeps the hooks from running in a repository, as far as files can tell."""

    def is_on_this_machine(self) -> bool:
        return self.home().exists() or shutil.which(self.name) is not None

    def is_used(self, root: Path) -> bool:
        return self.is_on_this_machine() or any((root / mark).exists() for mark in self.marks)

    def untrusted(self) -> Obstacle:
        lack = "has not been told to trust this folder, and loads no hooks until then"
        return Obstacle(f"{self.title} {lack}.", f"In {self.title}, {self.after_init}")

    def instruction_limit(self) -> int:
        """The bytes of one instruction file from which it cuts it or warns. 0 for no limit."""
        return 0

    def needs_import(self, root: Path) -> bool:
        """Whether `import_file` must be there. Where it need not, making it may do harm."""
        return False

    def user_instructions(self) -> Path | None:
        """The file that the host loads for this user in every project, if it has one."""
        return self.home() / "AGENTS.md"

    def memory_files(self, root: Path) -> list[Path]:
        """What else the host remembers for this user about a repository."""
        return []

    def allowance(self, words: list[str], exact: bool, private: bool) -> Allowance | None:
        """An allow entry for a command, with no more arguments if `exact`.

        None where the host has no safe form of one.
        """
        return None

    def already_allows(self, root: Path, words: list[str]) -> bool:
        """Whether the user's or the project's settings let this command run without asking."""
        return False


def first_of(*names: str) -> Callable[[Path], tuple[str, ...]]:
    """For a host that reads only the first of these files that it finds."""
    return lambda root: (next((one for one in names if (root / one).is_file()), "AGENTS.md"),)


def folder(variable: str, default: str) -> Path:
    """The folder that an environment variable names, or a folder of the user's home."""
    return Path(os.environ.get(variable) or Path.home() / default).expanduser()


def read(path: Path) -> str:
    """A settings file's text, empty when there is none to read."""
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""
