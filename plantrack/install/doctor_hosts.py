"""For `doctor`: whether each host has the hooks, whether they answer, and whether it runs them."""

import json
import os
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from plantrack.core.base import files
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.checkout import config
from plantrack.core.checkout.repo import Repo
from plantrack.core.dialects.base import SCRIPT
from plantrack.core.hooks import PROBE
from plantrack.hosts import HOSTS
from plantrack.hosts.claude import CLAUDE
from plantrack.hosts.hooks import GIT_ARGUMENTS, Hooks, Plugin
from plantrack.install import host_hooks, setup
from plantrack.install.changes import Changes
from plantrack.install.check import INIT, UPDATE, Check


def examine(repo: Repo, names: list[str], private: bool) -> Iterator[Check]:
    hosts = [HOSTS[name] for name in names if name in HOSTS]
    tried: dict[str, Check] = {}  # Hooks that serve two hosts are run once.
    for host in hosts:
        owner = host.hooks.host
        if owner not in tried:
            tried[owner] = _hooks(repo, host.hooks, setup.hook_file(owner, private))
        is_here = host.is_on_this_machine() or host is CLAUDE
        obstacle = (
            host.obstacle(Path(repo.root)) if is_here and tried[owner].status == "ok" else None
        )
        if obstacle:
            check = Check(host.name, "warn", obstacle.message, obstacle.remedy)
            yield replace(check, status="fail") if obstacle.is_fault else check
        elif tried[owner].status == "ok" or owner == host.name:
            yield replace(tried[owner], name=host.name)
    for name in setup.usual_hosts(repo):
        if name not in names and name in HOSTS and HOSTS[name].marks:
            message = f"{HOSTS[name].title} is in use here, and is not set up."
            yield Check(name, "warn", message, f"Run `plantrack init --hosts {name}`.")
    if CLAUDE in hosts and repo.git_dir and tried[CLAUDE.name].status == "ok":
        personal = [Path(root, CLAUDE.hooks.private_file) for root in (repo.root, repo.main)]
        if not any(SCRIPT in files.read_text(str(path)) for path in personal):
            message = "On this clone, no hook runs when Claude Code is started in a subfolder."
            yield Check(CLAUDE.name, "warn", message, INIT)


def _hooks(repo: Repo, hooks: Hooks, name: str) -> Check:
    path = Path(repo.root, name)
    text = files.read_text(str(path))
    if SCRIPT not in text and config.is_private(repo) and path in Changes(repo).tracked:
        message = f"No hooks: {name} is tracked, and this installation is private."
        return Check(hooks.host, "warn", message, "Have that agent run `./plantrack status`.")
    try:
        fault = _fault(hooks, name, text)
    except PlanTrackError as error:
        return Check(hooks.host, "fail", error.message, error.remedy)
    if fault:
        return Check(hooks.host, "fail", fault, INIT)
    silent = [entry.hook for entry in hooks.entries if not _answers(repo, hooks, entry.hook)]
    if silent:
        remedy = f"See that git, and Python 3.9 or later, are on the PATH. {UPDATE}"
        message = f"These hooks gave no answer: {', '.join(silent)}."
        return Check(hooks.host, "fail", message, remedy)
    return Check(hooks.host, "ok", f"{len(hooks.entries)} hooks ran and answered.")


def _fault(hooks: Hooks, name: str, text: str) -> str:
    """A message on how the hook file's `text` differs from what `init` writes, or "" if it does
    not."""
    if isinstance(hooks, Plugin):
        is_current = text.replace("\r\n", "\n") == hooks.text()
        return "" if is_current else f"{name} is missing, changed or of another version."
    wanted = [(entry.event, hooks.group(entry)) for entry in hooks.entries]
    both = wanted + host_hooks.installed(text, name)
    wrong = dict.fromkeys(event for event, group in both if both.count((event, group)) != 2)
    if wrong:
        return f"In {name}, hooks are missing, doubled or changed: {', '.join(wrong)}."
    return ""


def _answers(repo: Repo, hooks: Hooks, hook: str) -> bool:
    """Whether a hook answers a harmless probe, when run through git as the host would run it."""
    try:
        done = subprocess.run(
            ["git", *GIT_ARGUMENTS, hook, hooks.host],
            cwd=repo.root,
            env={**os.environ, "PLANTRACK_OFF": ""},
            input=json.dumps({PROBE: True, "cwd": repo.root}).encode(),
            capture_output=True,
            timeout=60,
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return f"{PROBE} {hook}".encode() in done.stdout
