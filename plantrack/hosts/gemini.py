"""Gemini CLI."""

import json
import sys
from pathlib import Path

from plantrack.core.base import files
from plantrack.core.dialects.base import field
from plantrack.hosts import saved
from plantrack.hosts.base import Host, Loading, Obstacle, folder, read
from plantrack.hosts.hooks import Entry, Hooks

_TOOLS = "run_shell_command|replace|write_file"


def _instruction_names(root: Path) -> tuple[str, ...]:
    for settings in (root / ".gemini/settings.json", GEMINI.home() / "settings.json"):
        if chosen := field(files.read_object(str(settings)), "context", "fileName"):
            return tuple(map(str, chosen)) if isinstance(chosen, list) else (str(chosen),)
    return ("GEMINI.md",)


def _covers(path: str, rule: str, root: Path) -> bool:
    """Whether the entry `path: rule` of trustedFolders.json applies to `root`. On macOS and
    Windows, Gemini CLI stores the path in lower case."""
    fold = str.lower if sys.platform in ("darwin", "win32") else str
    trusted = Path(path, ".." if rule == "TRUST_PARENT" else "").resolve()
    return Path(fold(str(root))).is_relative_to(fold(str(trusted)))


class Gemini(Host):
    """Gemini CLI. It has no `allowance`: `tools.allowed` denies every command that it does not
    list, project policies are not loaded, and a user policy would hold in every repository."""

    name = "gemini"
    title = "Gemini CLI"
    import_file = "GEMINI.md"
    instruction_globs = ("GEMINI.md",)
    skill_dirs = (".agents/skills", ".gemini/skills")
    prompt_dirs = (".gemini/agents",)
    loading = Loading(_instruction_names, follows_imports=True, on_demand=True)
    hooks = Hooks(
        "gemini",
        ".gemini/settings.json",
        (
            Entry("SessionStart", "hook-context"),
            Entry("BeforeAgent", "hook-prompt", 60),
            Entry("BeforeTool", "hook-guard", matcher=f"^({_TOOLS})$"),
            Entry("AfterTool", "hook-filelog", matcher=f"^({_TOOLS}|read_file)$"),
            # `auto` fires before every request, whether or not anything is compressed.
            Entry("PreCompress", "hook-precompact", 60, matcher="manual"),
            Entry("AfterAgent", "hook-stop"),
            Entry("SessionEnd", "hook-end", 10),
        ),
        timeout_units_per_second=1000,
        named=True,
        when_changed="Gemini CLI will warn once about the changed hooks, then run them.",
    )
    after_init = "trust the folder, and start it at the root. Commands are `/pt bug …`."

    def home(self) -> Path:
        return folder("GEMINI_CLI_HOME", "") / ".gemini"

    def transcript_dirs(self) -> list[Path]:
        return [self.home() / "tmp"]

    def user_instructions(self) -> Path:
        return self.home() / "GEMINI.md"

    def saved_command(self, name: str, prompt: str) -> saved.Saved:
        body = saved.with_command_name(prompt, name).replace("$ARGUMENTS", "{{args}}")
        fields = {"description": saved.description(prompt), "prompt": body}
        lines = [
            f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items()
        ]
        text = "\n".join([f"# {saved.SAVED}", *lines, ""])
        return saved.Saved(f".gemini/commands/{name}.toml", text, f"/{name}")

    def needs_import(self, root: Path) -> bool:
        return True

    def obstacle(self, root: Path) -> Obstacle | None:
        try:
            rules = dict(json.loads(read(self.home() / "trustedFolders.json")))
        except (ValueError, TypeError):
            rules = {}
        # Of the rules that cover the folder, the longest decides.
        covering = [path for path, rule in rules.items() if _covers(path, rule, root)]
        rule = rules[max(covering, key=len)] if covering else None
        if rule in ("TRUST_FOLDER", "TRUST_PARENT"):
            return None
        if rule == "DO_NOT_TRUST":
            message = "Gemini CLI was told not to trust this folder, and loads no hooks."
            return Obstacle(message, f"In {self.title}, change that with `/permissions`.")
        return self.untrusted()


GEMINI = Gemini()
