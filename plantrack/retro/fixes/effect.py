"""Did each fix work? Its friction before and after, for each chance that it had to happen."""

from dataclasses import replace
from datetime import datetime, timedelta
from math import comb

from plantrack.analysis.records import iso
from plantrack.core.base.files import Json
from plantrack.retro.detectors import written
from plantrack.retro.detectors.base import Chance, Project, by_session
from plantrack.retro.detectors.registry import recogniser
from plantrack.retro.detectors.words import ByWords
from plantrack.retro.findings.ledger import Fix, Ledger
from plantrack.retro.findings.week import BASELINE, Week

WORKED, HAPPENING = "worked", "still happening"
EARLY, UNMEASURABLE = "too early to tell", "not measurable"
_LEAST_CHANCES, _LEAST_ALONE = 5, 20
_LUCK = 0.05
_IDLE = timedelta(days=30)
_IDLE_SESSIONS = 10


def _luck(before: list[Chance], after: list[Chance]) -> float:
    """Fisher's exact test: how likely so few cases are after a fix that changed nothing."""
    seen = sum(chance.happened for chance in after)
    cases, total = seen + sum(chance.happened for chance in before), len(before) + len(after)
    ways = sum(comb(cases, k) * comb(total - cases, len(after) - k) for k in range(seen + 1))
    return ways / comb(total, len(after))


def _rate(found: list[Chance]) -> float:
    return sum(chance.happened for chance in found) / max(len(found), 1)


def verdict(before: list[Chance], after: list[Chance]) -> str:
    sessions = len({chance.session for chance in after})
    enough = len(after) >= (_LEAST_CHANCES if sessions > 1 else _LEAST_ALONE)
    # It worked only if it did even though every doubtful case was one more.
    worst = [replace(chance, happened=chance.happened or chance.unsure) for chance in after]
    if enough and _rate(worst) <= _rate(before) / 4 and _luck(before, worst) < _LUCK:
        return WORKED
    if _rate(after):
        return HAPPENING
    return UNMEASURABLE if _rate(worst) else EARLY


def _counts(found: list[Chance]) -> Json:
    return {"occurrences": sum(chance.happened for chance in found), "opportunities": len(found)}


def _as_read(fix: Fix, project: Project, ledger: Ledger) -> tuple[list[Chance], list[Json]]:
    """Each session as a chance: by the fix's evidence before it, and as a model read it since."""
    reading = ledger.reading(project.name, fix.id, fix.accepted)
    if reading is None or not reading.sessions:
        return [], []
    own = (p for p in ledger.proposals if (p.project, p.id) == (project.name, fix.id))
    evidence = {id for proposal in own for id in proposal.moments or proposal.evidence}
    past = [moment for moment in project.moments if moment.source.ts < fix.accepted]
    met = [moment for moment in past if evidence & {moment.id, moment.signal}]
    # Nobody looked at the sessions before its first evidence.
    seen = {m.session for m in past if met and m.source.ts >= met[0].source.ts}
    again = {source["session"] for source in reading.recurrences}
    since = [Chance(ts, session, session in again) for session, ts in reading.sessions.items()]
    return [*by_session(project, met, seen), *since], reading.recurrences


def _gate_stops(fix: Fix, project: Project, week: Week) -> int:
    own = week.workspaces[project.name].state.gates.some(fix.entries)
    denied = (call for call in project.calls if own and call.outcome == "denied")
    return sum(f"`{own[0].check}` must pass" in call.detail for call in denied)


def _effect(fix: Fix, until: datetime | None, project: Project, week: Week) -> Json:
    finder, now = recogniser(fix.friction), week.now
    found = list(finder.chances(project)) if finder else []
    firm = finder is not None and not isinstance(finder, ByWords)
    read, sources = ([], []) if firm else _as_read(fix, project, week.ledger)
    if read:
        said = {c.session: c for c in found if c.happened and c.ts >= fix.accepted}
        found = [c for c in read if c.ts < fix.accepted or c.session not in said]
        found += said.values()
    before = [chance for chance in found if fix.accepted - BASELINE <= chance.ts < fix.accepted]
    after = [c for c in found if c.ts >= fix.accepted and (until is None or c.ts < until)]
    earlier = [chance for chance in found if chance.ts < fix.accepted]
    # One that was stored untried must show now that it knows what it was accepted for.
    blind = finder is None or (not finder.sound and not _rate(earlier) and not _rate(after))
    blind = blind and not read
    result = UNMEASURABLE if blind else verdict(before, after)
    since = {moment.session for moment in project.moments if moment.source.ts > fix.accepted}
    idle = now - fix.accepted >= _IDLE and len(since) >= _IDLE_SESSIONS
    return {
        "id": fix.id,
        "type": fix.type,
        "text": fix.text,
        "accepted": iso(fix.accepted),
        "verdict": result,
        "judged_by": "model" if read else "facts",
        "sources": sources,
        "before": _counts(before),
        "after": _counts(after),
        "stopped": sum(chance.stopped for chance in after) + _gate_stops(fix, project, week),
        "measurable": result != UNMEASURABLE,
        "retire": not blind and idle and not after and until is None,
        "project": project.name,
    }


def _takes_over(later: Fix, fix: Fix) -> bool:
    same = later.friction == fix.friction
    kin = later.type == "gate" != fix.type and fix.friction.get("kind") in ("comeback", "chore")
    return kin or (later.type == "hook" and same)


def effects(week: Week) -> list[Json]:
    """One verdict for each fix in force."""
    found = []
    for name, project in week.projects.items():
        fixes = week.workspaces[name].fixes
        for at, fix in enumerate(fixes):
            # What happens once a guard has taken over is no credit to the rule before it.
            heirs = [f for f in fixes[at + 1 :] if _takes_over(f, fix)]
            found.append(_effect(fix, heirs[0].accepted if heirs else None, project, week))
    return found


def backtests(week: Week) -> list[Json]:
    """How the user's own rules have fared, the most often broken first."""
    found = []
    for name, project in week.projects.items():
        seen = set()
        for rule in project.rules:
            met = None if rule.since or rule.duty in seen else written.record(rule, project)
            seen |= {rule.duty} if rule.duty else set()
            if met is not None:
                chances = met.chances
                result = "broken" if _rate(chances) else "kept" if chances else "never relevant"
                row = {"place": rule.place, "text": rule.text, "verdict": result, "project": name}
                sources = [moment.source.json() for moment in met.broken[-20:]]
                found.append(row | _counts(chances) | {"sources": sources})
    return sorted(found, key=lambda row: -row["occurrences"])
