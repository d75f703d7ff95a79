"""The engine's settings: the team's `.plantrack/config.json`, then this clone's own."""

from __future__ import annotations

import json
import os

from ..base import files
from ..base.files import Json
from .repo import Repo

_NO_OBJECT = "It is no JSON object."
STILL_PRIVATE = "The notes taken privately stay so, until a person runs `plantrack share`."
NOW_SHARED = "The notes that you took privately go with your next commit."
HANDOFF_LEVELS = ("no", "semi", "semi+", "full")
CLOSING_STEPS = ("metrics", "backlog", "checkpoint", "report")
SESSION_TYPES: Json = {
    "work": {"closing": ["metrics", "backlog", "checkpoint", "report"]},
    "debug": {"handoff": "semi+", "closing": ["metrics", "backlog", "report"]},
    "brainstorm": {"handoff": "semi", "closing": ["metrics"]},
    "audit": {"handoff": "semi+", "closing": ["metrics", "report"]},
}
# Name → default, and what it does.
SETTINGS: dict[str, tuple[object, str]] = {
    "retro_reminder": (True, "at most once a week, say that a retro is due or a fix worked"),
    "archive": (True, "keep a redacted copy of the transcript before a compaction"),
    "git_hooks": (True, "put back the git hooks that share notes, when they are missing"),
    "map": (False, "let the hooks add what the code map knows"),
    "handoff": ("full", "how much of the block is injected: no, semi, semi+ or full"),
    "session_type": ("work", "the type of a session that names none"),
    "session_types": ({}, "your own types: {NAME: {handoff, closing}}"),
}


def paths(repo: Repo) -> tuple[str, str]:
    return os.path.join(repo.folder, "config.json"), repo.in_local("config.json")


def problem(key: str, value: object) -> str:
    """Why a setting cannot have this value; empty when it can."""
    if key not in SETTINGS:
        return f"There is no setting {key}. Settings: {', '.join(SETTINGS)}."
    default = SETTINGS[key][0]
    if not isinstance(value, type(default)):
        wanted = {bool: "on or off", str: "a word", dict: "a JSON object"}[type(default)]
        return f"{key} must be {wanted}."
    if key == "handoff" and value not in HANDOFF_LEVELS:
        return f"handoff must be one of {', '.join(HANDOFF_LEVELS)}."
    if isinstance(value, dict):
        return next(filter(None, map(_type_problem, value, value.values())), "")
    return ""


def _type_problem(name: str, kind: object) -> str:
    if not name.replace("-", "").replace("_", "").isalnum():
        return f"A session type's name is one word, unlike {name!r}."
    if not isinstance(kind, dict) or not set(kind) <= {"handoff", "closing"}:
        return f"Session type {name} must be an object with `handoff`, `closing` or both."
    steps = kind.get("closing", [])
    if not isinstance(steps, list) or any(step not in CLOSING_STEPS for step in steps):
        return f"The `closing` of {name} must be a list among {', '.join(CLOSING_STEPS)}."
    return problem("handoff", kind.get("handoff", "full"))


def load(repo: Repo) -> Json:
    """Every setting. A wrong value falls back on the default, and `faults` names it."""
    settings: Json = {key: default for key, (default, _) in SETTINGS.items()}
    types = dict(SESSION_TYPES)
    for path in paths(repo):
        chosen = {k: v for k, v in files.read_object(path).items() if not problem(k, v)}
        for name, kind in chosen.get("session_types", {}).items():
            types[name] = {**types.get(name, {"closing": list(CLOSING_STEPS)}), **kind}
        settings.update(chosen)
    return {**settings, "session_types": types}


def faults(repo: Repo) -> list[str]:
    """What is wrong in the settings files, each with its file's name."""
    from ..base.text import one_line

    found = []
    for path in paths(repo):
        try:
            chosen = json.loads(files.read_text(path) or "{}")
        except (OSError, ValueError, RecursionError) as error:
            problems = [f"It is no JSON object ({error}), so none of its settings applies."]
        else:
            is_object = isinstance(chosen, dict)
            problems = [*map(problem, chosen, chosen.values())] if is_object else [_NO_OBJECT]
        found += [one_line(f"{repo.relative(path) or path}: {one}", 300) for one in problems if one]
    return found


def is_private(repo: Repo) -> bool:
    """Whether `init --private` was used: nothing of PlanTrack's may show in git."""
    return any(map(os.path.exists, private_marks(repo)))


def private_marks(repo: Repo) -> list[str]:
    """The files that mark a private installation. One lies in git's folder, because the notes
    survive `git clean -x` and must stay private."""
    return [repo.in_local("private"), os.path.join(repo.backup, "private")]


def is_carried(repo: Repo) -> bool:
    """Whether this checkout's commits carry the journal.

    Git hooks serve every branch. One that has no PlanTrack, such as `gh-pages` or a fix for
    another project, must not be handed the team's notes.
    """
    installed = os.path.exists(os.path.join(repo.folder, "install.json"))
    return installed and not is_private(repo) and not os.path.exists(plugin_mark(repo))


def plugin_mark(repo: Repo) -> str:
    """The path of the file that keeps notes private until a person runs `init` or `share`.

    It marks notes taken with the plugin alone, or in a private installation since removed.
    """
    return os.path.join(repo.backup, "plugin-only")


def private_instructions(repo: Repo) -> str:
    """The path of the file that replaces AGENTS.md in a private installation. The start hook
    injects it."""
    return repo.in_local("AGENTS.md")
