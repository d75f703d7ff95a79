"""What every reader shares: its place in the file, and the writing of rows."""

import hashlib
import os
import re
import sqlite3
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import msgspec

from plantrack.core.base.authorship import first_line_of_brief
from plantrack.transcripts import limits
from plantrack.transcripts.projects import remote_id
from plantrack.transcripts.rows import (
    EPOCH,
    At,
    Call,
    Load,
    Mark,
    Prompt,
    Rows,
    Turn,
    shorten,
    whole,
)
from plantrack.transcripts.screening import redact

_NAME_LIMIT = 60
# Agents name the same files and run the same commands again and again.
_SHORT = 200
_redact_short = lru_cache(maxsize=4_096)(redact)


class State(msgspec.Struct, omit_defaults=True, gc=False):
    """What a reader must remember to go on from the middle of a file. It is stored: no secrets."""

    session: str = ""
    ts: datetime = EPOCH
    cwd: str | None = None
    agent: str | None = None
    agent_type: str | None = None
    scripted: bool = False
    unattended: bool = False
    after_rejection: bool = False
    started: list[str] = []
    open_calls: dict[str, Call] = {}
    branch: str | None = None
    skill: str | None = None
    title: tuple[str, str] | None = None  # the kind and text of the session's latest title
    first_context: int = 0
    heard: int = 0  # bytes of prompts and notices since the main conversation's last turn


class Notes(msgspec.Struct, omit_defaults=True):
    """Facts about a transcript file as a whole, gathered while its rows are read."""

    folders: dict[str, str] = {}  # each working folder, the first one first, with its git branch
    remotes: dict[str, str] = {}  # by folder, the `remote_id` that the host recorded
    unknown: dict[str, int] = {}  # record types that the reader does not know
    parent: str | None = None  # the thread whose history this file starts by copying
    scripted: bool | None = None  # set when a later line shows what holds for the whole file


class Database(ABC):
    """How to query the sessions of a host that keeps them in SQLite."""

    @abstractmethod
    def recognises(self, connection: sqlite3.Connection) -> bool:
        """Whether the database has this host's tables."""

    @abstractmethod
    def changes(self, connection: sqlite3.Connection) -> Iterator[tuple[str, int, int]]:
        """Yield, for each session in each table, the session's id, its number of rows, and the time
        of their last change in milliseconds."""

    @abstractmethod
    def records(self, connection: sqlite3.Connection, session: str) -> Iterator[str]:
        """The session as JSON records for the host's reader."""

    @abstractmethod
    def subagents(self, connection: sqlite3.Connection, session: str) -> set[str]:
        """The ids of the sessions that this one started, at any depth."""


S = TypeVar("S", bound=State)


class Reader(ABC, Generic[S]):
    """Turns the records of one file into rows. One instance serves one pass."""

    host: ClassVar[str]
    version: ClassVar[int]  # raise it when rows change: files are then read again
    patterns: ClassVar[tuple[str, ...]]  # names of the transcripts in the host's folders
    # regexes for the ends of paths that are not transcripts
    look_alikes: ClassVar[tuple[str, ...]] = ()
    # matches the start of an exported `.json` file
    export_start: ClassVar[re.Pattern[bytes] | None] = None
    database: ClassVar[Database | None] = None
    # Whether the host records more than words and calls: tokens, results, times and compactions.
    measures: ClassVar[bool] = True
    names_file: ClassVar[str] = ""  # a file of session names, in a folder above the transcripts
    resume: ClassVar[str] = ""  # the command that opens a session again, before its id
    decoder: ClassVar["msgspec.json.Decoder[Any]"]
    read_types: ClassVar[frozenset[str]]  # records in which a field of a wrong type is a loss
    ignored_types: ClassVar[frozenset[str]]
    state_type: type[S]

    def __init__(self, path: str, modified: datetime, saved: bytes, notes: Notes) -> None:
        self.path = path
        self.notes = notes
        self.rows = Rows()
        self.line = 0
        self.state = msgspec.msgpack.decode(saved or b"\x80", type=self.state_type)
        # Calls that an earlier pass wrote as pending. Each is written again when its result comes.
        self._carried = set(self.state.open_calls)
        if not saved:
            self.state.ts = modified
            self.begin()

    @staticmethod
    @abstractmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Whether only this host writes such a record."""

    @staticmethod
    def other_folders() -> list[Path]:
        """Where the host's apps and sandboxes keep transcripts. They may not exist."""
        return []

    @abstractmethod
    def begin(self) -> None:
        """Set the first state from the file's name and the files beside it, before any record."""

    @abstractmethod
    def read(self, record: Any) -> None:
        """Add the rows of the record at `self.line`, and update the state."""

    def file_name(self) -> str:
        return os.path.basename(self.path).partition(".")[0].encode(errors="replace").decode()

    def save(self) -> bytes:
        return msgspec.msgpack.encode(self.state)

    def note_unknown(self, kind: str) -> None:
        """Count a record type that is neither read nor ignored, so that a change of format
        shows."""
        if kind not in self.ignored_types:
            unknown = self.notes.unknown
            name = redact(kind)[:_NAME_LIMIT] or "(no type)"
            if name in unknown or len(unknown) < limits.UNKNOWN_TYPES:
                unknown[name] = unknown.get(name, 0) + 1

    def set_time(self, moment: datetime | None) -> None:
        if moment is not None and 1970 < moment.year < 9000:
            self.state.ts = moment if moment.tzinfo is not None else moment.replace(tzinfo=UTC)

    def set_folder(self, cwd: str, branch: str | None = None, remote: str | None = None) -> None:
        self.state.cwd = cwd
        if remote:
            self.notes.remotes[cwd] = remote_id(remote)
        if branch:
            self.set_branch(branch)
        if not self.notes.folders.get(cwd):
            self.notes.folders[cwd] = redact(branch or "")

    def set_branch(self, branch: str | None) -> None:
        self.state.branch = _name(branch or "") or None

    def set_skill(self, skill: str | None) -> None:
        self.state.skill = _name(skill or "") or None

    def at(self) -> At:
        s = self.state
        return At(
            s.session, s.ts, self.line, s.cwd, s.agent, s.agent_type, s.scripted, s.branch, s.skill
        )

    def make_id(self, *parts: object) -> str:
        """Make an id from the session, the time and `parts`, for a record that has none."""
        return digest(self.state.session, self.state.agent, self.state.ts.timestamp(), *parts)

    def start_session(self) -> None:
        state = self.state
        if state.agent is None and state.session not in state.started:
            state.started.append(state.session)
            self.mark(f"start:{state.session}", "start")
            self._write_title()

    def title(self, text: str | None, kind: str = "title") -> None:
        """Record the session's title if it has changed. A `name` that the person gave outranks a
        generated `title`. The row waits until the session has started, and so has a time."""
        state = self.state
        if not text or (state.title and (state.title[0], kind) == ("name", "title")):
            return
        if (title := (kind, _name(text))) != state.title:
            state.title = title
            if state.started:
                self._write_title()

    def title_by_brief(self, text: str) -> None:
        """Title a session that another agent started by the first line of its brief, unless it
        already has a title, a prompt or a reply."""
        state = self.state
        if not (state.title or state.first_context or self.rows.prompts):
            self.title(first_line_of_brief(text))

    def _write_title(self) -> None:
        if title := self.state.title:
            # The id includes the line, since a session may be given an earlier name again.
            at = self.mark(digest(self.state.session, self.line, *title), *title).at
            # the title is the session's, even after a subagent's line
            at.agent = at.agent_type = None

    def load(self, id: str, items: Iterable[tuple[str, str, int]]) -> None:
        """Add a row for each thing loaded into the context. `items` are kinds, names and sizes, and
        those of one kind and name are summed."""
        sizes: Counter[tuple[str, str]] = Counter()
        for kind, name, size in items:
            sizes[kind, name] += size
        at = Reader.at(self)  # a host's own `at` may start the session, which loading does not
        for number, ((kind, name), size) in enumerate(sizes.items()):
            self.rows.loads.append(Load(at, f"{id}:{number}", kind, _name(name), size))

    def count_context(self, text: str) -> None:
        """Count the bytes of a text that enters the context, other than a reply or a tool's
        result."""
        self.state.heard += len(text.encode())

    def set_context_sizes(self, turn: Turn) -> None:
        """Set `first_context` and `heard_bytes` on a turn of the main conversation. Call it once
        the turn's tokens are counted."""
        state = self.state
        if state.agent is None:
            turn.first_context = state.first_context = state.first_context or turn.context
            turn.heard_bytes += state.heard
            state.heard = 0

    def prompt(self, id: str, text: str, kind: str = "plain") -> None:
        if kind == "plain":
            self.state.skill = None
        self.rows.prompts.append(self.prompt_row(id, text, kind))
        self.state.after_rejection = False

    def prompt_row(self, id: str, text: str, kind: str) -> Prompt:
        short = shorten(text, 1_500, 500)
        return Prompt(self.at(), id, kind, short, len(text), self.state.unattended)

    def add_reply_text(self, turn: Turn, text: str) -> None:
        if text := text.strip():
            turn.text = shorten(f"{turn.text}\n{text}" if turn.text else text, 300, 300)

    def mark(self, id: str, kind: str, text: str = "") -> Mark:
        mark = Mark(self.at(), id, kind, text)
        self.rows.marks.append(mark)
        return mark

    def mark_shell_command(self, id: str, command: str, output: str) -> None:
        """Record a command that the person ran in the host's shell mode, with what it printed."""
        self.mark(id, "shell", whole(command)).detail = shorten(output.strip(), 500, 500)

    def interrupt(self, id: str) -> None:
        """Mark an interruption of the main conversation, unless it follows a rejected call: hosts
        record that one key press as both."""
        if self.state.agent is None and not self.state.after_rejection:
            self.mark(id, "interruption")
        self.state.after_rejection = False

    def call(self, id: str, tool: str, kind: str, target: str) -> Call:
        calls = self.state.open_calls
        if id in calls:
            return calls[id]
        if len(target) <= _SHORT:
            target = _redact_short(target)
        else:
            target = whole(target) if kind in ("shell", "edit") else shorten(target, 300, 100)
        if kind == "skill":
            self.set_skill(target.removeprefix("/").partition(" ")[0])
        calls[id] = call = Call(self.at(), id, tool, kind, target, "pending")
        self.rows.calls.append(call)
        if len(calls) > limits.OPEN_CALLS:
            del calls[next(iter(calls))]
        return call

    def result(
        self, id: str, outcome: str, detail: str = "", code: int | None = None, final: bool = True
    ) -> Call | None:
        calls = self.state.open_calls
        call = calls.pop(id, None) if final else calls.get(id)
        if outcome == "rejected":
            self.state.after_rejection = True
        if call is None:
            return None
        call.outcome = outcome
        call.detail = shorten(detail, 2_000, 4_000) if detail else None
        call.exit_code = code if code is None or abs(code) < 2**63 else None
        call.result_line = self.line
        call.result_ts = self.state.ts
        if id in self._carried:
            self.rows.calls.append(call)
        return call


@lru_cache(maxsize=4_096)
def _name(text: str) -> str:
    return shorten(text.strip(), 200, 100)


def tool_kinds(**tools: str) -> dict[str, str]:
    """Each tool's kind by its name, given each kind's space-separated tools."""
    return {tool: kind for kind, names in tools.items() for tool in names.split()}


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def digest(*parts: object) -> str:
    return hashlib.blake2b("\0".join(map(str, parts)).encode(), digest_size=12).hexdigest()


def text_of(content: object) -> str:
    """The text of a string, or of a list of parts."""
    if isinstance(content, str):
        return content
    if isinstance(content, dict):
        text = content.get("text")
        return text if isinstance(text, str) else ""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    return ""


def without_blocks(text: str, tags: tuple[str, ...]) -> str:
    """The text without its `<tag>…</tag>` blocks. Takes linear time, even with unclosed tags."""
    for tag in tags:
        if f"<{tag}>" in text:
            *closed, rest = text.split(f"</{tag}>")
            text = "".join(part.partition(f"<{tag}>")[0] for part in closed) + rest
    return text.strip()


def inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
