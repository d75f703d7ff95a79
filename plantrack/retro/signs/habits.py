"""The calls that match a guard's pattern, and which of them the person objected to or asked for."""

from collections.abc import Iterable

from plantrack.analysis.language import commands
from plantrack.analysis.language.sentences import asks_to_run
from plantrack.analysis.records import Call, Moment
from plantrack.core.base.files import Json
from plantrack.core.base.text import plural
from plantrack.core.shell import patterns
from plantrack.core.shell.line import Run
from plantrack.core.shell.places import Places
from plantrack.retro.inbox.records import Backtest
from plantrack.retro.project import Project
from plantrack.retro.signs.objections import does, objections


def matching(pattern: Json, calls: Iterable[Call]) -> list[Call]:
    wanted = commands.pattern_of(pattern)
    if "paths" in pattern:
        return [call for call in calls if call.kind == "edit" and wanted.covers(call.edited)]
    screen = wanted.screen()
    near = (call for call in calls if call.command and patterns.may_match(screen, call.command))
    return [call for call in near if wanted.runs_in(commands.read(call.command, call.shell))]


def runs_elsewhere(run: Run, call: Call) -> bool:
    """Whether the line had left the checkout before this command, as for a scratch folder."""
    where = Places(call.cwd, [call.root])
    folder = where.absolute(run.folder)
    return folder != where.absolute("") and (folder is None or where.locate(folder) is None)


def unasked(pattern: Json, project: Project) -> list[Call]:
    """The matching calls that can break a rule of the project: the person did not ask for them,
    and they ran inside the checkout."""

    def is_inside(call: Call) -> bool:
        runs = commands.pattern_of(pattern).runs_in(commands.read(call.command, call.shell))
        return "paths" in pattern or not all(runs_elsewhere(run, call) for run in runs)

    found = matching(pattern, project.calls)
    return [call for call in found if is_inside(call) and not asked_for(pattern, call, project)]


def _objected(project: Project) -> dict[Call, Moment]:
    return {
        call: moment
        for objection in project.once(objections)
        for moment in objection.moments
        for call in moment.calls
        if does(call, objection.habit)
    }


def objected_to(pattern: Json, project: Project) -> dict[str, Moment]:
    """The calls matching a pattern that the person corrected or rejected, by id."""
    objected = project.once(_objected)
    return {call.id: objected[call] for call in matching(pattern, objected)}


def _requests(project: Project) -> dict[tuple[str, int], str]:
    prompts = project.of_kind("prompt", "correction")
    return {(moment.source.file, moment.source.line): moment.text for moment in prompts}


def asked_for(pattern: Json, call: Call, project: Project) -> bool:
    """Whether the person's prompt before this call asked for that very command."""
    line = project.history.previous_prompt(call.file, call.line)
    text = project.once(_requests).get((call.file, line), "")
    runs = commands.pattern_of(pattern).runs_in(commands.read(call.command, call.shell))
    for run in runs if text else ():
        typed = [*pattern.get("command", []), *pattern.get("any", [])]
        flags = [flag for flag in typed if flag in run.words and flag not in run.head]
        # "Force push it" spells `git push --force` out too.
        in_words = [f"{flag[2:]} {run.head[-1]}" for flag in flags if flag.startswith("--")]
        spellings = [" ".join([*run.head, *flags[:1]]), *in_words]
        if any(asks_to_run(text, spelling) for spelling in spellings):
            return True
    return False


def backtest(pattern: Json, project: Project, protests: Iterable[Moment] = ()) -> Backtest:
    kind = "edit" if "paths" in pattern else "shell"
    cited = (call for moment in protests if moment.typed for call in moment.calls)
    objected = {*objected_to(pattern, project), *(call.id for call in matching(pattern, cited))}
    others = sum(call.kind == kind for call in project.calls) - len(objected)
    stopped = sum(call.id not in objected for call in matching(pattern, project.calls))
    summary = (
        f"A guard would have stopped {plural(len(objected), 'call')} that you corrected, "
        f"and {stopped} of {plural(others, 'other')}."
    )
    return Backtest(len(objected), stopped, others, summary)


def stops(one: Json, other: Json) -> bool:
    """Whether a guard with the pattern `one` would stop the command or path that `other`
    describes."""
    named = patterns.describe(other)
    wanted = commands.pattern_of(one)
    return one == other or wanted.is_in(named) or wanted.covers([named.rstrip("/") + "/x", named])
