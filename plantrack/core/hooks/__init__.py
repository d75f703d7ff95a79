"""What the hosts call. A hook never hurts: it blocks only through its JSON answer, and when it
fails, the agent goes on and `doctor` is told."""

from __future__ import annotations

import os
import sys

from ..base import files
from ..checkout import activity
from ..checkout import repo as repos
from ..recall import block
from .call import Hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Name → its module here, and its function there. Only the one that is called is imported.
HOOKS = {
    "hook-prompt": ("prompt", "on_prompt"),
    "hook-context": ("start", "on_start"),
    "hook-guard": ("guard", "before_tool"),
    "hook-filelog": ("file_log", "after_tool"),
    "hook-precompact": ("ending", "before_compaction"),
    "hook-stop": ("ending", "on_stop"),
    "hook-end": ("ending", "on_end"),
}
# `doctor` sets this, to learn that a host's command line reaches a hook that works.
PROBE = "plantrack_probe"


def run(name: str, host: str, home: str) -> None:
    if name not in HOOKS:
        return
    repo = None
    try:
        payload = {} if sys.stdin.isatty() else files.parse_object(sys.stdin.buffer.read()) or {}
        cwd = payload.get("cwd")
        repo = repos.near(home, cwd if isinstance(cwd, str) and cwd else os.getcwd())
        if repo is None:
            return
        module, function = HOOKS[name]
        handle = getattr(__import__(f"{__name__}.{module}", fromlist=[function]), function)
        hook = Hook(repo, payload, host)
        if payload.get(PROBE):
            hook.tell(f"{PROBE} {name} {len(block.compose(repo, hook.hot))}")
        else:
            _handle(hook, handle, name)
        sys.stdout.buffer.write(hook.answer(name))
        sys.stdout.flush()
    except Exception as error:
        if repo:
            activity.record_failure(repo, name, error)


def _handle(hook: Hook, handle: Callable[[Hook], None], name: str) -> None:
    """What a hook had decided before it failed is still answered."""
    try:
        hook.prepare()
        hook.note_unknown_names()
        handle(hook)
        hook.finish()
    except Exception as error:
        activity.record_failure(hook.repo, name, error)
