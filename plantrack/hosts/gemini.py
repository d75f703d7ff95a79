"""Gemini CLI."""

from pathlib import Path

from plantrack.hosts.base import Allowance, folder

name = "gemini"
title = "Gemini CLI"
import_file: str | None = "GEMINI.md"
instruction_globs: tuple[str, ...] = ("GEMINI.md",)
skill_dirs: tuple[str, ...] = (".agents/skills", ".gemini/skills")
prompt_dirs: tuple[str, ...] = (".gemini/agents",)


def home() -> Path:
    return folder("GEMINI_CLI_HOME", "") / ".gemini"


def transcript_dirs() -> list[Path]:
    return [home() / "tmp"]


def user_instructions() -> Path:
    return home() / "GEMINI.md"


def memory_files(root: Path) -> list[Path]:
    return []


def allowance(words: list[str], exact: bool, private: bool) -> Allowance | None:
    # `tools.allowed` denies every command that it does not list, project policies are not
    # loaded, and a user policy would hold in every repository.
    return None


def already_allows(root: Path, words: list[str]) -> bool:
    return False
