"""The types of fix. Each is one function from a proposal to the changes that it stands for."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from plantrack.analysis.language.sentences import listed
from plantrack.core import api
from plantrack.core.base import git
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line
from plantrack.core.version import VERSION
from plantrack.hosts import HOSTS
from plantrack.hosts.base import Allowance, Host, read
from plantrack.install import engine
from plantrack.install.setup import engine_folder, hooks_installed
from plantrack.instructions import line_edits, load
from plantrack.instructions.revision import MOVE, REMOVE, REWRITE, Revision
from plantrack.learnings import write
from plantrack.retro.fixes import names
from plantrack.retro.fixes.edits import Edit, Rewrite
from plantrack.retro.inbox.records import PERSONAL, Proposal


@dataclass
class FixPlan:
    edits: list[Edit] = field(default_factory=list)
    # Journal events that have no id yet.
    entries: list[Json] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    personal: bool = False  # it stays on this machine


@dataclass(frozen=True)
class Destination:
    """Where a fix is applied. With no repository at hand, a plan can only be shown."""

    repo: api.Repo | None
    private: bool = False
    hooked: bool = False
    keeps_personal: bool = False  # its hooks are new enough never to share a personal event

    @classmethod
    def of(cls, repo: api.Repo | None) -> "Destination":
        if repo is None:
            return cls(None)
        hooked = hooks_installed(repo)
        is_current = not engine.is_newer(VERSION, engine.version_in(engine_folder(repo)) or "0")
        return cls(repo, api.is_private(repo), hooked, hooked and is_current)

    def has(self, file: str) -> bool:
        return self.repo is not None and os.path.lexists(os.path.join(self.repo.root, file))

    def may_import(self, host: Host) -> bool:
        """Whether to add an import of AGENTS.md to this host's own file. An import also serves the
        host's older versions, but may hide nested AGENTS.md files that it would read by itself."""
        if self.repo is None or host.needs_import(Path(self.repo.root)):
            return True
        return not git.paths(self.repo.root, "ls-files", "-co", "--exclude-standard", "*AGENTS.md")


Planner = Callable[[Proposal, Destination], FixPlan]
PLANNERS: dict[str, Planner] = {}
_TARGETS: dict[str, Callable[[Proposal], str]] = {}


def fix_type(name: str, target: str | Callable[[Proposal], str]) -> Callable[[Planner], Planner]:
    def register(planner: Planner) -> Planner:
        PLANNERS[name] = planner
        _TARGETS[name] = (lambda _: target) if isinstance(target, str) else target
        return planner

    return register


def target(proposal: Proposal) -> str:
    if proposal.scope == PERSONAL and proposal.type not in ("memory", "retire"):
        return "this machine alone"
    return _TARGETS[proposal.type](proposal)


def _hosts_in_use(proposal: Proposal) -> list[Host]:
    seen = {quote.source["host"] for quote in proposal.quotes}
    used = [host for host in HOSTS.values() if host.name in seen or host.home().is_dir()]
    return used or [HOSTS["claude"]]


def load_remark(proposal: Proposal, site: Destination, rewrites: list[Rewrite]) -> list[str]:
    """A remark for the diff: how many tokens of instructions each host loads with every request,
    before and after these changes."""
    changed = {one.path: one.after for one in rewrites if one.path and one.path.suffix == ".md"}
    if site.repo is None or not changed:
        return []
    named = proposal.options.hosts if proposal.options.revision else []
    hosts = [HOSTS[name] for name in named if name in HOSTS] or _hosts_in_use(proposal)
    before, after = (load.per_host(Path(site.repo.root), hosts, one) for one in ({}, changed))
    each = [f"{one.title} {before[one.name]:,} → {after[one.name]:,}" for one in hosts]
    return [f"Tokens of instructions in every request: {', '.join(each)}."]


def _needs(proposal: Proposal, option: str, what: str) -> None:
    if not getattr(proposal.options, option):
        raise PlanTrackError(
            f"{proposal.id} cannot be a {proposal.type}: its evidence names no {what}.",
            f"Accept it as another type: plantrack retro accept {proposal.id} --as rule",
        )


@fix_type("rule", "AGENTS.md")
def rule(proposal: Proposal, site: Destination) -> FixPlan:
    if proposal.scope == PERSONAL:
        return memory(proposal, site)
    if site.private and site.repo:
        return FixPlan([Edit("rule", api.private_instructions(site.repo), proposal.text)])
    plan, used = FixPlan([Edit("rule", "AGENTS.md", proposal.text)]), _hosts_in_use(proposal)
    for host in HOSTS.values():
        if (
            site.may_import(host)
            and host.import_file
            and (host in used or site.has(host.import_file))
        ):
            plan.edits.append(Edit("import", host.import_file))
    if site.has("AGENTS.override.md"):
        plan.remarks.append(
            "Codex reads AGENTS.override.md in place of AGENTS.md: copy the rule there."
        )
    return plan


def _in_journal(proposal: Proposal, site: Destination, *entries: Json) -> FixPlan:
    """The plan for a fix that adds these journal entries. Only hooks show the journal to an agent,
    so where they are not installed it writes a rule too."""
    if proposal.scope == PERSONAL:
        if not site.keeps_personal:
            return memory(proposal, site)
        return FixPlan(entries=[entry | {"personal": True} for entry in entries], personal=True)
    plan = FixPlan() if site.hooked else rule(proposal, site)
    plan.entries += entries
    return plan


@fix_type("decision", "the journal")
def decision(proposal: Proposal, site: Destination) -> FixPlan:
    return _in_journal(proposal, site, api.new_event("decision", text=proposal.text))


def _pitfall(proposal: Proposal, **more: str) -> Json:
    errors = {"errors": proposal.options.errors} if proposal.options.errors else {}
    return api.new_event("pitfall", text=proposal.text, **errors, **more)


@fix_type("pitfall", "the journal")
def pitfall(proposal: Proposal, site: Destination) -> FixPlan:
    plan = _in_journal(proposal, site, _pitfall(proposal))
    if errors := proposal.options.errors:
        plan.remarks.append(f"The agent is given it when an error says {listed(errors, 'or')}.")
    return plan


@fix_type("environment", "the journal")
def environment(proposal: Proposal, site: Destination) -> FixPlan:
    missing = proposal.options.missing
    gap = f"`{missing}` is missing where the agent runs" if missing else proposal.text
    bug = api.new_event("bug", text=gap, severity="normal")
    return _in_journal(proposal, site, bug, _pitfall(proposal, until=bug["uid"]))


def _enforced(proposal: Proposal, site: Destination, entry: Json) -> FixPlan:
    needs_no_line = proposal.options.written and proposal.scope != PERSONAL
    plan = FixPlan(entries=[entry]) if needs_no_line else _in_journal(proposal, site, entry)
    if backtest := proposal.options.backtest:
        plan.remarks.append(backtest.summary)
    if not site.hooked:
        plan.remarks.append(f"Nothing enforces a {entry['kind']} until you run `plantrack init`.")
    return plan


@fix_type("hook", "the journal's guards")
def hook(proposal: Proposal, site: Destination) -> FixPlan:
    for option in ("guard", "backtest"):
        _needs(proposal, option, "command or file that a guard could match")
    guard = api.new_event("guard", pattern=proposal.options.guard, message=proposal.text)
    return _enforced(proposal, site, guard)


@fix_type("gate", "the journal's gates")
def gate(proposal: Proposal, site: Destination) -> FixPlan:
    _needs(proposal, "gate", "check that a gate could wait for")
    options = proposal.options
    fields: Json = {"check": options.check, "before": options.before}
    fields |= {key: getattr(options, key) for key in ("changed", "when") if getattr(options, key)}
    return _enforced(proposal, site, api.new_event("gate", **fields, message=proposal.text))


def command_name(proposal: Proposal) -> str:
    return proposal.options.name or names.name_for(proposal.text)


@fix_type("command", lambda proposal: f"/{command_name(proposal)}")
def command(proposal: Proposal, site: Destination) -> FixPlan:
    name, hosts = command_name(proposal), _hosts_in_use(proposal)
    saved = [host.saved_command(name, proposal.text) for host in hosts]
    taken = next((one.file for one in saved if site.has(one.file)), None)
    if taken and not proposal.replaces:
        raise PlanTrackError(
            f"{taken} exists already, and was left alone.",
            f"Use that command, or give this one another name: --name NAME. "
            f"To drop the proposal: plantrack retro reject {proposal.id} -m WHY",
        )
    texts = {one.file: one.text for one in saved}
    calls = ", ".join(f"{one.call} in {host.title}" for one, host in zip(saved, hosts, strict=True))
    return FixPlan([Edit("file", *pair) for pair in texts.items()], remarks=[f"Type {calls}."])


@fix_type("memory", "your own instructions, outside the repository")
def memory(proposal: Proposal, site: Destination) -> FixPlan:
    paths = [host.user_instructions() for host in _hosts_in_use(proposal)]
    files = list(dict.fromkeys(str(path) for path in paths if path))
    if not files:
        raise PlanTrackError(
            "Your agent keeps personal rules in its settings, and in no file.",
            f"Add this one there, then: plantrack retro reject {proposal.id} -m 'added by hand'",
        )
    return FixPlan([Edit("rule", file, proposal.text) for file in files], personal=True)


@fix_type("skill", lambda proposal: proposal.options.skill_file)
def skill(proposal: Proposal, site: Destination) -> FixPlan:
    _needs(proposal, "skill_file", "skill or subagent file of this repository")
    return FixPlan([Edit("rule", proposal.options.skill_file, proposal.text)])


def _allowances(proposal: Proposal, private: bool = False) -> list[Allowance]:
    found = (
        HOSTS[name].allowance(proposal.options.allow, proposal.options.exact, private)
        for name in proposal.options.hosts
    )
    return list(filter(None, found))


@fix_type("permission", lambda proposal: ", ".join(one.file for one in _allowances(proposal)))
def permission(proposal: Proposal, site: Destination) -> FixPlan:
    _needs(proposal, "allow", "read-only or test command that ran often and was never rejected")
    found = _allowances(proposal, site.private)
    changes = [
        Edit("item" if one.json_path else "line", one.file, one.entry, list(one.json_path))
        for one in found
    ]
    return FixPlan(changes, remarks=[one.grants for one in found])


@fix_type("learning", ".plantrack/learnings/")
def learning(proposal: Proposal, site: Destination) -> FixPlan:
    _needs(proposal, "touches", "file or folder")
    title = one_line(proposal.text, 80).rstrip(".")
    draft = write.Draft(
        title, proposal.options.touches, [proposal.text], tokens=proposal.cost["tokens"] or None
    )
    caller = api.Caller().at(site.repo) if site.repo else api.Caller()
    plan = _in_journal(proposal, site)
    plan.edits.append(
        Edit("file", f".plantrack/learnings/{write.new_id(title)}.md", write.text(draft, caller))
    )
    return plan


@fix_type("retire", lambda proposal: f"fix {proposal.replaces}")
def retire(proposal: Proposal, site: Destination) -> FixPlan:
    """The plan for retiring a fix. It is empty: accepting any proposal removes the fix that it
    replaces."""
    if not proposal.replaces:
        raise PlanTrackError(f"{proposal.id} is about no fix, so it cannot retire one.")
    return FixPlan()


def _place(proposal: Proposal) -> str:
    return proposal.options.revision.place if proposal.options.revision else ""


def _check_twin(revision: Revision, root: Path) -> None:
    if twin := revision.twin:
        file = twin.place.rpartition(":")[0]
        text = read(root / file)
        left = line_edits.apply(text, revision.edit) if file == revision.file else text
        if not line_edits.holds(left, twin.lines):
            raise PlanTrackError(
                f"{twin.place}, which said the same, has changed since this edit was proposed.",
                "Nothing was changed. Run `plantrack retro` again.",
            )


@fix_type(REWRITE, _place)
@fix_type(REMOVE, _place)
@fix_type(MOVE, _place)
def revise(proposal: Proposal, site: Destination) -> FixPlan:
    revision = proposal.options.revision
    if revision is None or site.repo is None:
        raise PlanTrackError(
            f"{proposal.id} is about no line of an instruction file here.", "Run the retro again."
        )
    _check_twin(revision, Path(site.repo.root))
    move = revision.move
    plan = FixPlan([Edit("moved" if move else "lines", revision.file, lines=revision.edit)])
    if move:
        plan.edits += [Edit("append", one, "\n".join(move.lines), move.head) for one in move.files]
        plan.edits += [Edit("import", file) for file in move.imports]
    committed = git.run(site.repo.root, "show", f"HEAD:{revision.file}") or ""
    if not line_edits.can_apply(committed, revision.edit):
        # The journal would publish them.
        plan.personal = True
        plan.remarks.append("Those lines are not committed, so the edit will not be.")
    return plan


# The types that are a file of the repository, which git would show to the team.
ONLY_FOR_THE_TEAM = ("command", "skill", "permission", "learning", REWRITE, REMOVE, MOVE)
