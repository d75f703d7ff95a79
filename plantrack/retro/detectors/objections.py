"""Commands and edits that the person objects to, which a guard could stop."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from plantrack.analysis.history import History
from plantrack.analysis.language import commands, cues
from plantrack.analysis.language import sentences as say
from plantrack.analysis.language.commands import HABITS, Habit
from plantrack.analysis.moments import call_moment
from plantrack.analysis.records import Call, Moment, in_order, sessions
from plantrack.core.base.files import Json
from plantrack.core.base.text import plural
from plantrack.core.shell import patterns
from plantrack.instructions import rules
from plantrack.instructions.rules import Rule
from plantrack.retro.detectors.base import Backtest, Chance, Finding, Means, Project, Recogniser
from plantrack.retro.signals.remarks import does, objections


def _objections(project: Project) -> list[tuple[Habit, list[Moment], list[Moment]]]:
    return objections(project.moments, project.history)


def _matching(pattern: Json, calls: Iterable[Call]) -> Iterator[Call]:
    wanted = commands.pattern_of(pattern)
    if "paths" in pattern:
        return (call for call in calls if call.kind == "edit" and wanted.covers(call.edited))
    screen = wanted.screen()
    near = (call for call in calls if call.command and patterns.may_match(screen, call.command))
    return (call for call in near if wanted.runs_in(commands.read(call.command, call.shell)))


def matching(pattern: Json, calls: Iterable[Call]) -> list[Call]:
    return list(_matching(pattern, calls))


def _objected(project: Project) -> dict[Call, Moment]:
    return {
        call: moment
        for habit, named, wordless in project.derived(_objections)
        for moment in named + wordless
        for call in moment.calls
        if does(call, habit)
    }


def objected_to(pattern: Json, project: Project) -> dict[str, Moment]:
    """The calls matching a pattern that the person corrected or rejected, by id."""
    objected = project.derived(_objected)
    return {call.id: objected[call] for call in matching(pattern, objected)}


def _requests(project: Project) -> dict[tuple[str, int], str]:
    prompts = project.of_kind("prompt", "correction")
    return {(moment.source.file, moment.source.line): moment.text for moment in prompts}


def asked_for(pattern: Json, call: Call, project: Project) -> bool:
    """Whether the request in hand had spelled this call out."""
    line = project.history.previous_prompt(call.file, call.line)
    text = project.derived(_requests).get((call.file, line), "")
    runs = commands.pattern_of(pattern).runs_in(commands.read(call.command, call.shell))
    for run in runs if text else ():
        typed = [*pattern.get("command", []), *pattern.get("any", [])]
        flags = [flag for flag in typed if flag in run.words and flag not in run.head]
        if say.asks_to_run(text, " ".join([*run.head, *flags[:1]])):
            return True
    return False


class Did(Recogniser, tag="habit", frozen=True):
    pattern: Json
    instead: str
    asks: bool = False  # fine when asked for, so friction only where the person objected

    def _done(self, project: Project) -> list[Call]:
        found = matching(self.pattern, project.calls)
        return [call for call in found if not asked_for(self.pattern, call, project)]

    def occurrences(self, project: Project) -> Iterable[Moment]:
        """The calls, and every remark against them: one made in advance has no call."""
        calls = [] if self.asks else self._done(project)
        remarks = [
            moment
            for habit, named, wordless in project.derived(_objections)
            if habit.pattern == self.pattern
            for moment in named + wordless
        ]
        objected = objected_to(self.pattern, project).values()
        return in_order([*map(call_moment, calls), *remarks, *objected])

    def chances(self, project: Project) -> Iterable[Chance]:
        """The calls of the same kind: any `git add`, `npm` or `pnpm`, any edit."""
        done = {call.id for call in self._done(project)}
        asked = {call.id for call in matching(self.pattern, project.calls)} - done
        objected = objected_to(self.pattern, project) if self.asks else done
        if "paths" in self.pattern:
            alike = [call for call in project.calls if call.kind == "edit"]
        else:
            kinds = (commands.head(self.pattern.get("command") or [""]), self.instead.split())
            alike = [c for one in kinds if one for c in matching({"command": one}, project.calls)]
        for call in {call.id: call for call in alike if call.id not in asked}.values():
            stopped = call.id in done and call.outcome == "denied"
            happened = call.id in done and call.id in objected and not stopped
            yield Chance(call.ts, call.session, happened, stopped)


RECOGNISERS: tuple[type[Recogniser], ...] = (Did,)


def _kinds(project: Project) -> Counter[str]:
    return Counter(call.kind for call in project.calls)


def backtest(pattern: Json, project: Project, protests: Iterable[Moment] = ()) -> Backtest:
    kind = "edit" if "paths" in pattern else "shell"
    cited = (call for moment in protests if moment.typed for call in moment.calls)
    objected = {*objected_to(pattern, project), *(call.id for call in matching(pattern, cited))}
    others = project.derived(_kinds)[kind] - len(objected)
    stopped = sum(call.id not in objected for call in matching(pattern, project.calls))
    summary = (
        f"A guard would have stopped {plural(len(objected), 'call')} that you corrected, "
        f"and {stopped} of {plural(others, 'other')}."
    )
    return Backtest(len(objected), stopped, others, summary)


def _stands(habit: Habit, moment: Moment) -> bool:
    """Whether one remark is enough: it chooses a tool, says "never", or was already a repeat."""
    parts = say.sentences(moment.text)
    if any(cues.has("not_standing", part) for part in parts):
        return False
    # "Should we use pnpm?" and "CI does use yarn" choose nothing.
    told = [part for part in parts if not say.is_question(part) and not _describes(part)]
    chooses = habit.instead and any(rules.prefers(one, habit.instead, habit.name) for one in told)
    return bool(chooses) or any(map(say.is_standing, told))


def _recurs(habit: Habit, moments: list[Moment]) -> bool:
    # Within one session, a file may be off limits for that task alone.
    of_task = "paths" in habit.pattern and not any(cues.has("generated", s.text) for s in moments)
    return (sessions(moments) if of_task else len(moments)) >= 2


def _describes(sentence: str) -> bool:
    return cues.has("remark", sentence.rpartition(", ")[2])


def _mostly_refused(habit: Habit, refusals: list[Moment], calls: list[Call]) -> bool:
    known = habit in HABITS and "any" in habit.pattern
    rejected = sum(moment.kind == "rejection" for moment in refusals)
    enough = len(refusals) >= 3 or (rejected >= 2 and (known or sessions(refusals) >= 2))
    # Edits to one file are refused for what they hold, unless it happens session after session.
    enough &= "paths" not in habit.pattern or (rejected >= 3 and sessions(refusals) >= 2)
    too_many = islice(_matching(habit.pattern, calls), 3 * len(refusals) // 2, None)
    return enough and next(too_many, None) is None


def _in_own_words(habit: Habit, named: list[Moment]) -> Habit:
    """The person's sentence knows when the command is wrong, which a template does not."""
    said = (
        say.as_instruction(part)
        for moment in named
        for part in say.sentences(moment.text)
        if not say.is_question(part)
    )
    fit = [text for text in said if cues.has("imperative", text) and say.forbids(text, habit.name)]
    return replace(habit, text=max(fit, key=len)) if fit and habit.asks else habit


def _with_remedy(
    habit: Habit, named: list[Moment], others: list[Moment], history: History
) -> Habit:
    """Add what to do instead, where the person said it and the agent then did it."""
    if habit in HABITS or habit.instead:
        return habit
    remedies = Counter(
        name
        for moment in named + others
        if moment.span
        for call in history.calls_in(moment.span.file, moment.span.first, moment.span.last)[:3]
        for name in map(commands.name, commands.parse(call.command))
        if call.outcome == "ok" and not does(call, habit) and not habit.name.startswith(name)
        if commands.is_plain(name) and say.mentions(moment.text, name)
    )
    if not remedies:
        return _in_own_words(habit, named)
    remedy = remedies.most_common(1)[0][0]
    refusal = habit.text.removesuffix(".").removesuffix(" unless you are asked to")
    refusal = refusal.replace("Ask before running", "Do not run")
    return replace(habit, text=f"{refusal}: use `{remedy}` instead.", asks=False, instead=remedy)


def finding(habit: Habit, moments: list[Moment]) -> Finding:
    verb = "edits" if "paths" in habit.pattern else "runs"
    return Finding(
        key=f"habit:{habit.name}",
        title=f"The agent {verb} `{habit.name}`",
        moments=in_order(moments),
        fix=habit.text,
        recogniser=Did(habit.pattern, habit.instead, habit.asks),
        means=Means(guard=habit.pattern, touches=habit.pattern.get("paths", [])),
        in_passing=True,
    )


def find(project: Project) -> Iterator[Finding]:
    for habit, named, wordless in project.derived(_objections):
        if named:
            holds = _recurs(habit, named + wordless) or any(_stands(habit, one) for one in named)
        else:
            holds = _mostly_refused(habit, wordless, project.calls)
        if holds:
            yield finding(_with_remedy(habit, named, wordless, project.history), named + wordless)


def stops(one: Json, other: Json) -> bool:
    """Whether the first pattern stops the plain form of the second."""
    named = patterns.describe(other)
    wanted = commands.pattern_of(one)
    return one == other or wanted.is_in(named) or wanted.covers([named.rstrip("/") + "/x", named])


def covers(rule: Rule, finding: Finding) -> bool:
    pattern = finding.means.guard
    if any(stops(habit.pattern, pattern) for habit in rule.forbids):
        return True
    return say.is_negative(rule.text) and cues.has(patterns.describe(pattern), rule.text, "topics")
