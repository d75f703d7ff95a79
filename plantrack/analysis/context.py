"""Each prompt beside what the agent did just before it, and said just after."""

import polars as pl

from plantrack.transcripts import Facts

_LINE = pl.col("line")
_LINES = 2**32  # more than a file has


def _nearest(
    prompts: pl.Series, rows: pl.DataFrame, name: str, *columns: pl.Expr, after: bool = False
) -> pl.DataFrame:
    """For each prompt, the closest of `rows` before it in the same file, or `after` it. The result
    has that row's `columns`, and its line as `NAME_line`."""
    places = rows["place"]
    at = places.search_sorted(prompts, side="left" if after else "right").cast(pl.Int64)
    at = at if after else at - 1
    at = at.set((at < 0) | (at >= len(places)), None)
    at = at.set(places.gather(at) // _LINES != prompts // _LINES, None)
    line = (pl.col("place") % _LINES).alias(f"{name}_line")
    return rows.select(line, *columns).select(pl.all().gather(at))


def in_context(facts: Facts) -> pl.LazyFrame:
    """The prompts, in the order of their files, with these columns added.

    `said`, `reply`: the agent's words before and after. `ran`: its last command, if it
    ran one since the previous prompt. `acted`: it had answered at least once. `edited`: it had
    changed a file since the previous prompt. `rejected`, `interrupted`: the person had just
    stopped it. `resent`: the prompt is the previous one again, perhaps made longer.
    """
    text, kind = pl.col("text"), pl.col("kind")
    prompts = facts.prompts.sort("file", "line", "id").collect()
    # A file and a line as one number, in which a binary search is far faster than a join.
    files = pl.Enum(prompts["file"].unique(maintain_order=True))
    place = pl.col("file").cast(files, strict=False).to_physical().cast(pl.Int64) * _LINES + _LINE

    def main(rows: pl.LazyFrame, *columns: str) -> pl.LazyFrame:
        placed = rows.filter(pl.col("agent").is_null()).select(*columns, place=place)
        return placed.drop_nulls("place").sort("place", maintain_order=True)

    turns, calls, stops = pl.collect_all(
        [
            main(facts.turns, "text"),
            main(facts.calls, "kind", "target", "outcome", "result_line"),
            main(facts.marks.filter(kind == "interruption")),
        ]
    )
    here, spoken = prompts.select(place).to_series(), turns.filter(text != "")
    around = (
        _nearest(here, turns, "turn"),
        _nearest(here, spoken, "said", text.alias("said")),
        _nearest(here, spoken, "reply", text.alias("reply"), after=True),
        _nearest(here, calls, "call", pl.col("outcome", "result_line")),
        _nearest(here, calls.filter(kind == "edit"), "edit"),
        _nearest(here, calls.filter(kind == "shell"), "shell", pl.col("target").alias("ran")),
        _nearest(here, stops, "stop"),
    )
    follows, precedes = (pl.col("file") == pl.col("file").shift(by) for by in (1, -1))
    rows = (
        prompts.hstack([column for frame in around for column in frame])
        .rechunk()  # A regular expression starts cold in each chunk.
        .lazy()
        .with_columns(
            previous_line=pl.when(follows).then(_LINE.shift(1)).otherwise(0),
            next_line=pl.when(precedes).then(_LINE.shift(-1)),
            previous=pl.when(follows).then(text.shift(1)),
        )
    )

    def since_previous(name: str) -> pl.Expr:
        return (pl.col(name) > pl.col("previous_line")).fill_null(False)

    def last_thing(name: str) -> pl.Expr:
        return since_previous(name) & (pl.col(name) >= pl.col("turn_line").fill_null(0))

    same_start = text.str.starts_with(pl.col("previous").str.slice(0, 40))
    return rows.with_columns(
        ran=pl.when(since_previous("shell_line")).then("ran").otherwise(pl.lit("")),
        reply=pl.when((pl.col("reply_line") < pl.col("next_line")).fill_null(True)).then("reply"),
        acted=pl.col("turn_line").is_not_null() | pl.col("call_line").is_not_null(),
        edited=since_previous("edit_line"),
        rejected=last_thing("result_line") & (pl.col("outcome") == "rejected"),
        interrupted=last_thing("stop_line"),
        resent=(same_start & (last_thing("stop_line") | ~since_previous("turn_line"))).fill_null(
            False
        ),
    )
