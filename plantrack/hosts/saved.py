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


def inert(prompt: str) -> str:
    """Hosts run what follows a `!` in such a file, read in `@{path}`, and replace `$1`."""
    return re.sub(r"(?<=[!@])(?=[`{])|(?<=\$)(?=[\d{])|(?<=```)(?=!)", " ", prompt)


def description(prompt: str) -> str:
    return one_line(re.sub(r"[`<>]", "", prompt.replace("$ARGUMENTS", "…")), 100)


def skill(name: str, body: str, *settings: str) -> str:
    about = json.dumps(description(body), ensure_ascii=False)
    head = [f"# {SAVED}", f"name: {name}", f"description: {about}", *settings]
    return "\n".join(["---", *head, "---", "", body, ""])
