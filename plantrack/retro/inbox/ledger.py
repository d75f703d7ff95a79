"""Read and write the user's retro history: findings, decisions, and a model's notebooks.

It lies outside any repository, because it quotes transcripts.
"""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from plantrack import settings
from plantrack.core.base import files
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.lock import Lock
from plantrack.core.base.text import one_line
from plantrack.core.base.userdir import user_dir
from plantrack.retro.inbox import upgrade
from plantrack.retro.inbox.records import Notebook, Proposal
from plantrack.transcripts.selection import Selection

FORMAT = 2


class Ledger(msgspec.Struct):
    version: int = FORMAT
    last_id: int = 0
    proposals: list[Proposal] = []
    notebooks: dict[str, Notebook] = {}  # by project
    verdicts: dict[str, str] = {}  # the one last shown for each fix, by its id and acceptance

    def notebook(self, project: str) -> Notebook:
        return self.notebooks.setdefault(project, Notebook())

    def find(self, id: str) -> Proposal:
        for proposal in self.proposals:
            if proposal.id == id.lower() and proposal.text:
                return proposal
        raise PlanTrackError(
            f"There is no proposal {one_line(id)}.", "`plantrack retro` lists them."
        )

    def add(self, project: str, key: str) -> Proposal:
        """A new proposal, with an id that was never used."""
        self.last_id += 1
        self.proposals.append(Proposal(f"f{self.last_id}", key, project))
        return self.proposals[-1]


class Last(msgspec.Struct):
    """What was last read, so that an id can be looked up with no flag repeated."""

    demo: bool = False
    transcripts: list[str] = []


def _path(name: str) -> Path:
    return Path(user_dir(), "retro", f"{name}.json")


def _make_folder() -> None:
    os.makedirs(user_dir(), mode=0o700, exist_ok=True)
    _path("").parent.mkdir(mode=0o700, exist_ok=True)


def last(command: str) -> Last:
    try:
        return msgspec.convert(files.read_object(str(_path(f"last-{command}"))), Last)
    except msgspec.ValidationError:
        return Last()


def remember(command: str, selection: Selection) -> None:
    chosen = Last(selection.demo, [os.path.abspath(path) for path in selection.transcripts])
    if chosen != last(command):
        with suppress(OSError):
            _make_folder()
        files.save_cache(str(_path(f"last-{command}")), msgspec.json.encode(chosen))


def _with_moved_projects(ledger: Ledger) -> Ledger:
    """Rename the ledger's projects by the `[projects]` setting, so that decisions follow a
    repository that was moved."""
    moved = {
        os.path.expanduser(folder).rstrip("/\\"): os.path.realpath(os.path.expanduser(root))
        for folder, root in settings.load().projects.items()
    }
    for proposal in ledger.proposals:
        proposal.project = moved.get(proposal.project, proposal.project)
    ledger.notebooks = {moved.get(name, name): one for name, one in ledger.notebooks.items()}
    return ledger


def _pending_path(path: Path, saved: bytes) -> Path:
    """The temporary file in which a run that cannot write the user folder leaves its history. Its
    name depends on the `saved` history, so that it is ignored once that has changed."""
    name = hashlib.sha256(bytes(path) + saved).hexdigest()[:24]
    return Path(tempfile.gettempdir(), f"plantrack-retro-{name}.json")


def _pending_history(path: Path, saved: bytes) -> bytes:
    with suppress(OSError):
        aside = _pending_path(path, saved)
        if os.name == "nt" or aside.lstat().st_uid == os.getuid():
            return aside.read_bytes()
    return b""


def read(demo: bool = False) -> Ledger:
    """Read the retro history, and convert an older format. The demo has a separate one, so that it
    uses up no id."""
    path = _path("demo" if demo else "history")
    try:
        data = files.read_bytes(str(path))
        data = _pending_history(path, data) or data
        found = msgspec.json.decode(data) if data else {}
        version = found.get("version", FORMAT)
        if version not in (1, FORMAT):
            raise PlanTrackError(f"{path} was written by a newer PlanTrack.", "Upgrade this one.")
        return _with_moved_projects(
            msgspec.convert(upgrade.history(found) if version == 1 else found, Ledger)
        )
    except (OSError, msgspec.DecodeError, AttributeError, KeyError, TypeError) as error:
        raise PlanTrackError(
            f"The retro history {path} cannot be read: {error}.",
            "Restore it, or move it away to start afresh. Fixes in a repository are not affected.",
        ) from error


@contextmanager
def changing(demo: bool = False, may_wait: bool = False) -> Iterator[Ledger]:
    """Lock and yield the history, and save it afterwards unless the `with` block raises.

    In an agent's sandbox the user folder is read-only. With `may_wait`, the history is then left in
    the temporary folder, for the next command that can write.
    """
    path = _path("demo" if demo else "history")
    try:
        _make_folder()
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        if not may_wait:
            raise PlanTrackError(
                f"Cannot write to {path.parent}: {error.strerror}.",
                "Set PLANTRACK_HOME to a folder that you can write to.",
            ) from error
        ledger = read(demo)
        yield ledger
        with suppress(OSError):
            aside = _pending_path(path, files.read_bytes(str(path)))
            files.replace(str(aside), msgspec.json.encode(ledger, order="deterministic"), 0o600)
        return
    with Lock(str(path.parent), stall_seconds=30):
        ledger = read(demo)
        yield ledger
        _save(ledger, path)


def _save(ledger: Ledger, path: Path) -> None:
    data, saved = msgspec.json.encode(ledger, order="deterministic"), files.read_bytes(str(path))
    if data != saved:
        files.replace(str(path), data, 0o600)
    with suppress(OSError):
        _pending_path(path, saved).unlink()


@contextmanager
def deciding(ledger: Ledger, decided: list[Proposal]) -> Iterator[None]:
    """Save the decided proposals before the `with` block carries them out, and restore the earlier
    ones if it raises.

    A full disk thus stops a fix before it has changed anything.
    """
    before, changed = ledger.proposals, {proposal.id: proposal for proposal in decided}
    ledger.proposals = [changed.get(proposal.id, proposal) for proposal in before]
    _save(ledger, _path("history"))
    try:
        yield
    except BaseException:
        ledger.proposals = before
        with suppress(PlanTrackError, OSError):  # The next retro sees that it is not in force.
            _save(ledger, _path("history"))
        raise


def exists() -> bool:
    return _path("history").exists() or bool(_pending_history(_path("history"), b""))
