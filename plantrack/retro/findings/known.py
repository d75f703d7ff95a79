"""Set themes against what the agent is already told.

A missing rule is proposed, a written one is not, an ignored one becomes a guard, and one that
says the opposite is shown beside the proposal.
"""

from collections.abc import Iterator
from datetime import datetime

from plantrack.core import patterns
from plantrack.core.text import plural
from plantrack.retro.detectors.friction import asked_for, objected_to
from plantrack.retro.findings.workspace import Rule, Workspace
from plantrack.retro.language import cues, wording
from plantrack.retro.language.commands import Habit
from plantrack.retro.model import Call, Json, Signal, Theme
from plantrack.retro.signals.moments import call_signal, in_order

_SAME = 0.75


def _same_subject(theme: Theme, rule: Rule) -> bool:
    about = wording.subjects(theme.text)
    shared = about & wording.subjects(rule.text)
    return len(shared) >= max(_SAME * len(about), min(2, len(about)), 1)


def _same_pattern(one: Json, other: Json) -> bool:
    """Whether the first pattern stops the plain form of the second."""
    named = patterns.describe(other)
    return patterns.matches(one, named, [named.rstrip("/") + "/x", named])


def says(rule: Rule, theme: Theme) -> bool:
    """Whether the rule already says what the theme's fix would."""
    friction = theme.friction
    if pattern := friction.get("pattern"):
        if any(_same_pattern(habit.pattern, pattern) for habit in rule.forbids):
            return True
        if _asks_for(rule, theme):
            return False
        name = patterns.describe(pattern)
        if wording.is_negative(rule.text) and cues.has(name, rule.text, "topics"):
            return True
    if command := friction.get("command"):
        # To know the command is not yet to know when to run it.
        enough = theme.key.startswith("way:") or cues.has("condition", rule.text)
        return enough and wording.mentions(rule.text, command)
    if missing := theme.options.get("missing"):
        return wording.mentions(rule.text, missing) and cues.has("absent", rule.text)
    same_sense = wording.is_negative(rule.text) == wording.is_negative(theme.text)
    return same_sense and _same_subject(theme, rule)


def _asks_for(rule: Rule, theme: Theme) -> bool:
    """Whether the rule tells the agent to run what the theme's fix would stop."""
    pattern = theme.friction.get("pattern", {})
    name = theme.options.get("missing") or ("command" in pattern and patterns.describe(pattern))
    if not name or wording.forbids(rule.text, name) or wording.is_negative(rule.text):
        return False
    in_code = any(wording.mentions(code, name) for code in wording.code_words(rule.text))
    return in_code or wording.follows("use", rule.text, name, reach=0)


def contradicts(rule: Rule, theme: Theme) -> bool:
    opposite = wording.is_negative(rule.text) != wording.is_negative(theme.text)
    said = theme.friction.get("kind") == "said"
    return _asks_for(rule, theme) or (said and opposite and _same_subject(theme, rule))


def backtest(pattern: Json, signals: list[Signal], calls: list[Call]) -> Json:
    """What a guard would have done to a project's past calls."""
    kind = "edit" if "paths" in pattern else "shell"
    objected = objected_to(pattern, signals)
    others = [call for call in calls if call.kind == kind and call.id not in objected]
    stopped = sum(patterns.matches(pattern, call.command, call.edited) for call in others)
    return {
        "corrected": len(objected),
        "others_stopped": stopped,
        "others": len(others),
        "summary": f"A guard would have stopped {plural(len(objected), 'call')} that you "
        f"corrected, and {stopped} of {plural(len(others), 'other')}.",
    }


def _written_habits(workspace: Workspace) -> Iterator[tuple[str, str, Habit, datetime | None]]:
    """What is forbidden so far: where, in which words, and since when if that is known."""
    for fix in workspace.fixes:
        if pattern := fix.friction.get("pattern"):
            asks, instead = bool(fix.friction.get("asks")), str(fix.friction.get("instead", ""))
            habit = Habit(patterns.describe(pattern), pattern, fix.text, asks, instead)
            yield f"Fix {fix.id}", fix.text, habit, fix.accepted
    for rule in workspace.rules:
        for habit in rule.forbids:
            # "Package manager: pnpm" would not tell what the guard stops.
            unsaid = habit.instead and not wording.mentions(rule.text, habit.name)
            yield rule.place, habit.text if unsaid else rule.text, habit, None


def escalations(workspace: Workspace, signals: list[Signal], calls: list[Call]) -> Iterator[Theme]:
    """A guard for each rule that these calls broke twice, or once and to the person's protest."""
    covered = [dict(guard.pattern) for guard in workspace.state.guards.live()]
    for place, text, habit, since in _written_habits(workspace):
        # A guard cannot tell when a command was asked for, and would be in the way.
        if habit.asks or any(_same_pattern(one, habit.pattern) for one in covered):
            continue
        covered.append(habit.pattern)
        broken = [
            call
            for call in calls
            if call.outcome != "denied" and (since is None or call.ts > since)
            if patterns.matches(habit.pattern, call.command, call.edited)
        ]
        asked = asked_for(habit.pattern, signals, broken)
        broken = [call for call in broken if call.id not in asked]
        objected = objected_to(habit.pattern, signals) if broken else {}
        if len(broken) < 2 and not any(call.id in objected for call in broken):
            continue
        evidence = (objected.get(call.id) or call_signal(call) for call in broken)
        yield Theme(
            key=f"guard:{habit.name}",
            title=f"The rule against `{habit.name}` is ignored",
            type="hook",
            text=text,
            signals=in_order(list(set(evidence))),
            friction=habit.friction,
            options={"guard": habit.pattern, "written": True},
            notes=[
                f"{place} already says this, and {plural(len(broken), 'call')} went against it."
            ],
        )
