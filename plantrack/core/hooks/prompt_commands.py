"""Run a PlanTrack command that a person typed in a prompt, with a person's authority."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress

from .. import command_table, runner
from ..base import limits
from ..base.errors import PlanTrackError, Refusal
from ..base.text import printable
from ..checkout import activity, caller, installed_package
from ..checkout.caller import Caller
from ..model.state import State
from ..runner import Invocation
from ..topics import commands
from .call import Hook

_PACKAGE = ("retro", "stats", "doctor", "check-diff", "audit")
_PACKAGE_SECONDS = 50  # The hosts are told to wait 60 for this hook.
_RETRO_VERBS = ["accept", "reject", "undo", "show", "effect", "review", "backtest"]
_BRIEFLY = 20
_LONGEST = 8000
_TAKES_ID: tuple[list[str], ...] = (["ID"], ["[ID]"], ["STEP"], ["GUIDE"], [])


def run(hook: Hook, prefix: str, text: str, uid: str = "") -> str | None:
    """Run a prompt's command, and return the text to show the person. None if it is not a command,
    and should go on to the model."""
    if prefix == "!" and text[:3].split() == ["pt"]:
        prefix, text = "/pt", text[2:].strip()
    who = Caller(False, hook.host, hook.session, caller.prompt_prefix(hook.host))
    try:
        said = _outcome(hook, who, prefix, text, uid)
    except Exception as error:
        if not isinstance(error, PlanTrackError):
            activity.record_failure(hook.repo, "hook-prompt", error)
        known = isinstance(error, PlanTrackError)
        cause = str(error) if known else "It failed; `plantrack doctor` says why."
        said = f"{cause}\nNot saved: {text[:_LONGEST]}"
    if not said:
        return said
    cut = "\n… (the rest: run it in a terminal)" if len(said) > _LONGEST else ""
    return f"[PlanTrack] {printable(said[:_LONGEST]).removeprefix('[PlanTrack] ')}{cut}"


def _outcome(hook: Hook, who: Caller, prefix: str, text: str, uid: str) -> str | None:
    words = text[: limits.TEXT].split()
    name = words[0].lower() if words else ""
    if prefix == "/pt" and text.lower() in ("", "help", "--help", "-h"):
        return _help(who.cli)
    if prefix != "!" and name in _PACKAGE and _is_for_package(words):
        return _from_package(hook, text)
    forms = command_table.forms_of(name)
    if forms and words[1:] in (["--help"], ["-h"]):
        from ..cli import command_help

        return command_help(forms)
    if prefix == "/pt" and _is_a_sentence(forms, words):
        forms = []
    call = command_table.parse(text) if any(form.prompt for form in forms) else None
    if call is None and forms and prefix != "!":
        call = _if_clearly_a_command(text, words)
    doubt = ""
    if call is None and prefix == "/pt":
        limits.check_text(len(text))
        doubt = _did_you_mean(who.cli, name)
        call = Invocation(command_table.forms_of("note")[0], {"text": text}, doubt)
    if call is None:
        return None
    reply = runner.run(hook.repo, who, call, uid)
    if reply.then and installed_package.locate(hook.repo):
        reply.text += "\n" + _from_package(hook, " ".join(reply.then), _BRIEFLY)
    return reply.text if reply.text or uid else "Done."


def _did_you_mean(cli: str, word: str) -> str:
    names = [*command_table.COMMANDS, *_PACKAGE]
    if word in names or not 2 < len(word) < 15:
        return ""
    from ..base.similarity import ratio

    def closeness(name: str) -> float:
        swapped = name[0] == word[0] and sorted(name) == sorted(word)
        return 0.9 if swapped else ratio(name, word)

    best = max(names, key=closeness)
    return f"Did you mean `{cli} {best}`?" if closeness(best) >= 0.8 else ""


def _is_a_sentence(forms: Sequence[commands.CommandForm], words: list[str]) -> bool:
    """Whether the words are a sentence that merely starts with a command's name: in `/pt file
    upload is broken`, `file` lacks the id that it needs."""
    needs_id = all(form.usage.split()[1:2] in _TAKES_ID for form in forms)
    # A digit or a flag shows that the command was meant, even if it is mistyped.
    meant = any(char.isdigit() or char == "-" for char in "".join(words[1:2]))
    return needs_id and len(words) > 2 and not meant


def _if_clearly_a_command(text: str, words: list[str]) -> Invocation | None:
    """Parse the text if it is clearly a command, or else return None. `/pt bugs` and `/pt attempts
    b1` are commands, but `/pt search is slow` is a note."""
    try:
        call = command_table.parse(text)
    except Refusal:
        return None
    if len(words) <= 2 or words[1].startswith("-") or call.form.name == "config":
        return call
    names_an_entry = any(table.kind.is_id(words[1]) for table in State().tables.values())
    return call if names_an_entry or words[1].lower() in call.form.usage.split()[1:2] else None


def _is_for_package(words: list[str]) -> bool:
    verbs = _RETRO_VERBS if words[0] == "retro" else []
    return len(words) == 1 or words[1].startswith("-") or words[1] in verbs


def _from_package(hook: Hook, text: str, seconds: int = _PACKAGE_SECONDS) -> str:
    import signal
    import subprocess

    limits.check_text(len(text))
    words = package_words(text)
    with subprocess.Popen(
        [*installed_package.require(hook.repo, words[0]), *words],
        cwd=hook.repo.cwd,
        # Hooks inherit the agent's environment, but this is the person speaking.
        env={**caller.as_human(), "NO_COLOR": "1", "PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        try:
            out, err = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            # Interrupted first, so that it can let go of git's index.
            process.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                process.wait(3)
            process.kill()
            return f"That takes too long for a prompt. In a terminal: plantrack {text}"
    return (out + err).decode("utf-8", "replace").strip() or "Done."


def package_words(text: str) -> list[str]:
    """Split a prompt's line into the package's arguments. Free text after -m or --text stays
    whole."""
    from ..arguments import Words

    typed = Words(text)
    words, found, at = typed.words, [], 0
    if words[:2] == ["retro", "reject"] and len(words) > 3 and not words[3].startswith("-"):
        return [*words[:3], "-m", typed.text(3, len(words))]
    while at < len(words):
        end = at + 1
        if at and words[at - 1] in ("-m", "--text"):
            while end < len(words) and words[end] not in (
                "--as",
                "--scope",
                "--name",
                "--no-commit",
            ):
                end += 1
        found.append(typed.text(at, end))
        at = end
    return found


def _help(cli: str) -> str:
    forms = [form for forms in command_table.COMMANDS.values() for form in forms if form.prompt]
    lines = [f"  {cli} {form.usage}" for form in forms]
    return "\n".join(
        ["Commands that the model never sees:", *lines, "Other text goes to the inbox."]
    )
