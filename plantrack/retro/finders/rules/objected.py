"""Commands and edits that the person or a written rule objects to, which a guard could stop."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from plantrack.analysis.language import commands, cues
from plantrack.analysis.language import sentences as say
from plantrack.analysis.language.commands import HABITS, Habit
from plantrack.analysis.moments import call_moment
from plantrack.analysis.records import Moment, in_order, sessions
from plantrack.instructions.rules import Rule, prefers
from plantrack.retro.finding import Finding
from plantrack.retro.inbox.records import Details
from plantrack.retro.project import Project
from plantrack.retro.recognisers import Did
from plantrack.retro.signs import habits
from plantrack.retro.signs.objections import Objection, does, objections


def forbids(habit: Habit, rule: Rule) -> bool:
    if any(habits.stops(banned.pattern, habit.pattern) for banned in rule.forbids):
        return True
    return say.is_negative(rule.text) and cues.has(habit.name, rule.text, "topics")


def finding(habit: Habit, moments: list[Moment]) -> Finding:
    verb = "edits" if "paths" in habit.pattern else "runs"
    return Finding(
        key=f"habit:{habit.name}",
        title=f"The agent {verb} `{habit.name}`",
        moments=in_order(moments),
        fix=habit.text,
        recogniser=Did(habit.pattern, habit.instead, habit.asks),
        details=Details(guard=habit.pattern, touches=habit.pattern.get("paths", [])),
        is_said_by=partial(forbids, habit),
        in_passing=True,
    )


def _stands(habit: Habit, moment: Moment) -> bool:
    """Whether this one remark makes a lasting rule: it chooses one tool over another, or says
    "always" or "never"."""
    parts = say.sentences(moment.text)
    if any(cues.has("not_standing", part) for part in parts):
        return False
    # "Should we use pnpm?" and "CI does use yarn" choose nothing.
    orders = [
        part
        for part in parts
        if not say.is_question(part) and not cues.has("remark", part.rpartition(", ")[2])
    ]
    chooses = habit.instead and any(prefers(one, habit.instead, habit.name) for one in orders)
    return bool(chooses) or any(map(say.is_standing, orders))


def _recurs(objection: Objection, project: Project) -> bool:
    habit, moments = objection.habit, objection.moments
    is_path = "paths" in habit.pattern
    if habit.instead:
        return len(objection.named) >= 2  # a bare rejection does not say which tool is wanted
    if objection.named:
        # Within one session, a file may be off limits for that task alone.
        of_task = is_path and not any(cues.has("generated", one.text) for one in moments)
        return (sessions(moments) if of_task else len(moments)) >= 2
    # With no word to go by, it takes rejections of most such calls.
    rejected = sum(moment.kind == "rejection" for moment in moments)
    if is_path:
        is_enough = rejected >= 3 and sessions(moments) >= 2
    else:
        is_risky = habit in HABITS and "any" in habit.pattern
        is_enough = len(moments) >= 3 or (rejected >= 2 and (is_risky or sessions(moments) >= 2))
    return is_enough and len(habits.matching(habit.pattern, project.calls)) <= 1.5 * len(moments)


def _is_refuted(objection: Objection, project: Project) -> bool:
    """Whether the objection is contradicted: the person later asked for that command, or the
    repository is built with that very tool."""
    habit, tree = objection.habit, project.tree
    if habit.instead and tree and commands.is_chosen(habit.name, habit.instead, tree.named):
        return True
    if habit.asks:
        return False
    # The person's own words outweigh what they asked for earlier. A bare rejection does not.
    since = max((moment.source.ts for moment in objection.named), default=None)
    later = [call for call in project.calls if since is None or call.ts > since]
    matching = habits.matching(habit.pattern, later)
    return any(habits.asked_for(habit.pattern, call, project) for call in matching)


def _worded(objection: Objection, project: Project) -> Habit:
    """The objection's habit with the best text for a rule: one that names the command to use
    instead, if the person named it and the agent then ran it, or else the person's own sentence."""
    habit = objection.habit
    if habit in HABITS or habit.instead:
        return habit
    remedies = Counter(
        name
        for moment in objection.moments
        for call in project.history.calls_in(moment.file, moment.source.line)[:3]
        if call.outcome == "ok" and not does(call, habit)
        for name in map(commands.name, commands.parse(call.command))
        if commands.is_plain(name) and say.mentions(moment.text, name)
        if not habit.name.startswith(name)
    )
    for remedy, _ in remedies.most_common(1):
        verb = "edit" if "paths" in habit.pattern else "run"
        text = f"Do not {verb} `{habit.name}`: use `{remedy}` instead."
        return replace(habit, text=text, asks=False, instead=remedy)
    # The person's own sentence knows when the command is wrong, which a template does not.
    parts = (part for moment in objection.named for part in say.sentences(moment.text))
    orders = [say.as_instruction(part) for part in parts if not say.is_question(part)]
    bans = [one for one in orders if cues.has("imperative", one) and say.forbids(one, habit.name)]
    return replace(habit, text=max(bans, key=len)) if bans and habit.asks else habit


def find(project: Project) -> Iterator[Finding]:
    for objection in project.once(objections):
        stands = any(_stands(objection.habit, moment) for moment in objection.named)
        if (stands or _recurs(objection, project)) and not _is_refuted(objection, project):
            yield finding(_worded(objection, project), objection.moments)


def broken_rules(project: Project) -> Iterator[Finding]:
    """Propose a guard for each written ban that was broken twice, or once with the person
    objecting."""
    guarded = list(project.guards)
    for rule in project.rules:
        for habit in rule.forbids:
            # A guard cannot tell when a command was asked for, and would be in the way.
            if habit.asks or any(habits.stops(one, habit.pattern) for one in guarded):
                continue
            guarded.append(habit.pattern)
            broken = [
                call
                for call in habits.unasked(habit.pattern, project)
                if call.outcome != "denied" and (rule.since is None or call.ts > rule.since)
            ]
            objected = habits.objected_to(habit.pattern, project)
            if len(broken) < 2 and not any(call.id in objected for call in broken):
                continue
            # "Package manager: pnpm" would not tell what the guard stops.
            names_it = not habit.instead or say.mentions(rule.text, habit.name)
            moments = [objected.get(call.id) or call_moment(call) for call in broken]
            guard = finding(replace(habit, text=rule.text) if names_it else habit, moments)
            guard.key, guard.type, guard.skipped = f"guard:{habit.name}", "hook", rule
            guard.title = f"The rule against `{habit.name}` is ignored"
            yield guard
