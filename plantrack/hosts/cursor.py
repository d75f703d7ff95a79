"""Cursor, the editor and its command line. From its documentation: no test runs it."""

import shutil
from pathlib import Path

from plantrack.core.base import files
from plantrack.core.dialects.cursor import DIALECT
from plantrack.hosts import saved
from plantrack.hosts.base import Host, Loading, Obstacle
from plantrack.hosts.claude import CLAUDE
from plantrack.hosts.hooks import Entry, Hooks

_TOOLS = "^(Shell|Read|Write|Delete)$"
_EVENTS = """
    sessionStart sessionEnd preToolUse postToolUse postToolUseFailure subagentStart subagentStop
    beforeShellExecution afterShellExecution beforeMCPExecution afterMCPExecution beforeReadFile
    afterFileEdit beforeSubmitPrompt preCompact stop afterAgentResponse afterAgentThought
    beforeTabFileRead afterTabFileEdit workspaceOpen
"""


class Cursor(Host):
    name = "cursor"
    title = "Cursor"
    marks = (".cursor", ".cursorrules")
    instruction_globs = ("AGENTS.md", ".cursor/rules/**/*.mdc")
    skill_dirs = (".agents/skills", ".claude/skills", ".cursor/skills")
    prompt_dirs = (".cursor/agents", ".cursor/commands")
    loading = Loading(lambda root: ("AGENTS.md", "CLAUDE.md"), on_demand=True)
    hooks = Hooks(
        "cursor",
        DIALECT.own_hooks_file,
        (
            Entry("sessionStart", "hook-context"),
            Entry("beforeSubmitPrompt", "hook-prompt", 60),
            Entry("preToolUse", "hook-guard", matcher="^(Shell|Write|Delete)$"),
            Entry("postToolUse", "hook-filelog", matcher=_TOOLS),
            Entry("postToolUseFailure", "hook-filelog", matcher=_TOOLS),
            Entry("preCompact", "hook-precompact", 60),
            Entry("stop", "hook-stop"),
            Entry("sessionEnd", "hook-end", 10),
        ),
        is_flat=True,
    )
    after_init = "open the repository's root, and trust the workspace. Commands are `/pt bug …`."

    def home(self) -> Path:
        return Path.home() / ".cursor"

    def is_on_this_machine(self) -> bool:
        return super().is_on_this_machine() or shutil.which("cursor-agent") is not None

    def transcript_dirs(self) -> list[Path]:
        projects = self.home() / "projects"
        return sorted(projects.glob("*/agent-transcripts")) or [projects]

    def user_instructions(self) -> None:
        """None: Cursor keeps a person's own rules in its settings, and in no file."""

    def saved_command(self, name: str, prompt: str) -> saved.Saved:
        return CLAUDE.saved_command(name, prompt)

    def obstacle(self, root: Path) -> Obstacle | None:
        name = self.hooks.file
        settings = files.read_object(str(root / name))
        if not isinstance(settings.get("version"), int):
            message = f"{name} has no `version`, so Cursor ignores it."
            return Obstacle(message, 'Add "version": 1.', is_fault=True)
        unknown = sorted(set(settings.get("hooks", ())) - set(_EVENTS.split()))
        if unknown:
            message = f"Cursor's CLI ignores all of {name} if it does not know `{unknown[0]}`."
            return Obstacle(message, "Check that event's name, or remove it.")
        return None


CURSOR = Cursor()
