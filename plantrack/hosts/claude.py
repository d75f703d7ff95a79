"""Claude Code."""

import json
import os
import re
from fnmatch import fnmatchcase
from pathlib import Path

from plantrack.hosts import saved
from plantrack.hosts.base import Allowance, folder, read
from plantrack.hosts.hooks import Entry, Hooks

name = "claude"
title = "Claude Code"
import_file: str | None = "CLAUDE.md"
instruction_globs: tuple[str, ...] = (
    "CLAUDE.md",
    "CLAUDE.local.md",
    ".claude/CLAUDE.md",
    ".claude/rules/**/*.md",
)
skill_dirs: tuple[str, ...] = (".claude/skills",)
prompt_dirs: tuple[str, ...] = (".claude/agents", ".claude/commands")

command_file: str | None = ".claude/commands/pt.md"
overriding_file: str | None = None

_SHARED, _LOCAL = ".claude/settings.json", ".claude/settings.local.json"
_EDITS = "Edit|Write|MultiEdit|NotebookEdit"

hooks = Hooks(
    "claude",
    _SHARED,
    (
        Entry("SessionStart", "hook-context"),
        Entry("UserPromptSubmit", "hook-prompt", 60),
        Entry("PreToolUse", "hook-guard", matcher=f"Bash|Read|{_EDITS}"),
        Entry("PostToolUse", "hook-filelog", matcher=f"Bash|{_EDITS}"),
        Entry("PostToolUseFailure", "hook-filelog"),
        Entry("PreCompact", "hook-precompact", 60),
        Entry("Stop", "hook-stop"),
        Entry("SessionEnd", "hook-end", 10),
    ),
    private_file=_LOCAL,
    # The agent's `cd` moves the hooks' folder too, sometimes out of the project.
    start="${CLAUDE_PROJECT_DIR:-$PWD}",
)
after_init = "restart it. Then type `/pt bug …`, which the model never sees."


def home() -> Path:
    return folder("CLAUDE_CONFIG_DIR", ".claude")


def transcript_dirs() -> list[Path]:
    if os.environ.get("CLAUDE_CONFIG_DIR"):
        return [home() / "projects"]
    # Some 1.0 versions wrote under the XDG configuration folder.
    return [home() / "projects", folder("XDG_CONFIG_HOME", ".config") / "claude" / "projects"]


def user_instructions() -> Path:
    return home() / "CLAUDE.md"


def memory_files(root: Path) -> list[Path]:
    project = home() / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(root))
    return sorted([*project.glob("memory/*.md"), *home().glob("rules/**/*.md")])


def allowance(words: list[str], exact: bool, private: bool) -> Allowance | None:
    command = " ".join(words)
    arguments = "no arguments" if exact else "any arguments"
    return Allowance(
        file=_LOCAL if private else _SHARED,
        entry=f"Bash({command})" if exact else f"Bash({command}:*)",
        grants=f"{title} runs `{command}`, with {arguments}, without asking.",
        json_path=("permissions", "allow"),
    )


def saved_command(name: str, prompt: str) -> saved.Saved:
    text = saved.skill(name, saved.inert(prompt), "disable-model-invocation: true")
    return saved.Saved(f".claude/skills/{name}/SKILL.md", text, f"/{name}")


def already_allows(root: Path, words: list[str]) -> bool:
    command = " ".join(words)
    for path in (root / _SHARED, root / _LOCAL, home() / "settings.json"):
        try:
            entries = [str(entry) for entry in json.loads(read(path))["permissions"]["allow"]]
        except (ValueError, KeyError, TypeError):
            continue
        for entry in entries:
            rule = re.fullmatch(r"Bash(?:\((.*)\))?", entry)
            glob = (rule[1] or "*").replace(":*", " *") if rule else ""
            if glob == command or fnmatchcase(command + " ", glob):
                return True
    return False


def obstacle(root: Path) -> str:
    return ""
