"""The one reading of a Markdown file: its passages, each with its lines and what stands above."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.token import Token

Kind = Literal["paragraph", "item", "row", "heading", "code"]

_MOST_CHARACTERS = 4000  # of a passage that are looked at
_WRAPPED = 60  # A shorter line was not broken for its length.
_SHELLS = ("", "sh", "bash", "shell", "zsh", "console")
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?)\n---[ \t]*(?=\n|\Z)", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?:。！？：>][*_)\"']*$|\\$")
_OWN_START = re.compile(r"@|</?\w[^>]*>$|\*\*[^*]+(?::\*\*|\*\*:)")
_IMPORT = re.compile(r"(?<!\S)@([\w./-]*\w)")
_MARKER = re.compile(r"<!-- plantrack:(?:(start|state|rules)|end|state-end|rules-end) -->")


def _comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A block rule for the parser that treats only a closed comment as HTML, since people wrap
    their rules in tags such as `<important>`."""
    at = state.bMarks[start] + state.tShift[start]
    is_comment = state.src.startswith("<!--", at) and at < state.env["last_comment_end"]
    return is_comment and html_block(state, start, end, silent)


_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_BLOCKS.block.ruler.at("html_block", _comment, {"alt": ["paragraph", "reference", "blockquote"]})
_INLINE = MarkdownIt("commonmark", {"html": False})


@dataclass(frozen=True)
class Passage:
    """A list item, a table's row, a heading, a line of code, or a paragraph or part of one."""

    file: str
    first: int  # its first line, from 1
    last: int
    kind: Kind
    source: str  # its Markdown on one line, without a list's marker
    heading: str = ""
    lead_in: str = ""  # the line that introduces its list or its block: "Before you push:"
    language: str = ""  # of its block of code
    block: int = 0  # the first line of that block
    end: int = 0  # the last line of what hangs on it: a heading's section, an item's own list
    section: str = ""  # of PlanTrack's, between whose markers it stands: start, state or rules

    @property
    def has_children(self) -> bool:
        return self.end > self.last

    @property
    def is_generated(self) -> bool:
        """Whether it is part of the text that PlanTrack itself writes, which holds nobody's
        rules."""
        return self.section in ("start", "state")

    @property
    def place(self) -> str:
        return f"{self.file}:{self.first}"

    @property
    def text(self) -> str:
        """Its source without the marks of bold type."""
        if self.kind == "code":
            return self.source
        parts = re.split(r"(`[^`]*`)", self.source)
        parts[::2] = [part.replace("**", "") for part in parts[::2]]
        return "".join(parts)

    @property
    def is_shell(self) -> bool:
        return self.kind == "code" and self.language in _SHELLS

    @cached_property
    def _inline(self) -> list[Token]:
        if self.kind == "code":
            return []
        return _INLINE.parseInline(self.source[:_MOST_CHARACTERS])[0].children or []

    @property
    def code_spans(self) -> list[str]:
        return [token.content for token in self._inline if token.type == "code_inline"]

    @property
    def links(self) -> list[str]:
        targets = (token.attrGet("href") or token.attrGet("src") for token in self._inline)
        return [_INLINE.normalizeLinkText(str(target)) for target in targets if target]

    @property
    def prose(self) -> str:
        """Its words outside code spans."""
        return " ".join(token.content for token in self._inline if token.type == "text")

    @property
    def imports(self) -> list[str]:
        return _IMPORT.findall(self.prose) if "@" in self.source else []


def lines_of(text: str) -> list[str]:
    """Split text into lines at CR, LF and CRLF only. `str.splitlines` also breaks at a form
    feed."""
    return re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))


def front_matter(text: str) -> str:
    found = _FRONT_MATTER.match("\n".join(lines_of(text)))
    return found[1] if found else ""


def without_comments(text: str) -> str:
    kept, at = [], 0
    while (start := text.find("<!--", at)) >= 0 and (end := text.find("-->", start)) >= 0:
        is_quoted = text[start - 1 : start] == "`"
        kept.append(text[at : end + 3 if is_quoted else start])
        at = end + 3
    return "".join([*kept, text[at:]])


def _continues(previous: str, line: str) -> bool:
    """Whether a line goes on with the one before. Many files have a rule a line, and no bullets."""
    if _SENTENCE_END.search(previous[-20:]) or _OWN_START.match(line) or previous.startswith("@"):
        return False
    return len(previous) >= _WRAPPED or line[:1].islower()


def _parts(lines: list[str]) -> Iterator[tuple[int, int]]:
    """The ranges of a paragraph's lines that belong together."""
    start = 0
    for at in range(1, len(lines)):
        if not _continues(lines[at - 1], lines[at]):
            yield start, at
            start = at
    yield start, len(lines)


class _Reader:
    """Walks the parser's tokens, and remembers what stands above the current one."""

    def __init__(self, file: str, lines: list[str]) -> None:
        self.file, self.lines = file, lines
        self.found: list[Passage] = []
        self.heading = ""
        self.section = ""
        self.open_headings: list[tuple[int, str]] = []  # the index and the tag of each
        self.introduction = ""  # the paragraph just read, if it introduces what follows
        self.lead_ins = [""]  # one for each list that is open

    def add(self, kind: Kind, lines: range, source: str, **more: Any) -> bool:
        if kind != "code":
            source = " ".join(without_comments(source).split())
        if source:
            more.setdefault("lead_in", self.lead_ins[-1])
            where = self.file, lines.start + 1, lines.stop
            passage = Passage(*where, kind, source, self.heading, section=self.section, **more)
            self.found.append(passage)
        return bool(source)

    def extend(self, index: int, end: int) -> None:
        """Let a passage reach to this line, less any blank lines before it."""
        passage = self.found[index]
        while end > passage.last and not self.lines[end - 1].strip():
            end -= 1
        self.found[index] = replace(passage, end=max(end, passage.end))

    def take_introduction(self, lines: range) -> str:
        introduction, self.introduction = self.introduction, ""
        if introduction:
            self.extend(-1, lines.stop)
        return introduction or self.lead_ins[-1]

    def close_headings(self, end: int, tag: str = "h1") -> None:
        while self.open_headings and self.open_headings[-1][1] >= tag:
            self.extend(self.open_headings.pop()[0], end)

    def open_heading(self, tag: str, inline: Token, lines: range) -> None:
        self.close_headings(lines.start, tag)
        self.heading, self.introduction = " ".join(inline.content.replace("**", "").split()), ""
        if self.add("heading", lines, inline.content):
            self.open_headings.append((len(self.found) - 1, tag))

    def item(self, inline: Token, lines: range, whole: range) -> None:
        self.introduction = ""
        if self.add("item", lines, inline.content):
            self.extend(-1, whole.stop)
            self.introduction = self.found[-1].text

    def paragraph(self, inline: Token, lines: range) -> None:
        own = [line.strip() for line in inline.content.split("\n")]
        parts = [(0, len(own))] if "<!--" in inline.content else _parts(own)
        for start, end in parts:
            self.introduction = ""
            if self.add("paragraph", lines[start:end], " ".join(own[start:end])):
                last = self.found[-1]
                is_title = re.fullmatch(r"\W{0,3}\*\*[^*]+\*\*", last.source)
                if is_title or last.text.endswith((":", "：")):
                    self.introduction = last.text

    def code(self, token: Token, lines: range) -> None:
        language = token.info.strip().lower().partition(" ")[0]
        where = {"lead_in": self.take_introduction(lines), "language": language}
        start = lines.start + (1 if token.type == "fence" else 0)
        for at, line in enumerate(token.content.split("\n"), start):
            source = line.strip()[:_MOST_CHARACTERS]
            self.add("code", range(at, at + 1), source, block=lines.start + 1, **where)

    def comment(self, token: Token, lines: range) -> None:
        if marker := _MARKER.fullmatch(token.content.strip()):
            self.close_headings(lines.start)
            self.section, self.introduction = marker[1] or "", ""
        elif "-->" in token.content and self.add("paragraph", lines[-1:], token.content):
            self.introduction = ""

    def read(self, tokens: list[Token]) -> list[Passage]:
        for at, token in enumerate(tokens):
            lines = _lines(token)
            if token.type in ("bullet_list_open", "ordered_list_open", "table_open"):
                self.lead_ins.append(self.take_introduction(lines))
            elif token.type in ("bullet_list_close", "ordered_list_close", "table_close"):
                self.lead_ins.pop()
            elif token.type == "list_item_close":
                self.introduction = ""
            elif token.type == "heading_open":
                self.open_heading(token.tag, tokens[at + 1], lines)
            elif token.type == "paragraph_open" and tokens[at - 1].type == "list_item_open":
                self.item(tokens[at + 1], lines, _lines(tokens[at - 1]))
            elif token.type == "paragraph_open":
                self.paragraph(tokens[at + 1], lines)
            elif token.type == "tr_open":
                is_added = self.add("row", lines, self.lines[lines.start])
                if is_added and tokens[at - 1].type == "thead_open":
                    self.extend(-1, _lines(tokens[at - 2]).stop)
            elif token.type in ("fence", "code_block"):
                self.code(token, lines)
            elif token.type == "html_block":
                self.comment(token, lines)
        self.close_headings(len(self.lines))
        return self.found


def _lines(token: Token) -> range:
    return range(*token.map) if token.map else range(0)


@lru_cache(maxsize=64)
def read(text: str, file: str) -> list[Passage]:
    """Parse a Markdown text into passages. The result is remembered, since each diff of a retro
    reads the same files again, at 0.1 s for 40 KB."""
    text = "\n".join(lines_of(text))
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    tokens = _BLOCKS.parse(text, {"last_comment_end": text.rfind("-->")})
    return _Reader(file, text.split("\n")).read(tokens)
