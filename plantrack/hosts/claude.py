"""Claude Code."""

import json
import os
import re
import sys
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from plantrack.core.base import files
from plantrack.hosts import saved
from plantrack.hosts.base import Allowance, Host, Loading, Obstacle, folder, read
from plantrack.hosts.hooks import Entry, Hooks

_SHARED, _LOCAL = ".claude/settings.json", ".claude/settings.local.json"
_MANAGED = Path(
    {
        "darwin": "/Library/Application Support/ClaudeCode",
        "win32": "C:/Program Files/ClaudeCode",
    }.get(sys.platform, "/etc/claude-code"),
    "managed-settings.json",
)
_EDITS = "Edit|Write|MultiEdit|NotebookEdit"


def _instruction_names(root: Path) -> tuple[str, ...]:
    own = ("CLAUDE.md", "CLAUDE.local.md")
    return own if CLAUDE.hiding_files(root) else (*own, "AGENTS.md")


class Claude(Host):
    name = "claude"
    title = "Claude Code"
    import_file = "CLAUDE.md"
    instruction_globs = (
        "CLAUDE.md",
        "CLAUDE.local.md",
        ".claude/CLAUDE.md",
        ".claude/rules/**/*.md",
    )
    skill_dirs = (".claude/skills",)
    prompt_dirs = (".claude/agents", ".claude/commands")
    command_file = ".claude/commands/pt.md"
    loading = Loading(_instruction_names, follows_imports=True, hides_comments=True, on_demand=True)
    hooks = Hooks(
        "claude",
        _SHARED,
        (
            Entry("SessionStart", "hook-context"),
            Entry("SubagentStart", "hook-subagent"),
            Entry("UserPromptSubmit", "hook-prompt", 60),
            Entry("PreToolUse", "hook-guard", matcher=f"Bash|PowerShell|Read|{_EDITS}"),
            Entry("PostToolUse", "hook-filelog", matcher=f"Bash|PowerShell|{_EDITS}"),
            Entry("PostToolUseFailure", "hook-filelog"),
            Entry("PreCompact", "hook-precompact", 60),
            Entry("Stop", "hook-stop"),
            Entry("SessionEnd", "hook-end", 10),
        ),
        private_file=_LOCAL,
        # The agent's `cd` moves the hooks' folder too, sometimes out of the project.
        project_variable="CLAUDE_PROJECT_DIR",
    )
    # Started in a subfolder, Claude Code reads the root's personal settings, and not the shared
    # ones. So the personal file gets a copy of the hooks for that case.
    subfolder_hooks = replace(hooks, file=_LOCAL, extra_word="in-subfolder")
    after_init = "restart it. Then type `/pt bug …`, which the model never sees."

    def home(self) -> Path:
        return folder("CLAUDE_CONFIG_DIR", ".claude")

    def transcript_dirs(self) -> list[Path]:
        own = self.home() / "projects"
        if os.environ.get("CLAUDE_CONFIG_DIR"):
            return [own]
        # Some 1.0 versions wrote under the XDG configuration folder.
        return [own, folder("XDG_CONFIG_HOME", ".config") / "claude" / "projects"]

    def settings_outside_repositories(self) -> list[Path]:
        """The paths of the user's settings file and then the administrator's. Each overrides those
        before it."""
        drop_ins = sorted(_MANAGED.with_suffix(".d").glob("*.json"))
        return [self.home() / "settings.json", _MANAGED, *drop_ins]

    def user_instructions(self) -> Path:
        return self.home() / "CLAUDE.md"

    def memory_files(self, root: Path) -> list[Path]:
        project = self.home() / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(root))
        return sorted([*project.glob("memory/*.md"), *self.home().glob("rules/**/*.md")])

    def allowance(self, words: list[str], exact: bool, private: bool) -> Allowance | None:
        command = " ".join(words)
        arguments = "no arguments" if exact else "any arguments"
        return Allowance(
            file=_LOCAL if private else _SHARED,
            entry=f"Bash({command})" if exact else f"Bash({command}:*)",
            grants=f"{self.title} runs `{command}`, with {arguments}, without asking.",
            json_path=("permissions", "allow"),
        )

    def saved_command(self, name: str, prompt: str) -> saved.Saved:
        text = saved.skill(name, saved.escaped(prompt), "disable-model-invocation: true")
        return saved.Saved(f".claude/skills/{name}/SKILL.md", text, f"/{name}")

    def already_allows(self, root: Path, words: list[str]) -> bool:
        command = " ".join(words)
        for path in (root / _SHARED, root / _LOCAL, self.home() / "settings.json"):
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

    def hiding_files(self, root: Path) -> list[Path]:
        """The CLAUDE.md files in `root` or above it. If there is one, Claude Code reads no
        AGENTS.md by itself, here or in a subfolder."""
        names = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
        found = [folder / name for folder in (root, *root.parents) for name in names]
        return [one for one in found if one != self.user_instructions() and os.path.lexists(one)]

    def instruction_limit(self) -> int:
        """The size at which Claude Code warns of a long file. A model with a large context has
        more."""
        return 40_000

    def needs_import(self, root: Path) -> bool:
        own = (root / "CLAUDE.md", root / ".claude/CLAUDE.md")
        return any(path in self.hiding_files(root) for path in own)

    def obstacle(self, root: Path) -> Obstacle | None:
        own, *managed = self.settings_outside_repositories()
        for path in (*reversed(managed), root / _LOCAL, root / _SHARED, own):
            disabled = files.read_object(str(path)).get("disableAllHooks")
            if disabled:
                message = f"{path} sets disableAllHooks."
                return Obstacle(message, "Remove that setting.", is_fault=True)
            if disabled is False:
                break
        return None


CLAUDE = Claude()
