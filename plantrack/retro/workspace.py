"""A project as it stands on this machine: its journal, its accepted fixes, its written rules."""

import os
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import msgspec

from plantrack.analysis.language.commands import Habit
from plantrack.core import api
from plantrack.core.base import times
from plantrack.core.base.text import one_line
from plantrack.core.shell import patterns
from plantrack.hosts import HOSTS
from plantrack.hosts.base import read
from plantrack.instructions.markdown import rules_in, with_context
from plantrack.instructions.review import Instructions
from plantrack.instructions.rules import Rule
from plantrack.instructions.tree import Tree
from plantrack.retro import recognisers
from plantrack.retro.inbox.ledger import Ledger
from plantrack.retro.inbox.records import Fix

_SHARED = ("AGENTS.md", "CLAUDE.md")  # several hosts read these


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
        fields = {"id": entry.id, "uid": entry.uid, "text": entry.text}
        try:
            # A fix that `undo` put back keeps the time of its first acceptance.
            fix = msgspec.convert({"accepted": accepted, **entry.data, **fields}, Fix)
        except msgspec.ValidationError:
            continue  # A pulled journal may hold anything.
        found.append(fix)
    return found


def _as_rule(fix: Fix) -> Rule:
    did, habit = recognisers.load(fix.friction), None
    if isinstance(did, recognisers.Did):
        habit = Habit(patterns.describe(did.pattern), did.pattern, fix.text, did.asks, did.instead)
    return Rule(f"Fix {fix.id}", fix.text, fix=fix.id, since=fix.accepted, habit=habit)


class Workspace:
    def __init__(self, project: str, ledger: Ledger, demo: bool = False) -> None:
        self.project = project
        self.demo = demo
        self.repo = None if demo else checkout(project)
        self.root = Path(self.repo.root) if self.repo else None
        self.tree = Tree(self.root) if self.root else None
        self.state = api.load_state(self.repo) if self.repo else api.State()
        accepted = (p for p in ledger.proposals if p.project == project and p.status == "accepted")
        own = [p.fix for p in accepted if p.fix and not p.fix.uid and p.type != "retire"]
        self.fixes = sorted([*journal_fixes(self.state), *own], key=lambda fix: fix.accepted)

    @cached_property
    def instructions(self) -> Instructions | None:
        return Instructions(self.tree) if self.tree else None

    def _personal_files(self) -> Iterator[tuple[Path, str, tuple[str, ...]]]:
        for host in HOSTS.values():
            remembered = host.memory_files(Path(self.project)) if self.root else []
            for path in (host.user_instructions(), *remembered):
                yield path, str(path).replace(str(Path.home()), "~", 1), (host.name,)
        if self.repo:
            yield Path(api.private_instructions(self.repo)), ".plantrack/local/AGENTS.md", ()

    @cached_property
    def written_rules(self) -> list[Rule]:
        """The rules of the repository's instruction files, and of the person's own."""
        found = []
        if files := self.instructions:
            for rule in files.rules:
                document = files.documents[rule.file]
                hosts = () if rule.file in _SHARED else (*document.hosts, *document.later_hosts)
                found.append(replace(rule, hosts=hosts))
        for path, name, hosts in () if self.demo else self._personal_files():
            found += [replace(rule, hosts=hosts) for rule in rules_in(read(path), name)]
        return sorted(found, key=lambda rule: rule.is_scoped)

    @cached_property
    def rules(self) -> list[Rule]:
        """All that an agent is told: those lines, the journal's entries and the accepted fixes."""
        found = list(self.written_rules)
        for entry in (*self.state.decisions.live(), *self.state.pitfalls.live()):
            found.append(Rule(f"{entry.noun} {self.state.label(entry)}", one_line(entry.text, 400)))
        told = [fix for fix in self.fixes if fix.type != "command"]
        rules = [*map(_as_rule, told), *with_context(found)]
        return list({(rule.text, rule.hosts): rule for rule in reversed(rules)}.values())[::-1]
