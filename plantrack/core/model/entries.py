"""What the journal holds. Entries cite one another by uid."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

from .entry_table import ASIDE, URGENT, Entry

_EMPTY: Mapping[str, Any] = MappingProxyType({})


class Thread(Entry):
    noun, prefix, listing = "thread", "t", "threads"
    status = "open"  # open, parked or closed; an open thread is active in some checkout
    note = ""
    parked_ts = ""
    owner = ""  # an email; empty for a thread of PlanTrack 1.x, which is everybody's
    clone = ""
    task = ""

    def __init__(self) -> None:
        # Changed in place: a 1.x journal has a line for every edit and commit.
        self.touched: dict[str, None] = {}
        self.commits: list[str] = []

    @property
    def files(self) -> list[str]:
        """The files that the thread touched, the latest last."""
        return list(self.touched)

    @property
    def is_open(self) -> bool:
        return self.status != "closed"


class Bug(Entry):
    noun, prefix, listing = "bug", "b", "bugs --all"
    status = "open"
    severity = "normal"
    reason = ""  # given with the last change of status
    rejections: Sequence[str] = ()  # why each fix was rejected
    thread = ""
    attempts: Sequence[str] = ()
    pitfalls: Sequence[str] = ()  # those that last until this bug is settled

    @property
    def is_open(self) -> bool:
        return self.status not in ("validated", "wont_fix")

    @property
    def flag(self) -> str:
        return URGENT if self.severity == "blocker" and self.is_live else super().flag


class Attempt(Entry):
    noun, prefix, listing = "attempt", "a", "bugs"
    bug = ""
    differs = ""
    rejected = ""  # the person's reason


class Decision(Entry):
    noun, prefix, listing = "decision", "d", "decisions --all"
    supersedes = ""
    superseded_by: Sequence[str] = ()
    touches: Sequence[str] = ()
    phase = ""
    also_supersedes: Sequence[str] = ()  # the decisions that it was later said to replace
    resembles: Sequence[str] = ()  # the similar decisions that its author was shown
    pinned_by = ""  # human or agent

    @property
    def is_open(self) -> bool:
        return not self.superseded_by

    @property
    def flag(self) -> str:
        return URGENT if self.pinned_by and self.is_live else super().flag


class Pitfall(Entry):
    noun, prefix, listing = "pitfall", "pg", "pitfalls --all"
    touches: Sequence[str] = ()
    until = ""
    closed = False
    lapsed = False  # the bug that it cites is settled
    errors: Sequence[str] = ()  # pieces of the error messages that trigger it as a hint

    @property
    def flag(self) -> str:
        """ASIDE for an open pitfall that is given as a hint when its error occurs, and so stays out
        of the block. One tied to an open bug stays in."""
        return ASIDE if self.errors and self.is_live and not self.until else super().flag

    @property
    def is_open(self) -> bool:
        return not (self.closed or self.lapsed)


class Question(Entry):
    noun, prefix, listing = "question", "q", "questions --all"
    answer = ""
    settled = False

    @property
    def is_open(self) -> bool:
        return not self.settled


class Note(Entry):
    noun, prefix, listing = "note", "n", "inbox"
    filed = False

    @property
    def is_open(self) -> bool:
        return not self.filed


class Guide(Entry):
    noun, prefix, listing = "guide", "g", "guides"
    steps: Sequence[str] = ()


class Step(Entry):
    noun, prefix, listing = "step", "s", "guides"
    guide = ""
    expect = ""
    verdict = ""
    reason = ""
    quote = ""
    orphan = False  # its guide was retracted

    @property
    def is_open(self) -> bool:
        return not (self.verdict or self.orphan)


class Guard(Entry):
    """A rule that stops a command or an edit. `text` is the message that the agent reads."""

    noun, prefix, listing = "guard", "gd", "guards"
    pattern: Mapping[str, Any] = _EMPTY


class Gate(Entry):
    noun, prefix, listing = "gate", "gt", "guards"
    check = ""
    before = ""  # a command, or `done`
    changed: Sequence[str] = ()  # globs: the work must have changed such a file
    when: Sequence[str] = ()  # globs: it concerns only work that changed such a file

    @property
    def summary(self) -> str:
        changed = f"a change to {' or '.join(self.changed)}" if self.changed else ""
        when = f", when {' or '.join(self.when)} changed" if self.when else ""
        return f"{' and '.join(filter(None, (self.check, changed)))} before {self.before}{when}"


class Fix(Entry):
    """A retro's proposal that a person accepted. `data` belongs to the retro."""

    noun, prefix, listing = "fix", "f", "retro effect"
    data: Mapping[str, Any] = _EMPTY
    undone_ts = ""
    counts: Mapping[str, Any] = _EMPTY  # the latest counts that each clone shared

    @property
    def is_open(self) -> bool:
        return not self.undone_ts


class Phase(Entry):
    noun, prefix, listing = "phase", "p", "plan"
    goal = ""
    status = "planned"  # planned, active, done or cancelled
    reason = ""
    status_ts = ""
    criteria: Sequence[str] = ()
    tasks: Sequence[str] = ()
    decisions: Sequence[str] = ()

    @property
    def is_open(self) -> bool:
        return self.status in ("planned", "active")


class Criterion(Entry):
    noun, prefix, listing = "criterion", "c", "plan"
    phase = ""
    evidence: Sequence[Mapping[str, Any]] = ()


class Task(Entry):
    noun, prefix, listing = "task", "k", "plan"
    phase = ""
    group = ""
    tags: Sequence[str] = ()
    status = "todo"
    reason = ""
    status_ts = ""
    replaced_by = ""
    evidence: Sequence[Mapping[str, Any]] = ()

    @property
    def is_open(self) -> bool:
        return self.status in ("todo", "in_progress", "to_verify")


class Checkpoint(Entry):
    noun, prefix, listing = "checkpoint", "cp", "log"
    thread = ""
