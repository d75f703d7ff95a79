"""The facts as conversations: calls in their order, prompts in their context."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from datetime import datetime
from functools import cached_property
from operator import attrgetter, itemgetter
from sys import maxsize as END
from typing import NamedTuple

import polars as pl

from plantrack.analysis.banners import without_start_up_lines
from plantrack.analysis.corrections import WEIGHTS, scored
from plantrack.analysis.cost import Meter
from plantrack.analysis.loops import loop_costs
from plantrack.analysis.records import Call
from plantrack.core.base.files import Json
from plantrack.transcripts import Facts, Window

_LINE = attrgetter("line")
_OF_PROMPTS = (
    "id",
    "host",
    "session",
    "project",
    "file",
    "line",
    "ts",
    "text",
    "said",
    "correction",
)
_SIGNS = (*WEIGHTS, "resent", "acted", "edited", "untyped")
_LONG_BRIEF = 1000  # characters


def _prompts(scores: pl.DataFrame) -> list[Json]:
    # An orchestrator starts a session with one prompt, and leaves it to run.
    is_left_alone = pl.col("scripted") | pl.col("unattended") | (pl.col("chars") > _LONG_BRIEF)
    scores = scores.with_columns(untyped=(pl.len().over("session") == 1) & is_left_alone)
    names = [pl.when(name).then(pl.lit(name)) for name in _SIGNS]
    signs = pl.concat_str(names, separator=" ", ignore_nulls=True)
    return scores.select(*_OF_PROMPTS, signs=signs).to_dicts()


def _call_table(facts: Facts, marks: list[Json]) -> pl.DataFrame:
    """The calls as a table: a column `nested`, true for a subagent's, and then the fields of
    `Call`."""
    rows = facts.calls.with_columns(
        pl.col(pl.String).fill_null(""),
        result_line=pl.coalesce("result_line", "line"),
        result_ts=pl.coalesce("result_ts", "ts"),
        nested=pl.col("agent").is_not_null(),
    ).sort("file", "line", "result_line", "id")
    starts = {mark["file"]: mark["cwd"] or "" for mark in marks if mark["kind"] == "start"}
    start = pl.col("file").replace_strict(starts, default="", return_dtype=pl.String)
    return rows.select("nested", *Call.__struct_fields__[:-1], start=start).collect(
        engine="in-memory"
    )


class Session(NamedTuple):
    host: str
    start: datetime
    branch: str


class History:
    """The facts from `since` to the window's end, indexed as conversations."""

    def __init__(self, facts: Facts, since: datetime | None = None) -> None:
        self.window = facts.window
        self.facts = facts = facts.narrow(Window(since, facts.window.end))
        self.marks: list[Json] = facts.marks.sort("file", "line", "id").collect().to_dicts()
        rows = _call_table(facts, self.marks).rows()
        self.calls = without_start_up_lines([Call(*row[1:]) for row in rows])
        self._calls: dict[tuple[str, bool], list[Call]] = defaultdict(list)
        for call, (is_nested, *_) in zip(self.calls, rows, strict=True):
            self._calls[call.file, is_nested].append(call)
        self.scored = scored(facts)
        self.prompts = _prompts(self.scored)
        self._prompt_lines: dict[str, list[int]] = defaultdict(list)
        for prompt in self.prompts:
            self._prompt_lines[prompt["file"]].append(prompt["line"])

    @cached_property
    def meter(self) -> Meter:
        return Meter(self.facts, [*self._prompt_lines, *(file for file, _ in self._calls)])

    @cached_property
    def loops(self) -> pl.DataFrame:
        return loop_costs(self.facts, self.scored, self.meter)

    @cached_property
    def unattended(self) -> set[str]:
        """The ids of headless sessions with a single prompt, in which no person answered the
        agent."""
        rows = self.scored.group_by("session").agg(pl.col("scripted").all(), pl.len())
        followed_up = {mark["session"] for mark in self.marks if mark["kind"] == "command"}
        return set(rows.filter("scripted", pl.col("len") == 1)["session"]) - followed_up

    @cached_property
    def sessions(self) -> dict[str, Session]:
        tables = self.facts.prompts, self.facts.calls, self.facts.marks
        rows = pl.concat(table.select("session", "host", "ts", "branch") for table in tables)
        last_branch = pl.col("branch").drop_nulls().last().fill_null("")
        each = rows.sort("ts").group_by("session").agg(pl.first("host", "ts"), last_branch)
        return {name: Session(*rest) for name, *rest in each.collect().iter_rows()}

    def calls_in(self, file: str, first: int, last: int = END) -> list[Call]:
        """The calls on these lines, of the file's main conversation if it has one."""
        calls = self._calls.get((file, False)) or self._calls.get((file, True), [])
        start = bisect_left(calls, first, key=_LINE)
        return calls[start : bisect_right(calls, last, key=_LINE)]

    def marks_in(self, file: str) -> list[Json]:
        first = bisect_left(self.marks, file, key=itemgetter("file"))
        return self.marks[first : bisect_right(self.marks, file, key=itemgetter("file"))]

    @cached_property
    def _answered(self) -> set[tuple[str, int]]:
        turns = self.facts.turns.select("file", "line", is_turn=True)
        typed = (self.facts.prompts, self.facts.marks.filter(pl.col("kind") == "command"))
        steps = pl.concat([turns, *(one.select("file", "line", is_turn=False) for one in typed)])
        follows = pl.col("is_turn").shift(-1).over("file")
        answered = steps.sort("file", "line").filter(follows, ~pl.col("is_turn"))
        return set(answered.select("file", "line").collect().iter_rows())

    def is_answered(self, file: str, line: int) -> bool:
        """Whether a model's turn comes next after the prompt or the slash command on this line."""
        return (file, line) in self._answered

    def after(self, call: Call, count: int) -> list[Call]:
        """The calls that were made next, once this one's result was known."""
        calls = self._calls.get((call.file, False)) or self._calls.get((call.file, True), [])
        start = bisect_right(calls, call.result_line, key=_LINE)
        return calls[start : start + count]

    def previous_prompt(self, file: str, line: int) -> int:
        """The line of the last prompt before this one, or 0."""
        lines = self._prompt_lines.get(file, [])
        at = bisect_left(lines, line)
        return lines[at - 1] if at else 0

    def next_prompt(self, file: str, line: int) -> int:
        """The line of the first prompt after this one, or a line past any file's end."""
        lines = self._prompt_lines.get(file, [])
        at = bisect_right(lines, line)
        return lines[at] if at < len(lines) else END
