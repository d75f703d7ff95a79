"""Read learnings, and choose what an agent is handed when it first touches a file.

This runs before each read and edit of a project that has learnings, so it parses a file again
only when that file has changed.
"""

from __future__ import annotations

import json
import os
import re
import sys

from ..base import files
from ..base.files import Json
from ..base.globs import path_matches
from ..base.text import one_line
from ..base.userdir import user_dir
from ..checkout import moved_repos
from ..checkout import touches as listed
from ..checkout.repo import Repo
from . import hook_cache

SECTIONS = {"decided": "Decided", "ruled_out": "Tried and ruled out", "watch_out": "Watch out"}
BUDGET = 2_000  # characters for one tool call
_ONE = 900
_SOURCE_BYTES = 1_000_000
_CACHE_FORMAT = 2


def shared_folder(repo: Repo) -> str:
    return os.path.join(repo.folder, "learnings")


def personal_folder() -> str:
    return os.path.join(user_dir(), "learnings")


def _scalar(text: str) -> str:
    text = text.strip()
    try:
        return str(json.loads(text)) if text.startswith('"') else text.strip("'")
    except ValueError:
        return text.strip('"')


def _front_matter(text: str) -> dict[str, list[str]]:
    """Parse front matter into lists of values. It reads a subset of YAML: `key: value`, `key: [a,
    b]`, and lists of `- item`."""
    found: dict[str, list[str]] = {}
    values: list[str] = []
    for line in text.splitlines():
        pair = re.match(r"(\w+)\s*:(.*)", line)
        if pair:
            items = [pair[2].strip()]
            if pair[1] != "title" and items[0].startswith("["):
                inside = listed.without_comment(items[0]).removeprefix("[").removesuffix("]")
                items = listed.items(inside)
            values = found[pair[1].lower()] = [_scalar(item) for item in items if item.strip()]
        elif line.lstrip().startswith("- "):
            values.append(_scalar(line.lstrip()[2:]))
    return found


def parse(text: str, id: str) -> Json | None:
    """A learning's fields, or None when the text has no front matter with a title."""
    parts = re.match(
        r"(?s)\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n(.*))?$", re.sub(r"\r\n?", "\n", text)
    )
    fields = _front_matter(parts[1]) if parts else {}
    if not parts or not fields.get("title"):
        return None
    learning: Json = {"id": id, "touches": fields.get("touches", [])}
    for key in ("title", "author", "date", "supersedes", "project"):
        learning[key] = "".join(fields.get(key, [])[:1])
    tokens = re.search(r"(?m)^(?:cost:.*|[ \t]+)tokens\W+(\d{1,12})", parts[1])
    learning["tokens"] = int(tokens[1]) if tokens else None
    learning.update({key: [] for key in SECTIONS})
    points = learning["decided"]
    for line in (parts[2] or "").splitlines():
        if line.startswith("#"):
            heading = line.strip("#: \t").lower()
            points = learning[
                next((k for k, v in SECTIONS.items() if v.lower() == heading), "watch_out")
            ]
        elif re.match(r"\s+[^\s*+-]", line) and points:
            points[-1] += " " + line.strip()
        elif line.strip():
            points.append(re.sub(r"^\s*(?:[-*+]|\d+[.)])\s+", "", line).strip())
    return learning


def paths(repo: Repo) -> list[str]:
    return [
        os.path.join(folder, name)
        for folder in (shared_folder(repo), personal_folder())
        for name in files.names_in(folder)
        if name.lower().endswith(".md")
    ]


def _read(path: str) -> Json | None:
    # A pulled link could point at any file of this machine.
    text = "" if os.path.islink(path) else _source(path)
    return parse(text, os.path.basename(path)[:-3])


def load(repo: Repo) -> list[Json]:
    """This project's learnings, the newest first, each with `file`, `personal` and `superseded`."""
    stamps = [[path, *files.stamp(path)] for path in [*paths(repo), *moved_repos.sources()]]
    stamps.append([repo.root, *sys.version_info[:2]])
    cache = repo.in_local("cache", f"learnings-{repo.worktree or 'main'}.json")
    known = files.read_object(cache)
    if known.get("stamps") == stamps and known.get("format") == _CACHE_FORMAT:
        return list(known["learnings"])
    from ..base.redact import redact

    found, moved = [], moved_repos.load() if files.names_in(personal_folder()) else {}
    here = repo.main or repo.root
    for path in paths(repo):
        learning = _read(path)
        personal = os.path.dirname(path) == personal_folder()
        project = learning["project"] if learning and personal else ""
        if learning and (project in ("", here) or moved_repos.followed(project, moved) == here):
            learning["touches"] = listed.read(repo, learning["touches"])
            learning.update({key: [redact(point) for point in learning[key]] for key in SECTIONS})
            file = path if personal else f".plantrack/learnings/{os.path.basename(path)}"
            found.append(
                {**learning, "title": redact(learning["title"]), "file": file, "personal": personal}
            )
    replaced = {learning["supersedes"] for learning in found}
    for learning in found:
        learning["superseded"] = learning["id"] in replaced
    found.sort(key=lambda learning: (learning["date"], learning["id"]), reverse=True)
    if os.path.isdir(repo.local):
        files.save_cache(
            cache, files.encode({"format": _CACHE_FORMAT, "stamps": stamps, "learnings": found})
        )
    return found


def split_touch(repo: Repo, touch: str) -> tuple[str, str]:
    """Split a touch into its glob and its symbol. Either may be empty."""
    named = re.fullmatch(r"([^:]+)[:#]([A-Za-z_$][\w$.:]*)", touch)
    if named:
        return named[1], named[2]
    is_name = re.fullmatch(r"[A-Za-z_$][\w$]*(?:(?:\.|::)[\w$]+)*", touch)
    has_extension = re.search(r"\.[a-z0-9]{1,5}$", touch)
    if is_name and not has_extension and not os.path.exists(os.path.join(repo.root, touch)):
        return "", touch
    return touch, ""


def last_name(symbol: str) -> str:
    return re.split(r"\.|::", symbol)[-1]


def concerns(repo: Repo, touches: list[str], path: str) -> bool:
    """Whether a file is one of these paths or globs, or holds one of these symbols."""
    source = None
    for touch in touches:
        glob, symbol = split_touch(repo, touch)
        if path_matches(glob or touch, path):
            return True
        if not glob:
            if source is None:
                source = _source(os.path.join(repo.root, path))
            name = last_name(symbol)
            if name in source and re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", source):
                return True
    return False


def _source(path: str) -> str:
    try:
        data = files.read_bytes(path, 0, _SOURCE_BYTES) if os.path.isfile(path) else b""
    except OSError:
        return ""
    return data.decode("utf-8-sig", "replace")


def describe(learning: Json) -> str:
    who = ", ".join(filter(None, [learning["author"], learning["date"]]))
    lines = [
        one_line(f"Learning: {learning['title']}", 160) + (f" ({one_line(who, 60)})" if who else "")
    ]
    lines += [
        f"  {name}: {one_line(point)}" for key, name in SECTIONS.items() for point in learning[key]
    ]
    text = "\n".join(lines)
    return (
        text
        if len(text) <= _ONE
        else f"{text[: _ONE - 150]}… (the rest is in {one_line(learning['file'], 120)})"
    )


def deliver(repo: Repo, paths: list[str], seen: list[str]) -> list[tuple[str, str]]:
    """The key and text of each learning, decision and pitfall that concerns these files and is not
    in `seen`.

    Those beyond the budget are summed up in one line and have no text of their own. They still
    count as delivered, so that an edit is stopped only once.
    """
    paths = [path for path in paths if not path.startswith(".plantrack/")]

    def is_due(key: str, touches: list[str]) -> bool:
        return key not in seen and any(concerns(repo, touches, path) for path in paths)

    due = [
        (learning["id"], describe(learning))
        for learning in load(repo)
        if not learning["superseded"] and is_due(learning["id"], learning["touches"])
    ]
    due += [
        (entry["uid"], one_line(f"{entry['kind'].title()} {entry['id']}: {entry['text']}", _ONE))
        for entry in hook_cache.touching(repo)
        if is_due(entry["uid"], entry["touches"])
    ]
    room = BUDGET - 200
    for at, (key, text) in enumerate(due):
        room -= len(text) + 1
        if room < 0:
            more = f"{len(due) - at} more: `plantrack learnings {one_line(paths[0], 120)}`"
            return [*due[:at], (key, more), *((key, "") for key, _ in due[at + 1 :])]
    return due
