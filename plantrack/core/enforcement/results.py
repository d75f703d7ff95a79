"""How each part of a check last fared in each checkout.

Each result is a file of its own, so that parts which end at the same moment lose nothing.
"""

from __future__ import annotations

import hashlib

from ..base import files
from ..checkout.contents import Contents
from ..checkout.repo import Repo

NEVER_RAN = "No run of it has been seen in this checkout."
FAILED = "It failed when it last ran."
OUTDATED = "The files have changed since it passed."


class Results:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._contents: dict[str, Contents] = {}

    def contents(self, checkout: str) -> Contents:
        """A checkout's contents, read once for each call of a hook."""
        if checkout not in self._contents:
            self._contents[checkout] = Contents(checkout)
        return self._contents[checkout]

    def why_not(self, part: str, checkout: str, code_only: bool = False) -> str:
        """Why a part, named by its key, has no pass on the files as they are. Empty if it has."""
        result, now = files.read_object(self._path(part, checkout)), self.contents(checkout)
        whole, code = now.hashes()
        # If git cannot list the files, the gate lets the call through.
        if not now.is_known or (code if code_only else whole) in result.get("passed", []):
            return ""
        return str(result.get("note") or (OUTDATED if result else NEVER_RAN))

    def passed(self, part: str, checkout: str, names: list[str]) -> None:
        self._save(part, checkout, names, "")

    def failed(self, part: str, checkout: str) -> None:
        self._save(part, checkout, [], FAILED)

    def did_not_count(self, part: str, checkout: str, flaw: str) -> None:
        """Record why a part's run did not count. An earlier pass stays valid."""
        earlier = files.read_object(self._path(part, checkout)).get("passed", [])
        self._save(part, checkout, earlier, f"Its last run did not count: {flaw}.")

    def _save(self, part: str, checkout: str, passed: list[str], note: str) -> None:
        files.save_cache(self._path(part, checkout), files.encode({"passed": passed, "note": note}))

    def _path(self, part: str, checkout: str) -> str:
        name = hashlib.sha256(files.encode([part, checkout])).hexdigest()[:20]
        return self._repo.in_local("cache", "checks", f"{name}.json")
