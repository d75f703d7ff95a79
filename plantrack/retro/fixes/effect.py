"""Did each fix work? Its friction before and after, for each chance that it had to happen."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from math import comb

from plantrack.core import patterns
from plantrack.retro.detectors.friction import Chance, chances
from plantrack.retro.findings.ledger import Fix
from plantrack.retro.findings.workspace import Rule, Workspace
from plantrack.retro.language import commands, cues, wording
from plantrack.retro.model import Call, Json, Signal, iso
from plantrack.retro.signals.history import History

WORKED, HAPPENING, EARLY = "worked", "still happening", "too early to tell"
BASELINE = timedelta(days=28)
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
    if enough and _rate(after) <= _rate(before) / 4 and _luck(before, after) < _LUCK:
        return WORKED
    return HAPPENING if _rate(after) else EARLY


def _counts(found: list[Chance]) -> Json:
    return {"occurrences": sum(chance.happened for chance in found), "opportunities": len(found)}


def _effect(fix: Fix, until: datetime | None, found: list[Chance], idle: bool) -> Json:
    before = [chance for chance in found if fix.accepted - BASELINE <= chance.ts < fix.accepted]
    after = [c for c in found if c.ts >= fix.accepted and (until is None or c.ts < until)]
    return {
        "id": fix.id,
        "type": fix.type,
        "text": fix.text,
        "accepted": iso(fix.accepted),
        "verdict": verdict(before, after),
        "before": _counts(before),
        "after": _counts(after),
        "stopped": sum(chance.stopped for chance in after),
        # Transcripts do not record, for instance, each time that a person was asked to approve.
        "measurable": bool(fix.friction),
        "retire": bool(fix.friction) and idle and not after and until is None,
    }


def effects(
    workspace: Workspace, signals: list[Signal], calls: list[Call], history: History
) -> list[Json]:
    """One verdict for each fix in force, from one project's whole history."""
    now = history.facts.window.end or datetime.now(UTC)
    found = []
    for at, fix in enumerate(workspace.fixes):
        # What happens once a guard has taken over is no credit to the rule before it.
        heirs = (
            f.accepted
            for f in workspace.fixes[at + 1 :]
            if fix.friction and f.friction == fix.friction
        )
        since = {signal.source.session for signal in signals if signal.source.ts > fix.accepted}
        idle = now - fix.accepted >= _IDLE and len(since) >= _IDLE_SESSIONS
        found.append(
            _effect(fix, next(heirs, None), chances(fix.friction, signals, calls, history), idle)
        )
    return found


def _before_commits(command: str, calls: list[Call]) -> Iterator[Chance]:
    """Each commit of edited files is a chance to have skipped a check."""
    pattern = {"command": command.split()}
    unchecked: dict[str, bool] = {}
    for call in calls:
        if call.kind == "edit":
            unchecked[call.session] = True
        for words in commands.parse(call.command) if call.session in unchecked else ():
            if patterns.words_match(pattern, words) or commands.name(words).endswith(" " + command):
                unchecked[call.session] = False
            elif commands.name(words) == "git commit" and call.session in unchecked:
                yield Chance(call.ts, call.session, unchecked.pop(call.session))


def _rule_chances(
    rule: Rule, signals: list[Signal], calls: list[Call], history: History
) -> list[Chance] | None:
    """None for a rule that names nothing that a transcript could show."""
    if cues.has("before_commit", rule.text):
        for code in wording.code_words(rule.text):
            for words in commands.parse(code):
                if commands.is_check(words):
                    return list(_before_commits(commands.name(words), calls))
    each = [chances(habit.friction, signals, calls, history) for habit in rule.forbids]
    return max(each, key=lambda found: (_rate(found), len(found)), default=None)


def backtests(
    workspace: Workspace, signals: list[Signal], calls: list[Call], history: History
) -> list[Json]:
    """How the user's own rules have fared."""
    accepted = {fix.text for fix in workspace.fixes}
    found = []
    for rule in workspace.rules:
        met = None if rule.text in accepted else _rule_chances(rule, signals, calls, history)
        if met is not None:
            result = "broken" if _rate(met) else "kept" if met else "never relevant"
            found.append({"place": rule.place, "text": rule.text, "verdict": result} | _counts(met))
    return sorted(found, key=lambda row: -row["occurrences"])
