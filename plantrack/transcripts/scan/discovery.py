"""Find transcripts: files by their names, and the sessions that a database lists."""

import fnmatch
import os
import re
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from plantrack.core.base.errors import PlanTrackError
from plantrack.hosts import HOSTS
from plantrack.transcripts.readers import READERS
from plantrack.transcripts.scan import databases
from plantrack.transcripts.scan.cursor import Stamp

_PATTERNS = {pattern for reader in READERS.values() for pattern in reader.patterns}
_OTHER_LOGS = "|".join(end for reader in READERS.values() for end in reader.look_alikes)
_LOOK_ALIKE = re.compile(f"/(?:{_OTHER_LOGS})$")
_EXPORT_STARTS = [reader.export_start for reader in READERS.values() if reader.export_start]
_ROW_BYTES = 2_000  # about what a database's row holds, for batches and the progress bar


@dataclass
class Found:
    places: list[str] = field(default_factory=list)
    files: dict[str, tuple[Stamp, str | None]] = field(default_factory=dict)  # with their host
    unreadable: dict[str, str] = field(default_factory=dict)


def of_hosts(only: str | None, more: Iterable[str]) -> Found:
    """The files in the hosts' own folders, and in the folders that the user has added."""
    found = Found()
    for folder in (os.path.abspath(Path.home() / os.path.expanduser(one)) for one in more):
        _add_folder(found, folder, _PATTERNS, None)
        if not os.path.exists(folder):
            found.unreadable[folder] = "listed in settings.toml, but not there"
    for name in [only] if only else READERS:
        reader = READERS[name]
        places = [*HOSTS[name].transcript_dirs(), *filter(os.path.isdir, reader.other_folders())]
        for path in map(os.path.abspath, places):
            if reader.database and os.path.isfile(path):
                found.places.append(path)
                _add_database(found, path)
            else:
                _add_folder(found, path, reader.patterns, name)
    return found


def of_paths(paths: Iterable[Path]) -> Found:
    """The given files, and those under the given folders. Their content will tell their host."""
    found = Found()
    for path in (os.path.abspath(os.path.expanduser(path)) for path in paths):
        if os.path.isdir(path):
            _add_folder(found, path, _PATTERNS, None)
        elif in_database := databases.split(path):
            found.places.append(path)
            _add_database(found, *in_database)
        elif os.path.isfile(path) and databases.is_database(path):
            found.places.append(path)
            _add_database(found, path)
        elif os.path.isfile(path):
            found.places.append(path)
            found.files[path] = (_stamp(os.stat(path)), None)
        else:
            problem = "is not a file or a folder" if os.path.exists(path) else "does not exist"
            raise PlanTrackError(
                f"--transcripts: {path} {problem}.",
                "Give a transcript file, or a folder that holds some, such as ~/.claude/projects.",
            )
    return found


def is_look_alike(path: str) -> bool:
    """Whether a path is one of a host's other logs, which are named like transcripts."""
    return _LOOK_ALIKE.search(path.replace(os.sep, "/")) is not None


def _add_folder(found: Found, folder: str, patterns: Iterable[str], host: str | None) -> None:
    found.places.append(folder)
    wanted = re.compile("|".join(map(fnmatch.translate, patterns)), re.IGNORECASE)
    for entry in _walk(folder, found, {os.path.realpath(folder)}):
        is_wanted = wanted.match(entry.name) or (host is None and _is_export(entry))
        if is_wanted and entry.name.endswith(".db") and entry.is_file():
            _add_database(found, entry.path)
        elif is_wanted and not is_look_alike(entry.path):
            try:
                status = entry.stat()
            except OSError as error:
                found.unreadable[entry.path] = error.strerror or "unreadable"
                continue
            if stat.S_ISREG(status.st_mode):
                found.files[entry.path] = (_stamp(status), host)


def _is_export(entry: os.DirEntry[str]) -> bool:
    """Whether a `.json` file is an exported session, judged by its first bytes, since it may have
    any name."""
    if not entry.name.lower().endswith(".json") or not entry.is_file():
        return False
    try:
        with open(entry.path, "rb") as file:
            start = file.read(400).replace(b"\0", b"")  # PowerShell's `>` writes UTF-16.
    except OSError:
        return False
    return any(pattern.search(start) for pattern in _EXPORT_STARTS)


def _add_database(found: Found, path: str, only: str = "") -> None:
    """Add each of its sessions, or `only` that one and its subagents."""
    try:
        sessions = databases.sessions(path)
        wanted = sessions.keys() & databases.family(path, only) if only else sessions
    except OSError as error:
        found.unreadable[path] = error.strerror or "unreadable"
        return
    for session in wanted:
        host, rows, changed = sessions[session]
        found.files[session] = (Stamp(rows * _ROW_BYTES, changed * 10**6 % 2**63, 0), host)


def _walk(folder: str, found: Found, linked: set[str]) -> Iterator[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            entries = list(listing)
    except FileNotFoundError:
        return
    except OSError as error:
        found.unreadable[folder] = error.strerror or "unreadable"
        return
    for entry in entries:
        if entry.is_file(follow_symlinks=False):
            yield entry
        elif entry.is_symlink() and os.path.isdir(entry.path):
            # People link a moved project's folder to its old name; a link can also make a loop.
            target = os.path.realpath(entry.path)
            if not any(f"{target}{os.sep}".startswith(f"{seen}{os.sep}") for seen in linked):
                linked.add(target)
                yield from _walk(entry.path, found, linked)
        elif entry.is_dir(follow_symlinks=False):
            yield from _walk(entry.path, found, linked)
        else:
            yield entry


def _stamp(status: os.stat_result) -> Stamp:
    return Stamp(status.st_size, status.st_mtime_ns, status.st_ino % 2**63)
