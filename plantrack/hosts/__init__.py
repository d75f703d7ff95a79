"""The agent programs that PlanTrack knows, one module each."""

from plantrack.hosts import claude, codex, copilot, gemini
from plantrack.hosts.base import Host

_ALL = (claude.CLAUDE, codex.CODEX, gemini.GEMINI, copilot.COPILOT)
HOSTS: dict[str, Host] = {host.name: host for host in _ALL}
# By the host whose settings hold them: another may run them too.
HOOKS = {host.hooks.host: host.hooks for host in _ALL}
