"""The hooks that the hosts call. A hook blocks only through its JSON answer. If it fails, the agent
goes on, and the failure is logged for `doctor`."""

from __future__ import annotations

import os
import sys

from .. import dialects
from ..base import files
from ..checkout import activity
from ..checkout import repo as repos
from ..dialects.base import SCRIPT
from .call import Hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Name → its module here, and its function there. Only the one that is called is imported.
HOOKS = {
    "hook-prompt": ("prompt", "on_prompt"),
    "hook-context": ("start", "on_start"),
    "hook-subagent": ("briefing", "on_subagent"),
    "hook-guard": ("guard", "before_tool"),
    "hook-filelog": ("file_log", "after_tool"),
    "hook-precompact": ("ending", "before_compaction"),
    "hook-stop": ("ending", "on_stop"),
    "hook-end": ("ending", "on_end"),
}
# `doctor` sets this, to learn that a host's command line reaches a hook that works.
PROBE = "plantrack_probe"


def run(name: str, host: str, home: str, plugin: str = "") -> None:
    if name not in HOOKS:
        return
    repo = None
    try:
        payload = {} if sys.stdin.isatty() else files.parse_object(sys.stdin.buffer.read()) or {}
        cwd = payload.get("cwd")
        if plugin:
            home = os.environ.get(dialects.named(host).project_variable) or str(cwd or "")
        repo = repos.near(home, cwd if isinstance(cwd, str) and cwd else os.getcwd())
        if repo is None:
            return
        module, function = HOOKS[name]
        handle = getattr(__import__(f"{__name__}.{module}", fromlist=[function]), function)
        hook = Hook(repo, payload, host, plugin)
        if plugin:
            from . import as_plugin

            as_plugin.handle(hook, name, lambda: _handle(hook, handle, name))
        elif payload.get(PROBE):
            from ..recall import block

            print(PROBE, name, len(block.compose(repo, hook.view)), flush=True)
        elif host in ("", hook.host) or not _has_own_hooks(hook):
            _handle(hook, handle, name)
        sys.stdout.buffer.write(hook.answer(name))
        sys.stdout.flush()
    except Exception as error:
        if repo:
            activity.record_failure(repo, name, error)


def _has_own_hooks(hook: Hook) -> bool:
    """Whether the calling host has PlanTrack in its own hooks file. A call that it makes from
    another host's file is then a duplicate."""
    name = hook.dialect.own_hooks_file
    return bool(name) and SCRIPT.encode() in files.read_bytes(os.path.join(hook.repo.root, name))


def _handle(hook: Hook, handle: Callable[[Hook], None], name: str) -> None:
    """Run a hook's handler, and log any failure. What it had decided by then is still answered."""
    try:
        hook.prepare()
        if hook.dialect.skips_untrusted_hooks and not hook.plugin:
            hook.show_plugin_that_we_run(name != "hook-end")
        hook.note_unknown_names()
        handle(hook)
        hook.finish()
    except Exception as error:
        activity.record_failure(hook.repo, name, error)
