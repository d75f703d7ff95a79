"""How PlanTrack's hooks are written in a host's settings."""

from dataclasses import dataclass

from plantrack.core.base.files import Json

LAUNCHER = ".claude/hooks/pt.py"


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
