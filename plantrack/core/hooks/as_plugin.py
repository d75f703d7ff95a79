"""The hooks as the plugin runs them: in every repository, whether or not it uses PlanTrack."""

from __future__ import annotations

import os
import time

from ..base import files
from ..checkout import config
from ..dialects.base import SCRIPT
from .call import Hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_WAIT_SECONDS, _POLL_SECONDS = 3.0, 0.02


def handle(hook: Hook, name: str, as_usual: Callable[[], None]) -> None:
    repo = hook.repo
    if _own_hooks_run(hook, name):
        return
    try:
        if any(map(os.path.exists, (repo.folder, repo.local, repo.backup_log))):
            as_usual()
        elif name == "hook-prompt":
            _first_note(hook)
    finally:
        if _is_plugins_alone(hook):
            files.save_cache(config.plugin_mark(repo), b"")


def _first_note(hook: Hook) -> None:
    """Run a prompt's command in a repository that has no journal. Nothing is created there unless
    the command writes."""
    from . import prompt

    prefix, rest = prompt.split(hook.text("prompt").strip())
    if prefix and not hook.subagent:
        prompt.as_command(hook, prefix, rest)
    if os.path.exists(hook.repo.log):
        hook.claim.data["owed"] = "startup"  # This session began with no block.
        hook.finish()


def _is_plugins_alone(hook: Hook) -> bool:
    repo = hook.repo
    signs = (
        config.plugin_mark(repo),
        os.path.join(repo.folder, "install.json"),
        os.path.join(repo.common_dir, "plantrack"),
    )
    return os.path.exists(repo.log) and not any(map(os.path.exists, signs))


def _own_hooks_run(hook: Hook, name: str) -> bool:
    """Whether the host makes this same call to the engine that `init` put in the repository."""
    root = hook.repo.root
    declared = b"".join(
        map(files.read_bytes, hook.dialect.hook_files(root, hook.repo.main or root))
    )
    if SCRIPT.encode() not in declared or name.encode() not in declared:
        return False
    if not os.path.exists(os.path.join(root, SCRIPT)):
        return False
    if not hook.dialect.skips_untrusted_hooks:
        return True
    is_first = name == "hook-context" and hook.text("source") != "compact"
    end = time.monotonic() + (_WAIT_SECONDS if is_first else 0)
    while not os.path.exists(hook.own_hooks_mark):
        if time.monotonic() >= end:
            return False
        time.sleep(_POLL_SECONDS)
    return True
