"""GitHub Copilot CLI."""

import json
import re
from pathlib import Path

from plantrack.core.dialects import copilot as dialect
from plantrack.hosts import claude, saved
from plantrack.hosts.base import Allowance, Loading, Obstacle, read

name = "copilot"
title = "Copilot CLI"
import_file: str | None = None
instruction_globs: tuple[str, ...] = (
    "AGENTS.md",
    ".github/copilot-instructions.md",
    ".github/instructions/**/*.instructions.md",
)
skill_dirs: tuple[str, ...] = (".claude/skills", ".agents/skills", ".github/skills")
prompt_dirs: tuple[str, ...] = (".github/agents",)
command_file: str | None = claude.command_file
overriding_file: str | None = None
loading = Loading(
    lambda root: ("AGENTS.md", "CLAUDE.md", "GEMINI.md"),
    borrowed_globs=(".claude/rules/**/*.md",),
    follows_imports=True,
    on_demand=True,
)

# It runs these whatever else is set up, so hooks of its own would all run twice.
hooks = claude.hooks
after_init = "trust the folder. Commands are `/pt bug …`."


def home() -> Path:
    return Path(dialect.home())


def transcript_dirs() -> list[Path]:
    return [home() / "session-state"]


def user_instructions() -> Path:
    return home() / "copilot-instructions.md"


def memory_files(root: Path) -> list[Path]:
    return []


def allowance(words: list[str], exact: bool, private: bool) -> Allowance | None:
    return None  # It keeps approvals in the user's folder, and none in a repository.


def saved_command(name: str, prompt: str) -> saved.Saved:
    return claude.saved_command(name, prompt)


def already_allows(root: Path, words: list[str]) -> bool:
    return False


def instruction_limit() -> int:
    return 0


def needs_import(root: Path) -> bool:
    return False


def obstacle(root: Path) -> Obstacle | None:
    # It heads the file with comments.
    text = re.sub(r"(?m)^//.*", "", read(home() / "config.json"))
    try:
        if any(map(root.is_relative_to, json.loads(text)["trustedFolders"])):
            return None
    except (ValueError, KeyError, TypeError):
        pass
    message = "Copilot CLI has not been told to trust this folder, and loads no hooks until then."
    return Obstacle(message, f"In {title}, {after_init}")
