"""When a friction only happens under one skill or subagent, the fix belongs in that file."""

import re
from pathlib import Path

from plantrack.hosts import HOSTS
from plantrack.retro.model import Signal, Theme
from plantrack.retro.signals.history import History


def _running(signal: Signal, history: History) -> str:
    """The subagent that met this signal, or the skill started for the request that it answers."""
    if signal.calls and signal.calls[-1].agent_type:
        return signal.calls[-1].agent_type
    file, line = signal.source.file, signal.source.line
    first = history.previous_prompt(file, line)
    started = [(c.line, c.target) for c in history.calls_in(file, first, line) if c.kind == "skill"]
    # Some hosts load a skill by reading its file.
    for call in history.calls_in(file, first, line):
        if call.kind != "edit" and (read := re.search(r"skills/([\w.-]+)/SKILL\.md", call.target)):
            started.append((call.line, read[1]))
    started += [
        (mark["line"], mark["text"].partition(" ")[0])
        for mark in history.marks
        if mark["kind"] == "command" and mark["file"] == file and first <= mark["line"] <= line
    ]
    return max(started, default=(0, ""))[1]


def _file(root: Path, signal: Signal, name: str) -> str | None:
    host = HOSTS.get(signal.source.host)
    if host is None or not re.fullmatch(r"\w[\w.-]*", name):
        return None
    paths = [f"{folder}/{name}/SKILL.md" for folder in host.skill_dirs]
    paths += [f"{folder}/{name}.md" for folder in host.prompt_dirs]
    return next((path for path in paths if (root / path).is_file()), None)


def attach(theme: Theme, root: Path | None, history: History) -> None:
    """Note the file that was running, and aim the fix at it if all the evidence came from there."""
    if root is None or theme.type == "permission":
        return
    found = [_file(root, signal, _running(signal, history)) for signal in theme.signals[-20:]]
    if file := next(filter(None, found), None):
        theme.options["skill_file"] = file
        if theme.type in ("rule", "pitfall") and len(found) > 1 and len(set(found)) == 1:
            theme.type = "skill"
