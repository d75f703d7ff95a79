"""How often a fix's guard or gate stopped an agent, and how often its hint reminded one."""

from plantrack.analysis.moments import call_moment
from plantrack.core import api
from plantrack.core.base.files import Json
from plantrack.core.shell.checks import any_of
from plantrack.retro.inbox.records import Fix
from plantrack.retro.project import Project
from plantrack.retro.workspace import Workspace

_MESSAGE_START = (
    60  # how many characters of a guard's message identify its refusals in a transcript
)


def count(fix: Fix, project: Project, workspace: Workspace) -> tuple[list[Json], int, int]:
    """The sources of the stopped calls, the number of stops, and the number of reminders.

    Transcripts show each stopped call. The hooks' own log also has the stops at the end of a turn,
    and the hints, but it keeps only the latest.
    """
    state = workspace.state
    messages = [guard.text[:_MESSAGE_START] for guard in state.guards.some(fix.entries)]
    messages += [
        f"must add or change {any_of(gate.changed)}" if gate.changed else f"`{gate.check}`"
        for gate in state.gates.some(fix.entries)
    ]
    stops = [
        call_moment(call).source.json()
        for call in project.history.calls  # headless sessions included
        if call.outcome == "denied" and call.project == project.name and call.ts >= fix.accepted
        if any(message in call.detail for message in messages)
    ]
    activity = api.read_activity(workspace.repo) if workspace.repo and fix.entries else []
    logged = sum(
        one["kind"] == "guard_stop" and one.get("guard") in fix.entries for one in activity
    )
    hints = sum(one["kind"] == "hint" and one.get("pitfall") in fix.entries for one in activity)
    return stops, max(len(stops), logged), hints
