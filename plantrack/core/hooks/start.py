"""At every start, resume and compaction: the block for the model, and notices for the person."""

from __future__ import annotations

import os
import time

from ..base import files, times
from ..base.files import Json
from ..checkout import config, live_sessions
from ..checkout.repo import Repo
from ..setup import sharing
from . import briefing
from .call import Hook

_WEEK = 7 * times.DAY
_PAIRS_SHOWN = 3


def on_start(hook: Hook) -> None:
    source = hook.text("source") or "startup"
    live_sessions.close_dead(hook.repo, but=hook.claim.name)
    briefing.open_claim(hook)
    briefing.inject_block(hook, source)
    setup_file = os.environ.get(hook.dialect.shell_setup_variable)
    if setup_file:
        from . import bang_commands

        bang_commands.prepare(hook, setup_file)
    if source != "compact" and hook.session:
        hook.tell(sharing.restore_git_hooks(hook.repo))
        _give_notices(hook)


def _give_notices(hook: Hook) -> None:
    path = hook.repo.in_local("notices.json")
    before = files.read_object(path)
    shown = {"since": times.now(), **before}
    if _is_older(shown.get("sharing"), times.DAY):
        why = why_unshared(hook.repo)
        if why:
            hook.tell(f"PlanTrack: {why}")
            shown["sharing"] = times.now()
    if hook.view["settings"]["retro_reminder"] and _is_older(shown.get("retro"), _WEEK):
        line = _retro_line(hook.repo, shown)
        if line:
            hook.tell(f"PlanTrack: {line} (`plantrack config retro_reminder off` stops this.)")
            shown["retro"] = times.now()
    if hook.view["decisions"] > 1 and hook.view["decisions"] != shown.get("decisions"):
        shown["decisions"] = hook.view["decisions"]
        _show_rival_decisions(hook, shown)
    for fault in hook.view.get("faults", ()):
        hook.tell(f"PlanTrack: {fault}")
    if shown != before:
        files.save_cache(path, files.encode(shown))


def _show_rival_decisions(hook: Hook, shown: Json) -> None:
    from ..base.text import one_line
    from ..journal import replay
    from ..topics import rivals
    from ..topics.commands import line, signature

    state, told = replay.load(hook.repo), shown.get("rivals") or []
    pairs = {old.uid + new.uid: (old, new) for old, new in rivals.possible_conflicts(state)}
    fresh = [pair for key, pair in pairs.items() if key not in told]
    shown["rivals"] = list(pairs)
    for old, new in fresh[:_PAIRS_SHOWN]:
        hook.tell("PlanTrack: a merge brought two decisions that look alike, and both bind:")
        for one in (old, new):
            hook.tell(f"  {one_line(line(state, one), 200)}{signature(one)}")
        typed = f"decide {state.label(new)} --supersedes {state.label(old)}"
        hook.tell(f"If one replaces the other: {hook.dialect.prompt_prefix} {typed}")
    if len(fresh) > _PAIRS_SHOWN:
        hook.tell(f"`{hook.view['cli']} decisions` marks the other such pairs.")


def _is_older(moment: object, age: float) -> bool:
    """Whether an ISO time is at least `age` seconds ago, or missing. Times are compared as text, to
    avoid importing `datetime`."""
    return not isinstance(moment, str) or moment[:19] <= times.iso(time.time() - age)[:19]


def _retro_line(repo: Repo, shown: Json) -> str:
    retro = files.read_object(repo.in_local("retro.json"))
    news = retro.get("news")
    if news and isinstance(news, str) and news != shown.get("news"):
        from ..base.text import one_line

        shown["news"] = news
        return one_line(news, 200)
    due = _is_older(retro.get("last_run") or shown["since"], _WEEK)
    return "a retro is due: run `plantrack retro`." if due else ""


def why_unshared(repo: Repo) -> str:
    """Why this clone's notes do not reach its commits, with the remedy. Empty when they do."""
    installed = os.path.exists(os.path.join(repo.folder, "install.json"))
    if installed and os.path.exists(config.plugin_mark(repo)):
        return "your notes were taken privately, and stay so until you run `./plantrack share`."
    if not repo.git_dir or not config.is_carried(repo):
        return ""
    offset = files.read_object(repo.in_local("cache", "shared.json")).get("offset", 0)
    if not isinstance(offset, int) or files.size(repo.log) <= offset:
        return ""
    if not os.path.exists(os.path.join(repo.common_dir, "plantrack", "hook")):
        return (
            "your notes are not being shared, since git hooks are not cloned. "
            "Run `./plantrack init` once, or `./plantrack share` before each commit."
        )
    waiting = files.read_bytes(repo.log, offset, 200).partition(b'"ts":"')[2][:19].decode("latin-1")
    if waiting and _has_committed_since(repo, waiting):
        return "the last commit did not carry your notes. `plantrack share` stages them."
    return ""


def _has_committed_since(repo: Repo, moment: str) -> bool:
    # Each commit writes this file, so that most starts need not run git.
    tried = files.stamp(os.path.join(repo.git_dir, "COMMIT_EDITMSG"))
    if not tried or times.iso(tried[1] / 1e9)[:19] <= moment:
        return False
    from ..base import git

    last = ("-1", "--grep-reflog=^commit", "--no-show-signature", "--format=%ct", "HEAD", "--")
    made = git.value(repo.root, "reflog", *last)
    return made.isdigit() and moment < times.iso(float(made))[:19]
