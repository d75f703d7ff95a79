"""The rules of an instruction file."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from plantrack.analysis.language.sentences import code_words, forbids, is_negative, listed
from plantrack.core.base.redact import redact
from plantrack.core.base.text import one_line
from plantrack.instructions import passages
from plantrack.instructions.passages import Passage
from plantrack.instructions.rules import Rule

MOST_CHARACTERS = 1000  # of a rule's text


def shown(text: str) -> str:
    """The text as a report or a model may see it: redacted, on one line and shortened."""
    return one_line(redact(text[: 2 * MOST_CHARACTERS]), MOST_CHARACTERS)


def _rule(passage: Passage, text: str, last: int) -> Rule:
    heading, condition = shown(passage.heading), shown(passage.lead_in)
    return Rule(passage.place, shown(text), heading, condition=condition, last=last)


def _of_block(lines: list[Passage]) -> Iterator[Rule]:
    """Make one rule of a block of shell commands, if the line or heading above says when to run
    them."""
    typed = (re.sub(r"(?:^|\s)#.*|^\$ |`", "", line.source).strip() for line in lines)
    commands, first = list(filter(None, typed)), lines[0]
    if commands and first.is_shell:
        for title in filter(None, (first.lead_in, first.heading)):
            text = f"{title.rstrip(':')}: {listed(commands)}"
            rule = _rule(replace(first, first=first.block), text, lines[-1].last)
            if rule.duty:
                yield rule
                return


def rules_in(text: str, name: str) -> Iterator[Rule]:
    own = (passage for passage in passages.read(text, name) if not passage.is_generated)
    for block, group in groupby(own, lambda passage: passage.block):
        if block:
            yield from _of_block(list(group))
            continue
        for passage in group:
            is_markup = re.fullmatch(r"@\S+|</?\w[^>]*>", passage.source)
            if passage.kind != "heading" and len(passage.text) > 5 and not is_markup:
                yield _rule(passage, passage.text, passage.last)


def with_context(rules: list[Rule]) -> list[Rule]:
    """The rules, each with `in_use` set to the programs that any of them tells the agent to run."""
    in_use = frozenset(
        code.partition(" ")[0]
        for rule in rules
        for code in set(code_words(rule.text))
        if " " in code and not is_negative(rule.text) and not forbids(rule.text, code)
    )
    return [replace(rule, in_use=in_use) for rule in rules]
