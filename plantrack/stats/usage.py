"""Usage and friction, in total and broken down, as the records that `--json` prints."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any, TypeVar, cast

import polars as pl

from plantrack.stats.measures import SUMS, TOKENS, Measures
from plantrack.stats.shapes import (
    Activity,
    Day,
    Friction,
    Group,
    Model,
    Session,
    Spending,
    Tokens,
    Tool,
    Usage,
)
from plantrack.transcripts import Window
from plantrack.transcripts.selection import iso, local_zone

Sums = Mapping[str, Any]  # a row of `_TOTALS`
S = TypeVar("S", bound=Spending)

_RATED = ("corrections", "rejections", "interruptions")
_FILLED_DAYS = 732

_MAIN = pl.col("agent").is_null()
_FACT = pl.col("agent").ne_missing("")  # and not a retry loop
_TYPED = ~pl.col("scripted").fill_null(False)
_TOTALS = (
    *(pl.sum(name) for name in SUMS),
    pl.col("session").filter(_MAIN).n_unique().alias("sessions"),
    pl.col("agent").filter(pl.col("agent") != "").n_unique().alias("subagents"),
    pl.max("context_peak"),
    *((pl.col(name) * _TYPED).sum().alias(f"typed_{name}") for name in ("prompts", *_RATED)),
)


def totals(rows: pl.DataFrame) -> tuple[Usage, Friction]:
    """The usage and the friction of these rows."""
    sums = rows.select(_TOTALS).row(0, named=True)
    return _usage(sums), _friction(sums)


def minutes(rows: pl.DataFrame) -> dict[str, float]:
    """The active time, by whom it waited for."""
    active, tools, person = (
        float(rows[f"{name}_minutes"].sum()) for name in ("active", "tools", "person")
    )
    parts = {"model": max(active - tools - person, 0.0), "tools": tools, "person": person}
    return {name: round(round(amount, 6), 1) for name, amount in parts.items()}


def by_key(rows: pl.DataFrame, *keys: str) -> list[Group]:
    groups = rows.filter(pl.col("host").is_not_null(), _FACT).group_by(keys).agg(_TOTALS)
    records = [
        cast(Group, {**{key: sums[key] for key in keys}, **_usage(sums)})
        for sums in groups.sort(keys).iter_rows(named=True)
    ]
    return _costliest_first(records)


def by_session(rows: pl.DataFrame, titles: Mapping[str, str]) -> list[Session]:
    about = (
        pl.col("host", "project").drop_nulls().first(),
        pl.col("branch").sort_by("on_branch", "branch").drop_nulls().last(),
        pl.col("scripted").any(),
        pl.col("split").all(),
    )
    groups = (
        rows.with_columns(on_branch=pl.sum("turns").over("session", "branch"))
        .sort("quarter", "first", "project", "branch", nulls_last=True)
        .group_by("session")
        .agg(*_TOTALS, *about, pl.min("first"), pl.max("last"))
    )
    records: list[Session] = [
        {
            "session": sums["session"],
            "title": titles.get(sums["session"]),
            "branch": sums["branch"],
            "host": sums["host"],
            "project": sums["project"],
            "scripted": sums["scripted"],
            "split": sums["split"],
            "from": iso(sums["first"]),
            "to": iso(sums["last"]),
            **_activity(sums),
        }
        for sums in groups.sort("session").iter_rows(named=True)
    ]
    return _costliest_first(records)


def by_day(rows: pl.DataFrame, window: Window) -> list[Day]:
    """Every day of the window, the idle ones too."""
    found = {sums["day"]: sums for sums in rows.group_by("day").agg(_TOTALS).iter_rows(named=True)}
    idle = rows.clear().select(_TOTALS).row(0, named=True)
    days = [(day, found.get(day, idle)) for day in _days(sorted(found), window)]
    return [
        {"day": day.isoformat(), **_usage(sums), "friction": _friction(sums)} for day, sums in days
    ]


def _days(busy: list[date], window: Window) -> list[date]:
    edges = [window.start, window.end and window.end - timedelta(microseconds=1)]
    known = sorted([*busy, *(edge.astimezone(local_zone()).date() for edge in edges if edge)])
    span = (known[-1] - known[0]).days + 1 if known else 0
    return busy if span > _FILLED_DAYS else [known[0] + timedelta(n) for n in range(span)]


def by_model(measures: Measures) -> list[Model]:
    records: list[Model] = [
        {"model": sums["model"], "turns": sums["turns"], **_spending(sums)}
        for sums in measures.models.sort("model").iter_rows(named=True)
    ]
    return _costliest_first(records)


def by_tool(measures: Measures) -> list[Tool]:
    tools = measures.tools.sort("tool_calls", "tool", descending=[True, False])
    return [
        Tool(
            tool=sums["tool"],
            tool_calls=sums["tool_calls"],
            tool_errors=sums["tool_errors"],
            rejections=sums["rejections"],
            denials=sums["denials"],
            tool_error_rate=_share(sums["tool_errors"], sums["tool_calls"]),
        )
        for sums in tools.iter_rows(named=True)
    ]


def _usage(sums: Sums) -> Usage:
    return {"sessions": sums["sessions"], **_activity(sums)}


def _activity(sums: Sums) -> Activity:
    return {
        "prompts": sums["prompts"],
        "tool_calls": sums["tool_calls"],
        "tool_errors": sums["tool_errors"],
        "denials": sums["denials"],
        "corrections": sums["corrections"],
        "rejections": sums["rejections"],
        "interruptions": sums["interruptions"],
        "compactions": sums["compactions"],
        "turns": sums["turns"],
        **_spending(sums),
        "active_minutes": round(round(sums["active_minutes"], 6), 1),
        "context_peak": sums["context_peak"],
        "subagents": sums["subagents"],
        "tool_error_rate": _share(sums["tool_errors"], sums["tool_calls"]),
    }


def _spending(sums: Sums) -> Spending:
    total = sum(sums[name] for name in TOKENS)
    nothing_priced = total > 0 and sums["unpriced_tokens"] == total
    return Spending(
        tokens=Tokens(
            input=sums["input"],
            output=sums["output"],
            cache_read=sums["cache_read"],
            cache_write=sums["cache_write"],
        ),
        cost_usd=None if nothing_priced else dollars(sums["cost_usd"]),
        unpriced_tokens=sums["unpriced_tokens"],
        cache_hit_rate=_share(sums["cache_read"], total - sums["output"]),
    )


def _friction(sums: Sums) -> Friction:
    """Rates leave scripted sessions out: nobody was there to be annoyed."""

    def rate(name: str) -> float | None:
        prompts: int = sums["typed_prompts"]
        return round(100 * sums[f"typed_{name}"] / prompts, 1) if prompts else None

    return Friction(
        corrections_per_100_prompts=rate("corrections"),
        rejections_per_100_prompts=rate("rejections"),
        interruptions_per_100_prompts=rate("interruptions"),
        retry_loops=sums["loops"],
        retry_minutes=round(sums["loop_minutes"], 1),
        retry_tokens=sums["loop_tokens"],
        retry_cost_usd=dollars(sums["loop_cost_usd"]),
    )


def dollars(amount: float) -> float:
    # A sum's last bits depend on the order of its terms, and must not decide how it rounds.
    return round(round(amount, 9), 6)


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None


def _costliest_first(records: list[S]) -> list[S]:
    """Ties keep their order."""

    def size(one: S) -> tuple[float, int]:
        return one["cost_usd"] or 0, one["unpriced_tokens"]

    return sorted(records, key=size, reverse=True)
