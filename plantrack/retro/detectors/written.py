"""Written rules, against what the agent did. One that a guard could enforce becomes a guard."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from plantrack.analysis.language import commands
from plantrack.analysis.language.sentences import mentions
from plantrack.analysis.moments import call_moment
from plantrack.analysis.records import Call, Moment, in_order
from plantrack.core.base.text import plural
from plantrack.instructions.rules import Duty, Rule
from plantrack.retro.detectors import objections
from plantrack.retro.detectors.base import Chance, Finding, Project, Recogniser

RECOGNISERS: tuple[type[Recogniser], ...] = ()

# Changing these needs no check of the code.
_PROSE = (".md", ".mdx", ".txt", ".rst")


def _changes_code(call: Call) -> bool:
    inside = [path for path in call.edited if not path.startswith("/")]
    return call.outcome == "ok" and any(not path.endswith(_PROSE) for path in inside)


def occasions(duty: Duty, project: Project) -> Iterator[tuple[Call, bool]]:
    """Each call that the checks had to come before, and whether one of them was skipped.

    With no such command, it is each session's last edit. A check counts as run when any check
    of the same job was, and only a session that edited code owes one.
    """
    jobs = {commands.job(check.split()) for check in duty.checks}
    words = {duty.before.rpartition(" ")[2], *jobs, "test", "verify", "check"} - {""}
    words |= {check.split()[-1] for check in duty.checks}
    owed: dict[str, tuple[Call, set[str]]] = {}
    for call in project.calls:
        if call.kind == "edit" and _changes_code(call):
            owed[call.session] = call, set(jobs)
        elif call.session in owed and any(word in call.command for word in words):
            for ran in commands.parse(call.command) if call.outcome in ("ok", "error") else ():
                if commands.name(ran) == duty.before and call.session in owed:
                    yield call, bool(owed.pop(call.session)[1])
                elif call.session in owed:
                    job = commands.job(ran)
                    owed[call.session][1].difference_update(jobs if job == "all" else [job])
    if not duty.before:
        yield from ((edit, bool(left)) for edit, left in owed.values())


@dataclass(frozen=True)
class Record:
    """How a rule has fared."""

    chances: list[Chance]
    broken: list[Moment]


def record(rule: Rule, project: Project) -> Record | None:
    """None for a rule that names nothing that a transcript could show."""
    if rule.duty:
        met = list(occasions(rule.duty, project))
        chances = [Chance(call.ts, call.session, skipped) for call, skipped in met]
        return Record(chances, [call_moment(call) for call, skipped in met if skipped])
    each = []
    for habit in rule.forbids:
        did = objections.Did(habit.pattern, habit.instead, habit.asks)
        chances = list(did.chances(project))
        # With a condition, a call that nobody objected to may have broken the rule or not.
        if not habit.asks or any(chance.happened for chance in chances):
            each.append(Record(chances, list(did.occurrences(project))))
    return max(each, key=lambda one: (len(one.broken), len(one.chances)), default=None)


def find(project: Project) -> Iterator[Finding]:
    """A guard for each rule that was broken twice, or once and to the person's protest."""
    covered = list(project.guards)
    for rule in project.rules:
        for habit in rule.forbids:
            # A guard cannot tell when a command was asked for, and would be in the way.
            if habit.asks or any(objections.stops(one, habit.pattern) for one in covered):
                continue
            covered.append(habit.pattern)
            broken = [
                call
                for call in objections.matching(habit.pattern, project.calls)
                if call.outcome != "denied" and (rule.since is None or call.ts > rule.since)
                if not objections.asked_for(habit.pattern, call, project)
            ]
            objected = objections.objected_to(habit.pattern, project) if broken else {}
            if len(broken) < 2 and not any(call.id in objected for call in broken):
                continue
            # "Package manager: pnpm" would not tell what the guard stops.
            unsaid = habit.instead and not mentions(rule.text, habit.name)
            moments = in_order(objected.get(call.id) or call_moment(call) for call in broken)
            said = habit if unsaid else replace(habit, text=rule.text)
            found = objections.finding(said, moments)
            found.key, found.type, found.means.written = f"guard:{habit.name}", "hook", True
            found.title = f"The rule against `{habit.name}` is ignored"
            count = plural(len(broken), "call")
            found.notes = [f"{rule.place} already says this, and {count} went against it."]
            yield found


def covers(rule: Rule, finding: Finding) -> bool:
    """A guard is what a rule that is written, and skipped, calls for."""
    return False
