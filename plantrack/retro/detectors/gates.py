"""What a gate would have done, and a gate for each written rule about checks that is skipped."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import msgspec

from plantrack.analysis.language import commands
from plantrack.analysis.moments import call_moment
from plantrack.analysis.records import Call, Moment, sessions
from plantrack.core.base.text import plural
from plantrack.core.checkout.contents import is_code
from plantrack.core.shell import checks, patterns
from plantrack.core.shell.checks import DONE
from plantrack.core.shell.places import Places
from plantrack.core.shell.replay import Replay
from plantrack.instructions.rules import Duty, Rule
from plantrack.retro.detectors import comebacks, written
from plantrack.retro.detectors.base import Backtest, Chance, Finding, Means, Project, Recogniser

_NOUNS = {"git push": ("push", "pushes"), "git commit": ("commit", "commits")}
_SKIPS = 3


class _Occasion(msgspec.Struct, frozen=True, gc=False):
    call: Call  # the one that is gated, or a turn's last edit
    passed: bool
    hidden: bool  # the check had run, in a way that hid its result


def _replay(check: str, before: str, project: Project) -> Iterator[_Occasion]:
    """The calls of each checkout in their order, as the hooks would have met them."""
    gate = checks.Gate(check, before)
    replay, roots = Replay(gate), {call.root for call in project.calls}
    turns: dict[tuple[str, int], _Occasion] = {}
    for call in (call for call in project.calls if call.outcome in ("ok", "error")):
        where, is_edit = Places(call.cwd, roots), False
        has_edited = call.kind == "edit" and call.outcome == "ok"
        for path in call.target.splitlines() if has_edited else ():
            place = where.locate(where.absolute("", path) or call.root)
            if place and (before != DONE or is_code(place.path)):
                replay.edited(place.checkout)
                is_edit = True
        if call.command and replay.concerns(call.command):
            line = commands.read(call.command, call.shell)
            if replay.is_gated(line, where):
                unmet = replay.unmet(line, where)
                hidden = all(one.flaw or replay.has_run(one.checkout) for one in unmet)
                yield _Occasion(call, not unmet, hidden)
            replay.ran(line, where, call.outcome == "ok")
        if before != DONE:
            continue
        turn = call.file, project.history.previous_prompt(call.file, call.line)
        if is_edit or turn in turns:
            last = call if is_edit else turns[turn].call
            turns[turn] = _Occasion(last, replay.has_passed(last.root), replay.has_run(last.root))
    yield from turns.values()


def was_run(part: checks.Part, project: Project) -> bool:
    """Whether the agent ever ran this part of a check whole."""
    screen = part.screen()
    for call in project.calls:
        if call.command and patterns.may_match(screen, call.command):
            line, where = commands.read(call.command, call.shell), Places(call.cwd, [call.root])
            if any(attempt.is_whole for attempt in checks.attempts([part], line, where)):
                return True
    return False


def backtest(check: str, before: str, project: Project) -> Backtest:
    met = sorted(_replay(check, before, project), key=lambda one: one.call.ts)
    by_session: dict[str, list[_Occasion]] = defaultdict(list)
    for one in met:
        by_session[one.call.session].append(one)
    # Work that comes back is put down to the last time that it was handed over.
    earlier = (
        [one for one in by_session[moment.session] if one.call.ts < moment.source.ts]
        for moment in comebacks.Returned([]).occurrences(project)
    )
    back = len({found[-1].call.id for found in earlier if found and not found[-1].passed})
    stopped = [one for one in met if not one.passed]
    noun = ("turn that changed code", "turns that changed code") if before == DONE else None
    noun = noun or _NOUNS.get(before, (f"run of `{before}`", f"runs of `{before}`"))
    hidden = sum(one.hidden for one in stopped)
    summary = (
        f"Of {len(met):,} {noun[len(met) != 1]}, {len(stopped):,} had no passing check"
        + (f" ({hidden:,} had a run that hid its result)" if hidden else "")
        + (f"; {back:,} of those came back." if stopped else ".")
    )
    return Backtest(back, len(stopped) - back, len(met) - back, summary)


class Skipped(Recogniser, tag="skipped", frozen=True):
    checks: list[str]
    before: str  # empty for the end of the work

    def _met(self, project: Project) -> Iterator[tuple[Call, bool]]:
        return written.occasions(Duty(tuple(self.checks), self.before), project)

    def occurrences(self, project: Project) -> Iterable[Moment]:
        return [call_moment(call) for call, skipped in self._met(project) if skipped]

    def chances(self, project: Project) -> Iterable[Chance]:
        return [Chance(call.ts, call.session, skipped) for call, skipped in self._met(project)]


RECOGNISERS: tuple[type[Recogniser], ...] = (Skipped,)


def find(project: Project) -> Iterator[Finding]:
    """For the rule that is skipped most, where that is more than now and then."""
    found = []
    for duty, rule in {rule.duty: rule for rule in project.rules[::-1] if rule.duty}.items():
        skipped = Skipped(list(duty.checks), duty.before)
        moments, chances = list(skipped.occurrences(project)), list(skipped.chances(project))
        if len(moments) >= max(_SKIPS, len(chances) / 4) and sessions(moments) >= 2:
            found.append((moments, skipped, rule))
    if found:
        moments, skipped, rule = max(found, key=lambda one: len(one[0]))
        before = skipped.before or DONE
        wanted = [comebacks.whole(check, project) for check in skipped.checks]
        yield Finding(
            key=comebacks.KEY,
            title=f"The checks that a rule asks for were skipped {plural(len(moments), 'time')}",
            moments=sorted(moments, key=lambda moment: moment.source.ts),
            fix=comebacks.worded(wanted, before),
            type="gate",
            recogniser=skipped,
            means=Means(check=" && ".join(wanted), before=before),
        )


def covers(rule: Rule, finding: Finding) -> bool:
    return commands.covers_jobs(rule.duty.checks if rule.duty else (), finding.means.check)
