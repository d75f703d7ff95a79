"""Cursor: prompts, replies and calls, one message a line.

It records no result of a call, no token and no model. Only some prompts have a time, in minutes,
and the project shows only in the name of a folder above the file.
"""

import os
import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from plantrack.core.base.authorship import is_sent_by_a_program
from plantrack.transcripts.readers.arguments import is_ranged, target_of
from plantrack.transcripts.readers.base import (
    Reader,
    State,
    digest,
    inside,
    text_of,
    tool_kinds,
    words,
)
from plantrack.transcripts.readers.codex_records import patched_paths
from plantrack.transcripts.rows import Turn

_TOOL_KINDS = tool_kinds(
    shell="Shell",
    edit="Write StrReplace Delete ApplyPatch EditNotebook",
    read="Read ReadFile",
    search="Grep rg Glob SemanticSearch",
    web="WebFetch WebSearch",
    agent="Task Subagent",
    plan="CreatePlan SwitchMode",
    ask="AskQuestion",
)
_TARGETS = "command pattern glob_pattern path target_notebook subagent_type url search_term query"
_PATHS = ("path", "working_directory", "target_directory")
_TIME = re.compile(r"\w+, (.+ [AP]M) \(UTC(?:([+-])(\d\d?)(?::?(\d\d))?)?\)")
# Cursor writes these as the person's words, when a background task or a subagent ends.
_OWN_PROMPTS = ("Briefly inform the user about the task result", "The beginning of the above sub")
_HIDDEN_THOUGHT = "[REDACTED]"


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    name: str = "unknown"
    input: Any = None


class Message(Struct, gc=False):
    content: str | list[Block] = ""


class Record(Struct, gc=False):
    role: str = ""
    type: str = ""
    message: Message | None = None
    status: str = ""
    error: Any = None


class CursorState(State, omit_defaults=True):
    slug: str = ""  # Cursor's name for the project's folder
    has_time: bool = False


class CursorReader(Reader[CursorState]):
    host = "cursor"
    version = 1
    patterns = ("*.jsonl",)
    measures = False
    state_type = CursorState
    decoder = msgspec.json.Decoder(Record, strict=False)
    read_types = words("turn_ended")
    ignored_types = words("")

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "type" not in record and "role" in record and isinstance(record.get("message"), dict)

    def begin(self) -> None:
        state, above = self.state, Path(self.path.encode(errors="replace").decode()).parts[:-1]
        state.session = self.file_name()
        if above[-1] == "subagents":
            state.session, state.agent = above[-2], state.session
        if "agent-transcripts" in above:
            state.slug = above[above.index("agent-transcripts") - 1]
            if folder := _folder_named(state.slug):
                self.set_folder(folder)

    def read(self, record: Record) -> None:
        content = record.message.content if record.message else []
        blocks = [Block("text", content)] if isinstance(content, str) else content
        text = "\n".join(block.text for block in blocks if block.type == "text")
        if record.role == "user":
            self._user(text)
        elif record.role == "assistant":
            self._reply(text, [block for block in blocks if block.type == "tool_use"])
        elif record.type != "turn_ended":
            self.note_unknown(record.type or record.role)
        elif record.status == "aborted" or text_of(record.error).startswith("User aborted"):
            self.interrupt(self._id(self.line))

    def _id(self, *parts: object) -> str:
        return digest(self.state.session, self.state.agent, *parts)

    def _user(self, text: str) -> None:
        before, _, rest = text.partition("<user_query>")
        moment = _time_of(inside(before, "timestamp"))
        if moment:
            self._set_moment(moment)
        typed = rest.rpartition("</user_query>")[0].strip()
        if not typed or self.state.agent is not None:
            return
        self.start_session()
        if not typed.startswith(_OWN_PROMPTS) and not is_sent_by_a_program(typed):
            # Cursor writes a prompt again, with its first time, when it renews the context.
            self.prompt(self._id(moment or self.line, typed), typed)

    def _set_moment(self, moment: datetime) -> None:
        """Set the current time. The file's first timestamp also dates the rows before it, which
        until then had the file's modification time."""
        self.set_time(moment)
        if not self.state.has_time:
            self.state.has_time, rows = True, self.rows
            for at in [row.at for table in (rows.prompts, rows.turns, rows.marks) for row in table]:
                at.ts = self.state.ts
            for call in rows.calls:
                call.at.ts = call.result_ts = self.state.ts

    def _reply(self, text: str, calls: list[Block]) -> None:
        self.start_session()
        turn = Turn(self.at(), self._id(self.line), "unknown")
        self.add_reply_text(turn, text.replace(_HIDDEN_THOUGHT, ""))
        self.rows.turns.append(turn)
        for number, block in enumerate(calls):
            given = block.input if isinstance(block.input, dict) else {}
            self._learn_folder(given)
            kind, cwd = _TOOL_KINDS.get(block.name, "other"), self.state.cwd
            target = target_of(kind, given, _TARGETS, cwd) or patched_paths(
                text_of(block.input), cwd
            )
            call = self.call(f"{turn.id}:{number}", block.name, kind, target)
            call.ranged = kind == "read" and is_ranged(given)
            self.result(call.id, "unknown")

    def _learn_folder(self, arguments: dict[str, Any]) -> None:
        """If the project's folder is unknown, find it in a call's paths: it is the prefix that
        matches Cursor's name for the project."""
        for path in map(text_of, map(arguments.get, _PATHS)) if self.state.cwd is None else ():
            for cut in re.finditer(r"[/\\]|\Z", path[:1_000]):
                if cut.start() and _slug(path[: cut.start()]) == _slug(self.state.slug) != "":
                    self.set_folder(path[: cut.start()])
                    return


def _time_of(stamp: str) -> datetime | None:
    """Parse a time such as `Monday, Jun 29, 2026, 1:22 AM (UTC-5)`. None for any other form."""
    if found := _TIME.fullmatch(stamp):
        offset = timedelta(hours=int(found[3] or 0), minutes=int(found[4] or 0))
        with suppress(ValueError):
            zone = timezone(-offset if found[2] == "-" else offset)
            return datetime.strptime(found[1], "%b %d, %Y, %I:%M %p").replace(tzinfo=zone)
    return None


def _slug(path: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", path.lower()).strip("-")


@lru_cache(maxsize=256)
def _folder_named(slug: str) -> str | None:
    """The folder of this machine that Cursor would give this name, if there is exactly one."""
    slug = _slug(slug)
    root, rest = (f"{slug[:1].upper()}:\\", slug[2:]) if os.name == "nt" else ("/", slug)
    found = set(map(os.path.realpath, _folders_below(root, rest)))
    return found.pop() if len(found) == 1 else None


def _folders_below(folder: str, slug: str) -> list[str]:
    found = []
    with suppress(OSError):
        for name in os.listdir(folder):
            start, path = _slug(name), os.path.join(folder, name)
            if start == slug and os.path.isdir(path):
                found.append(path)
            elif start and slug.startswith(f"{start}-"):
                found += _folders_below(path, slug[len(start) + 1 :])
    return found
