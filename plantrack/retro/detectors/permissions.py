"""Harmless commands that the person keeps being asked about."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from plantrack.hosts import HOSTS
from plantrack.retro.language import commands
from plantrack.retro.model import Call, Theme
from plantrack.retro.signals.history import History
from plantrack.retro.signals.moments import call_signal

OFTEN = 8
_MOST = 2


def themes(root: Path, calls: list[Call], history: History) -> Iterator[Theme]:
    """`root` must be on this machine: only its settings tell what is already allowed."""
    unattended = {row["session"] for row in history.prompts if row["unattended"] or row["scripted"]}
    refused = {
        commands.name(words)
        for call in history.calls
        if call.outcome in ("rejected", "denied")
        for words in commands.parse(call.command)
    }
    runs: dict[str, list[Call]] = defaultdict(list)
    for call in calls:
        ran = commands.parse(call.command)
        if len(ran) != 1 or call.approval == "auto" or call.session in unattended:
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
                Theme(
                    key=f"allow:{name}",
                    title=f"`{name}` ran {len(group)} times and was never rejected",
                    type="permission",
                    text=f"Allow `{name}` to run without asking.",
                    signals=[call_signal(call) for call in group],
                    options={"allow": words, "exact": exact, "hosts": hosts},
                )
            )
    yield from found[:_MOST]
