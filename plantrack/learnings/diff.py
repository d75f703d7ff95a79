"""What a diff does to named things: constants, settings and functions, in any language."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from plantrack.core import api
from plantrack.core.base import files, git
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.text import one_line
from plantrack.core.recall import learnings

_LARGEST = 1_000_000
_ASSIGNED = re.compile(
    r"""(?x)^\s*(?:\#define\s+(?P<macro>\w+)\s+
      |(?:[\w<>\[\]*&?]+\s+){0,6}?["'$@]?(?:(?:self|this)\.)?(?P<name>[A-Za-z_][\w.-]*)["']?
       (?:(?:\s*:\s*[\w<>\[\]|.&', ]+?|\s+(?:u?int\d*|float\d+|string|bool|\w+\.\w+))??
          \s*(?::=|<-|=>|=(?!=))|\s*:(?=\s))\s*)
    (?P<value>\S.*?)\s*[,;]?\s*(?:(?://|\#|/\*)\s.*)?$"""
)
_DEFINED = re.compile(
    r"""(?x)^\s*(?:[\w@]+(?:\([\w ]*\))?\s+)*?
      (?:def|class|func|function\*?|fn|fun|struct|interface|enum|trait|type|module)\s+
      (?:\([^)]*\)\s*)?(?P<named>[A-Za-z_$][\w$]*)
    |^\s*(?:(?:export|const|let|var)\s+)*(?P<bound>[\w$.]+)\s*(?:=|<-)\s*(?:async\s*)?(?:function|\(.*=>)
    |^\s*(?!(?:if|for|foreach|while|switch|catch|else|return|with|elif|using|lock)\b)
      (?:[\w<>\[\]*&:,?]+\s+){0,6}[*&]?(?P<method>[\w$]+)\s*\([^;]*\)[^;(]*\{\s*$"""
)
# A default or a keyword argument, or a field of an object written on one line.
_INLINE = re.compile(
    r"""(?x)[(,{]\s*["']?(?P<name>[A-Za-z_]\w*)["']?(?:\s*:\s*[\w.\[\]| ]+?\s*=|\s*[=:])\s*
    (?P<value>-?\d[\w.]*|[Tt]rue|[Ff]alse|"[^"]*"|'[^']*')(?=\s*(?:[,)}]|$))"""
)
# The first line of a value that goes on below: a list, a call, a long string, or a key of YAML.
_OPENS_VALUE = re.compile(
    r"""(?x)^\s*(?:[\w<>\[\]*&?]+\s+){0,6}?["'$@]?(?:(?:self|this)\.)?(?P<name>[A-Za-z_][\w.-]*)["']?
    \s*(?:<-|[:=])(?:\s*|.*(?:[\[({|>`\\]|\"{3}|'{3})\s*)$"""
)
_STATEMENT = re.compile(r"\s*(?:if|elif|for|while|with|async|match|case|except|assert)\s")
_COMMENT = re.compile(r"\s*(?:#\s|//|/\*|\*/|\*\s|--\s)")
_IMPORT = re.compile(r"\s*(?:import|from|use|using|#include)\b|.*\b(?:require|library)\b")


@dataclass(frozen=True, slots=True)
class Line:
    sign: str  # "+", "-" or " "
    number: int  # in the new file; for a removed line, where it was
    text: str
    within: tuple[str, ...]  # the definitions that hold it, or that it starts
    value_of: tuple[str, ...]  # the names whose values it goes on with

    @property
    def assignments(self) -> list[tuple[str, str]]:
        text = self.text[:400]
        whole = _ASSIGNED.match(text)
        found = [(whole["macro"] or whole["name"], whole["value"])] if whole else []
        inline = () if self.is_comment else _INLINE.finditer(text)
        return [*found, *((one["name"], one["value"]) for one in inline)]

    def sets(self, name: str) -> bool:
        """Whether the whole line is there to give this name its value."""
        whole = _ASSIGNED.match(self.text[:400])
        return whole is not None and name in (whole["macro"], whole["name"])

    @property
    def is_comment(self) -> bool:
        return _COMMENT.match(self.text) is not None

    @property
    def imported(self) -> set[str]:
        """The first name of each module that the line imports."""
        if self.is_comment or not _IMPORT.match(self.text[:400]):
            return set()
        quoted = re.findall(r"""["']@?([\w-]{3,})""", self.text)
        return set(quoted or re.findall(r"(?:^\s*\w+\s+|library\()(\w{3,})", self.text))


@dataclass(frozen=True, slots=True)
class Revalued:
    name: str
    line: Line
    old: str
    new: str | None  # None when the name is no longer set


@dataclass
class FileChange:
    path: str
    old_path: str
    deleted: bool = False
    lines: list[Line] = field(default_factory=list)

    @cached_property
    def changed(self) -> list[Line]:
        """The lines that differ by more than their spacing or their place."""
        old, new = (
            {"".join(line.text.split()) for line in self.lines if line.sign == sign}
            for sign in "-+"
        )
        same = (old & new) | {""}
        return [
            line
            for line in self.lines
            if line.sign != " " and "".join(line.text.split()) not in same
        ]

    @cached_property
    def revalued(self) -> list[Revalued]:
        return list(self._revalued())

    @cached_property
    def changed_values(self) -> dict[str, Line]:
        """The names whose multi-line values change, each with the first changed line."""
        untouched = {line.text for line in self.lines if line.sign == " "}
        # A value whose own first line is new, gone or different is no change within it.
        standing = {found["name"] for found in map(_opens_value, untouched) if found}
        lines = [line for line in reversed(self.changed) if not line.is_comment]
        return {name: line for line in lines for name in line.value_of if name in standing}

    @cached_property
    def names(self) -> set[str]:
        """The names that get a new value, and those of every definition around a changed line."""
        named = [*(one.name for one in self.revalued), *self.changed_values]
        revalued = {learnings.last_name(name) for name in named}
        return revalued.union(*(line.within for line in self.changed))

    def _revalued(self) -> Iterator[Revalued]:
        changed = [(line, pair) for line in self.changed for pair in line.assignments]
        added = {
            (line.within, name): (line, value)
            for line, (name, value) in changed
            if line.sign == "+"
        }
        kept = {name for line in self.lines if line.sign == "+" for name, _ in line.assignments}
        # A line may set one name twice, or change elsewhere than in this value.
        same = {(line.within, *pair) for line, pair in changed if line.sign == "+"}
        for line, (name, old) in changed:
            now, new = added.get((line.within, name), (line, None))
            is_gone = line.sign == "-" and (line.within, name, old) not in same
            # Taking out a call does not unset what it passed.
            is_unset = name not in kept and line.sets(name)
            if is_gone and (new is not None or is_unset):
                yield Revalued(name, now, old, new)

    def symbols(self) -> dict[str, int]:
        """The innermost definitions that change, and the names outside any that get a new value."""
        found = {one.name: one.line.number for one in self.revalued if not one.line.within}
        for line in self.changed:
            if line.within:
                found.setdefault(line.within[-1], line.number)
        return found


def _opens_value(text: str) -> re.Match[str] | None:
    if _STATEMENT.match(text) or _DEFINED.match(text[:300]):
        return None
    return _OPENS_VALUE.match(text[:400])


def _numbered(rows: list[str]) -> Iterator[Line]:
    """Turn a diff's rows into numbered lines that know the definitions around them. Indentation
    tells where a definition ends, in any language."""
    number = 1
    scopes: dict[str, list[tuple[int, str]]] = {"+": [], "-": []}
    values: dict[str, list[tuple[int, str]]] = {"+": [], "-": []}
    for row, following in zip(rows, [*rows[1:], ""], strict=False):
        sign, text = row[:1] or " ", row[1:].rstrip("\r")
        indent = len(text) - len(text.lstrip())
        # In C# and in much C, a function's brace has a line to itself.
        brace = " {" if following[1:].strip() == "{" else ""
        defined = _DEFINED.match(text[:300] + brace)
        opened, value_of = _opens_value(text), tuple[str, ...]()
        depth = indent + text.lstrip().startswith("- ")  # YAML need not indent a key's items.
        for side in "+-" if sign == " " else sign:
            if text.strip():
                values[side] = [value for value in values[side] if value[0] < depth]
            value_of = tuple(name for _, name in values[side])
            if opened:
                values[side].append((indent, opened["name"]))
            if text.strip() and text.strip()[0] not in "{)":
                scopes[side] = [scope for scope in scopes[side] if scope[0] < indent]
            if defined and defined.lastgroup:
                scopes[side].append((indent, defined[defined.lastgroup]))
        within = tuple(name for _, name in scopes["-" if sign == "-" else "+"])
        yield Line(sign, number, text, within, value_of)
        number += sign != "-"


def changes(repo: api.Repo, *revisions: str, only: list[str] | None = None) -> list[FileChange]:
    """The changes between two revisions, or from one to the work tree."""
    listed = git.paths(repo.root, "diff", "--name-status", "-M", *revisions, "--")
    found = []
    while listed:
        status, old = listed.pop(0), listed.pop(0)
        path = listed.pop(0) if status[0] in "RC" else old
        if path.startswith(".plantrack/") or (only is not None and old not in only):
            continue
        whole = ("--no-color", "--no-ext-diff", "--no-textconv", "-M", f"-U{_LARGEST}")
        names = [f":(literal){name}" for name in {old, path}]
        patch = git.run(repo.root, "diff", *whole, *revisions, "--", *names) or ""
        body = patch.partition("\n@@ ")[2].split("\n")[1:-1] if len(patch) < _LARGEST else []
        rows = [row for row in body if row[:1] in "+- "]
        found.append(FileChange(path, old, status == "D", list(_numbered(rows))))
    return found


def untracked(repo: api.Repo) -> Iterator[FileChange]:
    for path in git.paths(repo.root, "ls-files", "--others", "--exclude-standard"):
        full = os.path.join(repo.root, path)
        if (
            not path.startswith(".plantrack/")
            and files.size(full) < _LARGEST
            and os.access(full, os.R_OK)
        ):
            rows = ["+" + row for row in files.read_text(full).split("\n")]
            yield FileChange(path, path, lines=list(_numbered(rows)))


def base(repo: api.Repo, chosen: str | None) -> str:
    """The commit that this branch started from."""
    usual = ["origin/HEAD", "origin/main", "origin/master", "main", "master", "HEAD"]
    for name in [chosen] if chosen else usual:
        if commit := git.value(repo.root, "merge-base", "--end-of-options", "HEAD", name):
            return commit
    if chosen:
        raise PlanTrackError(
            f"--base {one_line(chosen)} is no commit that this branch shares a history with.",
            "Give a branch such as origin/main.",
        )
    raise PlanTrackError(
        "There is no commit to compare with.",
        "Run this in a git repository, after its first commit.",
    )
