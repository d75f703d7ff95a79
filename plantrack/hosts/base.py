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
    """An entry in a host's settings that lets one command run without asking."""

    file: str  # relative to the repository
    entry: str
    grants: str  # all that the entry allows, in plain words
    json_path: tuple[str, ...] = ()  # the list that holds the entry; empty for a line of text


@dataclass(frozen=True)
class Obstacle:
    """A reason why installed hooks do not run, with its remedy."""

    message: str
    remedy: str
    is_fault: bool = False  # false for a step of the set-up that is still to be done


@dataclass(frozen=True)
class Loading:
    """How a host reads instruction files. tests/real/test_instructions.py checks these facts."""

    # Given a repository's root, the names of the instruction files that the host reads in a folder.
    names: Callable[[Path], tuple[str, ...]] = lambda root: ("AGENTS.md",)
    borrowed_globs: tuple[str, ...] = ()  # other hosts' rule files, which it reads too
    follows_imports: bool = False  # `@path` brings that file in
    hides_comments: bool = False
    cuts_at_limit: bool = False  # it reads nothing past `instruction_limit`; others only warn
    # The host loads a subfolder's file, a rule with `paths` or a skill only when the work needs it.
    on_demand: bool = False


class Host(ABC):
    """An agent program: where its files lie, and how to set it up. Subclasses override the
    defaults."""

    name: str
    title: str
    hooks: Hooks
    after_init: str  # what the user has to do, once
    loading = Loading()
    # Files or folders that show that a repository uses this host. A host that lists any is set up
    # only where it is in use.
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
        """The file that saves `prompt` as a command called `name`. `$ARGUMENTS` in the prompt
        stands for what the person types after the name."""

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
        """The size in bytes at which the host cuts an instruction file or warns. 0 for no limit."""
        return 0

    def needs_import(self, root: Path) -> bool:
        """Whether the host reads AGENTS.md in this repository only if `import_file` imports it.
        Otherwise, creating that file may hide other instructions."""
        return False

    def user_instructions(self) -> Path | None:
        """The file that the host loads for this user in every project, if it has one."""
        return self.home() / "AGENTS.md"

    def memory_files(self, root: Path) -> list[Path]:
        """The user's other memory and rule files that the host loads in this repository."""
        return []

    def allowance(self, words: list[str], exact: bool, private: bool) -> Allowance | None:
        """The settings entry that lets the command `words` run without asking, or None if the host
        has no safe form of one.

        `exact` allows no further arguments. `private` asks for a file that stays out of git.
        """
        return None

    def already_allows(self, root: Path, words: list[str]) -> bool:
        """Whether the user's or the project's settings let this command run without asking."""
        return False


def first_of(*names: str) -> Callable[[Path], tuple[str, ...]]:
    """Make a `Loading.names` function that gives the first of these files that exists, or else
    AGENTS.md."""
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
