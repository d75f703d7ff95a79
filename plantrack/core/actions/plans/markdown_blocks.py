"""The little of Markdown that a plan needs: headings, nested lists, table rows and paragraphs."""

from __future__ import annotations

import re

from ...base import limits
from ...base.errors import Refusal

_BULLET = re.compile(
    r"(\s*)(?:[-*+•◦▪–](?:\s+|(?=\[[ xX]?\]))|\d{1,3}(?:\.\d+)*[.)]\s+|\d+(?:\.\d+)+\s+)(.*)"
)
_BARE_BOX = re.compile(r"(\s*)((?:\[[ xX]?\](?![(\[:])|[☐☑☒✅⬜✓✔]).*)")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:\s+|(?<=##))(.*?)(?:\s+#+)?\s*")
_RULE = re.compile(r"\s*([-*_=])(?:\s*\1){2,}\s*")
_FENCE = re.compile(r"\s*(`{3,}(?!`)(?!.*`)|~{3,})")
_BOLD_LINE = re.compile(r"(\*\*|__)((?:(?!\1).)+)\1\s*[:：]?")
_LABELLED = re.compile(r"[*_]{0,2}[^\W\d][\w' -]{1,24}[*_]{0,2} ?[:：]")
_DESCRIPTIONS = ("description", "title", "feature", "deliverable", "action", "what")
BOLD_LEVEL = 7


class Block:
    """A node of the parsed Markdown. A heading's children are the blocks under it, and a list
    item's are its nested items."""

    def __init__(self, kind: str, text: str, line: int, depth: int = 0) -> None:
        self.kind = kind  # heading, item, text, or a table's row
        self.text = text
        self.line = line
        self.depth = depth  # a heading's level, or an item's indentation
        self.children: list[Block] = []


def parse(text: str) -> Block:
    builder = _Builder()
    for number, line in _content_lines(text):
        builder.add(number, line)
    return builder.headings[0]


def _content_lines(text: str) -> list[tuple[int, str]]:
    """The text's lines with their numbers. Front matter, comments and fenced code become blank."""
    text = re.sub(r"\r\n?", "\n", text).replace("\u00a0", " ").replace("\u202f", " ")
    text = re.sub(r"(?s)\A\s*---[ \t]*\n[\w-]+:.*?\n(?:---|\.\.\.)[ \t]*(?=\n|\Z)", _blanked, text)
    # Search only up to the last `-->`: every `<!--` after it would scan to the end of the file.
    closed, end, rest = text.rpartition("-->")
    text = re.sub(r"(?s)(?<![\\`])<!--.*?-->", _blanked, closed + end) + rest
    lines = [_tidied(line) for line in text.expandtabs(4).split("\n")]
    # An agent's answer is often pasted with the fence that wrapped it.
    filled = [at for at, line in enumerate(lines) if line.strip()]
    first, last = (lines[filled[0]].strip(), lines[filled[-1]].strip()) if filled else ("", "")
    if re.fullmatch(r"`{3,}(md|markdown)?", first) and last.startswith("```"):
        lines[filled[0]] = lines[filled[-1]] = ""
    found, fence = [], ""
    for number, line in enumerate(lines, 1):
        mark = _FENCE.match(line)
        if mark and (not fence or mark[1].startswith(fence)):
            fence, line = "" if fence else mark[1], ""
        found.append((number, "" if fence else re.sub(r"^(?: {0,3}> ?)+", "", line).rstrip()))
    return found


def _blanked(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def _tidied(line: str) -> str:
    """The line with its indentation kept, and every other run of whitespace made one space."""
    words = line.split()
    return line[: len(line) - len(line.lstrip())] + " ".join(words) if words else ""


class _Builder:
    def __init__(self) -> None:
        self.headings = [Block("heading", "", 0)]
        self.items: list[Block] = []
        self.open: Block | None = None  # what the next line may continue
        self.columns: list[str] = []

    def add(self, number: int, line: str) -> None:
        text, indent = line.strip(), len(line) - len(line.lstrip())
        limits.check_text(len(text), f"Line {number} of the plan")
        heading, bold = _HEADING.fullmatch(line), _BOLD_LINE.fullmatch(text)
        item = _BULLET.fullmatch(line) or _BARE_BOX.fullmatch(line)
        if not text.startswith("|"):
            self.columns = []
        if not text or _RULE.fullmatch(line):
            self._end_paragraph(text)
        elif heading:
            self._heading(heading[2], number, len(heading[1]))
        elif item:
            self._item(Block("item", item[2], number, len(item[1])))
        elif text.startswith("|"):
            self._row(text, number)
        elif bold and not (indent and self.items):
            self._heading(bold[2], number, BOLD_LEVEL)
        elif self.open and not _LABELLED.match(text) and not self._starts_a_list(text, indent):
            self.open.text += f" {text}"
            limits.check_text(len(self.open.text), f"The paragraph at line {self.open.line}")
        else:
            self._paragraph(Block("text", text, number), indent)

    def _starts_a_list(self, text: str, indent: int) -> bool:
        return not indent and bool(self.items) and text.endswith((":", "："))

    def _end_paragraph(self, rule: str) -> None:
        """End the open paragraph. If `rule` is a line of `-` or `=` right under it, the paragraph
        becomes a heading."""
        siblings = self.headings[-1].children
        above = siblings[-1] if siblings and siblings[-1] is self.open else None
        if above and above.kind == "text" and rule[:1] in ("=", "-"):
            self._heading(siblings.pop().text, above.line, 1 if rule[0] == "=" else 2)
        self.open = None

    def _heading(self, text: str, number: int, level: int) -> None:
        while self.headings[-1].depth >= level:
            self.headings.pop()
        block = Block("heading", text, number, level)
        self.headings[-1].children.append(block)
        self.headings.append(block)
        self.items, self.open = [], None

    def _item(self, block: Block) -> None:
        # An indentation that differs by one space is taken for a typo, not for nesting.
        while self.items and self.items[-1].depth + 1 >= block.depth:
            self.items.pop()
        (self.items or self.headings)[-1].children.append(block)
        self.items.append(block)
        if len(self.items) > limits.PLAN_DEPTH:
            raise Refusal(
                f"The list at line {block.line} is nested over {limits.PLAN_DEPTH} levels deep.",
                "Check its indentation.",
            )
        self.open = block

    def _paragraph(self, block: Block, indent: int) -> None:
        while self.items and self.items[-1].depth >= indent:
            self.items.pop()
        (self.items or self.headings)[-1].children.append(block)
        self.open = block

    def _row(self, text: str, number: int) -> None:
        """Add a table's row. If the table has a task column, the row becomes a list item, with a
        checkbox taken from the status column."""
        cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", text.strip("|"))]
        self.items, self.open = [], None
        if not self.columns:
            self.columns = [cell.strip("*_ ").lower() for cell in cells]
            return
        row = dict(zip(self.columns, cells))
        task = next((row[name] for name in ("task", "tâche", "item", "step") if name in row), "")
        status = next((row[name] for name in ("status", "statut", "done") if name in row), None)
        if task.isdigit() or (not task and status is not None):
            task = next((row[name] for name in _DESCRIPTIONS if name in row), "")
        if text.strip("|-: "):
            kind, said = ("item", f"[{_box(status or '')}] {task}") if task else ("row", text)
            self.headings[-1].children.append(Block(kind, said, number))


def _box(status: str) -> str:
    signs = {
        " ": r"not |to ?do|à faire",
        "x": r"done|complete|fait|termin|yes|\[x\]|^x$|[✅✓✔☑]",
        "~": r"progress|wip|doing|en cours|[🔄🚧]",
        "-": r"cancel|annul|dropped",
    }
    return next((box for box, sign in signs.items() if re.search(sign, status.lower())), " ")
