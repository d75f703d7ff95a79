"""Set a branch's changes against what was learnt and decided, and against other branches."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from plantrack.core import api
from plantrack.core.base import git
from plantrack.core.base.files import Json
from plantrack.core.base.globs import path_matches
from plantrack.core.base.redact import redact
from plantrack.core.base.text import one_line
from plantrack.core.model.entries import Decision, Pitfall
from plantrack.core.recall import learnings
from plantrack.learnings import diff
from plantrack.learnings.diff import FileChange, Revalued

_BRANCHES = 30
# A word of a sentence that can only be a name: in backticks, or in camelCase or snake_case.
_NAME = re.compile(r"`([\w$.]+)[^`]*`|\b(\w*[a-z0-9][A-Z]\w*|[A-Za-z]\w*_\w+)\b")


@dataclass(frozen=True)
class Knowledge:
    """A learning, a decision or a pitfall."""

    kind: str
    id: str
    author: str
    date: str
    points: list[str]  # what holds, the title last
    ruled_out: list[str]
    globs: list[str]
    symbols: list[tuple[str, str]]  # each with the glob that it is in, if any

    @cached_property
    def names(self) -> set[str]:
        """The code names that it mentions. Outside its own files, only a change to one can go
        against it."""
        return {name for _, name in self.symbols}.union(*map(_names, self.points))

    def covers(self, path: str) -> bool:
        return any(path_matches(glob, path) for glob in self.globs)

    def symbols_in(self, path: str) -> set[str]:
        return {name for glob, name in self.symbols if not glob or path_matches(glob, path)}


def _scope(repo: api.Repo, touches: list[str]) -> tuple[list[str], list[tuple[str, str]]]:
    parts = [learnings.split_touch(repo, touch) for touch in touches]
    symbols = [(glob, learnings.last_name(symbol)) for glob, symbol in parts if symbol]
    return [glob for glob, _ in parts if glob], symbols


def knowledge(repo: api.Repo) -> list[Knowledge]:
    found = [
        Knowledge(
            "learning",
            one["id"],
            one["author"],
            one["date"],
            [*one["decided"], *one["watch_out"], one["title"]],
            one["ruled_out"],
            *_scope(repo, one["touches"]),
        )
        for one in learnings.load(repo)
        if not one["superseded"]
    ]
    state = api.load_state(repo)
    entries: list[Decision | Pitfall] = [*state.decisions.live(), *state.pitfalls.live()]
    for entry in entries:
        author = f"{entry.author} (agent)".strip() if entry.by == "agent" else entry.author
        scope = _scope(repo, list(entry.touches))
        found.append(
            Knowledge(
                entry.noun, state.label(entry), author, entry.ts[:10], [entry.text], [], *scope
            )
        )
    return found


@cache
def _names(text: str) -> set[str]:
    return {learnings.last_name(quoted or bare) for quoted, bare in _NAME.findall(text)}


def _has(text: str, word: str) -> bool:
    word = word.strip("\"'")
    return bool(word) and re.search(rf"(?<![\w.]){re.escape(word)}(?!\w|\.\d)", text) is not None


def _describes(point: str, change: Revalued) -> bool:
    """Whether the sentence means the changed name in plain words, as "the retry count stays at 4"
    means `retryMax = 4`."""
    parts = re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}", change.name)
    own = [part.lower()[:4] for part in parts if part.lower() not in ("default", "max", "min")]
    return _has(point, change.old) and any(re.search(rf"\b{part}", point.lower()) for part in own)


def _states(point: str, name: str, value: str | None) -> bool:
    """Whether the text gives the name this very value, so that the change carries it out."""
    link = r"`?\s*(?:=|:|is|at|to|of|stays at|is now)\s*`?"
    return (
        bool(value)
        and re.search(rf"{re.escape(name)}{link}{re.escape(value or '')}(?!\w|\.\d)", point)
        is not None
    )


def _revalued(known: Knowledge, file: FileChange) -> Iterator[tuple[int, str, str]]:
    path = file.old_path
    anywhere = not (known.globs or known.symbols)
    for change in file.revalued:
        name = learnings.last_name(change.name)
        about = [point for point in known.points if name in _names(point)]
        if name in known.symbols_in(path):
            about = about or known.points
        elif known.covers(path):
            about = about or [point for point in known.points if _describes(point, change)]
        elif not anywhere:
            continue
        if about and not _states(about[0], name, change.new):
            old, new = (
                one_line(redact(f"{name} = {value}").partition(" = ")[2], 60)
                for value in (change.old, change.new)
            )
            what = (
                f"removes {name}" if change.new is None else f"changes {name} from {old} to {new}"
            )
            yield change.line.number, what, about[0]


def _changed_values(known: Knowledge, file: FileChange) -> Iterator[tuple[int, str, str]]:
    """The changes to multi-line values that the knowledge is about: each as its line, what changed,
    and the point that it goes against."""
    path = file.old_path
    applies = known.covers(path) or not (known.globs or known.symbols)
    for full_name, line in file.changed_values.items():
        name = learnings.last_name(full_name)
        about = [point for point in known.points if name in _names(point)]
        if name in known.symbols_in(path) or (about and applies):
            yield line.number, f"changes the value of {name}", (about or known.points)[0]


def _conflicts(known: Knowledge, file: FileChange) -> Iterator[tuple[int, str, str]]:
    """The changes in a file that go against the knowledge: each as its line, what that line does,
    and the point that it goes against."""
    path = file.old_path
    if known.names.isdisjoint(file.names) and not known.covers(path):
        return
    if file.deleted and path in known.globs:
        yield 1, "deletes the file", known.points[0]
        return
    yield from _revalued(known, file)
    yield from _changed_values(known, file)
    for name in sorted(known.symbols_in(path)):
        if lines := [line for line in file.changed if name in line.within and not line.is_comment]:
            point = next((point for point in known.points if _has(point, name)), known.points[0])
            yield lines[0].number, f"changes {name}", point
    if known.covers(path):
        before = "\n".join(line.text for line in file.lines if line.sign != "+")
        imported = {name for line in file.changed if line.sign == "+" for name in line.imported}
        for point in known.ruled_out:
            named = _names(point) | {one for one in imported if _has(point.lower(), one.lower())}
            for name in sorted(name for name in named if not _has(before, name)):
                for line in [line for line in file.changed if _has(line.text, name)][:1]:
                    yield line.number, f"brings in {name}", f"Tried and ruled out: {point}"


def _overlaps(repo: api.Repo, files: list[FileChange]) -> Iterator[Json]:
    ours = {file.old_path: (file, symbols) for file in files if (symbols := file.symbols())}
    fields = "--format=%(refname:short)%09%(authorname)%09%(symref)"
    listed = git.run(
        repo.root,
        "for-each-ref",
        "--no-merged=HEAD",
        "--sort=-committerdate",
        fields,
        "refs/remotes",
    )
    own = git.value(repo.root, "branch", "--show-current")
    for row in (listed or "").splitlines()[:_BRANCHES] if ours else ():
        branch, author, alias = row.split("\t")
        fork = git.value(repo.root, "merge-base", "HEAD", f"refs/remotes/{branch}")
        if alias or not fork or (branch.partition("/")[2] == own and own not in ("main", "master")):
            continue
        for theirs in diff.changes(repo, fork, f"refs/remotes/{branch}", only=list(ours)):
            file, symbols = ours[theirs.old_path]
            for name in sorted(symbols.keys() & theirs.symbols().keys()):
                yield {
                    "file": file.path,
                    "line": symbols[name],
                    "symbol": name,
                    "branch": branch,
                    "author": author,
                }


def check(repo: api.Repo, base: str | None = None) -> Json:
    start = diff.base(repo, base)
    files = diff.changes(repo, start)
    known = knowledge(repo)
    if any(one.ruled_out for one in known):
        files += diff.untracked(repo)
    conflicts = {
        (file.path, line, one.id): {
            "file": file.path,
            "line": line,
            "change": what,
            "kind": one.kind,
            "id": one.id,
            "author": one.author,
            "date": one.date,
            "reason": point,
        }
        for file in files
        for one in known
        for line, what, point in reversed(list(_conflicts(one, file)))
    }
    return {
        "schema": 1,
        "base": start,
        "checked": {"files": len(files), "entries": len(known)},
        "conflicts": [conflicts[key] for key in sorted(conflicts)],
        "overlaps": list(_overlaps(repo, files)),
    }
