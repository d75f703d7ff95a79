"""Each host's hook configuration, and what the host still needs from the user.

Codex revokes its trust in a hook whose matcher or timeout changes: change them rarely.
"""

import json
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plantrack.hosts import codex, gemini
from plantrack.hosts.base import read

LAUNCHER = ".claude/hooks/pt.py"
Json = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    event: str
    hook: str
    seconds: int = 30
    matcher: str = ""


@dataclass(frozen=True)
class Hooks:
    host: str
    file: str
    entries: tuple[Entry, ...]
    after_init: str  # what the user has to do, once
    # What still keeps the hooks from running in a repository, as far as files can tell.
    obstacle: Callable[[Path], str] = lambda root: ""
    private_file: str = ""  # a file that the host reads too, and that is meant to stay out of git
    start: str = "$(pwd)"  # where the search for the launcher begins
    per_second: int = 1
    named: bool = False  # it shows a running hook's name, or else its whole command line

    def command(self, hook: str) -> str:
        """Finds the launcher from any subfolder, tries each Python, and always exits 0, since
        2 means "block" to every host and is what Python returns for a missing script."""
        return (
            f"""sh -c 'pt_d="{self.start}"; until [ -f "$pt_d/{LAUNCHER}" ]; do """
            """[ -e "$pt_d/.git" ] && exit 0; """
            """case $pt_d in */*) pt_d=${pt_d%/*};; *) exit 0;; esac; done; """
            """for pt_p in python3 python py; do """
            f'"$pt_p" -S "$pt_d/{LAUNCHER}" {hook} {self.host} '
            """2>/dev/null && break; done; exit 0'"""
        )

    def group(self, entry: Entry) -> Json:
        timeout = entry.seconds * self.per_second
        hook = {"type": "command", "command": self.command(entry.hook), "timeout": timeout}
        if self.named:
            hook = {"name": entry.hook.replace("hook", "plantrack"), **hook}
        return {**({"matcher": entry.matcher} if entry.matcher else {}), "hooks": [hook]}


def _codex_obstacle(root: Path) -> str:
    try:
        settings = tomllib.loads(read(codex.home() / "config.toml"))
        trusted = [
            key for key in settings["hooks"]["state"] if key.startswith(str(root / ".codex"))
        ]
    except (ValueError, KeyError, TypeError):
        trusted = []
    if len(trusted) >= len(HOOKS["codex"].entries):
        return ""
    return "Codex has not been told to trust these hooks, and skips them in silence."


def _gemini_obstacle(root: Path) -> str:
    try:
        rules = dict(json.loads(read(gemini.home() / "trustedFolders.json")))
    except (ValueError, TypeError):
        rules = {}
    for folder, rule in rules.items():
        trusted = {"TRUST_FOLDER": Path(folder), "TRUST_PARENT": Path(folder).parent}.get(str(rule))
        if trusted and root.is_relative_to(trusted):
            return ""
    return "Gemini CLI has not been told to trust this folder, and loads no hooks until then."


_CLAUDE_EDITS = "Edit|Write|MultiEdit|NotebookEdit"
_GEMINI_TOOLS = "run_shell_command|replace|write_file"

HOOKS = {
    "claude": Hooks(
        "claude",
        ".claude/settings.json",
        (
            Entry("SessionStart", "hook-context"),
            Entry("UserPromptSubmit", "hook-prompt", 60),
            Entry("PreToolUse", "hook-guard", matcher=f"Bash|Read|{_CLAUDE_EDITS}"),
            Entry("PostToolUse", "hook-filelog", matcher=_CLAUDE_EDITS),
            Entry("PreCompact", "hook-precompact", 60),
            Entry("Stop", "hook-stop"),
            Entry("SessionEnd", "hook-end", 10),
        ),
        after_init="restart it. Then type `/pt bug …`, which the model never sees.",
        private_file=".claude/settings.local.json",
        # The agent's `cd` moves the hooks' folder too, sometimes out of the project.
        start="${CLAUDE_PROJECT_DIR:-$PWD}",
    ),
    "codex": Hooks(
        "codex",
        ".codex/hooks.json",
        (
            Entry("SessionStart", "hook-context"),
            Entry("UserPromptSubmit", "hook-prompt", 60),
            Entry("PreToolUse", "hook-guard", matcher="Bash|apply_patch|Edit|Write"),
            Entry("PostToolUse", "hook-filelog", matcher="apply_patch|Edit|Write"),
            Entry("PreCompact", "hook-precompact", 60),
            Entry("SessionEnd", "hook-end", 3),
        ),
        after_init="trust the project, then each hook (`/hooks`). Commands are `pt bug …`.",
        obstacle=_codex_obstacle,
    ),
    "gemini": Hooks(
        "gemini",
        ".gemini/settings.json",
        (
            Entry("SessionStart", "hook-context"),
            Entry("BeforeAgent", "hook-prompt", 60),
            Entry("BeforeTool", "hook-guard", matcher=f"^({_GEMINI_TOOLS})$"),
            Entry("AfterTool", "hook-filelog", matcher=f"^({_GEMINI_TOOLS}|read_file)$"),
            # `auto` fires before every request, whether or not anything is compressed.
            Entry("PreCompress", "hook-precompact", 60, matcher="manual"),
            Entry("SessionEnd", "hook-end", 10),
        ),
        after_init="trust the folder, and start it at the root. Commands are `/pt bug …`.",
        obstacle=_gemini_obstacle,
        per_second=1000,
        named=True,
    ),
}
