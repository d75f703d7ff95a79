"""Shell commands by which an agent would speak for a person, or rewrite the journal."""

from __future__ import annotations

import os
import re

from ..base import files, shell_words
from ..checkout.caller import prompt_prefix
from ..recall.hook_cache import WRAPPERS
from ..setup.instructions import HARMLESS, HARMLESS_ALONE
from .call import Hook
from .journal_files import why_untouchable

# Words that may make a call human-only. Any other call is let through without loading the table.
_SUSPECT = {"verify", "reject", "answer", "wont_fix", "validated", "accept", "undo", "review"}
_SUSPECT |= {"guard", "gate"}
_RETRO_GATES = ("accept", "reject", "undo", "review")
_LITERAL = r"""(?:[\w ./:,@+-]|'[^']*'|"[^"$`\\!]*")*"""
_CHANGERS = ("rm", "mv", "tee", "truncate", "shred", "unlink")


def check(hook: Hook, script: str) -> tuple[str, str] | None:
    for call in shell_words.calls(script):
        folder = os.path.join(hook.tool_folder, os.path.expanduser(call.folder))
        arguments = _our_arguments(call.words, folder)
        if arguments[:1] == ["hook-prompt"]:
            return "human_only", f"hook-prompt speaks for the person. Use `{hook.hot['cli']}`."
        if _SUSPECT.intersection(arguments) and _is_human_only(arguments):
            typed = f"{prompt_prefix(hook.host)} {' '.join(arguments)[:200]}"
            return "human_only", f"only a person may do that. Ask them to type `{typed}`."
        for target in [*_changed_by(call.words, folder), *call.written]:
            path = os.path.join(folder, os.path.expanduser(target))
            why = why_untouchable(hook, path) if ".plantrack" in path and "$" not in path else ""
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


def _our_arguments(words: list[str], folder: str) -> list[str]:
    """What follows the program's name when a command is PlanTrack's, however it is started."""
    launchers = ("python", "py", "uv", "uvx", "pipx", "poetry", "sh", "bash")
    indirect = bool(words) and shell_words.program(words[0]).rstrip("0123456789.") in launchers
    for at, word in enumerate(words[:6] if indirect else words[:1]):
        if _is_ours(word, folder):
            return words[at + 1 :]
    return []


def _is_ours(word: str, folder: str) -> bool:
    """A project may have a `pt` or a `pt.py` of its own."""
    name, path = shell_words.program(word), os.path.normpath(os.path.join(folder, word))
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


def _changed_by(words: list[str], folder: str) -> list[str]:
    name = shell_words.program(words[0]) if words else ""
    operands = [word for word in words[1:] if not word.startswith("-")]
    in_place = name in ("sed", "perl") and any(re.match(r"-\w*i|--in-place", one) for one in words)
    if name in _CHANGERS or in_place or words[:2] == ["git", "rm"]:
        return [] if "--cached" in words else operands
    if name != "cp" or not operands:
        return []
    names_it_first = any(re.fullmatch(r"-[a-z]*t|--target-directory", word) for word in words)
    joined = [word.partition("=")[2] for word in words if word.startswith("--target-directory=")]
    target = joined[0] if joined else operands.pop(0 if names_it_first else -1)
    if not os.path.isdir(os.path.join(folder, target)):
        return [target]
    return [os.path.join(target, os.path.basename(one.rstrip("/"))) for one in operands]
