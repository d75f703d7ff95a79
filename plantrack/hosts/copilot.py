"""GitHub Copilot CLI."""

import json
import re
from pathlib import Path

from plantrack.core.dialects import copilot as dialect
from plantrack.hosts import saved
from plantrack.hosts.base import Host, Loading, Obstacle, read
from plantrack.hosts.claude import CLAUDE


class Copilot(Host):
    """Copilot CLI. It has no `allowance`, since it keeps approvals only in the user's folder."""

    name = "copilot"
    title = "Copilot CLI"
    instruction_globs = (
        "AGENTS.md",
        ".github/copilot-instructions.md",
        ".github/instructions/**/*.instructions.md",
    )
    skill_dirs = (".claude/skills", ".agents/skills", ".github/skills")
    prompt_dirs = (".github/agents",)
    command_file = CLAUDE.command_file
    loading = Loading(
        lambda root: ("AGENTS.md", "CLAUDE.md", "GEMINI.md"),
        borrowed_globs=(".claude/rules/**/*.md",),
        follows_imports=True,
        on_demand=True,
    )
    # Copilot always runs Claude Code's hooks, so with a set of its own each would run twice.
    hooks = CLAUDE.hooks
    after_init = "trust the folder. Commands are `/pt bug …`."

    def home(self) -> Path:
        return Path(dialect.home())

    def transcript_dirs(self) -> list[Path]:
        return [self.home() / "session-state"]

    def user_instructions(self) -> Path:
        return self.home() / "copilot-instructions.md"

    def saved_command(self, name: str, prompt: str) -> saved.Saved:
        return CLAUDE.saved_command(name, prompt)

    def obstacle(self, root: Path) -> Obstacle | None:
        # Copilot starts this file with `//` comments.
        text = re.sub(r"(?m)^//.*", "", read(self.home() / "config.json"))
        try:
            if any(map(root.is_relative_to, json.loads(text)["trustedFolders"])):
                return None
        except (ValueError, KeyError, TypeError):
            pass
        return self.untrusted()


COPILOT = Copilot()
