"""The things behind the parts: what was loaded, what came back from tools, and what was slow."""

import polars as pl
from polars import col

from plantrack.analysis.language import commands
from plantrack.stats.spend.costs import BYTES_A_TOKEN, THREAD, CostSplit, place_in
from plantrack.transcripts import Facts

NOT_ITEMISED = "not itemised"
_NAMED = 2_000  # the heaviest distinct commands. Naming one takes a shell's parse
OTHERS = "(other commands)"
_TIMEOUT_SECONDS = 630  # a little over what hosts usually let a command run


def loaded(facts: Facts, split: CostSplit) -> pl.DataFrame:
    """One row for each thing that each conversation started with, with its `tokens` and `usd`."""
    threads = (
        split.steps.lazy()
        .group_by(thread=THREAD)
        .agg(pl.first("session", "project", "ts", "startup_tokens"), pl.sum("startup"))
        .filter(col("startup") > 0)
    )
    sizes = (
        facts.history()
        .loads.select("kind", "name", "bytes", place=place_in(facts))
        .group_by("kind", "name", thread=THREAD)
        .agg(pl.sum("bytes"))
    )
    # Where everything is listed, the request's own count says how many tokens a byte makes.
    measured = col("startup_tokens") / pl.sum("bytes").over("thread")
    is_complete = (col("kind") == "system").any().over("thread")
    density = pl.when(is_complete).then(measured).otherwise(measured.clip(0, 1 / BYTES_A_TOKEN))
    known = threads.join(sizes, on="thread").with_columns(tokens=col("bytes") * density)
    rest = threads.join(known.group_by("thread").agg(pl.sum("tokens")), on="thread", how="left")
    rest = rest.with_columns(
        tokens=col("startup_tokens") - col("tokens").fill_null(0),
        kind=pl.lit("host"),
        name=pl.lit(NOT_ITEMISED),
    )
    return (
        pl.concat([known, rest.filter(col("tokens") >= 1)], how="diagonal")
        .with_columns(usd=col("startup") * col("tokens") / col("startup_tokens"))
        .collect()
    )


def results(split: CostSplit, least_tokens: int = 0) -> pl.DataFrame:
    """The tool results that cost something in the window. A read has its `path`, and a shell call
    the name of its `command`."""
    target = col("target")

    def inside(folder: str) -> pl.Expr:
        rest = target.str.strip_prefix(col(folder))
        return pl.when(rest != target, rest.str.contains(r"^[/\\]")).then(rest.str.slice(1))

    # Relative, so that a file is the same in each worktree.
    path = pl.coalesce(inside("cwd"), inside("project"), target)
    rows = split.results.filter(col("usd") > 0, col("tokens") >= least_tokens).with_columns(
        path=pl.when(col("kind") == "read", target != "").then(path)
    )
    return _named(rows.collect(), "usd")


def runs(facts: Facts, least_seconds: int = 0) -> pl.DataFrame:
    """The shell commands that ran, each with its `command` and `seconds`."""
    # Calls that are asked for together may run one after the other.
    free = col("result_ts").shift().over("file", "agent")
    took = col("result_ts") - pl.max_horizontal("ts", free)
    rows = (
        facts.calls.filter(col("result_ts").is_not_null())
        .sort("result_ts", "result_line", "line")
        .with_columns(seconds=took.dt.total_milliseconds() / 1000)
        .filter(
            col("kind") == "shell",
            col("outcome").is_in(["ok", "error"]),
            col("approval").ne_missing("asked"),
            col("seconds") > 0,
        )
        .select("session", "project", "kind", "target", "seconds")
    )
    # Most transcripts do not say when a command waited for approval, so its time must tell.
    seconds, usual = col("seconds"), pl.median("seconds").over("command")
    is_often_so_long = (seconds < 3 * usual) & (pl.len().over("command") >= 3)
    waited = ((seconds > _TIMEOUT_SECONDS) & ~is_often_so_long) | (seconds > (50 * usual).clip(60))
    ran, is_long = rows.collect(), seconds >= least_seconds
    # The quick runs are named only to tell what is usual for the long ones.
    return _named(ran.filter(is_long.any()), "seconds").filter(~waited, is_long)


def _named(calls: pl.DataFrame, weight: str) -> pl.DataFrame:
    is_shell = col("kind") == "shell"
    totals = calls.filter(is_shell).group_by("target").agg(pl.sum(weight).round(9))
    scripts = totals.sort(weight, "target", descending=True)["target"].head(_NAMED)
    names = pl.Series([_name(script) for script in scripts], dtype=pl.String)
    name = col("target").replace_strict(scripts, names, default=OTHERS, return_dtype=pl.String)
    return calls.with_columns(command=pl.when(is_shell).then(name))


def _name(script: str) -> str:
    """A short name for a shell line: `cd web && npm run lint 2>&1 | tail` is `npm run lint`.
    Several commands are joined with " + "."""
    ran = commands.parse(script)
    working = [words for words in ran if not commands.is_search(words)] or ran[:1]
    names = list(dict.fromkeys(map(commands.name, working)))
    if not names:
        return next(iter(script.rpartition("&&")[2].split()), OTHERS)[:60]
    return " + ".join(names[:3])[:120] + (" + …" if len(names) > 3 else "")
