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
from plantrack.core.shell.checks import DONE, matches
from plantrack.hosts import HOSTS
from plantrack.hosts.base import read
from plantrack.install.setup import hooked_hosts, hooks_installed
from plantrack.instructions import load, revision
from plantrack.instructions.markdown import rules_in, with_context
from plantrack.instructions.review import Instructions
from plantrack.instructions.rules import Rule
from plantrack.instructions.tree import Tree
from plantrack.instructions.vetting import Vetter
from plantrack.retro import recognisers
from plantrack.retro.inbox.ledger import Ledger
from plantrack.retro.inbox.records import Fix
from plantrack.retro.project import Project
from plantrack.retro.signs.habits import stops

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
        # A personal rule that came from another repository's sessions holds here too.
        others = (p for p in ledger.proposals if p.project != project and p.status == "accepted")
        self._memories = [p.fix for p in others if p.fix and p.type == "memory"]

    @cached_property
    def instructions(self) -> Instructions | None:
        return Instructions(self.tree) if self.tree else None

    def hosts_in_use(self, project: Project) -> set[str]:
        """The hosts that have a session here, a folder on this machine, or an instruction file
        written for them. Hooks are no sign, since `init` installs them for several hosts at
        once."""
        found = {one.host for one in project.calls} | {one.source.host for one in project.moments}
        documents = self.instructions.documents.values() if self.instructions else ()
        written = [one.path for one in documents if any(not p.section for p in one.passages)]
        for host in HOSTS.values():
            globs = [f"/{glob}" for glob in host.instruction_globs if glob != "AGENTS.md"]
            if host.home().is_dir() or any(matches(globs, path) for path in written):
                found.add(host.name)
        return found & HOSTS.keys() or {"claude"}

    def heaviest_load(self, project: Project) -> tuple[int, str]:
        """The most tokens that a host in use loads with every request, and that host's title."""
        hosts = [HOSTS[name] for name in self.hosts_in_use(project)]
        loads = load.per_host(self.root, hosts) if self.root else {}
        return max(((tokens, HOSTS[name].title) for name, tokens in loads.items()), default=(0, ""))

    def enforcer(self, rule: Rule) -> str:
        """The messages of the guards or gates that enforce the whole rule. Empty if they do not."""
        if duty := rule.duty:
            unlimited = (one for one in self.state.gates.live() if not one.when)
            gates = [one for one in unlimited if one.before == (duty.before or DONE)]
            told = " ".join(f"{one.text} Run `{one.check}` before {one.before}." for one in gates)
            return told if all(check in told for check in duty.checks) else ""
        for gate in (one for one in self.state.gates.live() if one.changed):
            if gate.text == rule.text:
                return gate.text  # A gate on files enforces a rule only if it has that rule's text.
        messages = []
        for habit in rule.forbids:
            live = self.state.guards.live()
            guard = next((one for one in live if stops(dict(one.pattern), habit.pattern)), None)
            if guard is None:
                return ""
            messages.append(f"Never run or edit `{habit.name}`. {guard.text}")
        return " ".join(messages)

    def vetter(self, project: Project) -> Vetter | None:
        if self.repo is None or self.instructions is None:
            return None
        hosts = self.hosts_in_use(project)
        hooked = hooked_hosts(self.repo) if hooks_installed(self.repo) else set()
        # A private installation's guards reach no teammate.
        is_hooked = all(HOSTS[name].hooks.host in hooked for name in hosts)
        is_enforcing = is_hooked and not api.is_private(self.repo)
        return Vetter(self.instructions, hosts, self.enforcer if is_enforcing else lambda _: "")

    def _personal_files(self) -> Iterator[tuple[Path, str, tuple[str, ...]]]:
        for host in HOSTS.values():
            remembered = host.memory_files(Path(self.project)) if self.root else []
            for path in filter(None, (host.user_instructions(), *remembered)):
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
        """Everything that an agent is told: the written rules, the journal's decisions and
        pitfalls, and the accepted fixes."""
        found = list(self.written_rules)
        for entry in (*self.state.decisions.live(), *self.state.pitfalls.live()):
            found.append(Rule(f"{entry.noun} {self.state.label(entry)}", one_line(entry.text, 400)))
        every = self.fixes + self._memories
        told = [fix for fix in every if fix.type not in ("command", *revision.TYPES)]
        rules = [*map(_as_rule, told), *with_context(found)]
        return list({(rule.text, rule.hosts): rule for rule in reversed(rules)}.values())[::-1]
