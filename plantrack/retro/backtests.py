"""What a guard or a gate of the journal would have done to this repository's past sessions."""

import msgspec

from plantrack.analysis.moments import call_moment
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line
from plantrack.core.model.entries import Gate, Guard
from plantrack.core.shell import checks
from plantrack.retro.inbox.records import quote
from plantrack.retro.project import Project
from plantrack.retro.signs import gates, habits

_EXAMPLES = 3


def of_entry(entry: object, id: str, project: Project) -> Json:
    if isinstance(entry, Gate):
        gate = checks.Gate(entry.check, entry.before, entry.changed, entry.when)
        found, calls = gates.backtest(gate, project), []
    elif isinstance(entry, Guard):
        pattern = dict(entry.pattern)
        found = habits.backtest(pattern, project)
        calls = habits.matching(pattern, project.calls)[-_EXAMPLES:]
    else:
        raise PlanTrackError(
            f"{one_line(id)} is neither a guard nor a gate.", "`plantrack guards` lists them."
        )
    quotes = [quote(call_moment(call)) for call in calls]
    head = {"schema": 1, "id": id, "sessions": len({call.session for call in project.calls})}
    return head | msgspec.structs.asdict(found) | {"quotes": msgspec.to_builtins(quotes)}
