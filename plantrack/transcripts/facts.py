"""Facts as their users see them: five de-duplicated tables, and how they were chosen."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime

import polars as pl

from plantrack.transcripts import forget_mark
from plantrack.transcripts.scan.report import ScanReport
from plantrack.transcripts.selection import Selection, Window

# The tables that show activity. Rows in `loads` alone do not make a session.
_HAPPENINGS = ("prompts", "turns", "calls", "marks")


def within(window: Window) -> pl.Expr:
    """Whether a row's `ts` is in the window."""
    inside = pl.col("ts").is_not_null()
    if window.start is not None:
        inside &= pl.col("ts") >= window.start
    if window.end is not None:
        inside &= pl.col("ts") < window.end
    return inside


@dataclass(frozen=True)
class Facts:
    """The tables of `schema`, limited to `window`. Rows are unordered: sort by file and line."""

    loaded: Mapping[str, pl.LazyFrame]  # all that was asked for, whatever the window
    window: Window
    selection: Selection
    report: ScanReport
    repository: str | None  # the main checkout that facts were chosen for; None for every project
    files: list[str]  # every value that the column `file` can have, sorted
    mark: str = ""  # the `forget_mark` when the facts were loaded
    # The tables before they were cut to `repository`: a session may have begun outside it.
    everywhere: Mapping[str, pl.LazyFrame] | None = None

    def are_forgotten(self) -> bool:
        """Whether `forget` has run since these facts were loaded. If so, store nothing made from
        them."""
        return forget_mark.current() != self.mark

    def table(self, name: str) -> pl.LazyFrame:
        return self.loaded[name].filter(within(self.window))

    @property
    def prompts(self) -> pl.LazyFrame:
        return self.table("prompts")

    @property
    def turns(self) -> pl.LazyFrame:
        return self.table("turns")

    @property
    def calls(self) -> pl.LazyFrame:
        return self.table("calls")

    @property
    def marks(self) -> pl.LazyFrame:
        return self.table("marks")

    @property
    def loads(self) -> pl.LazyFrame:
        return self.table("loads")

    def narrow(self, window: Window) -> "Facts":
        """The same facts in another window, which may be anywhere in what was loaded."""
        return replace(self, window=window)

    def history(self) -> "Facts":
        """All that was loaded, up to the end of this window."""
        return self.narrow(Window(None, self.window.end))

    def where(self, condition: pl.Expr) -> "Facts":
        """The facts that meet a condition on the columns common to all tables."""
        return replace(
            self, loaded={name: rows.filter(condition) for name, rows in self.loaded.items()}
        )

    def whole_sessions(self, window: Window) -> "Facts":
        """All the facts, of any time, of the sessions that have one in this window."""
        tables = (self.loaded[name].filter(within(window)) for name in _HAPPENINGS)
        sessions = pl.concat(rows.select("session").unique() for rows in tables).collect()
        return self.narrow(Window()).where(pl.col("session").is_in(sessions["session"].implode()))

    def in_memory(self) -> "Facts":
        """The same facts, read once: quicker for many queries over a small part of the store."""
        frames = pl.collect_all(self.loaded.values())
        loaded = {name: rows.lazy() for name, rows in zip(self.loaded, frames, strict=True)}
        return replace(self, loaded=loaded)

    def extent(self) -> tuple[datetime | None, datetime | None]:
        """The times of the first and last facts that were loaded, in any window."""
        # A session starts with a mark and, but for its last call, ends with a turn or a prompt.
        times = pl.concat(self.loaded[name].select("ts") for name in ("marks", "turns", "prompts"))
        first, last = times.select(first=pl.min("ts"), last=pl.max("ts")).collect().row(0)
        return first, last

    def sessions(self) -> int:
        """How many main conversations have a fact in the window."""
        tables = [self.table(name).select("session", "agent") for name in _HAPPENINGS]
        main = pl.concat(tables).filter(pl.col("agent").is_null())
        return int(main.select(pl.col("session").n_unique()).collect().item())

    def is_empty(self) -> bool:
        return not any(
            self.table(name).select("ts").head(1).collect().height for name in _HAPPENINGS
        )
