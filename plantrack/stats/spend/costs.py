"""Split the cost of each request among the things that it carried.

A request reads the whole conversation so far. Its token counts and cost are exact, and so is the
*growth* of the context since the request before. The sizes in the transcript say what that growth
was made of. A token is charged when it enters, and again for each later request that carries it.
"""

from dataclasses import dataclass
from datetime import timedelta

import polars as pl
from polars import col

from plantrack.stats.activity import CONTEXT
from plantrack.transcripts import Facts
from plantrack.transcripts.facts import within

BYTES_A_TOKEN = 4  # of prose. Only where no growth can be measured: in the start-up context
_DENSEST = 2  # bytes a token. Growth beyond what a text of this density holds is not that text's
_SPARSEST = 8
_FRAME = 40  # tokens that the API puts around a message
_KEPT_AT_LEAST = 0.2  # a context that shrinks to less has been replaced
_LIFETIME, _LONG_LIFETIME = timedelta(minutes=5), timedelta(hours=1)

THREAD = col("place") // 2**32
PARTS = (
    *("startup", "tool_results", "conversation", "cache_rewrites", "output"),
    *("subagents", "compactions", "unexplained", "not_split"),
)
_ABOUT_A_CALL = ("session", "project", "cwd", "tool", "kind", "target", "ranged")


@dataclass(frozen=True)
class CostSplit:
    """Amounts are dollars, and count the requests in the window alone."""

    # Each request of a main conversation, with `startup`, `tool_results` and so on: see `_charged`.
    steps: pl.DataFrame
    # Each call whose result a request carried, with its `tokens` and `usd`.
    results: pl.LazyFrame
    usd: float
    parts: dict[str, float]  # `usd`, by the names in `PARTS`


def dollars(amount: float) -> float:
    # A sum's last bits depend on the order of its terms, and must not decide how it rounds.
    return round(round(amount, 9), 6)


def place_in(facts: Facts) -> pl.Expr:
    """A row's file and line as one number, which sorts far faster than they do."""
    number = col("file").cast(pl.Enum(facts.files)).to_physical()
    return number.cast(pl.Int64) * 2**32 + col("line")


def split(facts: Facts) -> CostSplit:
    """Split the window's cost into its parts. Sessions are followed from their first line, since
    what entered the context before the window is still paid for in it."""
    turns, steps, calls = _steps(facts.whole_sessions(facts.window))
    counted = within(facts.window)
    rates = col("new_rate", "old_rate", "cache_rewrites", "output_usd")
    charged = _charged(steps.with_columns(rates * counted, counted=counted))
    each = charged.collect(engine="in-memory")

    def of_step(name: str) -> pl.Expr:
        return pl.lit(each[name]).gather(col("step"))

    share = col("room") / of_step("room")
    results = calls.lazy().with_columns(
        tokens=share * of_step("result_tokens"), usd=share * of_step("tool_results")
    )
    paid = turns.filter(counted)
    whole = dict(paid.group_by("part").agg(pl.sum("cost_usd")).iter_rows())
    shared = each.select(pl.sum(*set(PARTS).intersection(each.columns))).row(0, named=True)
    parts = {name: dollars(whole.get(name, 0.0) + shared.get(name, 0.0)) for name in PARTS}
    return CostSplit(each, results, float(paid["cost_usd"].sum()), parts)


def _steps(facts: Facts) -> tuple[pl.DataFrame, pl.LazyFrame, pl.DataFrame]:
    """Three tables: all turns, the steps of main conversations with their rates, and tool results.

    A turn that is no such step is paid for as a whole, and names its `part`.
    """
    place, main, purpose = place_in(facts), col("agent").is_null(), col("purpose")
    whole_part = (
        pl.when(~main | (purpose == "advice"))
        .then(pl.lit("subagents"))
        .when(col("first_context").is_null())
        .then(pl.lit("not_split"))
        .when(purpose == "compaction")
        .then(pl.lit("compactions"))
        .when(purpose.is_not_null())
        .then(pl.lit("unexplained"))
        .when(CONTEXT == 0)
        .then(pl.lit("output"))
    )
    queries = [
        facts.turns.select(
            *("session", "project", "ts", "output", "cache_read", "cache_write", "first_context"),
            *("heard_bytes", "reply_bytes"),
            col("cost_usd", "output_usd", "cached_rate").fill_null(0),
            place=place,
            part=whole_part,
            family=col("session").hash(),
            context=CONTEXT,
            long_lived=col("cache_write_1h") > 0,
        ),
        facts.calls.filter(main, col("result_bytes") > 0).select(
            *_ABOUT_A_CALL, "result_bytes", place=place
        ),
        facts.marks.filter(col("kind") == "compaction").select(place=place),
    ]
    turns, calls, compactions = pl.collect_all(queries)
    steps = turns.filter(col("part").is_null()).sort("place", maintain_order=True)
    calls = _before_next(calls, steps).with_columns(room=_room(col("result_bytes")))
    room = calls.group_by("step").agg(pl.sum("room"))
    steps = steps.with_columns(
        room=pl.zeros(steps.height, eager=True).scatter(room["step"], room["room"]),
        compacted=pl.int_range(pl.len()).is_in(_before_next(compactions, steps)["step"].implode()),
    )
    return turns, _priced(_grown(steps.lazy())), calls


def _room(size: pl.Expr) -> pl.Expr:
    """The most tokens that a message of this size can have."""
    return size / _DENSEST + _FRAME * (size > 0)


def _before_next(rows: pl.DataFrame, steps: pl.DataFrame) -> pl.DataFrame:
    """Give each row, as `step`, the index of the next request in its file. Rows with none are
    dropped."""
    places = steps["place"]
    rows = rows.with_columns(step=places.search_sorted(rows["place"], side="right"))
    rows = rows.filter(col("step") < steps.height)
    return rows.filter(places.gather(rows["step"]) // 2**32 == rows["place"] // 2**32)


def _grown(steps: pl.LazyFrame) -> pl.LazyFrame:
    """Add columns for how much each request's context grew beyond the start-up, and how much of
    that was tool results."""
    opening = (col("first_context") == 0) | (col("first_context") == col("context"))
    # A fork's first requests are copies, and count in the session that it came from.
    measured = pl.when(opening).then(col("context") - col("heard_bytes") // BYTES_A_TOKEN)
    # And a session that goes on in a second file starts that one with its whole conversation.
    startup = pl.when("first").then(measured.otherwise("first_context")).min().over("family")
    before = col("body").shift()
    reset = col("first") | col("compacted") | (col("body") <= before * _KEPT_AT_LEAST)
    # Some versions of Claude Code record a reply's count before the reply has ended.
    miscounted = col("output") * _SPARSEST < col("reply_bytes")
    beyond_reply = (col("growth") - (col("output") * ~miscounted).shift()).clip(0)
    reply = _room(col("reply_bytes") * miscounted).shift()
    recorded = col("room") + _room(col("heard_bytes")) + reply.fill_null(0)
    return (
        steps.with_columns(first=THREAD.ne_missing(THREAD.shift()))
        .with_columns(startup_tokens=pl.min_horizontal(startup.clip(0), "context"))
        .with_columns(body=col("context") - col("startup_tokens"))
        .with_columns(reset=reset)
        .with_columns(
            growth=pl.when("reset").then("body").otherwise((col("body") - before).clip(0)),
            # The host does not say what it dropped, so everything is taken to shrink alike.
            kept=pl.when(~col("reset"), col("body") < before)
            .then(col("body") / before)
            .otherwise(1),
            stretch=col("reset").cum_sum(),
            recorded=recorded,
        )
        .with_columns(incoming=pl.when(~col("reset")).then(beyond_reply).otherwise(0))
        .with_columns(
            result_tokens=col("room") * (col("incoming") / col("recorded")).clip(0, 1).fill_nan(0),
            unknown_tokens=(col("incoming") - col("recorded")).clip(0),
            left=col("kept").cum_prod().over("stretch").clip(1e-200),
        )
    )


def _priced(steps: pl.LazyFrame) -> pl.LazyFrame:
    """Add columns for the price that each request paid for a new token and for an old one, and for
    rewriting an expired cache."""
    new = col("growth") + col("startup_tokens") * col("first")
    fresh = col("context") - col("cache_read")
    read_usd = col("cost_usd") - col("output_usd")
    premium = (read_usd - col("context") * col("cached_rate")) / pl.max_horizontal(fresh, 1)
    long_lived = pl.when((fresh > 0) | col("first")).then("long_lived").forward_fill().shift()
    lifetime = pl.when(long_lived).then(_LONG_LIFETIME).otherwise(_LIFETIME)
    was_cached = col("cache_read").shift() + col("cache_write").shift() > 0
    expired = ~col("reset") & (col("pause") > lifetime) & was_cached
    old_fresh = (fresh - new).clip(0)
    return (
        steps.with_columns(pause=col("ts").diff(), premium=premium, new=new, old_fresh=old_fresh)
        .with_columns(expired=expired & (col("old_fresh") > col("cache_read") / 10))
        .with_columns(
            new_rate=col("cached_rate")
            + col("premium") * (fresh - col("old_fresh")) / pl.max_horizontal("new", 1),
            old_rate=col("cached_rate")
            + col("premium")
            * col("old_fresh")
            * ~col("expired")
            / pl.max_horizontal(col("context") - col("new"), 1),
            cache_rewrites=col("premium") * col("old_fresh") * col("expired"),
        )
    )


def _charged(steps: pl.LazyFrame) -> pl.LazyFrame:
    """Give each request its cost by part. Tokens are charged to the request at which they entered,
    with all that later requests paid to carry them."""
    weighted = col("old_rate") * col("left")
    later = (weighted.cum_sum(reverse=True).over("stretch") - weighted) / col("left")
    spoken_tokens = col("growth") - col("result_tokens") - col("unknown_tokens")
    summary_usd = col("growth") * col("new_rate") * (col("compacted") & ~col("first"))
    return steps.with_columns(lifetime_rate=col("new_rate") + later).select(
        *("session", "project", "ts", "place", "context", "counted", "cost_usd"),
        *("first", "pause", "expired", "room", "result_tokens", "startup_tokens"),
        "cache_rewrites",
        startup=col("startup_tokens") * pl.when("first").then("new_rate").otherwise("old_rate"),
        tool_results=col("result_tokens") * col("lifetime_rate"),
        conversation=spoken_tokens * col("lifetime_rate") - summary_usd,
        unexplained=col("unknown_tokens") * col("lifetime_rate"),
        compactions=summary_usd,
        output="output_usd",
    )
