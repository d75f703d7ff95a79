"""Codex CLI."""

import json
import re
import tomllib
from pathlib import Path

from plantrack.hosts import saved
from plantrack.hosts.base import Allowance, folder, read
from plantrack.hosts.hooks import Entry, Hooks

name = "codex"
title = "Codex"
import_file: str | None = None
instruction_globs: tuple[str, ...] = ("AGENTS.md", "AGENTS.override.md")
skill_dirs: tuple[str, ...] = (".agents/skills", ".codex/skills")
prompt_dirs: tuple[str, ...] = ()
command_file: str | None = None
overriding_file: str | None = "AGENTS.override.md"

# Codex revokes its trust in a hook whose matcher or timeout changes: change them rarely.
hooks = Hooks(
    "codex",
    ".codex/hooks.json",
    (
        Entry("SessionStart", "hook-context"),
        Entry("UserPromptSubmit", "hook-prompt", 60),
        Entry("PreToolUse", "hook-guard", matcher="Bash|apply_patch|Edit|Write"),
        Entry("PostToolUse", "hook-filelog", matcher="Bash|apply_patch|Edit|Write"),
        Entry("PreCompact", "hook-precompact", 60),
        Entry("Stop", "hook-stop"),
        Entry("SessionEnd", "hook-end", 3),
    ),
)
after_init = "trust the project, then each hook (`/hooks`). Commands are `pt bug …`."


def home() -> Path:
    return folder("CODEX_HOME", ".codex")


def transcript_dirs() -> list[Path]:
    return [home() / "sessions", home() / "archived_sessions"]


def user_instructions() -> Path:
    return home() / "AGENTS.md"


def memory_files(root: Path) -> list[Path]:
    return sorted(home().glob("AGENTS.override.md"))


def allowance(words: list[str], exact: bool, private: bool) -> Allowance | None:
    if exact:
        return None  # Its rules match prefixes only.
    return Allowance(
        file=".codex/rules/plantrack.rules",
        entry=f'prefix_rule(pattern={json.dumps(words)}, decision="allow")',
        grants=f"{title} runs `{' '.join(words)}`, with any arguments, without asking and "
        "OUTSIDE its sandbox: with the network and all of your files.",
    )


def saved_command(name: str, prompt: str) -> saved.Saved:
    body = prompt.replace("$ARGUMENTS", "(what the user typed after this skill's name)")
    return saved.Saved(f".agents/skills/{name}/SKILL.md", saved.skill(name, body), f"${name}")


def already_allows(root: Path, words: list[str]) -> bool:
    for path in [*root.glob(".codex/rules/*.rules"), *home().glob("rules/*.rules")]:
        for pattern in re.findall(r'pattern\s*=\s*\[([^\]]*)\][^)]*"allow"', read(path)):
            prefix = re.findall(r'"([^"]*)"', pattern)
            if prefix and words[: len(prefix)] == prefix:
                return True
    return False


def obstacle(root: Path) -> str:
    try:
        settings = tomllib.loads(read(home() / "config.toml"))
        trusted = [
            key for key in settings["hooks"]["state"] if key.startswith(str(root / ".codex"))
        ]
    except (ValueError, KeyError, TypeError):
        trusted = []
    if len(trusted) >= len(hooks.entries):
        return ""
    return "Codex has not been told to trust these hooks, and skips them in silence."
