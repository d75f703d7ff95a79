"""Each session's facts, summed by the quarter of an hour: every total is taken from these.

Summing reads every prompt and reply, so the sums are kept beside the store. A session is summed
again when one of its files changes, or when a window's edge cuts through one of its sums.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from msgspec import Struct

from plantrack import settings
from plantrack.transcripts import Facts
from plantrack.transcripts.derived import Kept
from plantrack.transcripts.rows import EPOCH

_MICROSECOND = timedelta(microseconds=1)
PARTS = (
    *("startup", "tool_results", "conversation", "cache_rewrites", "output"),
    *("subagents", "compactions", "unexplained", "not_split"),
)


class OfModel(Struct, array_like=True, gc=False):
    model: str
    turns: int
    input: int
    output: int
    cache_read: int
    cache_write: int
    cost_usd: float
    unpriced_tokens: int


class OfTool(Struct, array_like=True, gc=False):
    tool: str
    tool_calls: int
    tool_errors: int
    rejections: int
    denials: int


class Tally(Struct, array_like=True, gc=False):
    """The facts that share these labels, between two times of one quarter of an hour."""

    session: str
    host: str
    project: str | None
    scripted: bool
    agent: str | None
    branch: str | None
    skill: str | None
    subagent: str | None
    first: int  # microseconds since 1970, as is `last`
    last: int
    context_peak: int | None
    split: bool  # every turn has the sizes that `parts` needs
    prompts: int
    corrections: int
    interruptions: int
    compactions: int
    active_minutes: float
    tools_minutes: float
    person_minutes: float
    loops: int
    loop_minutes: float
    loop_tokens: int
    loop_cost_usd: float
    parts: list[float]  # dollars, in the order of `PARTS`
    models: list[OfModel] = []
    tools: list[OfTool] = []


class _File(Struct, array_like=True, gc=False):
    revision: str
    sessions: list[str]


class _Book(Struct):
    files: dict[str, _File] = {}
    tallies: list[Tally] = []


@dataclass(frozen=True)
class Tallies:
    now: list[Tally]
    before: list[Tally]  # of the window before
    first: datetime | None  # of all facts


def time_of(microseconds: int) -> datetime:
    return EPOCH + microseconds * _MICROSECOND


def _microseconds(moment: datetime | None, otherwise: int) -> int:
    return otherwise if moment is None else (moment - EPOCH) // _MICROSECOND


def of(facts: Facts) -> Tallies:
    window = facts.window
    opening = _microseconds((window.previous() or window).start, -(2**62))
    start, end = _microseconds(window.start, -(2**62)), _microseconds(window.end, 2**62)
    every = _up_to_date(facts, sorted({opening, start, end}))
    return Tallies(
        now=[one for one in every if start <= one.first < end],
        before=[one for one in every if opening <= one.first < start],
        first=time_of(min(one.first for one in every)) if every else None,
    )


def _up_to_date(facts: Facts, edges: list[int]) -> list[Tally]:
    kept = Kept(facts, "tallies", _Book, settings.load().stats)
    book = kept.read() or _Book()
    revisions = {file: revision for file, (_, revision) in facts.revisions.items()}
    changed = {file for file, one in book.files.items() if revisions.get(file) != one.revision}
    changed |= revisions.keys() - book.files.keys()
    cut = {one.session for edge in edges for one in book.tallies if one.first < edge <= one.last}
    if not changed and not cut:
        return book.tallies

    # Imported here: with nothing to sum, a run needs no polars.
    from plantrack.stats import measures

    stale = cut | _sessions_of(book, changed)
    held = measures.sessions_by_file(facts, changed if book.files else None)
    for file in changed:
        book.files.pop(file, None)
        if file in revisions:
            book.files[file] = _File(revisions[file], held.get(file, []))
    files = _sharing(book, stale | _sessions_of(book, changed))
    stale |= _sessions_of(book, files)
    book.tallies = [one for one in book.tallies if one.session not in stale]
    if files:
        book.tallies += measures.tally(facts, files if book.tallies else None, edges)
    kept.write(book)
    return book.tallies


def _sessions_of(book: _Book, files: Iterable[str]) -> set[str]:
    return {one for file in files if file in book.files for one in book.files[file].sessions}


def _sharing(book: _Book, sessions: set[str]) -> Collection[str]:
    """The files of these sessions, and of every other session that those files hold."""
    while True:
        files = [file for file, one in book.files.items() if not sessions.isdisjoint(one.sessions)]
        if (found := _sessions_of(book, files)) <= sessions:
            return files
        sessions = found
