"""How PlanTrack's hooks are written in a host's settings."""

from dataclasses import dataclass

from plantrack.core.base.files import Json

LAUNCHER = ".claude/hooks/pt.py"
SCRIPT = ".claude/hooks/pt.sh"  # finds a Python for the launcher


def mentions_ours(text: str) -> bool:
    """Of any version, PlanTrack 1.x included."""
    return LAUNCHER in text or SCRIPT in text


@dataclass(frozen=True)
class Entry:
    event: str
    hook: str
    seconds: int = 30
    matcher: str = ""


@dataclass(frozen=True)
class Hooks:
    host: str  # whose settings hold them
    file: str
    entries: tuple[Entry, ...]
    private_file: str = ""  # a file that the host reads too, and that is meant to stay out of git
    project_variable: str = ""  # names the folder in which the host was started
    when_changed: str = ""  # what the host does about hooks that an update has changed
    extra_word: str = ""  # for the script
    per_second: int = 1
    named: bool = False  # it shows a running hook's name, or else its whole command line

    def command(self, hook: str) -> str:
        """One line for sh and PowerShell alike. Git runs an alias at the root, from any subfolder,
        and with its own sh on Windows. It exits 0, since 2 means "block" to every host."""
        start = f' -C "${self.project_variable}"' if self.project_variable else ""
        words = f"{hook} {self.host} {self.extra_word}".strip()
        return f"git{start} -c 'alias.plantrack=!. {SCRIPT}' plantrack {words}; exit 0"

    def group(self, entry: Entry) -> Json:
        timeout = entry.seconds * self.per_second
        hook = {"type": "command", "command": self.command(entry.hook), "timeout": timeout}
        if self.named:
            hook = {"name": entry.hook.replace("hook", "plantrack"), **hook}
        return {**({"matcher": entry.matcher} if entry.matcher else {}), "hooks": [hook]}
