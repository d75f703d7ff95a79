"""`!bug …` in Claude Code's terminal, where a leading `!` hands the line to the shell.

An alias turns the rest of the line into a comment, so that nothing in it runs. The shell cannot
tell a person from an agent, but the transcript can: only a person makes a `<bash-input>` line.
So the next hook files the command from there.
"""

from __future__ import annotations

from .. import files
from . import recall
from .wire import Hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    Line = tuple[str, str, str, str | None]  # its id, its time, what was typed, and the output

# The table's prompt commands. They are repeated here, and a test keeps the two equal, because
# loading the table would double the time of the start hook.
NAMES = (
    "amend answer btw bug check checkpoint close decide etat file focus guide inbox note park "
    "piege pitfall pt question reject retract session state status step testcheck verify wrap"
)
MARK = "PlanTrack takes this line"
_OPENING, _CLOSING = "<bash-input>", "</bash-input>"
_SIGNS = {"claude": b"<bash-input>", "codex": b'"user_shell"'}

# The agent's shell loads this too, and agents write helpers named `check` or `step`. So a name
# gets its alias only when the line about to be run starts with it, and never hides a program.
_SCRIPT = f"""\
# PlanTrack: keep the shell from running the text of `!bug …`.
_plantrack_line() {{
  echo '{MARK} from the person when the turn ends: there is nothing to do about it.'
  echo '(If you are the agent and ran it yourself, nothing was saved: use the PlanTrack CLI.)'
  exit 0
}}
_plantrack_aliases() {{
  local line="${{BASH_EXECUTION_STRING-}}${{ZSH_EXECUTION_STRING-}}" run=eval name
  for name in {NAMES}; do
    case $line in
      *"$run "[\\'\\"]"$name ()"*) continue ;;
      *"$run "[\\'\\"]"$name"[\\ \\'\\"]*) ;;
      *"$run "[\\'\\"]*|*"$name()"*|*"$name ()"*) continue ;;
    esac
    command -v "$name" >/dev/null 2>&1 && continue
    [ -z "${{BASH_VERSION-}}" ] || shopt -s expand_aliases
    alias "$name=_plantrack_line #"
  done
}}
_plantrack_aliases
"""


def prepare(env_file: str) -> None:
    if MARK not in files.read_text(env_file):
        files.append_lines(env_file, [_SCRIPT.encode()])


def file_commands(hook: Hook) -> None:
    """Run, once each, the commands that the person typed in shell mode since the last look."""
    if hook.host not in _SIGNS or not hook.transcript:
        return
    fresh, typed = recall.unread_transcript(hook), []
    if _SIGNS[hook.host] in fresh:
        lines = _in_claude(fresh) if hook.host == "claude" else _in_codex(fresh)
        since = hook.claim.data.get("started", "")
        # A resumed session repeats the lines of its past.
        recent = [line for line in lines if (line[1] or since) >= since]
        typed = [(key, text) for key, _, text, output in recent if _is_ours(text, output)]
    if typed:
        from hashlib import sha256

        from . import typed as commands

        hook.finish()
        for key, text in typed:
            # The uid comes from the line, so that it is saved once even if it is read twice.
            hook.tell(commands.run(hook, "!", text, sha256(key.encode()).hexdigest()[:16]) or "")


def _in_claude(fresh: bytes) -> list[Line]:
    records = [files.parse_object(raw) for raw in fresh.split(b"\n") if b"<bash-" in raw]
    said = [(record, _user_text(record)) for record in records if record and _user_text(record)]
    return [
        (
            str(record.get("uuid") or record),
            str(record.get("timestamp", "")),
            line.removeprefix(_OPENING).rpartition(_CLOSING)[0].strip(),
            after if after.startswith("<bash-stdout>") else None,
        )
        for (record, line), (_, after) in zip(said, [*said[1:], ({}, "")])
        if line.startswith(_OPENING)
    ]


def _in_codex(fresh: bytes) -> list[Line]:
    """Codex has no way to set an alias: its shell has run the line, but the note is not lost."""
    found: list[Line] = []
    for raw in fresh.split(b"\n"):
        record = (files.parse_object(raw) if _SIGNS["codex"] in raw else None) or {}
        item = record.get("payload", {}).get("item", {})
        if item.get("source") == "user_shell" and item.get("command"):
            when, output = str(record.get("timestamp", "")), str(item.get("aggregated_output"))
            found.append((str(item.get("id")), when, str(item["command"][-1]).strip(), output))
    return found


def _user_text(record: dict[str, object]) -> str:
    message = record.get("message")
    if record.get("type") != "user" or record.get("isSidechain") or not isinstance(message, dict):
        return ""
    content = message.get("content")
    return content if isinstance(content, str) else ""


def _is_ours(text: str, output: str | None) -> bool:
    """Whether the line is a command of ours, and was no call of a program or a user's function."""
    name = text.split()[0] if text else ""
    if name not in NAMES.split() or MARK in (output or ""):
        return name in NAMES.split()
    from shutil import which

    # With no alias, the shell complains: of the name, or of an apostrophe in the text.
    complaints = ("not found", "unexpected", "unmatched", "parse error")
    return which(name) is None and (output is None or any(one in output for one in complaints))
