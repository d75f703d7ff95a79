"""Shell commands by which an agent would speak for a person, or rewrite the journal."""

from __future__ import annotations

import os
import re

from .. import shell
from ..caller import prompt_prefix
from ..hot import WRAPPERS
from .guard import why_untouchable
from .wire import Hook

# Words that may make a call human-only. Any other call is let through without loading the table.
_SUSPECT = {"verify", "reject", "answer", "wont_fix", "validated", "accept", "undo", "review"}
_RETRO_GATES = ("accept", "reject", "undo", "review")
_CHANGERS = ("rm", "mv", "tee", "truncate", "shred", "unlink")
_REDIRECT = r""">\|?\s*["']?([^\s"';&|<>]*\.plantrack/[^\s"';&|<>]*)"""


def check(hook: Hook, script: str) -> tuple[str, str] | None:
    found = shell.commands(script)
    for words in found:
        arguments = _our_arguments(words)
        if arguments[:1] == ["hook-prompt"]:
            return "human_only", f"hook-prompt speaks for the person. Use `{hook.hot['cli']}`."
        if _SUSPECT.intersection(arguments) and _is_human_only(arguments):
            typed = f"{prompt_prefix(hook.host)} {' '.join(arguments)[:200]}"
            return "human_only", f"only a person may do that. Ask them to type `{typed}`."
        if shell.program(words[0]) == "git" and (spare := _sparing_option(hook, script, words)):
            return "journal", f"that would delete notes that no commit holds. Add `{spare}`."
    if ".plantrack" in script:
        targets = [path for words in found for path in _changed_by(words)] + _redirected(
            script, found
        )
        for path in _in_this_clone(hook, targets):
            why = why_untouchable(hook, path)
            if why:
                return "journal", why
    return None


def _sparing_option(hook: Hook, script: str, words: list[str]) -> str:
    """What a `git clean` lacks to spare this clone's log, which git ignores. Mostly nothing."""
    if words[1:2] != ["clean"] or ".plantrack" in " ".join(words):
        return ""
    flags = "".join(word[1:] for word in words if re.fullmatch(r"-[a-zA-Z]+", word))
    if not {"x", "X"} & set(flags) or "n" in flags or "--dry-run" in words:
        return ""
    pairs = zip(words[1:], words[2:])
    paths = [one for before, one in pairs if one[:1] != "-" and before not in ("-e", "--exclude")]
    folder = hook.tool_folder
    for earlier in shell.commands(script):
        if earlier == words:
            break
        folder = os.path.join(folder, earlier[-1]) if earlier[0] == "cd" else folder
    reached = {os.path.realpath(os.path.join(folder, path)) for path in paths or ["."]}
    from .. import share

    if hook.repo.main not in reached or not share.unshared(hook.repo):
        return ""
    return "-e .plantrack" if "x" in flags else "-e '!/.plantrack/' -e '!/.plantrack/**'"


def _in_this_clone(hook: Hook, paths: list[str]) -> list[str]:
    """A scratch repository's journal is the agent's own business."""
    known = [os.path.join(hook.tool_folder, path) for path in paths if path[:1] not in "$~"]
    roots = (hook.repo.root + os.sep, (hook.repo.main or hook.repo.root) + os.sep)
    return [path for path in map(os.path.realpath, known) if path.startswith(roots)]


def _our_arguments(words: list[str]) -> list[str]:
    """What follows the program's name when a command is PlanTrack's, however it is started."""
    launchers = ("python", "py", "uv", "uvx", "pipx", "poetry", "sh", "bash")
    indirect = re.sub(r"[\d.]+$", "", shell.program(words[0])) in launchers
    for at, word in enumerate(words[:6] if indirect else words[:1]):
        if shell.program(word) in (*WRAPPERS, "pt.py"):
            return words[at + 1 :]
    return []


def _is_human_only(arguments: list[str]) -> bool:
    if "--help" in arguments or "-h" in arguments:
        return False
    if arguments[0] == "retro":
        return len(arguments) > 1 and arguments[1] in _RETRO_GATES
    from .. import runner
    from ..table import Refusal

    try:
        call = runner.parse(arguments)
    except Refusal:
        return False
    return call.form.human_only or call.arguments.get("choice") in ("wont_fix", "validated")


def _changed_by(words: list[str]) -> list[str]:
    name = shell.program(words[0])
    in_place = name in ("sed", "perl") and any(re.match(r"-\w*i|--in-place", one) for one in words)
    if name in _CHANGERS or in_place or words[:2] == ["git", "rm"]:
        return [] if "--cached" in words else words[1:]
    return words[-1:] if name == "cp" else []


def _redirected(script: str, found: list[list[str]]) -> list[str]:
    """Redirections are no words of a command, so an arrow within a word is only text."""
    quoted = [word for words in found for word in words if ">" in word]
    lines = script.partition("<<")[0] + script.partition("<<")[2].partition("\n")[0]
    targets: list[str] = re.findall(_REDIRECT, lines)
    return [path for path in targets if not any(path in word for word in quoted)]
