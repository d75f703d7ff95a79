"""When git shows that each rule was written."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from plantrack.core.base import git
from plantrack.instructions.rules import Rule

_BLAMED = re.compile(r"(?m)^([0-9a-f]{40,64}) \d+ (\d+)(?: \d+)?\n(?:.*\n)*?author-time (\d+)$")


def _times(root: Path, file: str) -> dict[int, float]:
    """When each line of the file was last changed, by line number, from `git blame`. Moving or
    indenting a line is no change. Empty for an untracked file."""
    blamed = git.run(str(root), "blame", "--line-porcelain", "-w", "-M", "-C", "--", file) or ""
    return {
        int(number): int(seconds) if commit.strip("0") else (root / file).stat().st_mtime
        for commit, number, seconds in _BLAMED.findall(blamed)
    }


def dated(rules: list[Rule], root: Path, file: str) -> list[Rule]:
    """The rules of one file, each with `since` set to the last change of any of its lines.

    A line that is not yet committed dates from when the file was last saved.
    """
    times = _times(root, file) if rules else {}
    found = []
    for rule in rules:
        own = [times[line] for line in range(rule.first, rule.last + 1) if line in times]
        found.append(replace(rule, since=datetime.fromtimestamp(max(own), UTC)) if own else rule)
    return found
