"""Accept and reject. Only a person may, and only where the evidence came from."""

import json
import os
from datetime import UTC, datetime

import msgspec

from plantrack import settings
from plantrack.analysis.language.sentences import inert
from plantrack.core import api
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.files import Json
from plantrack.core.base.redact import redact
from plantrack.core.base.text import one_line, plural
from plantrack.core.checkout.caller import prompt_prefix
from plantrack.install.setup import hooks_installed
from plantrack.retro.detectors import routines
from plantrack.retro.findings import ledger
from plantrack.retro.findings.ledger import Fix, Ledger, Proposal
from plantrack.retro.findings.workspace import checkout
from plantrack.retro.fixes import commit, edits, types
from plantrack.retro.fixes.edits import Rewrite
from plantrack.retro.fixes.types import Plan, Site

_TEXT = 500


def is_demo() -> bool:
    """Whether the ids that the person last saw are the demo's."""
    return ledger.last("retro").demo


def humans_only(command: str) -> None:
    caller = api.detect_caller()
    if caller.agent:
        raise PlanTrackError(
            "Only a person decides on a proposal.",
            f"Ask them to type: {prompt_prefix(caller.host)} retro {one_line(command)}",
        )


def site(proposal: Proposal) -> Site:
    repo = None if is_demo() else checkout(proposal.project)
    return Site(repo, api.is_private(repo), hooks_installed(repo)) if repo else Site(None)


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


def amended(proposal: Proposal, text: str | None = None, type: str | None = None) -> Proposal:
    """The proposal with the person's own wording or type."""
    type = type and type.strip().lower()
    if type is not None and type not in types.PLANNERS:
        raise PlanTrackError(
            f"{one_line(type)} is no type of fix.",
            f"Choose one of: {', '.join(types.PLANNERS)}.",
            2,
        )
    if text is None and not proposal.worded:
        raise PlanTrackError(
            f"{proposal.id} is a pattern: it says what keeps happening, and has no fix yet.",
            f'Say what the agent should do: plantrack retro accept {proposal.id} --text "…"',
            2,
        )
    shown = proposal.text
    text = shown if text is None else inert(text)
    if not 0 < len(text) <= _TEXT:
        raise PlanTrackError(
            f"A fix's text must have 1 to {_TEXT} characters.", "Say it in a sentence or two.", 2
        )
    # A command is named after its text.
    means = msgspec.structs.replace(proposal.options, name=proposal.options.name * (text == shown))
    return msgspec.structs.replace(
        proposal, text=text, type=type or proposal.type, worded=True, options=means
    )


def _describe(entry: Json) -> str:
    if entry["kind"] == "guard":
        return f"guard against {json.dumps(entry['pattern'])}: {entry['message']}"
    if entry["kind"] == "gate":
        return f"gate: `{entry['check']}` before {entry['before']}"
    return f"{entry['kind']}: {entry['text']}"


def preview(proposal: Proposal) -> str:
    """What accepting would change, as a diff."""
    if not proposal.worded:
        return ""
    where = site(proposal)
    try:
        plan = types.PLANNERS[proposal.type](proposal, where)
    except PlanTrackError as error:
        return f"@ {error.message}"
    lines = [line for rewrite in edits.rewrites(where.repo, plan.edits) for line in rewrite.diff()]
    if plan.entries:
        lines += ["+++ the journal", *(f"+{_describe(entry)}" for entry in plan.entries)]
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


def _record(repo: api.Repo, plan: Plan, fix: Fix) -> list[Json]:
    def events(state: api.State) -> list[Json]:
        entries = [
            entry | {"id": state.tables[entry["kind"] + "s"].next_id()} for entry in plan.entries
        ]
        data = {key: getattr(fix, key) for key in ("type", "theme", "friction", "edits", "entries")}
        event = api.new_event("fix", id=fix.id, text=fix.text, data=data)
        return [*entries, event | {"uid": fix.uid}]

    return api.append(repo, api.detect_caller(), events)


def _friction(proposal: Proposal) -> Json:
    friction = proposal.friction
    if proposal.type == "command":
        saved = routines.Saved(types.command_name(proposal), friction.get("wordings", []))
        return dict(msgspec.to_builtins(saved))
    return friction | ({"text": proposal.text} if "text" in friction else {})


def _open(history: Ledger, id: str) -> Proposal:
    if is_demo():
        raise PlanTrackError(
            f"{one_line(id)} was last shown by the demo, whose sessions are invented.",
            "Run `plantrack retro` in your own repository first.",
        )
    proposal = history.find(id)
    if proposal.status == "accepted":
        raise PlanTrackError(
            f"{proposal.id} is already accepted.",
            f"To take it back: plantrack retro undo {proposal.id}",
        )
    return proposal


def accept(
    id: str, text: str | None = None, type: str | None = None, committing: bool = True
) -> list[str]:
    """Apply a proposal as it was last shown. Returns what to tell the person."""
    humans_only(f"accept {id}")
    with ledger.changing() as history:
        stored = _open(history, id)
        proposal, repo = amended(stored, text, type), own_repository(stored)
        plan = types.PLANNERS[proposal.type](
            proposal, Site(repo, api.is_private(repo), hooks_installed(repo))
        )
        rewrites = edits.rewrites(repo, plan.edits)
        _check_budget(rewrites)
        if api.is_private(repo):
            edits.keep_private(repo, rewrites)
        now = datetime.now(UTC)
        fix = Fix(proposal.id, proposal.type, proposal.text, proposal.key, now, _friction(proposal))
        fix.edits = [edit.stored(repo) for rewrite in rewrites for edit in rewrite.asked]
        fix.entries = [entry["uid"] for entry in plan.entries]
        fix.uid = "" if plan.personal else api.new_event("fix")["uid"]
        decided = msgspec.structs.replace(proposal, status="accepted", fix=fix)
        with ledger.deciding(history, [decided]), edits.written(rewrites):
            events = [] if plan.personal else _record(repo, plan, fix)
    made = [rewrite.name for rewrite in rewrites] + [
        f"{event['kind']} {event['id']}" for event in events[:-1]
    ]
    said = [
        f"Accepted {fix.id} ({fix.type}): {fix.text}",
        f"Written: {', '.join(made) or 'nothing, since it was there'}.",
        *plan.remarks,
    ]
    if events and committing:
        times, sessions = plural(proposal.occurrences, "time"), plural(proposal.sessions, "session")
        counts = f"Seen {times} in {sessions}."
        body = f"{fix.text}\n\n{counts}\n\nTo take it back: plantrack retro undo {fix.id}"
        subject = f"Add agent {fix.type}: {fix.text}"
        said.append(commit.commit_fix(repo, rewrites, events, subject, body))
    return said


def reject(id: str, reason: str) -> list[str]:
    humans_only(f"reject {id} -m WHY")
    if not reason.strip():
        raise PlanTrackError(
            "A rejection needs a reason.", f"plantrack retro reject {one_line(id)} -m WHY"
        )
    with ledger.changing() as history:
        proposal = _open(history, id)
        proposal.status, proposal.reason = "rejected", one_line(redact(reason), _TEXT)
    return [f"Rejected {proposal.id}. It stays away unless its evidence grows markedly."]
