"""What the launcher, `.claude/hooks/pt.py`, calls: a hook, a git hook or a command."""

from __future__ import annotations

import gc
import os

# PlanTrack 1.x's names too: a teammate's git hooks still use them after a pull.
_GIT_HOOKS = {
    "git-pre-commit": "pre-commit",
    "git-post-commit": "post-commit",
    "precommit": "pre-commit",
    "hook-commit": "post-commit",
}


def main(words: list[str], home: str, plugin: str = "") -> int:
    """`home` is the checkout that holds this engine; the plugin gives its own command instead."""
    name = words[0] if words else ""
    if name in _GIT_HOOKS or name.startswith("hook-"):
        if os.environ.get("PLANTRACK_OFF", "") not in ("", "0"):
            return 0
        if name in _GIT_HOOKS:
            from .hooks import commits

            return commits.run(_GIT_HOOKS[name])
        gc.disable()
        from . import hooks

        hooks.run(name, words[1] if len(words) > 1 else "", home, plugin)
        os._exit(0)  # All is written, and taking the interpreter apart is a tenth of a hook's time.
    if words in (["statusline"], ["statusline", "claude"]):
        # The host runs it after every message, so it skips the table of commands.
        from .recall import statusline

        return statusline.main(home)
    gc.disable()
    from .base.error_handler import guarded
    from .cli import wrapper_main

    status = guarded(lambda: wrapper_main(words, home))
    gc.freeze()  # Or the interpreter would search all that it holds before it exits.
    return status
