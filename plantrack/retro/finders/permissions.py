"""Harmless commands that the host keeps asking the person about."""

from collections import defaultdict
from collections.abc import Iterator

from plantrack.analysis.language import commands
from plantrack.analysis.moments import call_moment
from plantrack.analysis.records import Call
from plantrack.hosts import HOSTS
from plantrack.retro.finding import Finding
from plantrack.retro.inbox.records import Details
from plantrack.retro.project import Project

_OFTEN = 8


def _asked_about(project: Project) -> dict[str, list[Call]]:
    """By command, the calls that only read or test, and that the person had to approve."""
    found: dict[str, list[Call]] = defaultdict(list)
    for call in project.calls:
        ran = commands.parse(call.command) if call.approval == "asked" else []
        if len(ran) != 1 or not (commands.is_read_only(ran[0]) or commands.is_test(ran[0])):
            continue
        head = commands.head(ran[0])
        # A host matches the start of a command, so `git -C x status` is not `git status`.
        if ran[0][: len(head)] == head:
            found[" ".join(head)].append(call)
    return found


def find(project: Project) -> Iterator[Finding]:
    if project.tree is None:
        return  # Only its settings on this machine tell what is already allowed.
    refusals = (call.command for call in project.calls if call.outcome in ("rejected", "denied"))
    refused = {commands.name(words) for script in refusals for words in commands.parse(script)}
    for name, calls in _asked_about(project).items():
        words = name.split()
        exact = commands.takes_many_targets(words)
        hosts = [
            host.name
            for host in HOSTS.values()
            if any(call.host == host.name for call in calls)
            if host.allowance(words, exact, False)
            if not host.already_allows(project.tree.root, words)
        ]
        moments = [call_moment(call) for call in calls if call.host in hosts]
        if len(moments) >= _OFTEN and name not in refused and commands.is_plain(name):
            yield Finding(
                key=f"allow:{name}",
                title=f"You were asked about `{name}` {len(moments)} times, and always agreed",
                type="permission",
                fix=f"Allow `{name}` to run without asking.",
                moments=moments,
                details=Details(allow=words, exact=exact, hosts=hosts),
                is_said_by=lambda rule: False,
            )
