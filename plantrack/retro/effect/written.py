"""How the person's own written rules have fared, where transcripts can show it."""

from dataclasses import dataclass

from plantrack.analysis.records import Moment
from plantrack.core.base.files import Json
from plantrack.instructions.rules import Rule
from plantrack.retro.effect.counts import Counts
from plantrack.retro.project import Project
from plantrack.retro.recognisers import Did, Recogniser, Skipped


@dataclass(frozen=True)
class Record:
    counts: Counts
    broken: list[Moment]

    @property
    def verdict(self) -> str:
        if self.counts.occurrences:
            return "broken"
        return "kept" if self.counts.opportunities else "never relevant"


def _record(recogniser: Recogniser, project: Project) -> Record:
    return Record(Counts.of(recogniser.opportunities(project)), recogniser.occurrences(project))


def record(rule: Rule, project: Project) -> Record | None:
    """None for a rule that names nothing that a transcript could show."""
    if duty := rule.duty or rule.duty_in_words:
        return _record(Skipped(list(duty.checks), duty.before), project.since(rule.since))
    each = []
    for habit in rule.forbids:
        one = _record(Did(habit.pattern, habit.instead, habit.asks), project.since(rule.since))
        # With a condition, a call that nobody objected to may have broken the rule or not.
        if not habit.asks or one.counts.occurrences:
            each.append(one)
    return max(each, key=lambda one: (len(one.broken), one.counts.opportunities), default=None)


def rows(project: Project) -> list[Json]:
    found, duties = [], set()
    for rule in project.rules:
        met = None if rule.fix or rule.duty in duties else record(rule, project)
        if rule.duty:
            duties.add(rule.duty)
        if met is not None:
            row = {"place": rule.place, "text": rule.text, "verdict": met.verdict}
            sources = [moment.source.json() for moment in met.broken[-20:]]
            found.append(row | met.counts.json() | {"project": project.name, "sources": sources})
    return found
