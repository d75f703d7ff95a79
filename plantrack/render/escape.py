"""Keep other people's text inert in Markdown. Templates and `terminal` escape by themselves."""

import re

from plantrack.core.base.text import one_line

_MARKUP = re.compile(r"[\\`*_\[\]|~#!$]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")
# On a forge these would notify a person, or become a link that hides nothing but is still live.
_LIVE = re.compile(r"@(?=\w)|:(?=//)|(?<=\bwww)\.|(?<=\\#)(?=\d)")


def md(text: str, limit: int | None = None) -> str:
    """The text on one line, as Markdown that shows just that text, in a table's cell too."""
    line = one_line(text, limit).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    line = _MARKUP.sub(r"\\\g<0>", line)
    return _LIVE.sub("\\g<0>&#8203;", line)


def md_code(text: str, limit: int | None = None, cell: bool = False) -> str:
    """The text as a code span. In a table's `cell` a bar must be escaped even there."""
    line = one_line(text, limit)
    if not line:
        return ""
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    pad = " " if "`" in line else ""
    return fence + pad + (line.replace("|", "\\|") if cell else line) + pad + fence
