"""The few costs that one change would cut. Each gives what was spent, never what would be saved."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypedDict

import polars as pl
from polars import col

from plantrack.analysis.language import commands
from plantrack.core.base.text import one_line, plural
from plantrack.stats import activity
from plantrack.stats.spend import costs, items
from plantrack.stats.spend.costs import CostSplit
from plantrack.transcripts import Facts

MOST = 3
LEAST_SHARE = 0.01  # of the cost; for a slow check, of the active time
_REPEATS = 3  # fewer sessions or runs show no habit
_LARGE_TOKENS = 2_500
_LONG_SESSION_TOKENS = 20_000  # beyond the start-up, which a new session would load too
_SLOW_SECONDS = 20
_LEAST_MINUTES = 10
_NAMED = 4
_UNUSED = {
    "mcp": ("MCP server", "`/mcp`"),
    "plugin": ("plugin", "`/plugin`"),
    "skill": ("skill", "`skillOverrides` in the settings"),
}
_SESSIONS = col("session").n_unique().alias("sessions")


class Saving(TypedDict):
    kind: str  # unused, large_read, long_output, slow_check or cold_cache
    subjects: list[str]  # the servers, file or command, or the sessions' ids
    text: str
    lever: str
    usd: float | None  # what was spent. A slow check has `minutes` instead
    minutes: float | None
    share: float  # of the window's cost, or of its active time
    occurrences: int
    sessions: int


@dataclass(frozen=True)
class _Spent:
    facts: Facts
    split: CostSplit
    large: pl.DataFrame  # of the tools' results

    def saving(
        self, kind: str, subjects: list[str], text: str, lever: str, rows: pl.DataFrame
    ) -> Saving:
        usd = round(float(rows["usd"].sum()), 9)
        return Saving(
            kind=kind,
            subjects=subjects,
            text=text,
            lever=lever,
            usd=round(usd, 6),
            minutes=None,
            share=round(usd / self.split.usd, 4),
            occurrences=rows.height,
            sessions=rows["session"].n_unique(),
        )


def find(facts: Facts) -> list[Saving]:
    """Up to three costs that one change would cut, the largest first and at most one of each
    kind."""
    split = costs.split(facts)
    spent = _Spent(facts, split, items.results(split, _LARGE_TOKENS))
    finders = (_unused, _large_read, _long_output, _cold_cache) if split.usd else ()
    found = [one for finder in finders for one in finder(spent)]
    found = [one for one in (*found, *_slow_check(facts)) if one["share"] >= LEAST_SHARE]
    return sorted(found, key=lambda one: -one["share"])[:MOST]


def _costliest(rows: pl.DataFrame, key: str, amount: str, enough: pl.Expr) -> pl.DataFrame:
    """Group the rows by project and `key`, and return those of the group with the highest `amount`
    among the groups for which `enough` holds."""
    rows = rows.drop_nulls(key).filter(enough.over("project", key))
    rows = rows.with_columns(total=pl.sum(amount).over("project", key).round(9))
    ranked = rows.sort("total", key, "project", descending=True)
    return ranked.filter(col(key) == pl.first(key), col("project").eq_missing(pl.first("project")))


def _tokens(count: object) -> str:
    return f"{round(float(str(count)), -2):,.0f} tokens"


def _unused(spent: _Spent) -> Iterator[Saving]:
    loaded = items.loaded(spent.facts, spent.split)
    # What the latest sessions no longer load has been dealt with.
    latest = col("ts").rank("dense", descending=True).over("project") <= _REPEATS
    offered = loaded.with_columns(latest=latest).filter(col("kind").is_in(list(_UNUSED)))
    groups = offered.group_by("kind", "name").agg(
        pl.sum("usd").round(9), _SESSIONS, pl.any("latest")
    )
    groups = groups.filter("latest", col("sessions") >= _REPEATS).sort(-col("usd"), "name")
    used = _used(spent.facts) if groups.height else set()
    costs = {(kind, name): usd for kind, name, usd in groups.select("kind", "name", "usd").rows()}
    idle = [one for one in costs if one not in used][:_NAMED]
    # Beside a large one, a small one is not worth the trouble.
    idle = [one for one in idle if costs[one] >= costs[idle[0]] / 5]
    if not idle:
        return
    rows = offered.join(pl.DataFrame(idle, ["kind", "name"], orient="row"), on=["kind", "name"])
    each = rows.group_by("thread").agg(pl.sum("tokens"))["tokens"].median()
    listed = ", ".join(f"the {_UNUSED[kind][0]} `{one_line(name, 60)}`" for kind, name in idle)
    ways = " or ".join(dict.fromkeys(_UNUSED[kind][1] for kind, _ in idle))
    yield spent.saving(
        "unused",
        [name for _, name in idle],
        f"Loaded in {plural(rows['session'].n_unique(), 'session')} and never called: {listed}. "
        f"A typical request carried {_tokens(each)} of that.",
        f"Turn off what this project does not need, with {ways}.",
        rows,
    )


def _used(facts: Facts) -> set[tuple[str, str]]:
    """The MCP servers, plugins and skills that were ever called, as (kind, name), in all
    history."""
    whole = facts.history()
    names = pl.concat(
        [
            whole.calls.select(name="tool"),
            whole.calls.filter(col("kind").is_in(["skill", "agent"])).select(name="target"),
            whole.turns.select(name="skill"),
            whole.marks.filter(col("kind") == "command").select(
                name=col("text").str.extract(r"^(\S+)")
            ),
        ]
    )
    used = set()
    for name in names.drop_nulls().unique().collect()["name"]:
        if name.startswith("mcp__"):
            server = name.split("__")[1]
            used |= {("mcp", server), ("plugin", server.removeprefix("plugin_").partition("_")[0])}
        else:
            used |= {("skill", name), ("plugin", name.partition(":")[0])}
    return used


def _large_read(spent: _Spent) -> Iterator[Saving]:
    whole = spent.large.filter(~col("ranged"))
    rows = _costliest(whole, "path", "usd", col("session").n_unique() >= _REPEATS)
    if rows.height:
        path = one_line(rows["path"][0], 200)
        yield spent.saving(
            "large_read",
            [path],
            f"`{path}` was read whole {plural(rows.height, 'time')} in "
            f"{plural(rows['session'].n_unique(), 'session')}, typically "
            f"{_tokens(rows['tokens'].median())}, which later requests then carried.",
            "Split the file, or say in AGENTS.md to search it and read only the lines needed.",
            rows,
        )


def _long_output(spent: _Spent) -> Iterator[Saving]:
    """A saving for the command or MCP tool whose long output cost most. Commands that only read or
    search files are left out."""
    large = spent.large
    works = [
        kind == "shell" and not all(map(commands.is_search, commands.parse(script)))
        for kind, script in large.select("kind", "target").iter_rows()
    ]
    source = pl.when(pl.Series(works, dtype=pl.Boolean)).then("command")
    served = source.when(col("tool").str.starts_with("mcp__")).then("tool")
    large = large.with_columns(source=served).filter(~col("source").is_in(["sed", items.OTHERS]))
    rows = _costliest(large, "source", "usd", pl.len() >= _REPEATS)
    if rows.height:
        name = one_line(rows["source"][0], 200)
        less = "a summary or quiet flag, one path, or `| tail`"
        less = less if rows["kind"][0] == "shell" else "a filter or a limit"
        yield spent.saving(
            "long_output",
            [name],
            f"`{name}` gave a long output {plural(rows.height, 'time')}, typically "
            f"{_tokens(rows['tokens'].median())}, which later requests then carried.",
            f"Say in AGENTS.md how to ask it for less: {less}.",
            rows,
        )


def _cold_cache(spent: _Spent) -> Iterator[Saving]:
    """A saving for the times that the person came back to a long session after its cache had
    expired. Pauses that a tool made are left out."""
    rows = spent.split.steps.filter(
        col("cache_rewrites") > 0,
        col("room") == 0,
        col("context") - col("startup_tokens") >= _LONG_SESSION_TOKENS,
    ).with_columns(usd="cache_rewrites")
    if rows.height:
        sessions = rows.group_by("session").agg(pl.sum("usd").round(9)).sort(-col("usd"), "session")
        yield spent.saving(
            "cold_cache",
            sessions["session"].head(_NAMED).to_list(),
            f"A long session went on after its cache had expired, {plural(rows.height, 'time')}. "
            f"Its context, typically {_tokens(rows['context'].median())}, was paid for anew.",
            "Compact a long session before you leave it, or start a new one when you come back.",
            rows,
        )


def _slow_check(facts: Facts) -> Iterator[Saving]:
    slow = items.runs(facts, _SLOW_SECONDS)
    checks = [any(map(commands.is_check, commands.parse(script))) for script in slow["target"]]
    slow = slow.filter(pl.Series(checks, dtype=pl.Boolean), col("command") != items.OTHERS)
    rows = _costliest(slow, "command", "seconds", pl.len() >= _REPEATS)
    minutes = float(rows["seconds"].sum()) / 60
    if minutes < _LEAST_MINUTES:
        return
    name = one_line(rows["command"][0], 200)
    active = activity.pauses(facts).select(pl.sum("active_minutes")).collect().item()
    yield Saving(
        kind="slow_check",
        subjects=[name],
        text=f"`{name}` kept the agent waiting {plural(rows.height, 'time')}, "
        f"typically for {rows.select(pl.median('seconds')).item():,.0f} s.",
        lever="Name a narrower check in AGENTS.md for use while working, and keep this one for "
        "the end.",
        usd=None,
        minutes=round(minutes, 1),
        share=round(minutes / max(active, minutes), 4),
        occurrences=rows.height,
        sessions=rows["session"].n_unique(),
    )
