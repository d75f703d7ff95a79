"""Lines that say the same thing twice, and lines that say the opposite of each other."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from plantrack.analysis.language import cues
from plantrack.analysis.language.sentences import (
    as_instruction,
    is_negative,
    is_standing,
    sentences,
)
from plantrack.analysis.language.subjects import Subject, grouped, subject, terms
from plantrack.core.base.text import one_line
from plantrack.instructions.faults import Fault
from plantrack.instructions.rules import Rule, calls_for

_MANY = 5  # lines that two files share, from which that is one fault
_CHOICE = re.compile(
    r"\b(?:use|prefer) `?([\w.-]+)`?[^.;]{0,30}? (?:not|over|instead of) `?([\w-]+)"
)


def is_order(rule: Rule) -> bool:
    """Whether it tells the agent what to do, and does not merely describe the project."""
    said = [as_instruction(part) for part in sentences(rule.text)] if rule.text[-1:] != ":" else []
    return any(is_standing(one) or is_negative(one) or cues.has("imperative", one) for one in said)


def _file(rule: Rule) -> str:
    return rule.place.rpartition(":")[0]


def _scope(rule: Rule) -> str:
    """The folder for which a nested file speaks."""
    folder = posixpath.dirname(_file(rule))
    return "" if folder.startswith(".") else folder


def _pairs(rules: list[Rule]) -> Iterator[tuple[Rule, Rule]]:
    """Each later line with an earlier one that is about the very same thing."""

    def about(rule: Rule) -> Subject:
        return subject(rule.text) or frozenset(terms(rule.text))

    def same(one: Rule, other: Rule) -> bool:
        together = _scope(one).startswith(_scope(other)) or _scope(other).startswith(_scope(one))
        return together and len(about(one) & about(other)) >= 0.8 * len(about(one) | about(other))

    for first, *later in grouped(rules, about, same):
        yield from ((rule, first) for rule in later)


def _letters(rule: Rule) -> str:
    return re.sub(r"\W+", "", rule.text.lower())


def _choice(rule: Rule) -> tuple[str, ...]:
    """What it asks for, and what in place of."""
    found = _CHOICE.search(rule.text.lower())
    return found.groups() if found else ()


def _repeats(rule: Rule, first: Rule) -> bool:
    if re.findall(r"\d+|`[^`]*`", rule.text) != re.findall(r"\d+|`[^`]*`", first.text):
        return False
    if _choice(rule) != _choice(first):
        return False
    if is_order(rule) and is_order(first) and len(terms(rule.text)) >= 2:
        return is_negative(rule.text) == is_negative(first.text)
    # Two things may each be described in one short phrase.
    if rule.text.startswith("|") and _file(rule) == _file(first):
        return False
    long = len(rule.text.split()) >= (10 if _file(rule) == _file(first) else 5)
    return long and _letters(rule) == _letters(first)


def _quoted(rule: Rule) -> str:
    return f'{rule.place}: "{one_line(rule.text, 120)}"'


def duplicates(rules: list[Rule]) -> Iterator[Fault]:
    by_files: dict[tuple[str, str], list[tuple[Rule, Rule]]] = defaultdict(list)
    for rule, first in _pairs(rules):
        if _repeats(rule, first):
            by_files[_file(rule), _file(first)].append((rule, first))
    for (file, other), pairs in by_files.items():
        if file != other and len(pairs) >= _MANY:
            text = f"{len(pairs)} of its lines are also in {other}. Keep them in one file."
            yield Fault("duplicate", min((rule.place for rule, _ in pairs), key=len), text)
        else:
            yield from (Fault("duplicate", a.place, f"It repeats {_quoted(b)}") for a, b in pairs)


def _opposed(rules: list[Rule]) -> Iterator[tuple[Rule, Rule]]:
    # "When X, do not Y" may be the exception to "do Y".
    firm = [rule for rule in rules if not cues.has("condition", rule.text)]
    orders = list(filter(is_order, firm))
    for rule, first in _pairs(orders):
        if is_negative(rule.text) != is_negative(first.text):
            yield rule, first
    choices = {_choice(rule): rule for rule in orders if _choice(rule)}
    for (wanted, other), rule in choices.items():
        if (other, wanted) in choices and wanted < other:
            yield rule, choices[other, wanted]
    habits = ((habit, rule) for rule in rules for habit in rule.forbids if not habit.asks)
    bans = {habit.name: rule for habit, rule in habits if "command" in habit.pattern}
    for name, ban in bans.items():
        near = (rule for rule in firm if name in rule.text and rule is not ban)
        yield from ((rule, ban) for rule in near if calls_for(rule, name))


def contradictions(rules: list[Rule]) -> Iterator[Fault]:
    seen = set()
    for rule, other in _opposed(rules):
        pair = frozenset((rule.place, other.place))
        # A nested file may overrule the one above it.
        if _scope(rule) == _scope(other) and pair not in seen:
            seen.add(pair)
            yield Fault("contradiction", rule.place, f"It contradicts {_quoted(other)}")
