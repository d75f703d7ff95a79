"""A project as it stands on this machine: its journal, its accepted fixes, its written rules."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import msgspec

from plantrack.core import api, times
from plantrack.core.redact import redact
from plantrack.core.text import one_line
from plantrack.hosts import HOSTS
from plantrack.hosts.base import read
from plantrack.retro.detectors import friction
from plantrack.retro.findings.ledger import Fix, Ledger
from plantrack.retro.language import wording
from plantrack.retro.language.commands import Habit

# PlanTrack's own instructions, front matter, code and comments are nobody's rules.
_NOT_RULES = re.compile(
    r"(?s)<!-- plantrack:start -->.*?<!-- plantrack:end -->"
    r"|<!-- plantrack:state -->.*?<!-- plantrack:state-end -->|\A---\n.*?\n---|```.*?```|<!--.*?-->"
)


@dataclass(frozen=True)
class Rule:
    """Something that the agent is already told."""

    place: str  # AGENTS.md:12, or an entry's id
    text: str
    in_use: frozenset[str] = frozenset()  # the programs that any of the project's lines call for

    @cached_property
    def forbids(self) -> list[Habit]:
        # "The web app uses pnpm" does not rule out the `npm install` of another line.
        return [
            habit
            for habit in wording.forbidden(self.text)
            if not habit.instead
            or habit.name not in self.in_use
            or wording.mentions(self.text, habit.name)
        ]


def _lines(path: Path, name: str) -> Iterator[Rule]:
    text = _NOT_RULES.sub(lambda match: "\n" * match[0].count("\n"), read(path))
    for number, line in enumerate(text.splitlines(), 1):
        rule = re.sub(r"^\s*(?:[-*+>]|\d+[.)])\s+|\*\*", "", line).strip()
        if len(rule) > 5 and not rule.startswith(("#", "@")):
            yield Rule(f"{name}:{number}", one_line(redact(rule), 400))


def checkout(project: str) -> api.Repo | None:
    """The project's checkout: the current one, if it is that project or one of its worktrees."""
    real = os.path.realpath(project)
    for repo in (api.find_repo(), api.find_repo(project) if os.path.isdir(project) else None):
        if project and repo and real in (repo.root, repo.main, repo.common_dir):
            return repo
    return None


def journal_fixes(state: api.State) -> list[Fix]:
    found = []
    for entry in state.fixes.live():
        accepted = datetime.fromtimestamp(times.seconds(entry.ts), UTC)
        fields = {"id": entry.id, "uid": entry.uid, "text": entry.text, "accepted": accepted}
        try:
            fix = msgspec.convert({**entry.data, **fields}, Fix)
        except msgspec.ValidationError:
            continue  # A pulled journal may hold anything.
        fix.friction = fix.friction if friction.is_whole(fix.friction) else {}
        found.append(fix)
    return found


class Workspace:
    def __init__(self, project: str, ledger: Ledger, demo: bool = False) -> None:
        self.project = project
        self.demo = demo
        self.repo = None if demo else checkout(project)
        self.root = Path(self.repo.root) if self.repo else None
        self.state = api.load_state(self.repo) if self.repo else api.State()
        own = [p.fix for p in ledger.proposals if p.project == project and p.fix and not p.fix.uid]
        self.fixes = sorted([*journal_fixes(self.state), *own], key=lambda fix: fix.accepted)

    def _files(self) -> Iterator[tuple[Path, str]]:
        for host in HOSTS.values():
            personal = [host.user_instructions()]
            if self.root:
                for glob in host.instruction_globs:
                    for path in sorted(self.root.glob(glob)):
                        yield path, path.relative_to(self.root).as_posix()
                personal += host.memory_files(Path(self.project))
            for path in personal:
                yield path, str(path).replace(str(Path.home()), "~", 1)
        if self.repo:
            yield Path(api.private_instructions(self.repo)), ".plantrack/local/AGENTS.md"

    @cached_property
    def rules(self) -> list[Rule]:
        if self.demo:
            return []
        found = [rule for path, name in self._files() for rule in _lines(path, name)]
        for entry in (*self.state.decisions.live(), *self.state.pitfalls.live()):
            found.append(Rule(f"{entry.noun} {self.state.label(entry)}", one_line(entry.text, 400)))
        in_use = frozenset(
            code.partition(" ")[0]
            for rule in found
            for code in wording.code_words(rule.text)
            if " " in code
            and not wording.is_negative(rule.text)
            and not wording.forbids(rule.text, code)
        )
        unique = {rule.text: Rule(rule.place, rule.text, in_use) for rule in reversed(found)}
        return list(unique.values())[::-1]
