"""Accept and reject. Only a person may, and only where the evidence came from."""

import json
import os
from contextlib import suppress
from datetime import UTC, datetime

import msgspec

from plantrack import settings
from plantrack.analysis.language.sentences import inert, without_home
from plantrack.core import api
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.files import Json
from plantrack.core.base.redact import redact
from plantrack.core.base.text import one_line, plural
from plantrack.core.checkout.caller import prompt_prefix
from plantrack.core.enforcement import descriptions
from plantrack.core.shell.checks import Gate, any_of
from plantrack.instructions import revision
from plantrack.retro.fixes import commit, edits, names, types
from plantrack.retro.fixes.change import Change, with_its_files
from plantrack.retro.fixes.edits import Rewrite
from plantrack.retro.fixes.types import Destination, FixPlan
from plantrack.retro.inbox import ledger
from plantrack.retro.inbox.ledger import Ledger
from plantrack.retro.inbox.records import PERSONAL, TEAM, Fix, Proposal
from plantrack.retro.recognisers import Saved
from plantrack.retro.workspace import Workspace, checkout

_TEXT = 500


class Amendment(msgspec.Struct, frozen=True):
    """What the person changes in a proposal before accepting it."""

    text: str | None = None
    type: str | None = None
    scope: str | None = None
    name: str | None = None  # of a saved command


def is_demo() -> bool:
    """Whether the last retro was the demo, so that the ids on screen are the demo's."""
    return ledger.last("retro").demo


def humans_only(command: str) -> None:
    caller = api.detect_caller()
    if caller.agent:
        raise PlanTrackError(
            "Only a person decides on a proposal.",
            f"Ask them to type: {prompt_prefix(caller.host)} retro {one_line(command)}",
        )


def is_here(proposal: Proposal) -> bool:
    here, there = api.find_repo(), checkout(proposal.project)
    if here and there:
        return here.root == there.root
    return not here and os.path.realpath(proposal.project) == os.path.realpath(os.getcwd())


def own_repository(proposal: Proposal) -> api.Repo:
    if is_here(proposal):
        # A project need not be under git.
        return api.find_repo() or api.Repo(os.path.realpath(proposal.project))
    if not proposal.project:
        raise PlanTrackError(
            f"{proposal.id} comes from sessions that record no folder.",
            "In the repository that they concern, run `plantrack retro --transcripts PATH`.",
        )
    project = one_line(proposal.project)
    remedy = (
        "Go there, and accept it again."
        if os.path.isdir(proposal.project)
        else "That folder is not on this machine."
    )
    raise PlanTrackError(
        f"{proposal.id} comes from sessions in {project}, and applies only there.", remedy
    )


def _checked_type(type: str) -> str:
    if type.strip().lower() not in types.PLANNERS:
        raise PlanTrackError(
            f"{one_line(type)} is no type of fix.",
            f"Choose one of: {', '.join(types.PLANNERS)}.",
            2,
        )
    return type.strip().lower()


def _checked_scope(proposal: Proposal, type: str, chosen: str | None) -> str:
    """The scope, team or personal, for the proposal as this type: the `chosen` one if the type
    allows it, and otherwise an error. With no choice, the proposal's own or the type's usual
    one."""
    usual = PERSONAL if type in ("memory", "environment") else TEAM
    is_fixed = type == "memory" or type in types.ONLY_FOR_THE_TEAM
    if chosen is None:
        return proposal.scope if type == proposal.type and not is_fixed else usual
    if chosen not in (TEAM, PERSONAL) or (is_fixed and chosen != usual):
        allowed = usual if is_fixed else f"{TEAM} or {PERSONAL}"
        raise PlanTrackError(f"A {type}'s scope is {allowed}, not {one_line(chosen, 20)}.", "", 2)
    return chosen


def _amended_edit(proposal: Proposal, change: Amendment, type: str) -> Proposal:
    """Apply the person's amendment to a rewrite, a remove or a move. Only a rewrite's text can
    change; anything else is an error."""
    edit, text = proposal.options.revision, inert(change.text or "")
    is_reworded = change.text is not None and text != proposal.text
    if edit is None or type != proposal.type or (is_reworded and type != revision.REWRITE):
        raise PlanTrackError(
            f"{proposal.id} is a {proposal.type}, and cannot be changed in that way.",
            "A rewrite, a remove or a move keeps its type, and only a rewrite takes --text.",
            2,
        )
    _checked_scope(proposal, type, change.scope)
    if not is_reworded:
        return proposal
    if not text:
        raise PlanTrackError("A rewrite needs a text.", "Say it in a sentence or two.", 2)
    options = msgspec.structs.replace(proposal.options, revision=edit.reworded(text))
    return msgspec.structs.replace(proposal, text=text, options=options)


def amended(proposal: Proposal, change: Amendment) -> Proposal:
    type = proposal.type if change.type is None else _checked_type(change.type)
    if {type, proposal.type} & {*revision.TYPES}:
        return _amended_edit(proposal, change, type)
    if change.name is not None and change.type is None and not proposal.worded:
        type = "command"
    if change.text is None and not proposal.worded:
        raise PlanTrackError(
            f"{proposal.id} is a pattern: it says what keeps happening, and has no fix yet.",
            f'Say what the agent should do: plantrack retro accept {proposal.id} --text "…"',
            2,
        )
    text = inert(proposal.text if change.text is None else change.text, type == "command")
    if not 0 < len(text) <= _TEXT:
        raise PlanTrackError(
            f"A fix's text must have 1 to {_TEXT} characters.", "Say it in a sentence or two.", 2
        )
    if change.name is not None and type != "command":
        raise PlanTrackError("--name is for a saved command.", "Add --as command.", 2)
    name = "" if change.name is None else names.checked(change.name)
    return msgspec.structs.replace(
        proposal,
        text=text,
        type=type,
        scope=_checked_scope(proposal, type, change.scope),
        worded=True,
        options=msgspec.structs.replace(proposal.options, name=name),
    )


def possible_types(proposal: Proposal) -> list[str]:
    """The types of fix that this proposal can be accepted as."""
    found = []
    for type, plan in types.PLANNERS.items():
        with suppress(PlanTrackError):
            plan(amended(proposal, Amendment(type=type)), Destination(None))
            found.append(type)
    return found


def _describe(entry: Json) -> str:
    if entry["kind"] == "guard":
        return f"guard against {json.dumps(entry['pattern'])}: {entry['message']}"
    if entry["kind"] == "gate":
        gate = Gate(
            entry["check"], entry["before"], entry.get("changed", ()), entry.get("when", ())
        )
        when = f", if it changed {any_of(gate.when)}" if gate.when else ""
        wants = descriptions.demand(gate) if gate.changed else f"`{gate.check}`"
        return f"gate: {wants} before {gate.before}{when}"
    return f"{entry['kind']}: {entry['text']}"


def _replaced(proposal: Proposal, history: Ledger) -> Fix | None:
    workspace = Workspace(proposal.project, history, is_demo())
    old = next((fix for fix in workspace.fixes if fix.id == proposal.replaces), None)
    if old is None and proposal.type == "retire":
        raise PlanTrackError(
            f"{proposal.replaces or 'It'} is no fix in force.", "Run the retro again."
        )
    return with_its_files(workspace.repo, old) if old and workspace.repo else old


def _reason(proposal: Proposal) -> str:
    times, sessions = plural(proposal.occurrences, "time"), plural(proposal.sessions, "session")
    how_often = f" ({times} in {sessions})" if proposal.occurrences else ""
    return without_home(redact(proposal.theme)) + how_often


def preview(proposal: Proposal) -> str:
    """What accepting would change, as a diff."""
    if not proposal.worded:
        return ""
    change = Change(None if is_demo() else checkout(proposal.project))
    try:
        plan = types.PLANNERS[proposal.type](proposal, Destination.of(change.repo))
        if old := _replaced(proposal, ledger.read(is_demo())):
            change.take_out(old, "")
            plan.remarks.append(f"It takes out fix {old.id} ({old.type}): {old.text}")
        change.edits += plan.edits
        rewrites = change.rewrites()
        lines = [line for rewrite in rewrites for line in rewrite.diff()]
        plan.remarks += types.load_remark(proposal, Destination.of(change.repo), rewrites)
    except PlanTrackError as error:
        return f"@ {error.message}"
    if plan.entries:
        lines += ["+++ the journal", *(f"+{_describe(entry)}" for entry in plan.entries)]
    if plan.personal:
        plan.remarks.append("It stays on this machine.")
    elif proposal.type != "retire":
        plan.remarks.append(f"Teammates see this as its reason: {_reason(proposal)}")
    return "\n".join([*lines, *(f"@ {remark}" for remark in plan.remarks)])


def _check_budget(rewrites: list[Rewrite]) -> None:
    budget = settings.load().retro.rules_budget
    for rewrite in rewrites:
        size = len("\n".join(edits.rules(rewrite.after)))
        if size > max(budget, len("\n".join(edits.rules(rewrite.before)))):
            raise PlanTrackError(
                f"The accepted rules in {rewrite.name} would take {size:,} characters, "
                f"over their budget of {budget:,}.",
                "Retire one with `plantrack retro undo ID` "
                "(`plantrack retro effect` shows which never apply), "
                f"or raise retro.rules_budget in {settings.path()}.",
            )


def _fix(proposal: Proposal, plan: FixPlan, replaced: Fix | None) -> Fix:
    friction = proposal.friction
    if proposal.type == "command":
        saved = Saved(types.command_name(proposal), friction.get("wordings", []))
        friction = msgspec.to_builtins(saved)
    is_shared = not plan.personal and proposal.type != "retire"
    return Fix(
        id=proposal.id,
        type=proposal.type,
        text=proposal.text,
        theme=replaced.theme if replaced else proposal.key,
        accepted=datetime.now(UTC),
        friction=friction or (replaced.friction if replaced else {}),
        entries=[entry["uid"] for entry in plan.entries],
        uid=api.new_event("fix")["uid"] if is_shared else "",
        reason=(replaced and replaced.reason) or _reason(proposal),
        found_by=proposal.found_by,
        scope=PERSONAL if plan.personal else TEAM,
        replaced=replaced,
    )


def _open(history: Ledger, id: str) -> Proposal:
    if is_demo():
        raise PlanTrackError(
            f"{one_line(id)} was last shown by the demo, whose sessions are invented.",
            "Run `plantrack retro` in your own repository first.",
        )
    proposal = history.find(id)
    if proposal.status in ("accepted", "replaced"):
        raise PlanTrackError(
            f"{proposal.id} is already accepted.",
            f"To take it back: plantrack retro undo {proposal.id}",
        )
    return proposal


def _repository(proposal: Proposal, anywhere: bool) -> api.Repo:
    """The repository in which to apply the proposal. That must be the current one, unless the fix
    is personal or `anywhere` is set."""
    there = checkout(proposal.project) if anywhere or proposal.scope == PERSONAL else None
    if there is None and proposal.type == "memory":
        return api.Repo(os.path.realpath(proposal.project))  # It changes nothing there.
    return there or own_repository(proposal)


def accept(
    id: str, amendment: Amendment | None = None, committing: bool = True, anywhere: bool = False
) -> list[str]:
    """Apply a proposal as it was last shown. Returns what to tell the person.

    With `anywhere`, it is applied in its own repository, whatever the current folder is.
    """
    humans_only(f"accept {id}")
    with ledger.changing() as history:
        proposal = amended(_open(history, id), amendment or Amendment())
        repo = _repository(proposal, anywhere)
        plan = types.PLANNERS[proposal.type](proposal, Destination.of(repo))
        change, old = Change(repo), _replaced(proposal, history)
        fix = _fix(proposal, plan, old)
        if old:
            change.take_out(old, f"{fix.id} took its place")
        rewrites = Change(repo, change.edits + plan.edits).rewrites()
        fix.edits = [e.stored(repo) for one in rewrites for e in one.asked if not e.revert]
        change.put_in(fix, plan.edits, plan.entries)
        _check_budget(rewrites)
        if api.is_private(repo):
            edits.keep_private(repo, rewrites)
        decided = [msgspec.structs.replace(proposal, status="accepted", fix=fix)]
        decided += [
            msgspec.structs.replace(one, status="replaced")
            for one in history.proposals
            if old and (one.project, one.id, one.status) == (proposal.project, old.id, "accepted")
        ]
        with ledger.deciding(history, decided), edits.written(rewrites):
            events = change.write_events()
    entries = [f"{one['kind']} {one['id']}" for one in events if one["uid"] in fix.entries]
    made = ", ".join([*(rewrite.name for rewrite in rewrites), *entries])
    said = [f"Accepted {fix.id} ({fix.type}): {fix.text}"]
    said += [f"Written: {made}."] if made else []
    said += [f"Taken out: fix {old.id}."] if old else []
    said += [*plan.remarks, "It stays on this machine."] if plan.personal else plan.remarks
    shared = [event for event in events if not event.get("personal")]
    if shared and committing:
        said.append(commit.commit_fix(repo, rewrites, shared, *_message(fix)))
    return said


def _message(fix: Fix) -> tuple[str, str]:
    """The subject and the body of the fix's commit. They never quote a personal fix."""
    undo = f"To take it back: plantrack retro undo {fix.id}"
    if fix.replaced and not fix.uid:
        return f"Remove agent {fix.replaced.type}: {fix.replaced.text}", undo
    replaces = f" It replaces fix {fix.replaced.id}." if fix.replaced else ""
    body = f"{fix.text}\n\nWhy: {fix.reason}.{replaces}\n\n{undo}"
    if fix.type in revision.TYPES:
        return f"{fix.type.capitalize()} an agent rule in {fix.edits[0]['file']}", body
    return f"Add agent {fix.type}: {fix.text}", body


def reject(id: str, reason: str) -> list[str]:
    humans_only(f"reject {id} -m WHY")
    if not reason.strip():
        raise PlanTrackError(
            "A rejection needs a reason.", f"plantrack retro reject {one_line(id)} -m WHY"
        )
    with ledger.changing() as history:
        proposal = _open(history, id)
        proposal.status, proposal.reason = "rejected", one_line(redact(reason), _TEXT)
    if proposal.type == "permission":
        return [f"Rejected {proposal.id}, for good."]
    return [f"Rejected {proposal.id}. It stays away unless its evidence grows markedly."]


def reopen(id: str) -> list[str]:
    """Take back a proposal's rejection. Returns the lines to print."""
    humans_only(f"undo {id}")
    with ledger.changing() as history:
        proposal = _open(history, id)
        proposal.status, proposal.reason = "open", ""
    return [f"{proposal.id} is open again."]
