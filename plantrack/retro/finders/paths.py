"""Paths that the agent keeps getting wrong, and where it then found what it was after."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial

from plantrack.analysis.language import commands, cues
from plantrack.analysis.language.sentences import code_words, listed, mentions, without_home
from plantrack.analysis.records import digest, in_order, sessions
from plantrack.instructions.rules import Rule
from plantrack.retro.finding import Finding
from plantrack.retro.inbox.records import PERSONAL, TEAM, Details
from plantrack.retro.project import Project
from plantrack.retro.recognisers import Missed
from plantrack.retro.signs.paths import Miss, misses, opened_next
from plantrack.retro.signs.remedies import NEXT_CALLS

# A wrong path costs only seconds. So a file must be missed three times, and a folder twice.
_LEAST = 3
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
    """The files (or their folders) that the agent opened right after these wrong paths, in at least
    two sessions."""
    near = posixpath.dirname(min((miss.path for miss in group), key=len))
    votes = {
        (miss.moment.session, posixpath.dirname(path) if folders else path)
        for miss in group
        for path in opened_next(miss.moment.calls[0], project)[:2]
        if commands.is_plain(path) and path.startswith(near) and not posixpath.isabs(path)
    }
    counts = Counter(sorted(path for _, path in votes if path))
    return [path for path, count in counts.most_common(2) if count >= 2]


def _namesake(path: str, group: list[Miss], project: Project) -> str:
    """The file of the same name that the agent then used, in at least two sessions, or ""."""
    name = "/" + posixpath.basename(path)
    votes = {
        (call.session, without_home(call.relative(word)))
        for miss in group
        for call in project.history.after(miss.moment.calls[0], NEXT_CALLS)
        if call.outcome == "ok"
        for words in commands.every(call.command) or [[call.target]]
        for word in words
        if word.endswith(name) and call.relative(word) != path
    }
    counts = Counter(sorted(other for _, other in votes if commands.is_plain(other)))
    return next((other for other, count in counts.most_common(1) if count >= 2), "")


def _worded(key: str, group: list[Miss], project: Project) -> tuple[str, str]:
    """The title of the finding for a group of wrong paths, and the text of its fix."""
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
        where = ""
        if is_file and (other := _namesake(path, group, project)):
            where = f": use `{other}` instead"
        elif there := _found_instead(group, project, folders=not is_file):
            where = f": look in `{there[0]}{'' if is_file else '/'}` instead"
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


def _groups(project: Project) -> dict[str, list[Miss]]:
    found = [miss for miss in project.once(misses).values() if miss.kind != "elsewhere"]
    asked = {miss.keys[0] for miss in found}
    groups: dict[str, list[Miss]] = defaultdict(list)
    for miss in found:
        # A file in a folder that was itself not found is one more sign of that folder.
        groups[next(key for key in reversed(miss.keys) if key in asked)].append(miss)
    for key, group in list(groups.items()):
        is_file = "." in posixpath.basename(key)
        if len(group) < (_LEAST if is_file else 2) and key.startswith("absent:") and "/" in key:
            groups["guessed:" + posixpath.dirname(group[0].path)] += groups.pop(key)
    return groups


def _is_still_true(kind: str, path: str, project: Project) -> bool:
    """Whether a finding about a path holds in today's checkout: an absent path is still absent, and
    a folder has not been deleted."""
    if project.tree is None or not path:
        return True
    if kind == "absent":
        return not (project.tree.root / path).exists()
    return project.tree.has(path) or not project.tree.had(path)


def _says_it_is_absent(path: str, rule: Rule) -> bool:
    return mentions(rule.text, path) and cues.has("absent", rule.text)


def find(project: Project) -> Iterator[Finding]:
    for key, group in _groups(project).items():
        kind, _, path = key.partition(":")
        moments = in_order(miss.moment for miss in group)
        is_folder = kind == "absent" and "." not in posixpath.basename(path)
        least = _LEAST if kind == "guessed" else 2
        if sessions(moments) < least or (len(group) < _LEAST and not is_folder):
            continue
        title, fix = _worded(key, group, project)
        if not fix or not _is_still_true(kind, path, project):
            continue
        tail = "/".join(path.split("/")[-2:])
        naming = [rule for rule in project.rules if kind == "absent" and tail in rule.text]
        yield Finding(
            key=f"path:{key}",
            title=title,
            moments=moments,
            fix=fix,
            type="pitfall",
            recogniser=Missed(digest(key.replace("guessed:", "absent:", 1))),
            details=Details(touches=[path] if path else []),
            scope=PERSONAL if any(word[0] in "~/" for word in code_words(fix)) else TEAM,
            notes=[f'{rule.place} names it: "{rule.text}"' for rule in naming[:1]],
            is_said_by=partial(_says_it_is_absent, path) if kind == "absent" else None,
        )
