"""The commands on sessions: list them, choose a type, end one."""

from __future__ import annotations

from ...base import times
from ...base.errors import Refusal
from ...base.text import one_line
from ...checkout import config
from ...checkout.caller import Caller
from ...checkout.repo import Repo
from ...recall import block
from ...topics.commands import Reply, Usage, command, humans_only, listing

_SHOWN = 20


@command("sessions [--all]", mode="repo")
def list_sessions(repo: Repo, caller: Caller, everything: bool = False) -> Reply:
    """List the agent sessions on this clone: live, ended, wrapped or died."""
    from . import history

    found = history.summaries(repo)[0 if everything else -_SHOWN :]
    row = "{:<9} {:<7} {:<10} {:<8} {:<16} {:>7} {:>7} {:>5} {:>6}".format
    lines = [
        row("session", "host", "type", "status", "started", "minutes", "commits", "tasks", "health")
    ]
    for one in found:
        names = [one_line(one[key]) for key in ("host", "type", "status")]
        figures = [round(one["minutes"]), one["commits"], one["tasks_closed"], one["health"]]
        lines.append(
            row(one_line(one["session"])[:8], *names, times.local(one["started"]), *figures)
        )
    empty = "No session yet: the hooks that `plantrack init` installs record them."
    return listing("sessions", lines if found else [], found, empty)


@command("session [TYPE] [--handoff LEVEL]", mode="repo", prompt=True)
def session(repo: Repo, caller: Caller, type: str = "", handoff: str = "") -> Reply:
    """Show or choose this session's type and handoff level."""
    from . import history

    settings, claim = config.load(repo), history.claim_of(repo, caller)
    if type and type not in settings["session_types"]:
        known = ", ".join(settings["session_types"])
        raise Refusal(f"There is no session type {type}. Types: {known}.", status=2)
    if handoff and config.problem("handoff", handoff):
        raise Refusal(config.problem("handoff", handoff), status=2)
    if type or handoff:
        humans_only(caller, "choose what a session is told", f"session {type}".strip())
        before = block.handoff_level(settings, claim.data)
        claim.data.update(chosen_type=type or claim.data.get("chosen_type"), chosen_handoff=handoff)
        if block.handoff_level(settings, claim.data) != before:
            claim.data["owed"] = "handoff"
    kind, level = (
        block.session_type(settings, claim.data),
        block.handoff_level(settings, claim.data),
    )
    claim.data.update(type=kind, handoff=level)
    claim.save()
    closing = settings["session_types"][kind]["closing"]
    data = {"session": claim.session, "type": kind, "handoff": level, "closing": closing}
    steps = ", ".join(closing) or "none"
    return Reply(f"A {kind} session, with handoff {level}. Closing steps: {steps}.", data=data)


@command(
    "wrap [REASON...] [-m|--why WHY...] [--keep POINT...] [--next GOAL...] [--session ID]",
    mode="repo",
    prompt=True,
    measures=True,
)
def wrap(
    repo: Repo, caller: Caller, usage: Usage | None = None, session: str = "", **said: str
) -> Reply:
    """End a session: its metrics, the backlog check and a four-line report."""
    from . import closing, history

    return closing.wrap(repo, caller, history.claim_of(repo, caller, session), usage, said)
