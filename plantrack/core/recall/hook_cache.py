"""The hook cache: all that the frequent hooks need, in one small disposable JSON file.

Each write refreshes it, and it is rebuilt when a source's size, time or inode has changed.
"""

from __future__ import annotations

import os
import time

from ..base import files
from ..base.files import Json
from ..base.userdir import user_dir
from ..checkout import config
from ..checkout.repo import FOLDER, Repo
from ..version import VERSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..checkout.caller import Caller
    from ..journal.replay import Journal
    from ..model.state import State


def load(repo: Repo) -> Json:
    """The cached view of the journal, rebuilt if a source changed. Never waits for the lock."""
    view = files.read_object(_path(repo))
    return view if view.get("sources") == _sources(repo) else refresh(repo)


def refresh(repo: Repo, journal: Journal | None = None) -> Json:
    from ..checkout.caller import Caller
    from ..journal.replay import Journal

    # Stamped before reading, so that a concurrent write makes the cache stale, never wrong.
    sources = _sources(repo)
    if journal:
        journal.catch_up()
    journal = journal or Journal(repo)
    who = Caller(cli=wrapper(repo)).at(repo)
    view = _view(repo, journal.state, who)
    if os.path.isdir(repo.local):
        if not _is_git_writing(repo):
            view["sources"] = sources
        if journal.state.touching or os.path.exists(_touching_path(repo)):
            files.save_cache(_touching_path(repo), files.encode(_touching(journal.state)))
        if view["parked_files"]:
            files.save_cache(_parked_path(repo), files.encode(_parked(journal.state, who)))
        files.save_cache(_path(repo), files.encode(view))
        journal.save()
    return view


def touching(repo: Repo) -> list[Json]:
    """The open decisions and pitfalls that name files or symbols. They have a cache file of their
    own, to keep the main one small. Call `load` first, which refreshes it."""
    cached = files.read_object(_touching_path(repo))
    if not cached:
        from ..journal import replay

        cached = _touching(replay.load(repo))
        if os.path.isdir(repo.local):
            files.save_cache(_touching_path(repo), files.encode(cached))
    entries: list[Json] = cached["entries"]
    return entries


def _touching(state: State) -> Json:
    found = [*state.decisions.some(state.touching), *state.pitfalls.some(state.touching)]
    keys = ("uid", "text", "by", "author", "touches")
    entries = [
        {"id": state.label(one), "kind": one.noun, **{key: getattr(one, key) for key in keys}}
        for one in found
        if one.is_open
    ]
    return {"entries": entries}


def _touching_path(repo: Repo) -> str:
    return repo.in_local("cache", "touching.json")


def parked(repo: Repo) -> list[Json]:
    """The caller's parked threads with their files. Call `load` first, which refreshes them."""
    threads: list[Json] = files.read_object(_parked_path(repo)).get("threads", [])
    return threads


def _parked(state: State, caller: Caller) -> Json:
    from ..base.text import one_line

    threads = [
        {"name": f"{state.label(one)} ({one_line(one.text, 80)})", "files": one.files}
        for one in state.own_threads(caller)
        if one.status == "parked"
    ]
    return {"threads": threads}


def _parked_path(repo: Repo) -> str:
    return repo.in_local("cache", f"parked-{repo.worktree}.json")


def wrapper(repo: Repo) -> str:
    """How an agent calls PlanTrack in this checkout."""
    for name in WRAPPERS:
        path = os.path.join(repo.root, name)
        if os.path.isfile(path) and b"hooks/pt.py" in files.read_bytes(path, length=1000):
            return f"./{name}"
    return "plantrack"


# The wrapper takes the first of these names that the project does not use.
WRAPPERS = ("plantrack", "pt", "plantrack.sh")


def _path(repo: Repo) -> str:
    return repo.in_local("cache", f"hot-{VERSION}{repo.worktree and '-'}{repo.worktree}.json")


def _learning_folders(repo: Repo) -> list[str]:
    return [os.path.join(repo.folder, "learnings"), os.path.join(user_dir(), "learnings")]


def _sources(repo: Repo) -> list[list[int]]:
    paths = [repo.log, repo.legacy_log, repo.in_local("clone"), *config.paths(repo)]
    paths += [os.path.join(root, FOLDER, "events") for root in repo.checkouts()]
    paths += [*repo.other_logs(), *_learning_folders(repo)]
    paths += [os.path.join(repo.root, ".claude", "hooks", "pt.py")]
    return [files.stamp(path) for path in paths]


def _is_git_writing(repo: Repo) -> bool:
    changed = files.stamp(repo.shared)
    return bool(changed) and abs(time.time_ns() - changed[1]) < 50_000_000


def _guards(state: State) -> Iterator[Json]:
    from ..base.text import one_line

    for guard in state.guards.live():
        from ..shell.patterns import Pattern

        pattern = Pattern(guard.pattern)
        yield {
            "uid": guard.uid,
            "id": state.label(guard),
            "text": one_line(guard.text, 500),
            "pattern": dict(guard.pattern),
            "globs": pattern.globs,
            "screen": pattern.screen(),
        }


def _gates(state: State) -> Iterator[Json]:
    from ..base.text import one_line

    for entry in state.gates.live():
        from ..shell.checks import Gate

        gate = Gate(one_line(entry.check, 500), one_line(entry.before, 500))
        yield {
            "uid": entry.uid,
            "id": state.label(entry),
            "text": one_line(entry.text, 500),
            "check": gate.check,
            "before": gate.before,
            "changed": [one_line(glob, 500) for glob in entry.changed],
            "when": [one_line(glob, 500) for glob in entry.when],
            "screen": gate.pattern.screen(),
            "part_screens": [part.screen() for part in gate.parts],
        }


def _view(repo: Repo, state: State, caller: Caller) -> Json:
    from ..base.text import one_line
    from . import block_sections

    active = state.active_thread(caller)
    marked = caller.checkout in state.checkpoint_at
    parked = [one for one in state.own_threads(caller) if one.status == "parked"]
    return {
        "cli": caller.cli,
        "checkout": caller.checkout,
        "settings": config.load(repo),
        "faults": config.faults(repo),
        "sections": block_sections.build(state, caller),
        "thread": active
        and {
            "uid": active.uid,
            "id": state.threads.label(active),
            "text": one_line(active.text, 80),
            "files": active.files[-10:],
        },
        "guards": list(_guards(state)),
        "gates": list(_gates(state)),
        "hints": [
            {
                "uid": one.uid,
                "id": state.label(one),
                "text": one_line(one.text, 500),
                "errors": [one_line(error) for error in one.errors],
            }
            for one in state.pitfalls.some(state.hinting)
            if one.is_live
        ],
        "parked_files": any(one.files for one in parked),
        "decisions": len(state.decisions),
        "statusline": block_sections.statusline(state, caller),
        # Whether there is work that an automatic checkpoint would help to resume.
        "warm": bool(active or state.current_phase() or state.next_tasks(1) or marked),
        "learnings": bool(state.touching) or any(map(files.names_in, _learning_folders(repo))),
    }
