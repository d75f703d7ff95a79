"""Harmless commands that the person keeps being asked about."""

from collections import defaultdict
from collections.abc import Iterator

from plantrack.analysis.language import commands
from plantrack.analysis.moments import call_moment
from plantrack.analysis.records import Call
from plantrack.hosts import HOSTS
from plantrack.instructions.rules import Rule
from plantrack.retro.detectors.base import Finding, Means, Project, Recogniser

# Transcripts do not record each time that a person was asked.
RECOGNISERS: tuple[type[Recogniser], ...] = ()

OFTEN = 8
_MOST = 2


def find(project: Project) -> Iterator[Finding]:
    root, history = project.root, project.history
    if root is None:
        return  # Only its settings on this machine tell what is already allowed.
    refused = {
        commands.name(words)
        for call in project.calls
        if call.outcome in ("rejected", "denied")
        for words in commands.parse(call.command)
    }
    runs: dict[str, list[Call]] = defaultdict(list)
    for call in project.calls:
        if call.approval == "auto" or call.session in history.unattended:
            continue
        # What was allowed or refused months ago says little about today's settings.
        ran = commands.parse(call.command) if history.window.holds(call.ts) else []
        if len(ran) != 1:
            continue
        words, head = ran[0], commands.head(ran[0])
        # A host matches the start of a command, so `git -C x status` is not `git status`.
        if (commands.is_read_only(words) or commands.is_test(words)) and words[: len(head)] == head:
            runs[commands.name(words)].append(call)
    found = []
    for name, group in sorted(runs.items(), key=lambda item: (-len(item[1]), item[0])):
        words = name.split()
        exact = commands.takes_many_targets(words)
        hosts = [
            host.name
            for host in HOSTS.values()
            if any(call.host == host.name for call in group)
            if host.allowance(words, exact, False) and not host.already_allows(root, words)
        ]
        group = [call for call in group if call.host in hosts]
        if len(group) >= OFTEN and name not in refused and commands.is_plain(name):
            found.append(
                Finding(
                    key=f"allow:{name}",
                    title=f"`{name}` ran {len(group)} times and was never rejected",
                    type="permission",
                    fix=f"Allow `{name}` to run without asking.",
                    moments=[call_moment(call) for call in group],
                    means=Means(allow=words, exact=exact, hosts=hosts),
                )
            )
    yield from found[:_MOST]


def covers(rule: Rule, finding: Finding) -> bool:
    return False
