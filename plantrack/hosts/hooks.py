"""How PlanTrack's hooks are written for a host: in its settings, or as its plugin."""

import json
from dataclasses import dataclass
from pathlib import Path

from plantrack.core import dialects
from plantrack.core.base.files import Json
from plantrack.core.dialects.base import SCRIPT
from plantrack.core.setup.bundle import NOTICE

LAUNCHER = ".claude/hooks/pt.py"
_ALIAS = f"alias.plantrack=!. {SCRIPT}"
GIT_ARGUMENTS = ("-c", _ALIAS, "plantrack")  # followed by the hook's name and the host's
DESCRIPTION = "Write to PlanTrack's journal without disturbing the agent"


def mentions_ours(text: str) -> bool:
    """Whether a text names PlanTrack's launcher or hook script, of any version including 1.x."""
    return LAUNCHER in text or SCRIPT in text


@dataclass(frozen=True)
class Entry:
    event: str
    hook: str
    seconds: int = 30
    matcher: str = ""


@dataclass(frozen=True)
class Hooks:
    host: str  # the host whose settings hold these hooks
    file: str
    entries: tuple[Entry, ...]
    private_file: str = ""  # a file that the host reads too, and that is meant to stay out of git
    project_variable: str = ""  # the variable that names the folder where the host started
    when_changed: str = ""  # a note for the user when an update has changed the hooks
    extra_word: str = ""  # a last argument for the hook script
    timeout_units_per_second: int = 1
    named: bool = False  # hooks get a name, which the host shows in place of the command line
    is_flat: bool = False  # an event lists hooks and not groups of them, and the file has a version

    def command(self, hook: str) -> str:
        """The command line that runs a hook, in sh and PowerShell alike.

        It uses a git alias, because git runs one at the root from any subfolder, and with its own
        sh on Windows. It always exits 0, since 2 means "block" to every host.
        """
        # In PowerShell the variable expands to nothing, and 5.1 drops an empty argument. The final
        # `.` keeps the argument from being empty.
        name = self.project_variable
        start = f' -C "${{{name}:+${name}/}}."' if name else ""
        words = f"{hook} {self.host} {self.extra_word}".strip()
        return f"git{start} -c '{_ALIAS}' plantrack {words}; exit 0"

    def group(self, entry: Entry) -> Json:
        timeout = entry.seconds * self.timeout_units_per_second
        hook = {"type": "command", "command": self.command(entry.hook), "timeout": timeout}
        if self.named:
            hook = {"name": entry.hook.replace("hook", "plantrack"), **hook}
        matcher = {"matcher": entry.matcher} if entry.matcher else {}
        return {**matcher, **hook} if self.is_flat else {**matcher, "hooks": [hook]}


@dataclass(frozen=True)
class Plugin(Hooks):
    """The hooks of a host that has only plugins: a JavaScript file that forwards its events."""

    entries: tuple[Entry, ...] = (
        Entry("", "hook-context"),
        Entry("", "hook-subagent"),
        Entry("", "hook-prompt", 60),
        Entry("", "hook-guard"),
        Entry("", "hook-filelog"),
        Entry("", "hook-precompact", 60),
        Entry("", "hook-stop"),
        Entry("", "hook-end", 10),
    )

    def text(self) -> str:
        dialect = dialects.named(self.host)
        setup = {
            "host": self.host,
            "git": GIT_ARGUMENTS,
            "seconds": {entry.hook: entry.seconds for entry in self.entries},
            "tools": [*dialect.shell_tools, *dialect.read_tools, *dialect.edit_tools],
            "description": DESCRIPTION,
            "unsaved": "PlanTrack did not answer: `plantrack doctor` says why. Not saved:",
        }
        head = f"// {NOTICE} @generated\n/* eslint-disable */\n// @ts-nocheck\n"
        folder = Path(__file__).with_name("plugins")
        code = [(folder / f"{name}.js").read_text("utf-8") for name in ("relay", self.host)]
        return "\n".join([f"{head}const SETUP = {json.dumps(setup, indent=2)};\n", *code])
