"""The journal: the union of this clone's log, the shared files and a PlanTrack 1.x journal."""

from __future__ import annotations

import os
import time
from typing import Any

from ..base import files
from ..checkout.repo import FOLDER, Repo
from ..model import events
from ..model.events import Damage
from ..model.state import Event, State
from ..topics import (
    amendments,
    bugs,
    checkpoints,
    decisions,
    fixes,
    guards,
    guides,
    inbox,
    pins,
    plans,
    threads,
)
from . import snapshot

# Writing a snapshot costs more than replaying this many events after it.
SNAPSHOT_EVERY = 200
_FINGERPRINT = 48
# Imported because that registers the effects of their events.
TOPICS = (
    bugs,
    decisions,
    pins,
    threads,
    inbox,
    guides,
    amendments,
    fixes,
    guards,
    plans,
    checkpoints,
)


def share_folders(repo: Repo) -> list[str]:
    """The shared events folder of every worktree, so that all worktrees see one state."""
    return [os.path.join(root, FOLDER, "events") for root in repo.checkouts()]


def share_files(folders: list[str]) -> dict[str, str]:
    """Map the name of each shared events file to its path. These files are never modified, so two
    with one name have the same content."""
    return {
        name: os.path.join(folder, name)
        for folder in folders
        for name in files.names_in(folder)
        if name.endswith(".jsonl")
    }


def read_events(repo: Repo, damage: list[Damage] | None = None) -> list[Event]:
    """Every event once, in the order of replay."""
    paths = [repo.log, *repo.other_logs(), *share_files(share_folders(repo)).values()]
    found = [
        event for path in paths for event in events.parse(files.read_bytes(path), path, damage)
    ]
    return _legacy_events(repo, damage) + _in_order(found)


def load(repo: Repo) -> State:
    """The current state. Where PlanTrack has never written, this creates nothing."""
    journal = Journal(repo)
    journal.save()
    return journal.state


def _legacy_events(repo: Repo, damage: list[Damage] | None = None) -> list[Event]:
    data = files.read_bytes(repo.legacy_log)
    if not data:
        return []
    from ..model import legacy_1x

    return legacy_1x.parse(data, repo.legacy_log, damage)


def _in_order(found: list[Event]) -> list[Event]:
    unique: dict[str, Event] = {}
    for event in sorted(found, key=events.order):
        unique.setdefault(event["uid"], event)
    return list(unique.values())


def _settled_stamp(folder: str) -> list[int] | None:
    """A folder's stamp, or None if it changed just now and git may still be writing to it."""
    stamp = files.stamp(folder)
    return None if stamp and abs(time.time_ns() - stamp[1]) < 50_000_000 else stamp


class Journal:
    """The replayed state, with how much of each source file it covers, so that it can catch up."""

    def __init__(self, repo: Repo, afresh: bool = False) -> None:
        self.repo = repo
        self.state, self._read, self._uids = snapshot.load(repo) or (State(), {}, "")
        self._unsaved = 0
        if afresh:
            self._read = {}
        self.catch_up()

    @property
    def clock(self) -> int:
        return int(self._read["last"][0])

    def knows(self, uid: str) -> bool:
        return f" {uid} " in self._uids

    def catch_up(self) -> None:
        """Apply the events written since the last read. Replay everything if earlier events
        changed."""
        fresh = self._fresh_events() if self._read else None
        if fresh is None or not self._extend(fresh):
            self._rebuild()

    def save(self) -> None:
        """Write a snapshot if one is due. This is slow, so do not call it while holding the
        lock."""
        if self._unsaved >= SNAPSHOT_EVERY and os.path.isdir(self.repo.local):
            snapshot.save(self.repo, self.state, self._read, self._uids)
            self._unsaved = 0

    def _rebuild(self) -> None:
        before = self.state
        self.state, self._uids = State(), " "
        self._read = {
            "legacy": files.stamp(self.repo.legacy_log),
            "folders": None,
            "shares": {},
            "log": {"stamp": [], "offset": 0, "tail": ""},
            "spares": [],
            "last": [0, "", ""],
        }
        for event in _legacy_events(self.repo):
            self.state.apply(event)
        self._extend(self._fresh_events() or [])
        # An id that was seen on another branch is not given again.
        for name, table in self.state.tables.items():
            table.top = max(table.top, before.tables[name].top)
        self._unsaved = SNAPSHOT_EVERY

    def _extend(self, fresh: list[Event]) -> bool:
        """Apply the events not yet seen. Returns False, and applies none, if one sorts before an
        event already applied."""
        known = set(self._uids.split()).__contains__ if len(fresh) > 40 else self.knows
        unseen = _in_order([event for event in fresh if not known(event["uid"])])
        if not unseen:
            return True
        if list(events.order(unseen[0])) < self._read["last"]:
            return False
        for event in unseen:
            self.state.apply(event)
        self._uids += "".join(event["uid"] + " " for event in unseen)
        self._read["last"] = list(events.order(unseen[-1]))
        self._unsaved += len(unseen)
        return True

    def _fresh_events(self) -> list[Event] | None:
        """The events added to the sources since the last read. None if a source lost or changed
        something, so that a full replay is needed."""
        if files.stamp(self.repo.legacy_log) != self._read["legacy"]:
            return None
        logged, shared = self._fresh_in_log(), self._fresh_in_shares()
        if logged is None or shared is None:
            return None
        spare = [
            event
            for path in self.repo.other_logs()
            for event in events.parse(files.read_bytes(path))
        ]
        # An event read from another log must still be there, or have moved to the main log.
        present = {event["uid"] for event in [*logged, *spare]}
        if not present.issuperset(self._read["spares"]):
            return None
        self._read["spares"] = [event["uid"] for event in spare]
        return logged + shared + spare

    def _fresh_in_log(self) -> list[Event] | None:
        read: dict[str, Any] = self._read["log"]
        stamp = files.stamp(self.repo.log)
        if stamp == read["stamp"]:
            return []
        tail = bytes.fromhex(read["tail"])
        data = files.read_bytes(self.repo.log, read["offset"] - len(tail))
        grew = stamp[2:] == read["stamp"][2:] and stamp[:1] > read["stamp"][:1]
        if read["stamp"] and not (grew and data.startswith(tail)):
            return None
        # A last line with no line break may be half written: it is read again next time.
        end = data.rfind(b"\n") + 1
        read["offset"] += end - len(tail)
        read.update(stamp=stamp, tail=data[:end][-_FINGERPRINT:].hex())
        return events.parse(data[len(tail) :])

    def _fresh_in_shares(self) -> list[Event] | None:
        folders = share_folders(self.repo)
        stamps = [_settled_stamp(folder) for folder in folders]
        if stamps == self._read["folders"] and None not in stamps:
            return []
        paths = share_files(folders)
        sizes = {name: files.size(path) for name, path in paths.items()}
        before: dict[str, int] = self._read["shares"]
        if any(sizes.get(name) != size for name, size in before.items()):
            return None
        self._read.update(folders=stamps, shares=sizes)
        self._unsaved = SNAPSHOT_EVERY
        added = [path for name, path in paths.items() if name not in before]
        return [event for path in added for event in events.parse(files.read_bytes(path))]
