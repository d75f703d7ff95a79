"""Paths that the agent keeps getting wrong, and where it then found what it was after."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from plantrack.analysis.language import commands, cues
from plantrack.analysis.language.sentences import code_words, listed, mentions
from plantrack.analysis.language.subjects import same_thing, subject
from plantrack.analysis.records import Call, Moment, digest, sessions
from plantrack.instructions.rules import Rule
from plantrack.retro.detectors.base import Finding, Means, Project, Recogniser

ABSENT = re.compile(
    r"(?i)no such file|(?:file|path|directory) (?:does not exist|not found)"
    r"|did not match any files|path not in the working tree"
)
_FOLDER = re.compile(r"(?i)EISDIR|is a directory")
_is_about_a_path = re.compile(ABSENT.pattern + "|EISDIR|is a directory").search
_NEXT_CALLS = 4
# A wrong path costs seconds, so two are worth a line of instructions only for a whole folder.
_LEAST = 3


@dataclass(frozen=True, slots=True)
class Miss:
    moment: Moment
    # moved (the shell was in another folder), retyped (the checkout's own path was wrong),
    # folder (read as a file), shallow (the folders above it were left out), absent
    kind: str
    path: str = ""  # from the top of the checkout
    asked: str = ""  # for a shallow one, whose `path` is the folder that it lacked

    @property
    def keys(self) -> list[str]:
        """What it may be grouped by: its kind, or its path and the folders above."""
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
    for path in project.derived(known_paths):
        found[posixpath.basename(path)].append(path)
    return found


def _lacks(path: str, project: Project) -> str:
    """The folder under which this very path does exist, if there is just one."""
    namesakes = project.derived(_by_name).get(posixpath.basename(path), []) if "/" in path else []
    inside = [one for one in namesakes if one.endswith(f"/{path}") and not posixpath.isabs(one)]
    return inside[0].removesuffix(f"/{path}") if len(inside) == 1 else ""


def _named(call: Call, line: str) -> str:
    """The path of the call that its error is about."""
    if call.kind in ("read", "edit"):
        return call.target
    if call.kind == "search":
        return line.partition("exist: ")[2].partition(". Note")[0]
    ran = commands.every(call.command)
    given = (word for words in ran for word in words if "/" in word or words[0] == "cd" != word)
    paths = [word for word in given if word.rstrip("/.").lstrip("./") in line]
    return max(paths, key=len, default="")


def _opened_next(call: Call, project: Project) -> list[str]:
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
    known, here = project.derived(known_paths), call.relative(call.cwd)
    absolute = posixpath.isabs(named) or named[1:2] == ":"
    if not absolute and not posixpath.isabs(here) and call.cwd != call.start:
        top = posixpath.normpath(named).partition("/")[0]
        if (top in known or top in here.split("/")) and f"{here}/{top}" not in known:
            return Miss(moment, "moved")
    path = call.relative(posixpath.normpath(named if absolute else f"{call.cwd}/{named}"))
    if posixpath.isabs(path) or path[1:2] == ":":
        inside = [one for one in _opened_next(call, project) if not posixpath.isabs(one)]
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


class Missed(Recogniser, tag="path", frozen=True):
    key: str  # a hash of one of a miss's keys

    def occurrences(self, project: Project) -> Iterable[Moment]:
        found = project.derived(misses).values()
        return [miss.moment for miss in found if self.key in map(digest, miss.keys)]


RECOGNISERS: tuple[type[Recogniser], ...] = (Missed,)

_GENERAL = {
    "moved": (
        "Paths from the repository's root fail after an earlier `cd`",
        "The shell stays where your last `cd` left it. Run commands from the repository's root, "
        "or change folder in a subshell: `(cd DIR && …)`.",
    ),
    "retyped": (
        "The agent mistypes the path of the checkout",
        "Do not retype this checkout's absolute path from memory: copy it from the working "
        "directory, or use a path relative to it.",
    ),
}


def _found_instead(group: list[Miss], project: Project, folders: bool) -> list[str]:
    """The files, or their folders, that were opened next in at least two sessions."""
    near = posixpath.dirname(min((miss.path for miss in group), key=len))
    votes = {
        (miss.moment.session, posixpath.dirname(path) if folders else path)
        for miss in group
        for path in _opened_next(miss.moment.calls[0], project)[:2]
        if commands.is_plain(path) and path.startswith(near) and not posixpath.isabs(path)
    }
    counts = Counter(sorted(path for _, path in votes if path))
    return [path for path, count in counts.most_common(2) if count >= 2]


def _worded(key: str, group: list[Miss], project: Project) -> tuple[str, str]:
    """The title and the fix."""
    kind, _, path = key.partition(":")
    if kind in _GENERAL:
        return _GENERAL[kind]
    if kind == "folder":
        fix = f"`{path}` is a folder, not a file: list it, then read the files in it."
        return f"The agent reads the folder `{path}` as a file", fix
    if kind == "shallow":
        asked = min((miss.asked for miss in group), key=len)
        fix = f"Do not leave `{path}/` out of the start of paths: `{path}/{asked}`, not `{asked}`."
        return f"The agent leaves `{path}/` out of paths", fix
    if any(miss.path == path for miss in group):
        is_file = "." in posixpath.basename(path)
        there = _found_instead(group, project, folders=not is_file)[:1]
        where = f": look in `{there[0]}{'' if is_file else '/'}` instead" if there else ""
        above = posixpath.dirname(path)
        where = where or (f": list `{above}/` to see what there is" if above else "")
        return (
            f"The agent looks for `{path}`, which does not exist",
            f"There is no `{path}`{where}.",
        )
    names = Counter(posixpath.basename(miss.path) for miss in group)
    guessed = listed((name for name, _ in names.most_common(3)), "or")
    title = f"The agent guesses file names in `{path}/`: there is no {guessed}"
    there = [posixpath.basename(one) for one in _found_instead(group, project, folders=False)]
    fix = f"Do not guess file names in `{path}/`: there is no {guessed}. List the folder first"
    return title, f"{fix}, or start from {listed(there)}." if there else ""


def find(project: Project) -> Iterator[Finding]:
    found = [miss for miss in project.derived(misses).values() if miss.kind != "elsewhere"]
    asked = Counter(miss.keys[0] for miss in found)
    groups: dict[str, list[Miss]] = defaultdict(list)
    for miss in found:
        # A file in a folder that was itself not found is one more sign of that folder.
        key = next(key for key in reversed(miss.keys) if key in asked)
        groups[key].append(miss)
    for key, group in list(groups.items()):
        is_file = "." in posixpath.basename(key)
        if len(group) < (_LEAST if is_file else 2) and key.startswith("absent:") and "/" in key:
            groups["guessed:" + posixpath.dirname(group[0].path)] += groups.pop(key)
    for key, group in groups.items():
        moments = sorted((miss.moment for miss in group), key=lambda moment: moment.source.ts)
        whole_folder = key.startswith("absent:") and "." not in posixpath.basename(key)
        least = _LEAST if key.startswith("guessed:") else 2
        if sessions(moments) < least or (len(group) < _LEAST and not whole_folder):
            continue
        title, fix = _worded(key, group, project)
        path = key.partition(":")[2]
        tail = "/".join(path.split("/")[-2:])
        told = [rule for rule in project.rules if key.startswith("absent:") and tail in rule.text]
        yield Finding(
            key=f"path:{key}",
            title=title,
            moments=moments,
            fix=fix,
            type="pitfall",
            recogniser=Missed(digest(key.replace("guessed:", "absent:", 1))),
            means=Means(touches=[path] if path else []),
            notes=[f'{rule.place} names it: "{rule.text}"' for rule in told[:1]],
        )


def covers(rule: Rule, finding: Finding) -> bool:
    if finding.means.touches:
        if finding.key.startswith("path:shallow:"):
            return rule.text == finding.fix
        named = mentions(rule.text, code_words(finding.title)[0])
        return named and cues.has("absent", rule.text)
    return same_thing(subject(rule.text), subject(finding.fix), least=4)
