"""The agent programs that PlanTrack knows, one module each."""

from plantrack.hosts import claude, codex, gemini
from plantrack.hosts.base import Host

_ALL: tuple[Host, ...] = (claude, codex, gemini)
HOSTS: dict[str, Host] = {host.name: host for host in _ALL}
