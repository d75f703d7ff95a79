"""What the launcher, `.claude/hooks/pt.py`, calls: a hook, a git hook or a command."""

from __future__ import annotations

import gc
import os

_GIT_HOOKS = ("git-pre-commit", "git-post-commit")
# A name that starts like this and is not known exits 0, or a stale hook would block commits.
_HOOK_PREFIXES = ("hook-", "git-", "precommit")


def main(words: list[str], home: str, plugin: str = "") -> int:
    """Run a hook, a git hook or a command, and return its exit status. `home` is the checkout that
    holds this engine; the plugin passes its own command as `plugin` instead."""
    gc.disable()  # The process is short, and collecting would only slow its imports.
    name = words[0] if words else ""
    if name.startswith(_HOOK_PREFIXES):
        if os.environ.get("PLANTRACK_OFF", "") not in ("", "0"):
            return 0
        if name in _GIT_HOOKS:
            from .hooks import commits

            return commits.run(name.removeprefix("git-"))
        from . import hooks

        hooks.run(name, words[1] if len(words) > 1 else "", home, plugin)
        os._exit(0)  # Skip the interpreter's clean-up, which is a tenth of a hook's time.
    if words in (["statusline"], ["statusline", "claude"]):
        # The host runs it after every message, so it skips the table of commands.
        from .recall import statusline

        return statusline.main(home)
    from .base.error_handler import guarded
    from .cli import wrapper_main

    status = guarded(lambda: wrapper_main(words, home))
    gc.freeze()  # The collection at exit would be 6% of a journal command's work.
    return status
