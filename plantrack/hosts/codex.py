"""Codex CLI."""

import hashlib
import json
import re
import tomllib
from pathlib import Path

from plantrack.core.base import files
from plantrack.core.base.files import Json
from plantrack.core.checkout.repo import Repo
from plantrack.core.dialects.base import field
from plantrack.hosts import saved
from plantrack.hosts.base import Allowance, Host, Loading, Obstacle, first_of, folder, read
from plantrack.hosts.hooks import Entry, Hooks


class Codex(Host):
    name = "codex"
    title = "Codex"
    instruction_globs = ("AGENTS.md", "AGENTS.override.md")
    skill_dirs = (".agents/skills", ".codex/skills")
    overriding_file = "AGENTS.override.md"
    # Codex reads no folder below the one that it starts in, and may list a skill by name alone.
    loading = Loading(first_of("AGENTS.override.md", "AGENTS.md"), cuts_at_limit=True)
    # Codex stops trusting a hook whose command, matcher or timeout changes: change them rarely.
    hooks = Hooks(
        "codex",
        ".codex/hooks.json",
        (
            Entry("SessionStart", "hook-context"),
            Entry("SubagentStart", "hook-subagent"),
            Entry("UserPromptSubmit", "hook-prompt", 60),
            Entry("PreToolUse", "hook-guard", matcher="Bash|apply_patch|Edit|Write"),
            Entry("PostToolUse", "hook-filelog", matcher="Bash|apply_patch|Edit|Write"),
            Entry("PreCompact", "hook-precompact", 60),
            Entry("Stop", "hook-stop"),
            Entry("SessionEnd", "hook-end", 3),
        ),
        when_changed="Codex will ask each of you to trust the changed hooks again (`/hooks`), "
        "and skips them until then.",
    )
    after_init = "trust the project, then each hook (`/hooks`). Commands are `pt bug …`."

    def home(self) -> Path:
        return folder("CODEX_HOME", ".codex")

    def transcript_dirs(self) -> list[Path]:
        return [self.home() / "sessions", self.home() / "archived_sessions"]

    def memory_files(self, root: Path) -> list[Path]:
        return sorted(self.home().glob("AGENTS.override.md"))

    def allowance(self, words: list[str], exact: bool, private: bool) -> Allowance | None:
        if exact:
            return None  # Codex's rules match prefixes only.
        return Allowance(
            file=".codex/rules/plantrack.rules",
            entry=f'prefix_rule(pattern={json.dumps(words)}, decision="allow")',
            grants=f"{self.title} runs `{' '.join(words)}`, with any arguments, without asking and "
            "OUTSIDE its sandbox: with the network and all of your files.",
        )

    def saved_command(self, name: str, prompt: str) -> saved.Saved:
        body = prompt.replace("$ARGUMENTS", "(what the user typed after this skill's name)")
        return saved.Saved(f".agents/skills/{name}/SKILL.md", saved.skill(name, body), f"${name}")

    def already_allows(self, root: Path, words: list[str]) -> bool:
        for path in [*root.glob(".codex/rules/*.rules"), *self.home().glob("rules/*.rules")]:
            for pattern in re.findall(r'pattern\s*=\s*\[([^\]]*)\][^)]*"allow"', read(path)):
                prefix = re.findall(r'"([^"]*)"', pattern)
                if prefix and words[: len(prefix)] == prefix:
                    return True
        return False

    def _settings(self) -> Json:
        try:
            return tomllib.loads(read(self.home() / "config.toml"))
        except ValueError:
            return {}

    def instruction_limit(self) -> int:
        """How many bytes of AGENTS.md Codex reads."""
        chosen = self._settings().get("project_doc_max_bytes")
        return chosen if isinstance(chosen, int) else 32 * 1024

    def obstacle(self, root: Path) -> Obstacle | None:
        # In a worktree, Codex takes the hooks and their trust from the main checkout.
        path, settings = Path(Repo(str(root)).main or root, self.hooks.file), self._settings()
        declared, skipped = files.read_object(str(path)), []
        for entry in self.hooks.entries:
            groups, group = field(declared, "hooks", entry.event), self.hooks.group(entry)
            if not isinstance(groups, list) or group not in groups:
                message = f"Codex runs the hooks of the main checkout, and {path} lacks today's."
                return Obstacle(message, "Run `plantrack init` there.")
            event = re.sub(r"(?<!^)(?=[A-Z])", "_", entry.event).lower()
            state = field(settings, "hooks", "state", f"{path}:{event}:{groups.index(group)}:0")
            is_trusted = field(state, "trusted_hash") == _hash(event, group)
            if not is_trusted or field(state, "enabled") is False:
                skipped.append(entry.event)
        if not skipped:
            return None
        which = "these hooks" if len(skipped) == len(self.hooks.entries) else ", ".join(skipped)
        message = (
            f"Codex has not been told to trust {which} as written now, and skips them in silence."
        )
        return Obstacle(message, f"In Codex, {self.after_init}")


def _hash(event: str, group: Json) -> str:
    """The hash that Codex stores in config.toml when a person trusts this group's hook."""
    identity = {**group, "event_name": event, "hooks": [{**group["hooks"][0], "async": False}]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"))
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


CODEX = Codex()
