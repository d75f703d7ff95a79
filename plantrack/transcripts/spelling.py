"""One spelling for a folder that Windows, WSL and their shells each write their own way."""

import os
import re
from collections.abc import Iterable

_ON_A_DRIVE = re.compile(
    r"(?i)(?:(?:\\\\\?\\|/)?(?P<letter>[a-z]):|(?P<root>/(?:mnt/|cygdrive/)?(?P<mount>[a-z])))"
    r"(?P<rest>[/\\].*)?"
)
_IN_WSL = re.compile(r"(?i)[/\\]{2}wsl(?:\$|\.localhost)[/\\][^/\\]+([/\\].*)")


class Spellings:
    """Gives one spelling to each folder on a Windows drive: as this machine reaches it, or else as
    it was first seen."""

    def __init__(self, seen: Iterable[str] = ()) -> None:
        self._drives: dict[str, str] = {}
        self._folders: dict[str, str] = {}
        for folder in seen:
            self.of(folder)

    def of(self, folder: str) -> str:
        if os.name != "nt" and (inside := _IN_WSL.fullmatch(folder)):
            folder = inside[1].replace("\\", "/")
        path = _ON_A_DRIVE.fullmatch(folder)
        if path is None or (path["mount"] and os.path.isdir(folder)):
            return folder
        spelt = self._drive((path["letter"] or path["mount"]).lower(), path)
        separator = "\\" if spelt.endswith(":") else "/"
        for name in re.findall(r"[^/\\]+", path["rest"] or ""):
            longer = spelt + separator + name
            spelt = self._folders.setdefault(longer.lower(), longer)
        return spelt

    def _drive(self, letter: str, path: re.Match[str]) -> str:
        if letter not in self._drives:
            if os.path.isdir(f"/mnt/{letter}"):
                self._drives[letter] = f"/mnt/{letter}"
            elif path["letter"] or os.name == "nt":
                self._drives[letter] = f"{letter.upper()}:"
            else:
                self._drives[letter] = path["root"]
        return self._drives[letter]
