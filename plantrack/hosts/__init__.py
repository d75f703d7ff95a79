"""The agent programs that PlanTrack knows, one module each."""

from plantrack.hosts import claude, codex, copilot, cursor, gemini, opencode, pi
from plantrack.hosts.base import Host
from plantrack.hosts.hooks import Plugin

_ALL = (
    claude.CLAUDE,
    codex.CODEX,
    gemini.GEMINI,
    copilot.COPILOT,
    opencode.OPENCODE,
    pi.PI,
    cursor.CURSOR,
)
HOSTS: dict[str, Host] = {host.name: host for host in _ALL}
# Each set of hooks, by the host whose settings hold it. Another host may run the same set.
HOOKS = {host.hooks.host: host.hooks for host in _ALL}
# The sets of hooks that go in a settings file, beside the user's own, and not in a plugin.
SETTINGS = {name: hooks for name, hooks in HOOKS.items() if not isinstance(hooks, Plugin)}
