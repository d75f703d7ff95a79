"""Each prompt beside what the agent did just before it, and said just after."""

import polars as pl

from plantrack.transcripts import Facts

_LINE = pl.col("line")
_PLACE = pl.col("file").hash()  # quicker to join on than a long path


def _main(rows: pl.LazyFrame, *columns: str) -> pl.LazyFrame:
    """The main conversation's rows by line, read once for all the joins that need them."""
    rows = rows.filter(pl.col("agent").is_null()).select("line", *columns, place=_PLACE)
    return rows.sort("line", maintain_order=True).cache()


def _nearest(
    prompts: pl.LazyFrame, rows: pl.LazyFrame, name: str, *columns: pl.Expr, after: bool = False
) -> pl.LazyFrame:
    """Add the closest of these rows, with its line as `NAME_line`."""
    return prompts.join_asof(
        rows.select("place", _LINE.alias(f"{name}_line"), *columns),
        left_on="line",
        right_on=f"{name}_line",
        by="place",
        strategy="forward" if after else "backward",
        check_sortedness=False,
    )


def in_context(facts: Facts) -> pl.LazyFrame:
    """The prompts, in the order of their files, with these columns added.

    `said`, `reply`: the agent's words before and after. `ran`: its last command, if it
    ran one since the previous prompt. `acted`: it had answered at least once. `edited`: it had
    changed a file since the previous prompt. `rejected`, `interrupted`: the person had just
    stopped it. `resent`: the prompt is the previous one again, perhaps made longer.
    """
    text, kind = pl.col("text"), pl.col("kind")
    turns = _main(facts.turns, "text")
    calls = _main(facts.calls, "kind", "target", "outcome", "result_line")
    spoken = turns.filter(text != "")
    rows = facts.prompts.sort("line", "id").with_columns(
        place=_PLACE,
        previous_line=_LINE.shift(1, fill_value=0).over("file"),
        next_line=_LINE.shift(-1).over("file"),
        previous=text.shift(1).over("file"),
    )
    rows = _nearest(rows, turns, "turn")
    rows = _nearest(rows, spoken, "said", text.alias("said"))
    rows = _nearest(rows, spoken, "reply", text.alias("reply"), after=True)
    rows = _nearest(rows, calls, "call", pl.col("outcome", "result_line"))
    rows = _nearest(rows, calls.filter(kind == "edit"), "edit")
    shell = calls.filter(kind == "shell")
    rows = _nearest(rows, shell, "shell", pl.col("target").alias("ran"))
    rows = _nearest(rows, _main(facts.marks.filter(kind == "interruption")), "stop")

    def since_previous(name: str) -> pl.Expr:
        return (pl.col(name) > pl.col("previous_line")).fill_null(False)

    def last_thing(name: str) -> pl.Expr:
        return since_previous(name) & (pl.col(name) >= pl.col("turn_line").fill_null(0))

    same_start = text.str.starts_with(pl.col("previous").str.slice(0, 40))
    return (
        rows.drop("place")
        .with_columns(
            ran=pl.when(since_previous("shell_line")).then("ran").otherwise(pl.lit("")),
            reply=pl.when((pl.col("reply_line") < pl.col("next_line")).fill_null(True)).then(
                "reply"
            ),
            acted=pl.col("turn_line").is_not_null() | pl.col("call_line").is_not_null(),
            edited=since_previous("edit_line"),
            rejected=last_thing("result_line") & (pl.col("outcome") == "rejected"),
            interrupted=last_thing("stop_line"),
            resent=(
                same_start & (last_thing("stop_line") | ~since_previous("turn_line"))
            ).fill_null(False),
        )
        .sort("file", "line", "id")
    )
