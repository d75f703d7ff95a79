"""Friction that the journal shows: fixes that keep failing, and work that was left."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from plantrack.core import api
from plantrack.core.base import times
from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line, plural
from plantrack.retro.workspace import Workspace

PARKED_DAYS = 14


def findings(workspace: Workspace, now: datetime) -> Iterator[Json]:
    if workspace.repo is None:
        return
    state = workspace.state
    activity = api.read_activity(workspace.repo)
    refused = Counter(str(one.get("bug")) for one in activity if one["kind"] == "attempt_refused")
    for bug in state.bugs.live():
        id, text = state.label(bug), one_line(bug.text, 80)
        if len(bug.rejections) >= 2:
            said = f"You rejected {len(bug.rejections)} fixes for {id} ({text})."
            advice = "Ask for a failing test or a diagnosis before another fix."
            yield _finding("rejected_fixes", id, f"{said} {advice}", f"attempts {id}")
        if refused[bug.uid]:
            times_refused = plural(refused[bug.uid], "time")
            said = f"The agent went back to a failed idea {times_refused} on {id} ({text})."
            yield _finding("refused_attempts", id, f"{said} It may need a lead.", f"attempts {id}")
    for thread in state.own_threads(api.Caller().at(workspace.repo)):
        days = int((now.timestamp() - times.seconds(thread.parked_ts)) // times.DAY)
        if thread.status == "parked" and days >= PARKED_DAYS:
            id = state.label(thread)
            said = f"{id} ({one_line(thread.text, 80)}) has been parked for {days} days."
            yield _finding("parked_thread", id, f"{said} Resume it or close it.", f"focus {id}")


def _finding(kind: str, id: str, text: str, command: str) -> Json:
    return {"kind": kind, "id": id, "text": text, "command": f"plantrack {command}"}
