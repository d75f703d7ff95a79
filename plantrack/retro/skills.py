"""When a friction only happens under one skill or subagent, the fix belongs in that file."""

import re
from pathlib import Path

from plantrack.analysis.history import History
from plantrack.analysis.records import Moment
from plantrack.hosts import HOSTS
from plantrack.retro.finding import Finding
from plantrack.retro.inbox.records import TEAM


def _running(moment: Moment, history: History) -> str:
    """The name of the subagent, skill or slash command that was running at this moment, or ""."""
    if moment.calls and moment.calls[-1].agent_type:
        return moment.calls[-1].agent_type
    file, line = moment.source.file, moment.source.line
    first = history.previous_prompt(file, line)
    started = [(c.line, c.target) for c in history.calls_in(file, first, line) if c.kind == "skill"]
    # Some hosts load a skill by reading its file.
    for call in history.calls_in(file, first, line):
        if call.kind != "edit" and (read := re.search(r"skills/([\w.-]+)/SKILL\.md", call.target)):
            started.append((call.line, read[1]))
    started += [
        (mark["line"], mark["text"].partition(" ")[0])
        for mark in history.marks_in(file)
        if mark["kind"] == "command" and first <= mark["line"] <= line
    ]
    return max(started, default=(0, ""))[1]


def _file(root: Path, moment: Moment, name: str) -> str | None:
    host = HOSTS.get(moment.source.host)
    if host is None or not re.fullmatch(r"\w[\w.-]*", name):
        return None
    paths = [f"{folder}/{name}/SKILL.md" for folder in host.skill_dirs]
    paths += [f"{folder}/{name}.md" for folder in host.prompt_dirs]
    return next((path for path in paths if (root / path).is_file()), None)


def attach(finding: Finding, root: Path | None, history: History) -> None:
    """Record on the finding the skill or subagent file that was running at its moments. If all of
    them ran under that file, make it a fix of the type `skill`."""
    if root is None or finding.type == "permission":
        return
    found = [_file(root, moment, _running(moment, history)) for moment in finding.moments[-20:]]
    if file := next(filter(None, found), None):
        finding.details.skill_file = file
        is_plain = finding.type in ("rule", "pitfall") and finding.scope == TEAM
        if is_plain and len(found) > 1 and len(set(found)) == 1:
            finding.type = "skill"
