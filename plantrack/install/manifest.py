"""What `init` chose, so that `update`, `doctor` and `uninstall` need not guess."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from plantrack.core.base import files
from plantrack.core.checkout import config
from plantrack.core.checkout.repo import Repo
from plantrack.core.model.events import texts
from plantrack.core.recall.hook_cache import WRAPPERS
from plantrack.hosts import HOSTS

ALL_HOSTS = (*HOSTS, "deepcode")


@dataclass
class Manifest:
    hosts: list[str]
    wrapper: str
    # Files, and keys of settings, that were there but empty: `uninstall` leaves them so.
    found_empty: list[str] = field(default_factory=list)
    format: int = 1

    def text(self) -> str:
        """The manifest as JSON, with each list on one line, as formatters leave it."""
        lines = [f'  "{key}": {json.dumps(value)}' for key, value in asdict(self).items()]
        return "{\n" + ",\n".join(lines) + "\n}\n"


def path(repo: Repo, private: bool) -> Path:
    return Path(repo.in_local("install.json")) if private else Path(repo.folder, "install.json")


def load(repo: Repo, private: bool | None = None) -> Manifest | None:
    """Read install.json, or return None if there is none. Unknown hosts and wrappers are dropped,
    since the file may have come with a clone."""
    found = files.read_object(
        str(path(repo, config.is_private(repo) if private is None else private))
    )
    if not found:
        return None
    hosts = [host for host in ALL_HOSTS if host in texts(found, "hosts")]
    wrapper = found["wrapper"] if found.get("wrapper") in WRAPPERS else WRAPPERS[0]
    return Manifest(hosts, wrapper, texts(found, "found_empty"))


def unknown_hosts(repo: Repo) -> list[str]:
    """The hosts in install.json that this version does not know."""
    found = files.read_object(str(path(repo, config.is_private(repo))))
    return [host for host in texts(found, "hosts") if host not in ALL_HOSTS]
