"""A next step for each fix that fails, and retirement for one that is no longer needed.

Guards, gates and new wordings that finders propose become next steps in `comparing`.
"""

from collections.abc import Iterator

from plantrack.analysis.language import commands
from plantrack.analysis.records import sessions
from plantrack.core.base.text import one_line, plural
from plantrack.instructions import revision
from plantrack.retro import recognisers
from plantrack.retro.effect.verdicts import HAPPENING, NOT_IN_FORCE, Effect
from plantrack.retro.finding import Finding
from plantrack.retro.inbox.records import Details
from plantrack.retro.project import Project
from plantrack.retro.signs import habits
from plantrack.retro.signs.failures import failures, hint_errors

_FAILS_FROM = 2  # the number of sessions with a comeback from which a fix counts as failing


def _fails(effect: Effect) -> bool:
    """Whether the fix's cause keeps coming back. A saved command never counts as failing, since
    using it is up to the person."""
    comes_back = effect.verdict == HAPPENING and sessions(effect.comebacks) >= _FAILS_FROM
    return comes_back and effect.fix.type != "command"


def _never_working_command(effect: Effect, project: Project) -> list[str]:
    """The words of the command that failed in every comeback and has never worked, so that a guard
    could stop it. Empty if there is no such command."""
    failed = [one for one in project.once(failures) if one.moment in effect.comebacks]
    actors = {one.actor if one.call.command else "" for one in failed}
    name = actors.pop() if len(actors) == 1 and len(failed) == len(effect.comebacks) else ""
    if not commands.is_plain(name):
        return []
    calls = habits.matching({"command": name.split()}, project.calls)
    return [] if any(call.outcome == "ok" for call in calls) else name.split()


def _stronger(effect: Effect, project: Project) -> Finding:
    fix = effect.fix
    again = plural(sessions(effect.comebacks), "session")
    found = Finding(
        key=f"next:{fix.id}",
        title=f"Fix {fix.id} is not enough: its cause came back in {again}",
        moments=effect.comebacks,
        recogniser=recognisers.load(fix.friction),
        notes=[f'It says: "{one_line(fix.text, 200)}"'],
        scope=fix.scope,
        replaces=fix.id,
    )
    is_hint = fix.type in ("pitfall", "environment") and bool(fix.entries)
    if fix.type != "hook" and (command := _never_working_command(effect, project)):
        found.type, found.fix, found.details = "hook", fix.text, Details(guard={"command": command})
    elif fix.type in ("rule", "skill") and not fix.replaced and hint_errors(effect.comebacks):
        found.type, found.fix = "pitfall", fix.text  # a hint comes at the moment of the error
    elif is_hint and not fix.replaced and not fix.edits:
        found.type, found.fix = "rule", fix.text  # a rule is read before the error happens
    if found.fix:
        found.notes = [f"{found.title}."]
    return found


def _retirement(effect: Effect, why: str) -> Finding:
    fix = effect.fix
    return Finding(
        key=f"retire:{fix.id}",
        title=f"Fix {fix.id} is no longer needed",
        moments=[],
        fix=f"Retire fix {fix.id}: {one_line(fix.text, 400)}",
        type="retire",
        notes=[why],
        scope=fix.scope,
        replaces=fix.id,
    )


def find(project: Project, effects: list[Effect], have_a_step: set[str]) -> Iterator[Finding]:
    for effect in effects:
        if effect.fix.id in have_a_step or effect.verdict == NOT_IN_FORCE:
            continue
        if effect.fix.type in revision.TYPES:
            continue  # Retiring an edit would bring the old line back.
        if effect.is_idle:
            yield _retirement(
                effect, f"It has not applied in {plural(effect.sessions, 'session')}."
            )
        elif _fails(effect):
            yield _stronger(effect, project)
