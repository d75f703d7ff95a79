"""`!bug …` in a host's terminal, where a leading `!` hands the line to the shell.

The shell cannot tell a person from an agent, but the transcript can, so the next hook files the
command from there. In Claude Code, an alias also turns the rest of the line into a comment, so
that nothing in it runs. The other hosts have no way to set one.

On a busy disk, Claude Code runs a hook before its transcript is written. So the alias keeps a
tally, and a hook that finds one waits for those lines. No other turn is delayed.
"""

from __future__ import annotations

import os
import re
import time

from ..base import files
from .call import Hook

# The table's prompt commands. They are repeated here, and a test keeps the two equal, because
# loading the table would double the time of the start hook.
NAMES = (
    "amend answer btw bug check checkpoint close decide etat file focus guide inbox note park "
    "piege pin pitfall pt question reject retract session state status step testcheck unpin "
    "verify wrap"
)
MARK = "PlanTrack takes this line"
_WAIT_SECONDS = 6.0  # Claude Code is told to wait 10 seconds for a session's last hook.
_POLL_SECONDS = 0.05
_LATE = "[PlanTrack] If you typed a `!` command, it is saved once it reaches the transcript."

# The agent's shell loads this too, and agents write helpers named `check` or `step`. So a name
# gets its alias only when the line about to be run starts with it, and never hides a program.
_SCRIPT = f"""\
# PlanTrack: keep the shell from running the text of `!bug …`.
_plantrack_line() {{
  set +C; {{ echo >> "$_plantrack_tally"; }} 2>/dev/null || :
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


def prepare(hook: Hook, env_file: str) -> None:
    quoted = _tally(hook).replace("'", "'\\''")
    script = os.fsencode(f"_plantrack_tally='{quoted}'\n{_SCRIPT}")
    if script not in files.read_bytes(env_file):
        files.append_lines(env_file, [script])


def _tally(hook: Hook) -> str:
    """The path of the tally: a file that grows by one byte each time an alias runs."""
    return hook.repo.in_local("sessions", f"{hook.claim.name}.typed")


def _unread(hook: Hook) -> bytes:
    """The transcript's unread bytes, after waiting for the `!` lines that the tally has counted."""
    due = files.size(_tally(hook))
    if not due:
        return hook.unread_transcript("shell")
    fresh, end = b"", time.monotonic() + _WAIT_SECONDS
    while True:
        fresh += (more := hook.unread_transcript("shell", whole=True))
        due -= hook.dialect.shell_outputs(MARK, more)
        if due <= 0 or time.monotonic() > end:
            break
        time.sleep(_POLL_SECONDS)
    files.remove(_tally(hook))
    hook.tell(_LATE if due > 0 else "")
    return fresh


def file_commands(hook: Hook) -> None:
    """Run, once each, the commands that the person typed in shell mode since the last look."""
    fresh = _unread(hook)
    since = hook.claim.data.get("started", "")
    typed = [
        (key, text.strip())
        for key, when, text, output in hook.dialect.shell_lines(fresh)
        # A resumed session repeats the lines of its past.
        if (when or since) >= since and _is_ours(text.strip(), output)
    ]
    if typed:
        from hashlib import sha256

        from . import prompt_commands as commands

        hook.finish()
        for key, text in typed:
            # The uid comes from the line, so that it is saved once even if it is read twice.
            hook.tell(commands.run(hook, "!", text, sha256(key.encode()).hexdigest()[:16]) or "")


def _is_ours(text: str, output: str | None) -> bool:
    """Whether a line typed in shell mode is a PlanTrack command, rather than a call of a program or
    a shell function with the same name."""
    name = text.split()[0] if text else ""
    if name not in NAMES.split() or MARK in (output or ""):
        return name in NAMES.split()
    from shutil import which

    # `file` is also a program, but these arguments are not file names.
    if re.fullmatch(r"file n\d+(-\w+)? (bug|decision|pitfall|piege|task)", text):
        return True
    # With no alias, the shell complains: of the name, or of an apostrophe in the text.
    complaints = ("not found", "unexpected", "unmatched", "parse error")
    return which(name) is None and (output is None or any(one in output for one in complaints))
