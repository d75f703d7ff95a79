"""Read a PlanTrack 1.x journal as events of today's format. The file is never written."""

from __future__ import annotations

from zlib import adler32, crc32

from ..base import files
from . import events
from .events import Damage, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .events import Event

# Old kind → today's, for the lines that make an entry.
_MAKES = {
    "thread_open": "thread",
    "bug": "bug",
    "attempt": "attempt",
    "decision": "decision",
    "note": "note",
    "piege": "pitfall",
    "question": "question",
    "guide": "guide",
    "step": "step",
    "phase_open": "phase",
    "task_open": "task",
}
# The same for the lines whose `id` names the entry that they change.
_CHANGES = {
    "focus": "focus",
    "park": "park",
    "close": "close",
    "bug_status": "bug_status",
    "note_filed": "note_filed",
    "piege_clos": "pitfall_closed",
    "answer": "answer",
    "question_doublon": "question_duplicate",
    "check": "check",
    "phase_status": "phase_status",
    "task_status": "task_status",
}
_REFERENCES = ("thread", "task", "bug", "guide", "phase", "replaced_by", "de")
_RENAMED = {"hypothesis": "text", "attendu": "expect", "canal": "quote"}
# 1.x knew one active thread for the whole repository.
CHECKOUT = "1.x"


def parse(data: bytes, file: str = "", damage: list[Damage] | None = None) -> list[Event]:
    """Translate a 1.x journal into events, in file order. Each has clock 0 and a uid derived from
    its line's content."""
    found = []
    uids: dict[str, str] = {}
    repeats: dict[bytes, int] = {}
    for number, raw in enumerate(data.split(b"\n"), 1):
        line = raw.strip().removeprefix(b"\xef\xbb\xbf")
        old = files.parse_object(line) if line else None
        if old is not None and text(old, "kind"):
            # The uid ignores the line's number: a merge moves lines, and later events cite it.
            repeats[line] = repeats.get(line, 0) + 1
            seed = b"%d %b" % (repeats[line], line)
            found.append(_translate(old, f"{crc32(seed):08x}{adler32(seed):08x}", uids))
        elif line and damage is not None:
            damage.append(Damage(file, number, "not a PlanTrack 1.x event"))
    return found


def _translate(old: Event, uid: str, uids: dict[str, str]) -> Event:
    kind = old["kind"]
    by_agent = old.get("par") == "agent" or text(old, "actor") not in ("", "humain", "human")
    event = {**old, "v": events.FORMAT, "uid": uid, "clock": 0, "ts": text(old, "ts")}
    event.update(by="agent" if by_agent else "human", legacy=True)
    for before, after in _RENAMED.items():
        if old.get(before):
            event[after] = event.pop(before)
    for key in _REFERENCES:
        if key in old:
            event[key] = uids.get(text(old, key), "")
    if kind in _MAKES:
        event["kind"] = _MAKES[kind]
        uids[text(old, "id")] = uid
    elif kind in _CHANGES:
        event.update(kind=_CHANGES[kind], ref=uids.get(text(old, "id"), ""))
    _adjust(event)
    return event


def _adjust(event: Event) -> None:
    kind, said = event["kind"], text(event)
    if kind in ("thread", "focus"):
        event["checkout"] = CHECKOUT
    elif kind == "bug" and event.get("blocking"):
        event["severity"] = "blocker"
    elif kind == "bug_status" and said.startswith("rejete : "):
        event.update(text=said.removeprefix("rejete : "), rejected=True)
    elif kind == "bug_status" and said:
        event["text"] = said.removeprefix("wont_fix : ")
    elif kind == "file_touched":
        event.update(kind="thread_work", ref=text(event, "thread"), files=[said])
    elif kind == "commit":
        event.update(kind="thread_work", ref=text(event, "thread"), commits=[text(event, "sha")])
