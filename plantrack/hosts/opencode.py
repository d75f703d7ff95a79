"""OpenCode, 1.x and 2.x."""

import re
from pathlib import Path

from plantrack.core.dialects import opencode as dialect
from plantrack.core.dialects.base import is_set
from plantrack.hosts import saved
from plantrack.hosts.base import Host, Loading, Obstacle, first_of, folder, read
from plantrack.hosts.hooks import Plugin

_SWITCHES = ("OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG", "OPENCODE_CONFIG_PROJECT_DISABLE")
_SWITCHED_OFF = re.compile(r'(?m)^(?!\s*//).*"-plantrack"')


class OpenCode(Host):
    """OpenCode. It has no `allowance`, since it runs any command unless told otherwise."""

    name = "opencode"
    title = "OpenCode"
    marks = (".opencode", "opencode.json", "opencode.jsonc")
    skill_dirs = (".agents/skills", ".claude/skills", ".opencode/skills")
    prompt_dirs = (".opencode/agents", ".opencode/commands")
    loading = Loading(first_of("AGENTS.md", "CLAUDE.md"), on_demand=True)  # CLAUDE.md in 1.x only
    hooks = Plugin("opencode", ".opencode/plugins/plantrack.js")
    after_init = "restart it. Commands are `/pt bug …`."

    def home(self) -> Path:
        return folder("XDG_CONFIG_HOME", ".config") / "opencode"

    def is_on_this_machine(self) -> bool:
        return super().is_on_this_machine() or Path(dialect.data_folder()).is_dir()

    def transcript_dirs(self) -> list[Path]:
        return [Path(dialect.database())]

    def user_instructions(self) -> Path:
        """The user's AGENTS.md for OpenCode, or ~/.claude/CLAUDE.md if only that exists. Version
        1.x falls back to the latter, and a new AGENTS.md would hide it."""
        own, borrowed = self.home() / "AGENTS.md", Path.home() / ".claude" / "CLAUDE.md"
        return borrowed if borrowed.is_file() and not own.exists() else own

    def saved_command(self, name: str, prompt: str) -> saved.Saved:
        return saved.template(f".opencode/commands/{name}.md", name, prompt)

    def obstacle(self, root: Path) -> Obstacle | None:
        for variable in filter(is_set, _SWITCHES):
            message = f"{variable} is set, so OpenCode loads no plugin of this project."
            return Obstacle(message, "Unset it.", is_fault=True)
        for place in (self.home(), root, root / ".opencode"):
            for settings in (place / "opencode.json", place / "opencode.jsonc"):
                if _SWITCHED_OFF.search(read(settings)):
                    message = f"{settings} switches PlanTrack's plugin off."
                    return Obstacle(message, "Remove that entry of `plugins`.", is_fault=True)
        return None


OPENCODE = OpenCode()
