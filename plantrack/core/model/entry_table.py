"""The entries of one kind, in the order in which they were made.

A table that comes from a snapshot decodes only the rows that someone asks for. That is why a
command takes about as long on a journal of 100,000 events as on one of 100.
"""

from __future__ import annotations

import json
from array import array
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, Generic, TypeVar

from ..base import files
from ..base.errors import Refusal
from . import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .events import Event

OPEN, URGENT, ASIDE, SETTLED = "o", "!", "a", "-"


class Entry:
    """The base of all journal entries. Fields are class attributes with defaults, and a snapshot
    stores only those that were set."""

    noun = ""
    prefix = ""
    listing = ""  # the command that lists this kind

    uid = ""
    id = ""  # as written; `Table.label` gives what people see
    text = ""
    by = "human"
    author = ""
    ts = ""
    retracted = False
    former: Sequence[str] = ()  # its texts before each amendment

    @classmethod
    def number(cls, short: str) -> int | None:
        digits = short[len(cls.prefix) :]
        fits = short.startswith(cls.prefix) and digits.isascii() and len(digits) < 10
        return int(digits) if fits and digits.isdigit() else None

    @classmethod
    def is_id(cls, word: str) -> bool:
        """Whether a word has the shape of one of this kind's ids."""
        short, _, suffix = word.lower().partition("-")
        return cls.number(short) is not None and not suffix.strip("0123456789abcdef")

    @property
    def is_open(self) -> bool:
        """Whether the entry is still unsettled, ignoring whether it was retracted."""
        return True

    @property
    def is_live(self) -> bool:
        return self.is_open and not self.retracted

    @property
    def flag(self) -> str:
        return OPEN if self.is_live else SETTLED


E = TypeVar("E", bound=Entry)


class Table(Generic[E]):
    def __init__(self, kind: type[E]) -> None:
        self.kind = kind
        self.top = 0  # the highest number given, even to an entry of another branch
        self._uids: list[str] = []
        self._ids: list[str] = []
        self._flags: list[str] = []
        self._rows = memoryview(b"")  # the snapshot's encoded rows, concatenated
        self._starts = array("q")
        self._decoded: dict[int, E] = {}
        self._twins: dict[str, list[str]] = {}  # an id that a merge gave to several → their uids
        self._by_uid: dict[str, int] | None = None
        self._by_id: dict[str, int] | None = None

    def __len__(self) -> int:
        return len(self._uids)

    def __iter__(self) -> Iterator[E]:
        """Every entry, oldest first, the retracted ones too."""
        return map(self._at, range(len(self)))

    def live(self) -> list[E]:
        """The open entries, oldest first."""
        return list(self.newest(OPEN + URGENT + ASIDE))[::-1]

    def newest(self, flags: str = OPEN) -> Iterator[E]:
        current = self._current_flags()
        return (self._at(at) for at in range(len(self) - 1, -1, -1) if current[at] in flags)

    def count(self, flag: str = OPEN) -> int:
        return self._current_flags().count(flag)

    def get(self, uid: str) -> E | None:
        if not uid:
            return None
        if self._by_uid is None:
            self._by_uid = dict(zip(self._uids, range(len(self))))
        at = self._by_uid.get(uid)
        return None if at is None else self._at(at)

    def some(self, uids: Sequence[str]) -> list[E]:
        """The entries with these uids that were not retracted."""
        return [entry for entry in map(self.get, uids) if entry and not entry.retracted]

    def next_id(self, skip: int = 0) -> str:
        return f"{self.kind.prefix}{self.top + 1 + skip}"

    def label(self, entry: Entry) -> str:
        """An entry's short id, with a suffix if a merge brought another entry with the same id."""
        others = [uid for uid in self._twins.get(entry.id, ()) if uid != entry.uid]
        if not others:
            return entry.id
        length = 2
        while length < len(entry.uid) and any(uid.startswith(entry.uid[:length]) for uid in others):
            length += 1
        return f"{entry.id}-{entry.uid[:length]}"

    def find(self, word: str, retracted: bool = False) -> E:
        """The entry with this typed id. Refuses if there is none, if there are several, or if it
        was retracted and `retracted` is not set."""
        from ..base.text import one_line

        short, _, suffix = word.lower().partition("-")
        uids = self._twins.get(short) or [self._uids[at] for at in self._position(short)]
        found = [entry for entry in map(self.get, uids) if entry and entry.uid.startswith(suffix)]
        if not found:
            raise Refusal(f"There is no {self.kind.noun} {word}.", command=self.kind.listing)
        if len(found) > 1:
            lines = [f"  {self.label(entry)}  {one_line(entry.text, 70)}" for entry in found]
            raise Refusal(
                "\n".join([f"A merge brought several entries named {word}:", *lines]),
                "Give the id with its suffix.",
            )
        if found[0].retracted and not retracted:
            raise Refusal(f"{self.label(found[0])} was retracted.", command=self.kind.listing)
        return found[0]

    def add(self, event: Event) -> E:
        """Make the entry that an event creates, with the fields that all entries have."""
        entry = self.kind()
        given = events.text(event, "id")
        number = self.kind.number(given)
        entry.uid, entry.ts, entry.text = event["uid"], event["ts"], events.text(event)
        entry.id = f"{self.kind.prefix}0" if number is None else given
        entry.by = "agent" if event.get("by") == "agent" else "human"
        entry.author = events.text(event, "author")
        if (number or 0) <= self.top:
            for at in self._position(entry.id):
                self._twins.setdefault(entry.id, [self._uids[at]]).append(entry.uid)
        self.top = max(self.top, number or 0)
        at = len(self)
        self._uids.append(entry.uid)
        self._ids.append(entry.id)
        self._flags.append(SETTLED)
        self._decoded[at] = entry
        if self._by_uid is not None:
            self._by_uid[entry.uid] = at
        if self._by_id is not None:
            self._by_id[entry.id] = at
        return entry

    def dump(self) -> tuple[dict[str, Any], list[bytes]]:
        """Serialise the table as a header and five byte strings, which `restore` reads back."""
        rows = [
            files.encode(vars(self._decoded[at])) if at in self._decoded else self._row(at)
            for at in range(len(self))
        ]
        starts = array("q", accumulate(map(len, rows), initial=0))
        columns = (" ".join(self._uids), " ".join(self._ids), "".join(self._current_flags()))
        parts = [*(column.encode() for column in columns), starts.tobytes(), b"".join(rows)]
        return {"top": self.top, "twins": self._twins}, parts

    def restore(self, header: dict[str, Any], parts: list[memoryview]) -> None:
        self.top, self._twins = header["top"], header["twins"]
        uids, ids, flags = (str(part, "ascii") for part in parts[:3])
        self._uids, self._ids, self._flags = uids.split(), ids.split(), list(flags)
        self._starts.frombytes(parts[3])
        self._rows = parts[4]

    def _row(self, at: int) -> bytes:
        return bytes(self._rows[self._starts[at] : self._starts[at + 1]])

    def _at(self, at: int) -> E:
        entry = self._decoded.get(at)
        if entry is None:
            entry = self._decoded[at] = self.kind()
            vars(entry).update(json.loads(self._row(at)))
        return entry

    def _current_flags(self) -> list[str]:
        for at, entry in self._decoded.items():
            self._flags[at] = entry.flag
        return self._flags

    def _position(self, short: str) -> list[int]:
        if self._by_id is None:
            self._by_id = dict(zip(self._ids, range(len(self))))
        return [self._by_id[short]] if short in self._by_id else []
