"""What a gate would have done, and a gate for each written rule about checks that is skipped."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

import msgspec

from plantrack.core.base import check_runs, guard_patterns
from plantrack.core.base.text import plural
from plantrack.core.checkout.contents import is_code
from plantrack.core.topics.guards import DONE
from plantrack.retro.detectors import comebacks, objections, written
from plantrack.retro.detectors.base import Backtest, Chance, Finding, Means, Project, Recogniser
from plantrack.retro.language import commands
from plantrack.retro.language.rules import Duty, Rule
from plantrack.retro.model import Call, Moment, sessions
from plantrack.retro.signals.moments import call_moment

_NOUNS = {"git push": ("push", "pushes"), "git commit": ("commit", "commits")}
_SKIPS = 3


class _Occasion(msgspec.Struct, frozen=True, gc=False):
    call: Call  # the one that is gated, or a turn's last edit
    passed: bool
    hidden: bool  # the check had run, in a way that hid its result


def _replay(check: str, before: str, project: Project) -> Iterator[_Occasion]:
    """The calls of each checkout in their order, as the hooks would have met them."""
    parts, pattern = check_runs.parts(check), guard_patterns.parse(before) or {}
    gated = {
        call.id for call in objections.matching(pattern, project.calls if before != DONE else ())
    }
    known: dict[str, dict[int, bool]] = defaultdict(dict)  # by part: passed, or only run
    turns: dict[tuple[str, int], _Occasion] = {}
    wanted = tuple(map(tuple, parts))
    for call in (call for call in project.calls if call.outcome in ("ok", "error")):
        ran, ended_well = known[call.root], call.outcome == "ok"
        edited = call.kind == "edit" and ended_well and _changes(tuple(call.edited), before)
        if edited:
            ran.clear()
        if call.id in gated:
            yield _at_command(call, check_runs.Script(call.command), pattern, parts, ran)
        for at, proves in _runs(call.target, wanted) if call.kind == "shell" else ():
            ran[at] = ran.get(at) or (ended_well and proves)
            if not ended_well and not ran[at]:
                del ran[at]
        if before != DONE:
            continue
        turn = call.file, project.history.previous_prompt(call.file, call.line)
        if edited or turn in turns:
            whole = len(ran) == len(parts)
            last = call if edited else turns[turn].call
            turns[turn] = _Occasion(last, whole and all(ran.values()), whole)
    yield from turns.values()


@lru_cache(maxsize=16384)
def _changes(paths: tuple[str, ...], before: str) -> bool:
    """Whether an edit of these files calls for the check again."""
    return any(before != DONE or is_code(path) for path in paths if path[:1] != "/")


@lru_cache(maxsize=64)
def _needed(check: tuple[str, ...]) -> list[str]:
    return check_runs.plain(check)


@lru_cache(maxsize=16384)
def _runs(text: str, parts: tuple[tuple[str, ...], ...]) -> list[tuple[int, bool]]:
    """The parts of a check that a script runs, each with whether its success proves that one."""
    if not any(all(word in text for word in _needed(words)) for words in parts):
        return []
    script, each = check_runs.Script(text), enumerate(map(list, parts))
    return [(at, script.proves(words)) for at, words in each if script.places(words)]


def _at_command(
    call: Call,
    script: check_runs.Script,
    pattern: dict[str, list[str]],
    parts: list[list[str]],
    ran: dict[int, bool],
) -> _Occasion:
    places = (at for at, one in enumerate(script.calls) if one.words)
    here = next(at for at in places if guard_patterns.words_match(pattern, script.calls[at].words))
    passed = all(ran.get(at) or script.proves(words, here) for at, words in enumerate(parts))
    return _Occasion(call, passed, all(at in ran or script.places(w) for at, w in enumerate(parts)))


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
        checks = [comebacks.whole(check, project) for check in skipped.checks]
        yield Finding(
            key=comebacks.KEY,
            title=f"The checks that a rule asks for were skipped {plural(len(moments), 'time')}",
            moments=sorted(moments, key=lambda moment: moment.source.ts),
            fix=comebacks.worded(checks, before),
            type="gate",
            recogniser=skipped,
            means=Means(check=" && ".join(checks), before=before),
        )


def covers(rule: Rule, finding: Finding) -> bool:
    return commands.covers_jobs(rule.duty.checks if rule.duty else (), finding.means.check)
