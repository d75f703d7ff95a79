"""Rules that say the same thing twice, and rules that say the opposite of each other.

Only what the words alone prove is reported. Whatever takes understanding is left to a model.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from plantrack.analysis.language import cues
from plantrack.analysis.language.sentences import (
    as_instruction,
    is_negative,
    is_standing,
    sentences,
)
from plantrack.core.base.text import one_line
from plantrack.instructions.documents import Document
from plantrack.instructions.faults import Fault
from plantrack.instructions.rules import Rule

Documents = Mapping[str, Document]  # by path

_MANY = 5  # rules that two files share, from which that is one fault
_LONG = 10  # words, from which two sections do not say the same by chance
_COMPARED = 20  # rules in the same words
_EMPHASIS = re.compile(r"^(?:(?:important|critical|note|please|always|you must|must) )+")
_NEGATION = re.compile(r"^(?:never|do not|dont|must not) (?:ever )?")
_CHOICE = re.compile(r"(?:use|prefer) (\S+) (?:not|never|over|instead of) (\S+)")
# What stands under such a heading holds everywhere.
_GENERAL = re.compile(
    r"""(?ix) \W* (?: (?: general | global | important | critical | key | core | project | agent
        | additional | other | more | rules? | notes? | reminders? | conventions? | guidelines?
        | instructions? | summary | misc | workflow | from | retros | and ) \b \W* )*"""
)


def is_order(rule: Rule) -> bool:
    """Whether it tells the agent what to do, and does not merely describe the project."""
    if rule.text.endswith(":"):
        return False
    if re.search(r"(?i)^(?:before|after|when|ensure)\b|\bmust\b", rule.text):
        return True
    said = [as_instruction(part) for part in sentences(rule.text)]
    return any(is_standing(one) or is_negative(one) or cues.has("imperative", one) for one in said)


def _words(rule: Rule) -> str:
    """The rule's words without case, punctuation or opening emphasis such as "IMPORTANT". Code
    spans stay as they are."""
    found = re.findall(r"`[^`]*`|\w+", cues.fold(rule.text))
    return _EMPHASIS.sub("", " ".join(found))


def _meet(one: Document, other: Document) -> bool:
    """Whether some host has both files loaded at the same time."""
    if one is other:
        return True
    loaded_always = {*one.hosts, *other.hosts}
    return bool(loaded_always & {*one.hosts, *one.later_hosts} & {*other.hosts, *other.later_hosts})


def _is_general(rule: Rule, document: Document) -> bool:
    first, last = document.passages[0], document.passages[-1]
    is_under_title = (
        first.kind == "heading" and first.end >= last.last and rule.heading == first.text
    )
    is_everywhere = is_under_title or _GENERAL.fullmatch(rule.heading[:80])
    return bool(is_everywhere and _GENERAL.fullmatch(rule.condition[:80]))


def _share_a_subject(one: Rule, other: Rule, found: Documents) -> bool:
    """Whether two rules apply to the same thing: they stand under the same heading, or one is
    general. The same words under "Server" and under "Client" are two rules."""
    if (one.heading, one.condition) == (other.heading, other.condition):
        return True
    return any(_is_general(rule, found[rule.file]) for rule in (one, other))


def _quoted(rule: Rule) -> str:
    return f'{rule.place}: "{one_line(rule.text, 120)}"'


def _repeats(rule: Rule, first: Rule, found: Documents) -> bool:
    if not _meet(found[rule.file], found[first.file]) or not is_order(rule):
        return False
    is_long = len(rule.text.split()) >= _LONG and rule.condition == first.condition
    return _share_a_subject(rule, first, found) or (is_long and rule.file != first.file)


def duplicates(rules: list[Rule], found: Documents) -> Iterator[Fault]:
    earlier: dict[str, list[Rule]] = defaultdict(list)
    by_files: dict[tuple[str, str], list[tuple[Rule, Rule]]] = defaultdict(list)
    for rule in rules:
        words = _words(rule)
        if words.count(" ") < 2 or rule.text.endswith(":"):
            continue
        for first in {one.file: one for one in reversed(earlier[words][:_COMPARED])}.values():
            by_files[rule.file, first.file].append((rule, first))
        earlier[words].append(rule)
    reported = set()
    for (file, other), pairs in sorted(by_files.items(), key=lambda item: -len(item[1])):
        is_copy = file != other and len(pairs) >= _MANY and _meet(found[file], found[other])
        pairs = [(rule, first) for rule, first in pairs if rule.place not in reported]
        if is_copy and len(pairs) >= _MANY:
            text = f"{len(pairs)} of its passages are also in {other}. Keep them in one file."
            yield Fault("duplicate", pairs[0][0].place, text)
        elif not is_copy:
            pairs = [pair for pair in pairs if _repeats(*pair, found)]
            yield from (Fault("duplicate", a.place, f"It repeats {_quoted(b)}") for a, b in pairs)
        reported |= {rule.place for rule, _ in pairs}


def _claims(rule: Rule) -> Iterator[tuple[str, bool]]:
    """What the whole rule asks for (True) or forbids (False), in words that others may share."""
    words = _words(rule)
    if choice := _CHOICE.fullmatch(words.replace("`", "")):
        yield f"use {choice[1]}", True
        yield f"use {choice[2]}", False
    elif _NEGATION.match(words):
        yield _NEGATION.sub("", words), False
    else:
        yield words, True
    for habit in rule.forbids:
        if not habit.asks and not habit.instead:
            yield f"run `{habit.name.lower()}`", False
    if order := re.fullmatch(r"(?:use|\w+ (?:\w+ )?with) (`[^`]*`)", words):
        yield f"run {order[1]}", True


def contradictions(rules: list[Rule], found: Documents) -> Iterator[Fault]:
    earlier: dict[tuple[str, bool], list[Rule]] = defaultdict(list)
    for rule in rules:
        # Under "Don't:" or "When you release:", a rule is not what its own words say.
        if rule.is_limited or cues.has("negation", f"{rule.heading}. {rule.condition}"):
            continue
        claims, document = set(_claims(rule)), found[rule.file]
        opposed = (one for what, asks in sorted(claims) for one in earlier[what, not asks])
        for other in list(opposed)[:_COMPARED]:
            # A file that is loaded on demand may overrule the ones above it.
            is_level = other.file == rule.file or set(document.hosts) & set(found[other.file].hosts)
            if is_level and _share_a_subject(rule, other, found):
                yield Fault("contradiction", rule.place, f"It contradicts {_quoted(other)}")
                break
        for claim in claims:
            if len(earlier[claim]) < _COMPARED:
                earlier[claim].append(rule)
