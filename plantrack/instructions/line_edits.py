"""Change some lines of a file's text, and change them back. Every function goes from text to text.

An edit finds its lines by what they say, so it outlives changes to the rest of the file.
"""

import hashlib
import re

import msgspec

from plantrack.core.base.errors import PlanTrackError

_AROUND = 4  # lines on each side by which a place is known again
_BLANK = ""


class LinesChanged(PlanTrackError):
    """The lines that an edit is about are no longer as they were."""


class LineEdit(msgspec.Struct, frozen=True, omit_defaults=True):
    """A replacement of some lines of a file. Lines are held without their line ends."""

    old: list[str]
    new: list[str]
    line: int  # where the old ones started, from 1
    # Hashes of the neighbours, nearest first. The journal must not quote what is not committed.
    above: list[str] = []
    below: list[str] = []
    copies: int = 1  # how often the old lines stood in the file
    new_copies: int = 0  # and the new ones, before the edit
    end: str = "\n"  # of the file's lines, for when too few are left to tell


def _mark(line: str) -> str:
    data = line.strip().encode(errors="replace")
    return hashlib.sha256(data).hexdigest()[:6] if data else _BLANK


class _Text:
    """A file's lines, each with its own end."""

    def __init__(self, text: str, end: str = "\n") -> None:
        self.start = "\ufeff" if text.startswith("\ufeff") else ""
        pieces = re.split(r"(\r\n|\r|\n)", text.removeprefix("\ufeff"))
        self.lines, self.ends = pieces[::2], pieces[1::2]
        self.usual_end = max((end, "\n", "\r\n", "\r"), key=self.ends.count)
        self.lacks_last_end = bool(self.lines[-1])
        if self.lacks_last_end:
            self.ends.append(self.usual_end)
        else:
            self.lines.pop()

    def __str__(self) -> str:
        ends = [*self.ends[:-1], ""] if self.lacks_last_end and self.ends else self.ends
        body = "".join(line + end for line, end in zip(self.lines, ends, strict=True))
        return self.start + body

    def is_blank(self, at: int) -> bool:
        return 0 <= at < len(self.lines) and not self.lines[at].strip()

    def find(self, wanted: list[str]) -> list[int]:
        starts = (at for at, line in enumerate(self.lines) if wanted and line == wanted[0])
        return [at for at in starts if self.lines[at : at + len(wanted)] == wanted]

    def put(self, start: int, count: int, lines: list[str]) -> None:
        end = self.ends[start] if count else self.usual_end
        self.lines[start : start + count] = lines
        self.ends[start : start + count] = [end] * len(lines)

    def neighbours(self, start: int, count: int) -> tuple[list[str], list[str]]:
        above = self.lines[max(start - _AROUND, 0) : start][::-1]
        below = self.lines[start + count : start + count + _AROUND]
        return list(map(_mark, above)), list(map(_mark, below))

    def likeliest(self, starts: list[int], count: int, edit: LineEdit) -> int:
        """Of several places, the one that has most of the edit's neighbours, then the nearest."""

        def fit(start: int) -> tuple[int, int]:
            above, below = self.neighbours(start, count)
            shared = len({*above} & {*edit.above}) + len({*below} & {*edit.below})
            return shared, -abs(start + 1 - edit.line)

        return max(starts, key=fit)

    def cut(self, start: int, count: int) -> None:
        """Take lines out. A whole paragraph takes one of its blank lines with it."""
        is_first, is_last = start == 0, start + count == len(self.lines)
        if self.is_blank(start + count) and (is_first or self.is_blank(start - 1)):
            count += 1
        elif is_last and self.is_blank(start - 1):
            start, count = start - 1, count + 1
        self.put(start, count, [])


def replacing(text: str, first: int, last: int, new: list[str]) -> LineEdit:
    """The edit that puts `new` in the place of these lines, counted from 1."""
    file = _Text(text)
    old = file.lines[first - 1 : last]
    above, below = file.neighbours(first - 1, len(old))
    copies = len(file.find(old)), len(file.find(new))
    return LineEdit(old, new, first, above, below, *copies, file.usual_end)


def can_apply(text: str, edit: LineEdit) -> bool:
    """Whether the edit's old lines stand in the text as often as when it was made. If a rule stood
    twice and one copy has gone, the other must not be taken for it."""
    copies = len(_Text(text).find(edit.old))
    return copies > 0 and copies == edit.copies


def holds(text: str, lines: list[str]) -> bool:
    return bool(_Text(text).find(lines))


def apply(text: str, edit: LineEdit) -> str:
    if not can_apply(text, edit):
        raise LinesChanged(
            f"What was line {edit.line} has changed since this edit was proposed.",
            "Nothing was changed. Run `plantrack retro` again.",
        )
    file = _Text(text)
    start = file.likeliest(file.find(edit.old), len(edit.old), edit)
    if edit.new:
        file.put(start, len(edit.old), edit.new)
    else:
        file.cut(start, len(edit.old))
    # An empty text would delete the file, which others may import or link to.
    return str(file) or file.usual_end


def _gap(file: _Text, edit: LineEdit) -> int:
    """The index at which to put removed lines back: beside the nearest of their old neighbours."""
    marks = list(map(_mark, file.lines))
    for distance in range(_AROUND):
        for side, step in ((edit.above, 1), (edit.below, -1)):
            wanted = side[distance] if distance < len(side) else _BLANK
            gaps = []
            for at in (at for at, mark in enumerate(marks) if wanted and mark == wanted):
                is_apart = side[0] == _BLANK and file.is_blank(at + step)
                beside = at + step if is_apart else at
                gaps.append(beside + 1 if step == 1 else beside)
            if gaps:
                return file.likeliest(gaps, 0, edit)
    return min(max(edit.line - 1, 0), len(file.lines))


def restore(text: str, edit: LineEdit) -> str:
    """Put the old lines back beside whatever is there now, unless the person already has."""
    file = _Text(text if text.strip("\r\n") else "", edit.end)
    if edit.copies == 1 and file.find(edit.old):
        return text
    at, lines = _gap(file, edit), edit.old
    was_paragraph = edit.above[:1] in ([], [_BLANK]) and edit.below[:1] in ([], [_BLANK])
    if was_paragraph and at > 0 and not file.is_blank(at - 1):
        lines = ["", *lines]
    if was_paragraph and at < len(file.lines) and not file.is_blank(at):
        lines = [*lines, ""]
    file.put(at, 0, lines)
    return str(file)


def revert(text: str, edit: LineEdit) -> str:
    """Undo the edit. New lines that the person has since changed are theirs, and stay."""
    if not edit.new:
        return restore(text, edit)
    file = _Text(text, edit.end)
    starts = file.find(edit.new)
    if len(starts) <= edit.new_copies:
        return text
    file.put(file.likeliest(starts, len(edit.new), edit), len(edit.new), edit.old)
    return str(file)


def append(text: str, lines: list[str], head: list[str]) -> str:
    """Add a paragraph at the end. A new file starts with `head`."""
    file = _Text(text)
    if not file.lines:
        file.put(0, 0, head)
    apart = [""] if file.lines and not file.is_blank(len(file.lines) - 1) else []
    file.put(len(file.lines), 0, [*apart, *lines])
    return str(file)


def take_back(text: str, lines: list[str], head: list[str]) -> str:
    """Remove the paragraph that `append` added, unless it has changed. If only the `head` is left,
    the result is empty, so that the file is deleted."""
    file = _Text(text)
    starts = file.find(lines)
    if not starts:
        return text
    file.cut(starts[-1], len(lines))
    return "" if file.lines == head else str(file)
