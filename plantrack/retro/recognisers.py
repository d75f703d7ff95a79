"""Find a fix's cause again in other sessions. A fix stores one, so none quotes a transcript."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar

import msgspec

from plantrack.analysis.language import commands
from plantrack.analysis.language.subjects import subject
from plantrack.analysis.moments import call_moment
from plantrack.analysis.records import Call, Moment, digest, in_order
from plantrack.core.base.files import Json
from plantrack.instructions.rules import Duty
from plantrack.retro.project import Project
from plantrack.retro.signs import gates, habits, paths, words
from plantrack.retro.signs.failures import failures
from plantrack.retro.signs.objections import objections
from plantrack.retro.signs.returns import fails_still, returns


@dataclass(frozen=True, slots=True)
class Opportunity:
    """A call or a session in which the cause could have come up."""

    ts: datetime
    session: str
    happened: bool
    unsure: bool = False  # something like it happened, which may be the same cause in another form


def by_session(
    project: Project, happened: Iterable[Moment], at_risk: set[str], alike: Iterable[Moment] = ()
) -> list[Opportunity]:
    """One opportunity for each session that was at risk or in which the cause happened. Sessions
    with only `alike` moments are marked unsure."""
    first = {moment.session: moment.source.ts for moment in reversed(list(happened))}
    unsure = {moment.session for moment in alike}
    starts = {name: one.start for name, one in project.history.sessions.items() if name in at_risk}
    return [
        Opportunity(ts, name, name in first, name in unsure and name not in first)
        for name, ts in (starts | first).items()
    ]


class Recogniser(msgspec.Struct, tag_field="kind", frozen=True):
    # False where the cause can come back in a form that this does not see at all.
    sees_all: ClassVar[bool] = True

    def occurrences(self, project: Project) -> list[Moment]:
        raise NotImplementedError

    def opportunities(self, project: Project) -> list[Opportunity]:
        found = self.occurrences(project)
        return by_session(project, found, self.at_risk(project), self.alike(project))

    def at_risk(self, project: Project) -> set[str]:
        """The sessions in which the cause could have come up."""
        return {call.session for call in _with_results(project.calls)}

    def alike(self, project: Project) -> Iterable[Moment]:
        """Moments that may have the same cause, though they are no occurrences."""
        return ()


def _with_results(calls: Iterable[Call]) -> list[Call]:
    """A call whose host records no result may have failed, or been stopped, or neither."""
    return [call for call in calls if call.outcome != "unknown"]


class Failed(Recogniser, tag="failure", frozen=True):
    keys: list[str]  # hashes of `Failure.key`
    tools: list[str]  # the tools and MCP servers that met them

    def occurrences(self, project: Project) -> list[Moment]:
        return [one.moment for one in project.once(failures) if digest(one.key) in self.keys]

    def at_risk(self, project: Project) -> set[str]:
        """The sessions with any shell call, or a call of the same tools. Any shell call counts,
        because a fix may steer the agent to another program."""
        tools = tuple(self.tools)
        calls = _with_results(project.calls)
        return {one.session for one in calls if one.command or one.tool.startswith(tools)}

    def alike(self, project: Project) -> Iterable[Moment]:
        """Other failures of the same programs, unless they come from faults in the project's
        code."""
        every = project.once(failures)
        programs = {one.program for one in every if digest(one.key) in self.keys}
        return (one.moment for one in every if one.program in programs and one.cause.kind != "code")


class Missed(Recogniser, tag="path", frozen=True):
    key: str  # a hash of one of `Miss.keys`

    def occurrences(self, project: Project) -> list[Moment]:
        misses = project.once(paths.misses).values()
        return [miss.moment for miss in misses if self.key in map(digest, miss.keys)]

    def alike(self, project: Project) -> Iterable[Moment]:
        return (
            one.moment for one in project.once(paths.misses).values() if one.kind != "elsewhere"
        )


class Did(Recogniser, tag="habit", frozen=True):
    """A command or an edit that is not wanted. One that the prompt spelled out is ignored."""

    pattern: Json
    instead: str  # the program to use in its place
    asks: bool = False  # fine when asked for, so it counts only where the person objected

    def occurrences(self, project: Project) -> list[Moment]:
        """The matching calls that were neither asked for nor stopped by a guard, and the person's
        objections to them."""
        calls = [] if self.asks else _with_results(habits.unasked(self.pattern, project))
        ran = [call_moment(call) for call in calls if call.outcome != "denied"]
        own = (one for one in project.once(objections) if one.habit.pattern == self.pattern)
        remarks = [moment for one in own for moment in one.moments]
        return in_order([*ran, *remarks, *habits.objected_to(self.pattern, project).values()])

    def opportunities(self, project: Project) -> list[Opportunity]:
        """One opportunity for each call of the same kind: any `git add`, either `npm` or `pnpm`, or
        any edit."""
        unasked = _with_results(habits.unasked(self.pattern, project))
        asked = set(habits.matching(self.pattern, project.calls)).difference(unasked)
        unwanted = {call.id for call in unasked if call.outcome != "denied"}
        if self.asks:
            unwanted &= set(habits.objected_to(self.pattern, project))
        if "paths" in self.pattern:
            calls = [call for call in project.calls if call.kind == "edit"]
        else:
            names = filter(
                None, (commands.head(self.pattern.get("command") or [""]), self.instead.split())
            )
            calls = [c for name in names for c in habits.matching({"command": name}, project.calls)]
        counted = dict.fromkeys(call for call in _with_results(calls) if call not in asked)
        return [Opportunity(call.ts, call.session, call.id in unwanted) for call in counted]


class Returned(Recogniser, tag="comeback", frozen=True):
    checks: list[str]  # those that the fix asks for

    def occurrences(self, project: Project) -> list[Moment]:
        return [one.moment for one in project.once(returns)]

    def at_risk(self, project: Project) -> set[str]:
        return {call.session for call in project.calls if call.kind == "edit"}

    def alike(self, project: Project) -> Iterable[Moment]:
        return filter(fails_still, project.moments)


class Skipped(Recogniser, tag="skipped", frozen=True):
    checks: list[str]
    before: str  # empty for the end of the work

    def _occasions(self, project: Project) -> Iterable[tuple[Call, bool]]:
        return gates.occasions(Duty(tuple(self.checks), self.before), project)

    def occurrences(self, project: Project) -> list[Moment]:
        return in_order(call_moment(call) for call, skipped in self._occasions(project) if skipped)

    def opportunities(self, project: Project) -> list[Opportunity]:
        found = self._occasions(project)
        return [Opportunity(call.ts, call.session, skipped) for call, skipped in found]


class Unfixed(Recogniser, tag="loop", frozen=True):
    """The person answers the agent's work by saying that it does not work."""

    def occurrences(self, project: Project) -> list[Moment]:
        return list(filter(fails_still, project.moments))

    def opportunities(self, project: Project) -> list[Opportunity]:
        answers = [moment for moment in project.moments if "after_work" in moment.signs]
        return [Opportunity(one.source.ts, one.session, fails_still(one)) for one in answers]


class Words(Recogniser, tag="words", frozen=True):
    """The person types something again. It sees only a repeat in much the same words."""

    sees_all: ClassVar[bool] = False
    wordings: list[list[str]]  # from `signs.words.wordings`

    def occurrences(self, project: Project) -> list[Moment]:
        return words.said_again(self.wordings, project)

    def at_risk(self, project: Project) -> set[str]:
        return {moment.session for moment in project.moments if moment.typed}

    def alike(self, project: Project) -> Iterable[Moment]:
        return filter(words.may_object, project.moments)


class Saved(Recogniser, tag="saved", frozen=True):
    """A routine is typed out, although there is a saved command for it."""

    name: str
    wordings: list[list[str]]

    def _uses(self, project: Project) -> list[Moment]:
        """The prompts that call the saved command. A host records either the call or the command's
        text, which ends with its name."""
        called = re.compile(rf"[/$]{re.escape(self.name)}(?![\w-])")
        typed = project.of_kind("command", "prompt", "correction")
        return [moment for moment in typed if called.search(moment.text)]

    def occurrences(self, project: Project) -> list[Moment]:
        used = set(self._uses(project))
        return [one for one in words.said_again(self.wordings, project) if one not in used]

    def opportunities(self, project: Project) -> list[Opportunity]:
        typed_out = [Opportunity(m.source.ts, m.session, True) for m in self.occurrences(project)]
        return typed_out + [Opportunity(m.source.ts, m.session, False) for m in self._uses(project)]


_Any = Failed | Missed | Did | Returned | Skipped | Unfixed | Words | Saved


def load(stored: Json) -> Recogniser | None:
    """Rebuild a stored recogniser. None if it cannot be read: a pulled journal may hold
    anything."""
    match stored:
        # These three are kinds of release 2.0.
        case {"kind": "error", "signature": str(signature)}:
            return Failed([signature], [])
        case {"kind": "chore", "command": str(command)}:
            return Returned([command])
        case {"kind": "said", "text": str(text)}:
            return Words(words.wordings([subject(text)]))
    try:
        found: Recogniser = msgspec.convert(stored, _Any)
    except msgspec.ValidationError:
        return None
    return found
