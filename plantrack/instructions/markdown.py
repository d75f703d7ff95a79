"""The rules of an instruction file."""

import re
from collections.abc import Iterator
from dataclasses import replace

from plantrack.analysis.language.sentences import code_words, forbids, is_negative, listed
from plantrack.core.base.redact import redact
from plantrack.core.base.text import one_line
from plantrack.instructions.rules import Rule

# PlanTrack's own instructions, front matter and comments are nobody's rules.
_NOT_RULES = re.compile(
    r"(?s)<!-- plantrack:start -->.*?<!-- plantrack:end -->"
    r"|<!-- plantrack:state -->.*?<!-- plantrack:state-end -->|\A---\n.*?\n---|<!--.*?-->"
)
_SHELLS = ("", "sh", "bash", "shell", "zsh", "console")


def without_asides(text: str) -> str:
    """A file's text less what is nobody's rule, with each line where it was."""
    return _NOT_RULES.sub(lambda match: "\n" * match[0].count("\n"), text)


def rules_in(text: str, name: str) -> Iterator[Rule]:
    """Each line of prose is a rule, and so is a block of commands whose heading says when."""
    heading, fence = "", None
    block: list[str] = []
    for number, line in enumerate(without_asides(text).splitlines(), 1):
        rule = re.sub(r"^\s*(?:[-*+>]|\d+[.)])\s+|\*\*", "", line).strip()
        if rule.startswith("```") and fence is None:
            fence, block = (number, rule.strip("` ")), []
        elif rule.startswith("```") and fence:
            if block and fence[1] in _SHELLS:
                said = one_line(redact(f"{heading}: {listed(block)}"), 400)
                if (whole := Rule(f"{name}:{fence[0]}", said)).duty:
                    yield whole
            fence = None
        elif fence:
            block += filter(None, [re.sub(r"(?:^|\s)#.*|^\$ |`", "", rule).strip()])
        elif rule.startswith("#"):
            heading = rule.lstrip("# ")
        elif len(rule) > 5 and not rule.startswith("@"):
            yield Rule(f"{name}:{number}", one_line(redact(rule), 400), heading)


def with_context(rules: list[Rule]) -> list[Rule]:
    """Each rule, knowing which programs any of them calls for."""
    in_use = frozenset(
        code.partition(" ")[0]
        for rule in rules
        for code in code_words(rule.text)
        if " " in code and not is_negative(rule.text) and not forbids(rule.text, code)
    )
    return [replace(rule, in_use=in_use) for rule in rules]
