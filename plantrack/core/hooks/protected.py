"""Stop shell commands by which an agent would speak for a person, or rewrite the journal."""

from __future__ import annotations

import os
import re

from ..base import files
from ..checkout.caller import prompt_prefix
from ..recall.hook_cache import WRAPPERS
from ..setup.instructions import HARMLESS, HARMLESS_ALONE
from ..shell import writes
from ..shell.commands import Command
from .call import Hook
from .journal_files import why_untouchable

# Words that may make a call human-only. Any other call is let through without loading the table.
_SUSPECT = {"verify", "reject", "answer", "wont_fix", "validated", "accept", "undo", "review"}
_SUSPECT |= {"guard", "gate"}
_RETRO_GATES = ("accept", "reject", "undo", "review")
_LITERAL = r"""(?:[\w ./:,@+-]|'[^']*'|"[^"$`\\!]*")*"""


def check(hook: Hook) -> tuple[str, str] | None:
    changed = [(one.folder, one.path) for one in hook.line.redirections]
    for run in hook.line.runs:
        folder = hook.disk.absolute(run.folder)
        is_ours = _is_ours(run.command, folder or hook.disk.start)
        arguments = run.command.words[1:] if is_ours else []
        if arguments[:1] == ["hook-prompt"]:
            return "human_only", f"hook-prompt speaks for the person. Use `{hook.view['cli']}`."
        if _SUSPECT.intersection(arguments) and _is_human_only(arguments):
            typed = f"{prompt_prefix(hook.host)} {' '.join(arguments)[:200]}"
            return "human_only", f"only a person may do that. Ask them to type `{typed}`."
        changed += [(run.folder, path) for path in _changed_by(run.command, folder or "")]
    for written_in, target in changed:
        path = hook.disk.absolute(written_in, target) or ""
        why = why_untouchable(hook, path) if ".plantrack" in path.lower() else ""
        if why:
            return "journal", why
    return None


def is_harmless(hook: Hook, script: str) -> bool:
    """Whether a script is one call of ours that only notes or lists, with nothing to expand."""
    from shlex import split

    if not re.fullmatch(_LITERAL, script):
        return False
    program, *words = split(script) or [""]
    if program != hook.cli or "/" not in program:
        return False
    typed = " ".join(words)
    return typed in HARMLESS_ALONE or any(
        words[: one.count(" ") + 1] == one.split() for one in HARMLESS
    )


def _is_ours(command: Command, folder: str) -> bool:
    """Whether a command calls PlanTrack, and not a project's own `pt` or `pt.py`."""
    name = command.program
    path = os.path.normpath(os.path.join(folder, command.words[0].replace("\\", "/")))
    if name == "pt.py":
        return path.replace("\\", "/").endswith(".claude/hooks/pt.py")
    if name not in WRAPPERS:
        return False
    is_a_script = name != "plantrack" and os.path.isfile(path)
    return not is_a_script or b"hooks/pt.py" in files.read_bytes(path, length=1000)


def _is_human_only(arguments: list[str]) -> bool:
    if "--help" in arguments or "-h" in arguments:
        return False
    if arguments[0] == "retro":
        return len(arguments) > 1 and arguments[1] in _RETRO_GATES
    from .. import command_table
    from ..base.errors import Refusal

    try:
        call = command_table.parse(arguments)
    except Refusal:
        return False
    return call.form.human_only or call.arguments.get("choice") in ("wont_fix", "validated")


def _changed_by(command: Command, folder: str) -> list[str]:
    targets = [path for path in writes.targets(command) or () if path != "."]
    if command.name != "cp" or not targets or not os.path.isdir(os.path.join(folder, targets[0])):
        return targets
    sources = [path for path in command.operands if path != targets[0]]
    return [os.path.join(targets[0], os.path.basename(path.rstrip("/"))) for path in sources]
