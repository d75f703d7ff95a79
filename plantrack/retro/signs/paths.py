"""Which failed calls were given a wrong path, and in what way it was wrong."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from plantrack.analysis.language import commands
from plantrack.analysis.records import Call, Moment
from plantrack.retro.project import Project

ABSENT = re.compile(
    r"(?i)no such file|(?:file|path|directory) (?:does not exist|not found)"
    r"|did not match any files|path not in the working tree"
)
_FOLDER = re.compile(r"(?i)EISDIR|is a directory")
_is_about_a_path = re.compile(ABSENT.pattern + "|EISDIR|is a directory").search
_NEXT_CALLS = 4


@dataclass(frozen=True, slots=True)
class Miss:
    moment: Moment
    # moved (the shell was in another folder), retyped (the checkout's own path was wrong),
    # folder (read as a file), shallow (the folders above it were left out), absent,
    # elsewhere (it says nothing about this repository)
    kind: str
    path: str = ""  # from the top of the checkout
    asked: str = ""  # for a shallow one, whose `path` is the folder that it lacked

    @property
    def keys(self) -> list[str]:
        """The keys by which it may be grouped: its path and each folder above, or else its kind."""
        if not self.path:
            return [self.kind]
        above = [] if self.kind == "shallow" else _above(self.path)
        return [f"{self.kind}:{path}" for path in (self.path, *above)]


def _above(path: str) -> list[str]:
    return [path[: cut.start()] for cut in re.finditer("/", path)][::-1]


def known_paths(project: Project) -> dict[str, datetime]:
    """When each file, and each folder above one, was last read or changed."""
    done = (c for c in project.calls if c.kind in ("read", "edit") and c.outcome == "ok")
    last = sorted({(c.cwd, c.target): c for c in done}.values(), key=lambda call: call.ts)
    files = ((call.relative(path), call.ts) for call in last for path in call.target.splitlines())
    return {one: ts for path, ts in files for one in (path, *_above(path))}


def _by_name(project: Project) -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    for path in project.once(known_paths):
        found[posixpath.basename(path)].append(path)
    return found


def _lacks(path: str, project: Project) -> str:
    """The folder that is missing from the start of the path, if the path exists under exactly
    one."""
    namesakes = project.once(_by_name).get(posixpath.basename(path), []) if "/" in path else []
    inside = [one for one in namesakes if one.endswith(f"/{path}") and not posixpath.isabs(one)]
    return inside[0].removesuffix(f"/{path}") if len(inside) == 1 else ""


def _named(call: Call, line: str) -> str:
    """The path, among those that the call names, that this line of its error is about."""
    if call.kind in ("read", "edit"):
        return call.target
    if call.kind == "search":
        return line.partition("exist: ")[2].partition(". Note")[0]
    ran = commands.every(call.command)
    given = (word for words in ran for word in words if "/" in word or words[:2] == ["cd", word])
    paths = [word for word in given if word.rstrip("/.").lstrip("./") in line]
    return max(paths, key=len, default="")


def opened_next(call: Call, project: Project) -> list[str]:
    """The files that the agent read or changed right after this call."""
    later = project.history.after(call, _NEXT_CALLS)
    return [c.relative(c.target) for c in later if c.kind in ("read", "edit") and c.outcome == "ok"]


def _miss(moment: Moment, project: Project) -> Miss | None:
    call = moment.calls[0]
    lines = call.detail.splitlines() if _is_about_a_path(call.detail) else []
    lines = list(filter(_is_about_a_path, lines))
    named = next(filter(None, (_named(call, line) for line in lines)), "").replace("\\", "/")
    # A tool that names the right path leaves nothing to learn.
    if "Did you mean" in call.detail and call.kind == "read":
        return Miss(moment, "elsewhere")
    if not named:
        return None
    known, here = project.once(known_paths), call.relative(call.cwd)
    absolute = posixpath.isabs(named) or named[1:2] == ":"
    if not absolute and not posixpath.isabs(here) and call.cwd != call.start:
        top = posixpath.normpath(named).partition("/")[0]
        if (top in known or top in here.split("/")) and f"{here}/{top}" not in known:
            return Miss(moment, "moved")
    path = call.relative(posixpath.normpath(named if absolute else f"{call.cwd}/{named}"))
    if posixpath.isabs(path) or path[1:2] == ":":
        inside = [one for one in opened_next(call, project) if not posixpath.isabs(one)]
        retyped = any(path.endswith("/" + one) for one in inside)
        return Miss(moment, "retyped" if retyped else "elsewhere")
    if not commands.is_plain(path) or set(path.split("/")) & set(commands.GENERATED):
        return Miss(moment, "elsewhere")
    if _FOLDER.search(lines[0]):
        return Miss(moment, "folder", path)
    # What exists later was on another branch, or was about to be written.
    if path in known and known[path] > call.ts:
        return Miss(moment, "elsewhere")
    if folder := _lacks(path, project):
        return Miss(moment, "shallow", folder, path)
    return Miss(moment, "absent", path)


def misses(project: Project) -> dict[str, Miss]:
    """The failures that a wrong path explains, by their moment's id."""
    found = (_miss(moment, project) for moment in project.of_kind("tool_error"))
    return {miss.moment.id: miss for miss in found if miss}
