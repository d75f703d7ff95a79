"""What the retro stores: findings as they were shown, accepted fixes, and a model's notes."""

from datetime import datetime

import msgspec

from plantrack.analysis.records import Moment
from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line
from plantrack.core.shell.checks import DONE, Gate
from plantrack.instructions.revision import Revision

TEAM, PERSONAL = "team", "personal"
FACTS, MODEL = "facts", "model"
QUOTES = 8  # of a finding's moments, the latest so many are quoted


class Quote(msgspec.Struct):
    """One piece of a finding's evidence, as it was shown."""

    id: str
    kind: str
    text: str
    doing_before: str
    source: Json


def quote(moment: Moment) -> Quote:
    text = one_line(moment.text, 240)
    return Quote(moment.signal, moment.kind, text, moment.doing_before, moment.source.json())


class Backtest(msgspec.Struct):
    """What a guard or a gate would have done to a project's past calls."""

    corrected: int
    others_stopped: int
    others: int
    summary: str


class Details(msgspec.Struct, omit_defaults=True):
    """What some types of fix need beside their text."""

    guard: Json = {}  # a pattern of `core.shell.patterns`
    backtest: Backtest | None = None
    written: bool = False  # a rule says it already, so a guard or a gate needs no line of its own
    touches: list[str] = []  # the files and folders that it is about
    missing: str = ""  # a program or a module
    skill_file: str = ""
    allow: list[str] = []  # the command of a permission
    exact: bool = False  # the permission allows no further arguments
    hosts: list[str] = []  # that would be given the permission, or that an edit must serve
    check: str = ""  # of a gate
    before: str = ""  # the command that the gate stops, or `done`
    changed: list[str] = []  # globs, of which a gate wants a file changed
    when: list[str] = []  # globs, to whose changes a gate is limited
    errors: list[str] = []  # parts of the messages at which a pitfall is given to the agent
    name: str = ""  # of a saved command
    revision: Revision | None = None  # of a rewrite, a remove or a move

    @property
    def gate(self) -> Gate | None:
        if not self.check and not self.changed:
            return None
        return Gate(self.check, self.before or DONE, self.changed, self.when)


class WrittenRule(msgspec.Struct):
    place: str
    text: str


class Fix(msgspec.Struct, omit_defaults=True):
    """An accepted proposal. The journal holds the same, unless it changed no repository."""

    id: str
    type: str
    text: str
    theme: str  # a hash of the finding's key
    accepted: datetime
    friction: Json = {}  # a `Recogniser`
    edits: list[Json] = []
    entries: list[str] = []  # the uids of the journal entries that it made
    uid: str = ""  # of its own event
    reason: str = ""  # what kept happening, and how often
    found_by: str = FACTS
    scope: str = TEAM
    replaced: "Fix | None" = None  # the fix that this one took out, for `undo` to put back


class Proposal(msgspec.Struct, omit_defaults=True):
    """A finding, as it was last shown."""

    id: str
    key: str  # a hash of the finding's key
    project: str
    type: str = "rule"
    theme: str = ""  # what keeps happening
    text: str = ""
    worded: bool = True  # False for a pattern, whose text says what happens and is no fix
    found_by: str = FACTS
    scope: str = TEAM
    replaces: str = ""  # the id of a fix
    cut: str = ""  # the id of the edit that makes room for it, beyond the budget
    skipped: WrittenRule | None = None  # the rule that says it already
    note: str = ""  # the id of the model's note from which it was made
    moments: list[str] = []  # the ids of all its moments, by which it is known again
    evidence: list[str] = []  # the same as `extract` names them, with like errors as one
    sources: list[Json] = []
    quotes: list[Quote] = []
    occurrences: int = 0
    sessions: int = 0
    cost: Json = {}
    friction: Json = {}  # a `Recogniser`
    options: Details = msgspec.field(default_factory=Details)
    notes: list[str] = []
    latest: datetime | None = None  # the time of its newest moment
    rank: int = 0  # its place in its project's last retro; 0 when it was not in it
    new: bool = False  # the last retro was the first to list it
    status: str = "open"  # open, accepted, rejected, or replaced by a later fix
    reason: str = ""  # of the rejection
    fix: Fix | None = None


class Note(msgspec.Struct, omit_defaults=True):
    """What a model said of some moments, with every citation checked."""

    id: str
    # finding (it has a fix), lead (seen once, and kept in case it recurs), dropped (no finding),
    # edit (of a written rule), verdict (on a written rule: `type` is kept, broken or harmful)
    kind: str
    moments: list[str]
    first: datetime  # the time of its oldest moment
    read_until: datetime  # the time of the newest moment that the model had seen
    theme: str = ""  # what keeps happening, or why it is dropped
    type: str = "rule"
    text: str = ""
    scope: str = ""
    guard: str = ""
    check: str = ""
    before: str = ""
    changed: str = ""
    when: str = ""
    place: str = ""  # of the written rule that it concerns
    rule: str = ""  # that rule's text, by which it is found again when lines have moved
    to: str = ""  # where an edit moves that rule
    same_as: str = ""  # the id of an earlier proposal, or of a fix


class Watch(msgspec.Struct):
    """Where a model looked for the cause of an accepted fix, and where it saw it."""

    fix: str
    accepted: datetime  # a fix that is undone and accepted again starts afresh
    sessions: set[str] = set()  # those that it read with this fix in view
    sources: list[Json] = []  # of the moments that it cited


class Notebook(msgspec.Struct, omit_defaults=True):
    """All that models have made of one project."""

    read: set[str] = set()  # the ids of the moments that a full reading has seen
    skimmed: set[str] = set()  # those that `--llm` has seen
    briefed: set[str] = set()  # those handed to the person's own agent, and not yet answered
    briefed_rules: dict[str, str] = {}  # by place, a hash of each rule that that agent was shown
    judged_rules: str = ""  # a hash of the rules on which a model last gave verdicts
    notes: list[Note] = []
    watches: list[Watch] = []
    last_note: int = 0

    def watch(self, fix: Fix) -> Watch | None:
        wanted = fix.id, fix.accepted
        return next((one for one in self.watches if (one.fix, one.accepted) == wanted), None)
