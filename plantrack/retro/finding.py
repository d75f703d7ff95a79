"""What a finder returns, and what every later step of the retro works on."""

from collections.abc import Callable
from dataclasses import dataclass, field

from plantrack.analysis.records import Moment, sessions
from plantrack.instructions.rules import Rule
from plantrack.retro.inbox.records import FACTS, TEAM, Details
from plantrack.retro.recognisers import Recogniser


@dataclass(slots=True)
class Finding:
    """Moments that share one cause, with the fix for it if there is one."""

    key: str  # names the cause, in a way that stays the same between runs
    title: str  # what keeps happening
    moments: list[Moment]  # oldest first
    fix: str = ""  # empty for a pattern: no fix follows from the facts
    type: str = "rule"
    recogniser: Recogniser | None = None
    details: Details = field(default_factory=Details)
    notes: list[str] = field(default_factory=list)
    # Whether a written rule says it already. By default, the two must share most of their words.
    is_said_by: Callable[[Rule], bool] | None = None
    skipped: Rule | None = None  # that rule, once it is found
    # How many steps after each moment count as its cost. Later ones are the next piece of work.
    steps: int | None = 10
    in_passing: bool = False  # its plain prompts came with a task, and so add no cost
    found_by: str = FACTS
    scope: str = TEAM
    project: str = ""  # set by the pipeline
    note: str = ""  # the id of the model's note that it was made from
    same_as: str = ""  # the id of the earlier proposal that it is known to be
    replaces: str = ""  # the id of the accepted fix whose place it would take

    @property
    def text(self) -> str:
        return self.fix or self.title

    @property
    def sessions(self) -> int:
        return sessions(self.moments)

    @property
    def ids(self) -> set[str]:
        return {moment.id for moment in self.moments}

    @property
    def evidence(self) -> list[str]:
        return list(dict.fromkeys(moment.signal for moment in self.moments))
