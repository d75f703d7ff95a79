"""Marked sections in other people's text files. These functions touch no file.

Putting a section and dropping it gives the original back, byte for byte.
"""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

from plantrack.core.base.errors import PlanTrackError
from plantrack.core.setup import git_hooks


@dataclass(frozen=True)
class Section:
    start: str
    end: str
    padded: bool = False  # with a blank line inside each marker, as formatters of Markdown want

    def body(self, text: str) -> str | None:
        """The text between the markers, with LF line breaks and none at its ends. None if there is
        no such section."""
        found = self._find(text)
        return None if found is None else found["body"].replace("\r\n", "\n").strip("\n")

    def put(self, text: str, body: str) -> str:
        """Replace the section, or add it at the end after a blank line."""
        eol = line_ending(text)
        body, found = body.strip("\n"), self._find(text)
        pad = [""] if self.padded else []
        block = eol.join([self.start, *pad, *body.split("\n"), *pad, self.end])
        if found:
            # If the body is unchanged, keep the blank lines that a formatter put around it.
            block = found[0] if self.body(text) == body else block
            # Drop any later copy of the section, which a merge can leave.
            return text[: found.start()] + block + self.drop(text[found.end() :])
        if not text.removeprefix("\ufeff"):
            return text + block + eol
        return text + eol + block + eol if text.endswith("\n") else text + eol * 2 + block

    def drop(self, text: str) -> str:
        while found := self._find(text):
            before, after = text[: found.start()], text[found.end() :]
            if not after:
                text = re.sub(r"(\r?\n){2}\Z", "", before)
            elif before.removeprefix("\ufeff"):
                before = re.sub(r"(?<=\n)\r?\n\Z", "", before)
                text = before + re.sub(r"\A\r?\n", "", after)
            else:
                # At the top, the blank line that follows was only there to set it apart.
                text = before + re.sub(r"\A(\r?\n){1,2}", "", after)
        return text

    def _find(self, text: str) -> re.Match[str] | None:
        """Match the first section, or return None. Raise if it has no end marker. Markers count
        only on a line of their own, so a file may still mention them."""
        start = rf"(?:^|(?<=\A\ufeff)){re.escape(self.start)}(?=[ \t]*\r?$)"
        end = rf"^{re.escape(self.end)}(?=[ \t]*\r?$)"
        first = re.search(start, text, re.MULTILINE)
        if first is None:
            return None
        whole = re.compile(rf"{start}(?P<body>.*?){end}", re.MULTILINE | re.DOTALL)
        found = whole.match(text, first.start())
        if found is None or re.search(start, found["body"], re.MULTILINE):
            raise PlanTrackError(
                f"`{self.start}` has no matching `{self.end}`.",
                "Restore that line, or delete both.",
            )
        return found


INSTRUCTIONS = Section("<!-- plantrack:start -->", "<!-- plantrack:end -->", padded=True)
RULES = Section("<!-- plantrack:rules -->", "<!-- plantrack:rules-end -->")
# PlanTrack 1.x kept a copy of its state in AGENTS.md.
OLD_STATE = Section("<!-- plantrack:state -->", "<!-- plantrack:state-end -->")
SCRIPT = Section(git_hooks.START, git_hooks.END)


def line_ending(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def has_import(text: str) -> bool:
    """Whether a Markdown text imports AGENTS.md. Hosts ignore an import inside code."""
    inline = [part for block in MarkdownIt().parse(text) for part in block.children or ()]
    words = {word for part in inline if part.type == "text" for word in part.content.split()}
    return any(word.lstrip("\ufeff") in ("@AGENTS.md", "@./AGENTS.md") for word in words)


def with_import(text: str) -> str:
    """The text with an import of AGENTS.md, added if it has none. Do not use it on a link to
    AGENTS.md itself."""
    return text if has_import(text) else INSTRUCTIONS.put(text, "@AGENTS.md")


def without_import(text: str) -> str:
    """The text without the import that `with_import` added. One that the user wrote stays."""
    return INSTRUCTIONS.drop(text) if INSTRUCTIONS.body(text) == "@AGENTS.md" else text
