"""Did each fix work? Its cause before and since, for each opportunity that it had to come up."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import timedelta
from math import comb

import msgspec

from plantrack.analysis.records import Moment, in_order, iso
from plantrack.core.base.files import Json
from plantrack.retro import recognisers
from plantrack.retro.effect import interventions, team
from plantrack.retro.effect.counts import Counts
from plantrack.retro.effect.reach import Reach
from plantrack.retro.inbox.records import FACTS, MODEL, QUOTES, Fix, quote
from plantrack.retro.period import REPEATS, Period
from plantrack.retro.project import Project
from plantrack.retro.recognisers import Opportunity, by_session

WORKED, IMPROVED, NOT_SEEN = "worked", "improved", "not seen since"
HAPPENING, NOT_IN_FORCE = "still happening", "not in force"
EARLY, UNMEASURABLE = "too early to tell", "not measurable"

_LEAST_OPPORTUNITIES = 5  # for `worked`; four times as many if all are in one session
_SIGNIFICANCE = 0.05
_LEAST_DROP = 1.5  # how many fewer occurrences than expected make good news
_WEEK = timedelta(days=7)
_IDLE, _IDLE_SESSIONS = timedelta(days=30), 10


def _p_value(before: Counts, after: Counts) -> float:
    """The chance of seeing no occurrence after a fix that changed nothing (Fisher's exact test)."""
    total = before.opportunities + after.opportunities
    clear = comb(total - before.occurrences, after.opportunities)
    return clear / comb(total, after.opportunities)


def verdict(before: Counts, after: Counts, sees_all: bool = True) -> str:
    expected = before.rate * after.opportunities
    if after.occurrences:
        is_rarer = after.rate <= before.rate / 2 and expected - after.occurrences >= _LEAST_DROP
        return IMPROVED if is_rarer else HAPPENING
    if not sees_all and (after.unsure or not before.occurrences):
        return UNMEASURABLE
    least = _LEAST_OPPORTUNITIES if after.sessions > 1 else 4 * _LEAST_OPPORTUNITIES
    is_proven = after.opportunities >= least and _p_value(before, after) < _SIGNIFICANCE
    if is_proven and sees_all and not after.unsure:
        return WORKED
    return NOT_SEEN if expected >= _LEAST_DROP and after.opportunities >= least else EARLY


@dataclass
class Effect:
    fix: Fix
    project: str
    judged_by: str = FACTS
    verdict: str = UNMEASURABLE
    why: str = ""  # why the fix is not in force
    moments: list[Moment] = field(default_factory=list)  # that show its cause, at any time
    comebacks: list[Moment] = field(default_factory=list)  # those while it was in force
    before: list[Opportunity] = field(default_factory=list)
    after: list[Opportunity] = field(default_factory=list)
    sessions: int = 0  # sessions since the acceptance that had the fix
    unreached: int = 0  # sessions since the acceptance that lacked it
    stops: list[Json] = field(default_factory=list)  # the sources of the calls that it stopped
    stopped: int = 0
    reminded: int = 0
    shared: list[team.Share] = field(default_factory=list)  # teammates' counts
    is_idle: bool = False  # it has had no opportunity for a long time

    def totals(self) -> tuple[Counts, Counts]:
        """The counts before and since the acceptance, including those that teammates shared."""
        before = sum((one.before for one in self.shared), Counts.of(self.before))
        return before, sum((one.after for one in self.shared), Counts.of(self.after))

    def weeks(self) -> list[Json]:
        """The counts for each week. Weeks start at the time of acceptance, so that none spans
        it."""
        by_week: dict[int, list[Opportunity]] = defaultdict(list)
        for one in self.before + self.after:
            by_week[(one.ts - self.fix.accepted) // _WEEK].append(one)
        numbers = range(min(by_week), max(by_week) + 1) if by_week else ()
        return [
            {"from": iso(self.fix.accepted + number * _WEEK)} | Counts.of(by_week[number]).json()
            for number in numbers
        ]

    def json(self) -> Json:
        fix, (before, after) = self.fix, self.totals()
        return {
            "id": fix.id,
            "type": fix.type,
            "text": fix.text,
            "reason": fix.reason,
            "scope": fix.scope,
            "accepted": iso(fix.accepted),
            "project": self.project,
            "replaces": fix.replaced.id if fix.replaced else None,
            "verdict": self.verdict,
            "why": self.why,
            "judged_by": self.judged_by,
            "before": before.json(),
            "after": after.json(),
            "weeks": self.weeks(),
            "sessions": self.sessions,
            "unreached_sessions": self.unreached,
            "covers": ["you", *(one.author for one in self.shared)],
            "sources": [moment.source.json() for moment in self.comebacks],
            "evidence": [moment.id for moment in self.comebacks],
            "quotes": msgspec.to_builtins(list(map(quote, self.comebacks[-QUOTES:]))),
            "stopped": self.stopped + sum(one.stopped for one in self.shared),
            "stops": self.stops,
            "reminded": self.reminded,
            "measurable": self.verdict != UNMEASURABLE,
            "retire": self.is_idle,
        }


def _cited(fix: Fix, project: Project, period: Period) -> list[Moment]:
    """The fix's own evidence, and every other moment in which a model saw its cause."""
    watch = period.ledger.notebook(project.name).watch(fix)
    places = {(one["file"], one["line"]) for one in (watch.sources if watch else [])}
    own = (
        one for one in period.ledger.proposals if (one.project, one.id) == (project.name, fix.id)
    )
    ids = {id for proposal in own for id in proposal.moments}
    return [m for m in project.moments if m.id in ids or (m.file, m.source.line) in places]


def _read_sessions(fix: Fix, project: Project, period: Period) -> set[str]:
    """The sessions in which a model looked for the fix's cause. Empty if no model has read since
    the fix was accepted."""
    notebook = period.ledger.notebook(project.name)
    watch = notebook.watch(fix)
    if watch is None or not (watch.sessions or watch.sources):
        return set()
    earlier = [moment for moment in project.moments if moment.source.ts < fix.accepted]
    read = [moment for moment in earlier if moment.id in notebook.read] or earlier
    return watch.sessions | {moment.session for moment in read}


def _measure(effect: Effect, project: Project, period: Period) -> tuple[list[Opportunity], bool]:
    """Find where the fix's cause shows, and store those moments in `effect`.

    Returns the opportunities, and whether the method used would see the cause in any form.
    """
    fix = effect.fix
    recogniser, cited = recognisers.load(fix.friction), _cited(fix, project, period)
    read = _read_sessions(fix, project, period)
    recognised = recogniser.occurrences(project) if recogniser else []
    if recogniser and (recogniser.sees_all or not (read or fix.found_by == MODEL)):
        effect.moments = in_order(recognised + cited)
        found = recogniser.opportunities(project)
        # A remark made in advance, or a comeback that only a model saw, counts for its session.
        counted = {one.session for one in found if one.happened}
        more = [
            m for m in effect.moments if m.source.ts >= fix.accepted and m.session not in counted
        ]
        added = by_session(project, more, set())
        others = [one for one in found if one.session not in {m.session for m in more}]
        return others + added, recogniser.sees_all
    effect.moments = in_order(cited + [one for one in recognised if one.session in read])
    effect.judged_by = MODEL if read else FACTS
    at_risk = read or {m.session for m in project.moments if m.source.ts < fix.accepted}
    return by_session(project, effect.moments, at_risk), bool(read)


def _effect(fix: Fix, project: Project, period: Period) -> Effect:
    effect, workspace = Effect(fix, project.name), period.workspace(project.name)
    reach, sessions = Reach(fix, workspace), project.history.sessions
    found, sees_all = _measure(effect, project, period)
    active = {one.session for one in project.moments if one.source.ts >= fix.accepted}
    active |= {call.session for call in project.calls if call.ts >= fix.accepted}
    active &= sessions.keys()
    reached = {name for name in active if not reach.removal and reach.reaches(sessions[name])}
    effect.sessions, effect.unreached = len(reached), len(active - reached)
    start = min([fix.accepted - REPEATS, *(m.source.ts for m in _cited(fix, project, period))])
    effect.before = [one for one in found if start <= one.ts < fix.accepted]
    effect.after = [one for one in found if one.ts >= fix.accepted and one.session in reached]
    effect.comebacks = [
        one for one in effect.moments if one.source.ts >= fix.accepted and one.session in reached
    ]
    effect.stops, effect.stopped, effect.reminded = interventions.count(fix, project, workspace)
    effect.shared = team.shares(fix, workspace)
    began_since = [name for name in active if sessions[name].start >= fix.accepted]
    if reach.removal or (began_since and not reached and not effect.shared):
        effect.verdict = NOT_IN_FORCE
        effect.why = reach.removal or "No session since had it: see `plantrack doctor`."
    elif sees_all or fix.found_by != MODEL:
        effect.verdict = verdict(*effect.totals(), sees_all)
    is_old = period.now - fix.accepted >= _IDLE and len(reached) >= _IDLE_SESSIONS
    is_unused = not effect.totals()[1].opportunities and not effect.stopped
    effect.is_idle = is_old and is_unused and effect.verdict != UNMEASURABLE
    return effect


def effects(period: Period) -> list[Effect]:
    """Judge every accepted fix of the period's projects."""
    return [
        _effect(fix, project, period)
        for project in period.projects.values()
        for fix in period.workspace(project.name).fixes
    ]
