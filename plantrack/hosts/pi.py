"""pi."""

import os
import re
from fnmatch import fnmatch
from pathlib import Path

from plantrack.core.base import files
from plantrack.core.base.files import Json
from plantrack.hosts import saved
from plantrack.hosts.base import Host, Loading, Obstacle, first_of, folder
from plantrack.hosts.hooks import Plugin

_PROJECT_SETTINGS = ".pi/settings.json"


class Pi(Host):
    """The pi agent. It has no `allowance`, since it never asks for permission."""

    name = "pi"
    title = "pi"
    marks = (".pi",)
    skill_dirs = (".agents/skills", ".pi/skills")
    prompt_dirs = (".pi/prompts",)
    overriding_file = "AGENTS.override.md"
    loading = Loading(first_of("AGENTS.override.md", "AGENTS.md", "CLAUDE.md"))
    hooks = Plugin("pi", ".pi/extensions/plantrack.js")
    after_init = "start it at the root, and trust the project (`/trust`). Commands are `/pt bug …`."

    def home(self) -> Path:
        return folder("PI_CODING_AGENT_DIR", ".pi/agent")

    def _settings(self) -> Json:
        return files.read_object(str(self.home() / "settings.json"))

    def transcript_dirs(self) -> list[Path]:
        """The usual sessions folder, and the one that the user moved it to. A relative `sessionDir`
        lies in each project, so the user must list it in `[transcripts] folders`."""
        chosen = Path(str(self._settings().get("sessionDir") or "")).expanduser()
        usual = self.home() / "sessions"
        moved = folder(
            "PI_CODING_AGENT_SESSION_DIR", str(chosen if chosen.is_absolute() else usual)
        )
        return list(dict.fromkeys([usual, moved]))

    def saved_command(self, name: str, prompt: str) -> saved.Saved:
        return saved.template(f".pi/prompts/{name}.md", name, prompt)

    def obstacle(self, root: Path) -> Obstacle | None:
        if not self._trusts(root):
            return self.untrusted()
        if self._is_switched_off(root):
            message = f"{_PROJECT_SETTINGS} switches PlanTrack's extension off."
            return Obstacle(message, "Switch it on with `pi config`.")
        started = self._last_started_in(root)
        if started != root:
            where = started.relative_to(root).as_posix()
            message = f"pi was last started in {where}, where it loads no hooks."
            return Obstacle(message, "Start it at the repository's root.")
        return None

    def _trusts(self, root: Path) -> bool:
        """Whether pi trusts `root`, by its decision on the closest folder or else by its
        default."""
        decisions = files.read_object(str(self.home() / "trust.json"))
        found = [decisions.get(str(one)) for one in (root, *root.parents)]
        by_default = self._settings().get("defaultProjectTrust") == "always"
        return next((one for one in found if isinstance(one, bool)), by_default)

    def _is_switched_off(self, root: Path) -> bool:
        """Whether the project's settings turn our extension off. `-path` and `!pattern` do, and
        `+path` overrides a pattern."""
        listed = files.read_object(str(root / _PROJECT_SETTINGS)).get("extensions")
        names = (self.hooks.file.removeprefix(".pi/"), os.path.basename(self.hooks.file))
        signs = {
            entry[:1]
            for entry in map(str, listed if isinstance(listed, list) else ())
            if any(fnmatch(name, entry[1:].removeprefix("./")) for name in names)
        }
        return "-" in signs or ("!" in signs and "+" not in signs)

    def _last_started_in(self, root: Path) -> Path:
        """The folder of the latest session in this repository, or the root if it has had none."""
        start = "--" + re.sub(r"[/\\:]", "-", str(root).removeprefix("/"))
        folders = (one for one in self.home().glob("sessions/*") if one.name.startswith(start))
        sessions = [file for one in folders for file in one.glob("*.jsonl")]
        for file in sorted(sessions, key=lambda file: file.name, reverse=True):
            header = files.parse_object(files.read_bytes(str(file), 0, 4096).partition(b"\n")[0])
            folder = Path(str((header or {}).get("cwd")))
            # A worktree below the root has the extension too.
            if folder.is_relative_to(root) and folder.is_dir():
                return root if (folder / self.hooks.file).exists() else folder
        return root


PI = Pi()
