"""What `init`, `update`, `uninstall` and `doctor` say."""

import os

from plantrack.core.base.text import plural
from plantrack.core.checkout import config
from plantrack.hosts import HOSTS
from plantrack.install import manifest
from plantrack.install.changes import Changes
from plantrack.install.check import Check


def describe_changes(changes: Changes, dry_run: bool, nothing: str) -> str:
    # Report all the files under .git/plantrack/ as one line.
    own = changes.name(changes.real(changes.repo.common_dir or ".git")) + "/plantrack/"
    done = {own if name.startswith(own) else name: verb for verb, name in changes.summary()}
    lines = [f"  {verb:<8} {name}" for name, verb in done.items()]
    if dry_run and lines:
        lines = ["Nothing was written. Without --dry-run, these would be:", *lines]
    lines = lines or ["Nothing was changed." if changes.problems else nothing]
    return "\n".join([*lines, *(f"Note: {note}" for note in dict.fromkeys(changes.notes))])


def next_steps(changes: Changes) -> str:
    chosen = manifest.load(changes.repo) or manifest.load(changes.repo, private=False)
    hosts = [host for host in (chosen.hosts if chosen else ()) if host in HOSTS]
    lines = [f"  {HOSTS[host].title}: {HOSTS[host].after_init}" for host in hosts]
    if changes.private:
        last = "This installation is private: git sees none of it."
    elif os.path.exists(config.plugin_mark(changes.repo)):
        last = "Commit these files."
    elif any(not path.is_relative_to(changes.repo.common_dir or path) for path in changes.pending):
        last = "Commit these files; from then on, each commit carries the journal's new entries."
    else:
        last = "Each commit carries the journal's new entries." if changes.repo.git_dir else ""
    return "\n".join(
        [
            "",
            "In each agent that you use:",
            *lines,
            f"{last} `plantrack doctor` checks it all.".strip(),
        ]
    )


def diagnosis(checks: list[Check]) -> str:
    lines = []
    for check in checks:
        lines.append(f"{check.status:<5} {check.name:<13} {check.message}")
        lines += [" " * 20 + line for line in check.remedy.splitlines()]
    counts = [(sum(check.status == one for check in checks), noun) for one, noun in _NOUNS]
    total = ", ".join(plural(count, noun) for count, noun in counts if count)
    return "\n".join([*lines, "", f"{total}." if total else "All is well."])


_NOUNS = (("fail", "fault"), ("warn", "warning"))
