"""A fix's changes to files: data that the journal can store, and that can be reversed later.

rule    a line in the file's marked section of rules
import  the file imports AGENTS.md
item    an entry in a list of a JSON file, at `path`
line    a line at the end of the file
file    a whole new file
lines   some of the person's own lines become others, or go
moved   the same, for lines that arrive in another file
append  those lines at the end of that file; a new one starts with `path`
"""

import difflib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

import msgspec

from plantrack.core import api
from plantrack.core.base import files, git
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.files import Json
from plantrack.core.base.redact import redact
from plantrack.hosts import HOSTS
from plantrack.hosts.saved import SAVED
from plantrack.install import jsontext, marked, private
from plantrack.instructions import documents, line_edits
from plantrack.instructions.line_edits import LineEdit, LinesChanged

_HEADING = "## Rules from retros"


class Edit(msgspec.Struct, omit_defaults=True):
    op: Literal["rule", "import", "item", "line", "file", "lines", "moved", "append"]
    file: str  # relative to the repository, or absolute
    value: str = ""
    path: list[str] = []
    lines: LineEdit | None = None
    revert: bool = False  # take it out again. A stored edit never has this.

    def reverted(self) -> "Edit":
        return msgspec.structs.replace(self, revert=True)

    def stored(self, repo: api.Repo) -> Json:
        """The edit as JSON for the journal, with no absolute path of this machine."""
        file = (
            os.path.relpath(self.file, repo.main or repo.root) if self.is_local(repo) else self.file
        )
        value = "" if self.op == "file" else self.value
        stored: Json = msgspec.to_builtins(
            Edit(self.op, file.replace(os.sep, "/"), value, self.path, self.lines)
        )
        return stored

    def is_local(self, repo: api.Repo) -> bool:
        return self.file.startswith(repo.local + os.sep)


def load(repo: api.Repo | None, stored: object) -> list[Edit]:
    """Read stored edits. With a `repo` they come from its shared journal, and any that PlanTrack
    could not have made is dropped."""
    try:
        found = [edit for edit in msgspec.convert(stored, list[Edit]) if not edit.revert]
    except msgspec.ValidationError:
        return []
    if repo is None:
        return found
    found = [edit for edit in found if _is_plausible(repo, edit)]
    for edit in found:
        if edit.file == ".plantrack/local/AGENTS.md":
            edit.file = api.private_instructions(repo)
    return found


def _is_plausible(repo: api.Repo, edit: Edit) -> bool:
    """Whether accepting a fix could have made this edit."""
    if os.path.isabs(edit.file) or ".." in re.split(r"[/\\]", edit.file) or "\0" in edit.file:
        return False
    if edit.op in ("rule", "import"):
        # These change nothing but what stands between PlanTrack's own markers.
        return edit.file.endswith(".md")
    if edit.op in ("lines", "moved", "append"):
        inside = repo.relative(os.path.realpath(os.path.join(repo.root, edit.file))) or ""
        return inside.endswith(documents.PROSE) and ".git" not in inside.lower().split("/")
    if edit.op == "file":
        inside = repo.relative(os.path.join(repo.root, edit.file)) or ""
        text = files.read_text(os.path.join(repo.root, inside)) if inside else ""
        saved = SAVED in (text or edit.value)
        return inside.startswith(".plantrack/learnings/") or (saved and _is_command(inside))
    places = (
        host.allowance([], False, private) for host in HOSTS.values() for private in (True, False)
    )
    return (edit.file, edit.path, edit.op == "item") in [
        (one.file, list(one.json_path), bool(one.json_path)) for one in places if one
    ]


def _is_command(file: str) -> bool:
    places = (host.saved_command("*", "").file for host in HOSTS.values())
    return any(fnmatchcase(file, place) for place in places)


def rules(text: str) -> list[str]:
    """The lines of a file's section of rules, less its heading."""
    lines = (marked.RULES.body(text) or "").splitlines()
    return [line for line in lines if line.strip() and line != _HEADING]


def _unformatted(line: str) -> str:
    """The line without its list marker, spaces and emphasis, so that it compares equal after a
    Markdown formatter has run."""
    return re.sub(r"^\s*[-+*]|[\s\\*_]", "", line)


def _rule(text: str, edit: Edit) -> str:
    line, before = f"- {edit.value}", rules(text)
    same = [one for one in before if one == line]
    if edit.revert and not same:
        same = [one for one in before if _unformatted(one) == _unformatted(line)][:1]
    if bool(same) != edit.revert:
        return text
    after = [one for one in before if one not in same] if edit.revert else [*before, line]
    return (
        marked.RULES.put(text, "\n".join([_HEADING, "", *after]))
        if after
        else marked.RULES.drop(text)
    )


def _import(text: str, edit: Edit) -> str:
    return marked.without_import(text) if edit.revert else marked.with_import(text)


def _item(text: str, edit: Edit) -> str:
    holders = [jsontext.parse(text, edit.file)]
    for key in edit.path[:-1]:
        holders.append(holders[-1].setdefault(key, {}))
        if not isinstance(holders[-1], dict):
            break
    items = holders[-1].setdefault(edit.path[-1], []) if isinstance(holders[-1], dict) else None
    if not isinstance(items, list):
        raise PlanTrackError(
            f"{'.'.join(edit.path)} in {edit.file} is not a list, so it was left alone.", "Fix it."
        )
    if (edit.value in items) != edit.revert:
        return text
    (items.remove if edit.revert else items.append)(edit.value)
    for holder, key in reversed(list(zip(holders, edit.path, strict=True))):
        if not holder[key]:
            del holder[key]
    return jsontext.rewrite(text, holders[0]) if holders[0] else ""


def _line(text: str, edit: Edit) -> str:
    lines, eol = text.splitlines(keepends=True), marked.line_ending(text)
    others = "".join(line for line in lines if line.strip() != edit.value)
    if edit.revert or others != text:
        return others if edit.revert else text
    start = text + eol if text and not text.endswith("\n") else text
    return start + edit.value + eol


def _file(text: str, edit: Edit) -> str:
    return "" if edit.revert else edit.value


def _lines(text: str, edit: Edit) -> str:
    if edit.lines is None:
        return text
    if not edit.revert:
        return line_edits.apply(text, edit.lines)
    reverted = line_edits.revert(text, edit.lines)
    # The other file loses the lines, so they come back even if the pointer to them was changed.
    is_lost = edit.op == "moved" and reverted == text
    return line_edits.restore(text, edit.lines) if is_lost else reverted


def _append(text: str, edit: Edit) -> str:
    change = line_edits.take_back if edit.revert else line_edits.append
    return change(text, edit.value.split("\n"), edit.path)


_OPS = {"rule": _rule, "import": _import, "item": _item, "line": _line, "file": _file}
_OPS |= {"lines": _lines, "moved": _lines, "append": _append}


@dataclass
class Rewrite:
    """One file, and what some edits make of it. An empty text is no file."""

    name: str
    path: Path | None  # links resolved; None where the repository is not on this machine
    tracked: str | None  # as git names it, if it lies in the checkout
    before: str
    asked: list[Edit]

    def change(self, text: str) -> str:
        try:
            for edit in self.asked:
                text = _OPS[edit.op](text, edit)
        except PlanTrackError as error:
            named = error.message if self.name in error.message else f"{self.name}: {error.message}"
            raise type(error)(named, error.remedy) from error
        return text

    def change_if_it_can(self, text: str) -> str:
        """Apply the edits to the text, or return it unchanged if the lines to edit are not there.
        Git's copies of a file may differ from the work tree's."""
        try:
            return self.change(text)
        except LinesChanged:
            return text

    @property
    def after(self) -> str:
        return self.change(self.before)

    def diff(self) -> Iterator[str]:
        old, new = (redact(text).splitlines() for text in (self.before, self.after))
        return difflib.unified_diff(old, new, self.name, self.name, n=2, lineterm="")


def _read(path: Path, name: str) -> str:
    try:
        data = files.read_bytes(str(path))
    except OSError as error:
        raise PlanTrackError(
            f"Cannot read {name}: {error.strerror}.", "Check its permissions."
        ) from error
    if b"\0" in data:
        raise PlanTrackError(f"{name} is not UTF-8, so it was left alone.", "Save it as UTF-8.")
    return data.decode(errors="surrogateescape")


def rewrites(repo: api.Repo | None, edits: list[Edit]) -> list[Rewrite]:
    """Group the edits by file, and return a Rewrite for each file that they change. Links to one
    file count as that file."""
    found: dict[Path | str, Rewrite] = {}
    links = git.flat_links(repo.root) if repo and edits else set()

    def real(name: str) -> Path:
        return Path(git.real_path(os.path.join(repo.root if repo else "", name), links))

    for edit in edits:
        if not edit.revert:
            # A proposal may have been stored by a release that hid less.
            edit = msgspec.structs.replace(edit, value=redact(edit.value))
        reachable = repo is not None or os.path.isabs(edit.file)
        path = real(edit.file) if reachable else None
        folder = os.path.dirname(edit.file)
        if edit.op == "import" and repo and path == real(os.path.join(folder, "AGENTS.md")):
            continue
        tracked = repo.relative(str(path)) if repo else None
        name = tracked if tracked and os.path.isabs(edit.file) else edit.file
        fresh = Rewrite(name, path, tracked, _read(path, name) if path else "", [])
        found.setdefault(path or name, fresh).asked.append(edit)
    return [rewrite for rewrite in found.values() if rewrite.after != rewrite.before]


def keep_private(repo: api.Repo, changed: list[Rewrite]) -> None:
    """Hide new files from git, and refuse to change one that it tracks."""
    names = [rewrite.tracked for rewrite in changed if rewrite.tracked]
    for name in names:
        if git.value(repo.root, "ls-files", "--", f":(literal){name}"):
            raise PlanTrackError(
                f"This installation is private, and git tracks {name}.",
                "Accept it `--as rule`, or edit that file yourself.",
            )
    for name in names:
        if git.run(repo.root, "check-ignore", "-q", "--", name) is None:
            private.exclude(repo, name)


def _write(path: Path, text: str) -> None:
    if not text:
        path.unlink(missing_ok=True)
        return
    mode = path.stat().st_mode & 0o777 if path.exists() else 0o666
    files.replace(str(path), text.encode(errors="surrogateescape"), mode)


@contextmanager
def written(changed: list[Rewrite]) -> Iterator[None]:
    """Write the files, and restore them if a write fails or the `with` block raises."""
    done: list[tuple[Path, str]] = []
    try:
        for rewrite in changed:
            if rewrite.path:
                try:
                    _write(rewrite.path, rewrite.after)
                except OSError as error:
                    message = f"Cannot write {rewrite.name}: {error.strerror}. Nothing was changed."
                    raise PlanTrackError(
                        message, "Check its permissions, and the free space."
                    ) from error
                done.append((rewrite.path, rewrite.before))
        yield
    except BaseException:
        for path, text in done:
            _write(path, text)
        raise
