"""What the hosts' formats for a saved prompt have in common."""

import json
import re
from dataclasses import dataclass

from plantrack.core.base.text import one_line

SAVED = "Saved by PlanTrack"


@dataclass(frozen=True)
class Saved:
    file: str  # relative to the repository
    text: str
    call: str  # what the person types


def escaped(prompt: str) -> str:
    """The prompt with a space inside each sequence that a host would expand in a saved command: `!`
    before code runs it, `@{path}` reads a file, and `$1` is replaced."""
    return re.sub(r"(?<=[!@])(?=[`{])|(?<=\$)(?=[\d{@])|(?<=```)(?=!)", " ", prompt)


def description(prompt: str) -> str:
    return one_line(escaped(re.sub(r"[`<>]", "", prompt.replace("$ARGUMENTS", "…"))), 100)


def with_command_name(prompt: str, name: str) -> str:
    """The escaped prompt with `(/name)` appended. Some hosts' transcripts keep only a command's
    text, and its uses are counted by this name."""
    return f"{escaped(prompt)}\n\n(/{name})"


def skill(name: str, body: str, *settings: str) -> str:
    return _markdown(body, f"name: {name}", _described(body), *settings)


def template(file: str, name: str, prompt: str) -> Saved:
    return Saved(file, _markdown(with_command_name(prompt, name), _described(prompt)), f"/{name}")


def _described(prompt: str) -> str:
    return f"description: {json.dumps(description(prompt), ensure_ascii=False)}"


def _markdown(body: str, *settings: str) -> str:
    return "\n".join(["---", f"# {SAVED}", *settings, "---", "", body, ""])
