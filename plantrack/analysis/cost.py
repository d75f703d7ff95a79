"""What a stretch of a conversation cost. Nothing here is an estimate of a saving."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

import polars as pl

from plantrack.analysis.records import Cost, Span
from plantrack.transcripts import Facts

# A longer pause means that the person was away.
PAUSE_SECONDS = 300


class Meter:
    """The model turns and prompts of each file, with the time that led up to each."""

    def __init__(self, facts: Facts, files: Iterable[str]) -> None:
        tokens = pl.sum_horizontal("input", "output", "cache_read", "cache_write")
        file = pl.col("file").cast(pl.Enum(sorted(set(files))), strict=False)
        turns = facts.turns.select(file, "line", "ts", "cost_usd", turn=True, tokens=tokens)
        prompts = facts.prompts.select(file, "line", "ts", cost_usd=0.0, turn=False, tokens=0)
        goes_on = pl.col("file") == pl.col("file").shift()
        pause = pl.when(goes_on).then(pl.col("ts").diff().dt.total_milliseconds() / 1000)
        steps = (
            pl.concat([turns, prompts], how="vertical_relaxed")
            .drop_nulls("file")
            .sort("file", "line", "ts")
            .with_columns(seconds=pause.fill_null(0).clip(0, PAUSE_SECONDS))
            .collect(engine="in-memory")
        )
        self._ranges = {
            file: (start, start + count)
            for file, start, count in steps.with_row_index()
            .group_by("file")
            .agg(pl.col("index").min(), pl.len())
            .iter_rows()
        }
        self._lines: list[int] = steps["line"].to_list()
        self._amounts = steps.select("turn", "seconds", "tokens", "cost_usd")

    def _steps(self, span: Span) -> range:
        low, high = self._ranges.get(span.file, (0, 0))
        return range(
            bisect_left(self._lines, span.first, low, high),
            bisect_right(self._lines, span.last, low, high),
        )

    def cost(self, spans: Iterable[Span], most: int | None = None) -> Cost:
        """The turns, minutes, tokens and dollars of the spans, counting the first `most` steps of
        each. A step that lies in two spans counts once."""
        steps = sorted({step for span in spans for step in self._steps(span)[:most]})
        turns, seconds, tokens, prices = (column.to_list() for column in self._amounts[steps])
        return Cost(
            turns=sum(turns),
            minutes=round(sum(seconds) / 60, 1),
            tokens=sum(tokens),
            usd=None if None in prices else round(sum(price or 0.0 for price in prices), 4),
        )
