"""Find the installed files that an ignore rule keeps from the team."""

from pathlib import Path

from plantrack.core.base import git
from plantrack.core.base.text import plural
from plantrack.core.checkout.repo import FOLDER, Repo
from plantrack.core.dialects.base import SCRIPT
from plantrack.core.setup import bundle
from plantrack.hosts import HOSTS
from plantrack.hosts.hooks import LAUNCHER
from plantrack.install.manifest import Manifest


def needed_files(repo: Repo, chosen: Manifest) -> list[str]:
    """The files that a teammate's hooks need, and that git would leave out of a commit."""
    hosts = [HOSTS[name] for name in chosen.hosts if name in HOSTS]
    needed = [
        *(f"{Path(LAUNCHER).parent.as_posix()}/{name}" for name in bundle.contents()),
        SCRIPT,
        chosen.wrapper,
        f"{FOLDER}/install.json",
        *(host.hooks.file for host in hosts),
        *(host.command_file for host in hosts if host.command_file),
    ]
    # Links are resolved, since git refuses a path behind one. `check-ignore` skips tracked files.
    real = dict.fromkeys(filter(None, (repo.relative(f"{repo.root}/{name}") for name in needed)))
    return git.value(repo.root, "check-ignore", "--", *real).splitlines()


def fault(names: list[str]) -> tuple[str, str]:
    """The message and the remedy for needed files that git ignores."""
    return (
        f"Git ignores {plural(len(names), 'file')} that a teammate's clone needs for its hooks.",
        f"Run `git add -f {' '.join(names)}`, and commit. To work alone: `plantrack uninstall`, "
        "then `plantrack init --private`.",
    )
