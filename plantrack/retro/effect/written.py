"""How the person's own written rules have fared: by the facts, and in a model's last reading."""

from dataclasses import dataclass, field, replace

from plantrack.analysis.records import Call, Moment, in_order, iso
from plantrack.core.base.files import Json
from plantrack.instructions.rules import Rule
from plantrack.retro.effect.counts import Counts
from plantrack.retro.inbox.records import FACTS, MODEL, Notebook
from plantrack.retro.project import Project
from plantrack.retro.recognisers import Did, Opportunity, Recogniser, Skipped
from plantrack.retro.signs import habits

_SOURCES = 20
_SETTINGS = (".yml", ".yaml", ".json", ".toml", ".ini", ".cfg", ".gitignore", ".sh")


@dataclass(frozen=True)
class RuleRecord:
    counts: Counts
    broken: list[Moment]  # the moments in which the rule was broken, or did harm
    is_harmful: bool = False
    judged_by: str = FACTS
    kept: list[Moment] = field(default_factory=list)  # those that a model cited

    @property
    def verdict(self) -> str:
        if self.counts.occurrences:
            return "harmful" if self.is_harmful else "broken"
        return "kept" if self.counts.opportunities else "never relevant"

    def json(self) -> Json:
        cited = (self.broken or self.kept)[-_SOURCES:]
        return self.counts.json() | {
            "verdict": self.verdict,
            "judged_by": self.judged_by,
            "evidence": [moment.id for moment in cited],
            "sources": [moment.source.json() for moment in cited],
        }


def _record(recogniser: Recogniser, project: Project) -> RuleRecord:
    return RuleRecord(Counts.of(recogniser.opportunities(project)), recogniser.occurrences(project))


def _only_configures(call: Call) -> bool:
    """Whether the call only edits configuration files, which calls for no run of the tests."""
    return call.kind == "edit" and all(path.endswith(_SETTINGS) for path in call.edited)


def by_facts(rule: Rule, project: Project) -> RuleRecord | None:
    """How often the rule applied and was broken, counted from the calls with no model. None if the
    rule names no command or check that a transcript could show."""
    if duty := rule.duty or rule.duty_in_words:
        since = project.since(rule.since)
        calls = [call for call in since.calls if not _only_configures(call)]
        return _record(Skipped(list(duty.checks), duty.before), replace(since, calls=calls))
    each = []
    for habit in rule.forbids:
        one = _record(Did(habit.pattern, habit.instead, habit.asks), project.since(rule.since))
        # With a condition, a call that nobody objected to may have broken the rule or not.
        if not habit.asks or one.counts.occurrences:
            each.append(one)
    return max(each, key=lambda one: (len(one.broken), one.counts.opportunities), default=None)


def _by_id(project: Project) -> dict[str, Moment]:
    return {moment.id: moment for moment in project.moments}


def _could_apply(rule: Rule, moment: Moment) -> bool:
    is_later = rule.since is None or moment.source.ts > rule.since
    return is_later and (not rule.hosts or moment.source.host in rule.hosts)


def _had_its_occasion(rule: Rule, moment: Moment, project: Project) -> bool:
    """Whether the rule had come due. "Lint before you commit" has not until the agent commits."""
    duty = rule.duty or rule.duty_in_words
    if duty is None or not duty.before:
        return True
    turn_ends = project.history.next_prompt(moment.file, moment.source.line)
    calls = project.history.calls_in(moment.file, 0, turn_ends)
    return bool(habits.matching({"command": duty.before.split()}, calls))


def by_model(rule: Rule, project: Project, notebook: Notebook) -> RuleRecord | None:
    """How often the rule was kept, broken or harmful, counted from the moments that a model cited.
    Moments from before the rule was written are ignored. None if no moment is left."""
    known, ids = project.once(_by_id), {word: set[str]() for word in ("kept", "broken", "harmful")}
    notes = [note for note in notebook.notes if note.rule == rule.text]
    for note in (one for one in notes if one.kind == "verdict"):
        ids[note.type].update(known.keys() & note.moments)
    if not any(ids.values()):
        # A finding names the rule that it skipped.
        cited = (id for note in notes if note.kind == "finding" for id in note.moments)
        ids["broken"].update(known.keys() & cited)
    kept, broken, harmful = (
        in_order(known[id] for id in own if _could_apply(rule, known[id])) for own in ids.values()
    )
    bad = harmful or [one for one in broken if _had_its_occasion(rule, one, project)]
    kept = [moment for moment in kept if moment not in bad]
    met = [Opportunity(one.source.ts, one.session, one in bad) for one in bad + kept]
    return RuleRecord(Counts.of(met), bad, bool(harmful), MODEL, kept) if met else None


def choose(facts: RuleRecord | None, model: RuleRecord | None) -> RuleRecord | None:
    """Choose which record of a rule to show: the one counted from calls if the rule ever applied,
    and otherwise the model's. The model's also wins when it found the rule harmful."""
    if facts and facts.counts.opportunities and not (model and model.is_harmful):
        return facts
    return model or facts


def row(rule: Rule) -> Json:
    return {"place": rule.place, "text": rule.text, "since": rule.since and iso(rule.since)}


def rows(project: Project, notebook: Notebook) -> list[Json]:
    found, duties = [], set()
    for rule in (one for one in project.rules if not one.fix):
        facts = None if rule.duty in duties else by_facts(rule, project)
        if rule.duty:
            duties.add(rule.duty)
        if met := choose(facts, by_model(rule, project, notebook)):
            found.append(row(rule) | met.json() | {"project": project.name})
    return found
