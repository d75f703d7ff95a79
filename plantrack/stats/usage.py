"""Usage and friction, in total and broken down, from the rows of `activity.table`."""

from datetime import date, timedelta
from typing import Any, TypeVar, cast

import polars as pl
from polars import col

from plantrack.stats.activity import MEASURED, TOKENS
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
from plantrack.stats.spend.costs import dollars
from plantrack.transcripts import Window
from plantrack.transcripts.selection import iso, local_zone

S = TypeVar("S", bound=Spending)
T = TypeVar("T")
Sums = dict[str, Any]  # one row of `_SUMS`

_FILLED_DAYS = 732  # in a longer window, days without activity are left out
_AMOUNTS = (
    *("prompts", "corrections", "interruptions", "compactions", "active_minutes"),
    *("turns", *TOKENS, "cost_usd", "unpriced_tokens"),
    *("tool_calls", "tool_errors", "rejections", "denials"),
    *("retry_loops", "retry_minutes", "retry_tokens", "retry_cost_usd"),
)
_ATTENDED = col("prompts", "corrections", "rejections", "interruptions").filter(~col("scripted"))
_SUMS = (
    pl.sum(*_AMOUNTS),
    _ATTENDED.sum().name.prefix("attended_"),
    col("prompts").filter(MEASURED & ~col("scripted")).sum().alias("rejectable_prompts"),
    col("tool_calls").filter(MEASURED).sum().alias("calls_with_results"),
    ((pl.len() > 0) & ~MEASURED.any()).alias("unmeasured"),
    pl.max("context").alias("context_peak"),
    col("session").filter(col("agent").is_null()).n_unique().alias("sessions"),
    col("agent").drop_nulls().n_unique().alias("subagents"),
)


def _total(rows: pl.DataFrame) -> Sums:
    return rows.select(*_SUMS).row(0, named=True)


def _grouped(rows: pl.DataFrame, *keys: str, **more: pl.Expr) -> list[Sums]:
    return rows.group_by(keys).agg(*_SUMS, **more).sort(keys).to_dicts()


def usage(rows: pl.DataFrame) -> Usage:
    return _usage(_total(rows))


def friction(rows: pl.DataFrame) -> Friction:
    return _friction(_total(rows))


def minutes_by_party(rows: pl.DataFrame) -> dict[str, float]:
    """The active time, split by who was being waited for."""
    sums = rows.select(pl.sum("active_minutes", "tools_minutes", "person_minutes"))
    active, tools, person = sums.row(0)
    parts = {"model": max(active - tools - person, 0.0), "tools": tools, "person": person}
    return {party: _tenths(minutes) for party, minutes in parts.items()}


def by_key(rows: pl.DataFrame, *keys: str) -> list[Group]:
    groups = [{key: sums[key] for key in keys} | _usage(sums) for sums in _grouped(rows, *keys)]
    return _costliest_first(cast(list[Group], groups))


def by_session(rows: pl.DataFrame, titles: dict[str, str]) -> list[Session]:
    on_branches = rows.drop_nulls("branch").group_by("session", "branch").agg(pl.sum("turns"))
    # A later pair overwrites an earlier one, so each session keeps the branch of most turns.
    branches = dict(on_branches.sort("turns", "branch").select("session", "branch").iter_rows())
    groups = _grouped(
        rows.sort("ts", "project"),
        "session",
        host=pl.first("host"),
        project=col("project").drop_nulls().first(),
        scripted=col("scripted").any(),
        split=col("split").all(),
        first=pl.first("ts"),
        last=pl.last("ts"),
    )
    sessions: list[Session] = [
        {
            "session": sums["session"],
            "title": titles.get(sums["session"]),
            "branch": branches.get(sums["session"]),
            "host": sums["host"],
            "project": sums["project"],
            "scripted": sums["scripted"],
            "split": sums["split"],
            "from": iso(sums["first"]),
            "to": iso(sums["last"]),
            **_activity(sums),
        }
        for sums in groups
    ]
    return _costliest_first(sessions)


def by_day(rows: pl.DataFrame, window: Window) -> list[Day]:
    """The usage and friction of every day of the window, idle days included."""
    local_day = col("ts").dt.convert_time_zone(local_zone().key).dt.date()
    busy = {sums["day"]: sums for sums in _grouped(rows.with_columns(day=local_day), "day")}
    idle = _total(rows.clear())
    days = [(day, busy.get(day, idle)) for day in _days(list(busy), window)]
    return [{"day": str(day), **_usage(sums), "friction": _friction(sums)} for day, sums in days]


def _days(busy: list[date], window: Window) -> list[date]:
    edges = [window.start, window.end and window.end - timedelta(microseconds=1)]
    known = sorted([*busy, *(edge.astimezone(local_zone()).date() for edge in edges if edge)])
    span = (known[-1] - known[0]).days + 1 if known else 0
    return busy if span > _FILLED_DAYS else [known[0] + timedelta(n) for n in range(span)]


def by_model(rows: pl.DataFrame) -> list[Model]:
    models: list[Model] = [
        {"model": sums["model"], "turns": sums["turns"], **_spending(sums)}
        for sums in _grouped(rows.drop_nulls("turns"), "model")
    ]
    return _costliest_first(models)


def by_tool(rows: pl.DataFrame) -> list[Tool]:
    tools = [
        Tool(
            tool=sums["tool"],
            tool_calls=sums["tool_calls"],
            tool_errors=_known(sums, sums["tool_errors"]),
            rejections=_known(sums, sums["rejections"]),
            denials=_known(sums, sums["denials"]),
            tool_error_rate=_share(sums["tool_errors"], sums["calls_with_results"]),
        )
        for sums in _grouped(rows.drop_nulls("tool_calls"), "tool")
    ]
    return sorted(tools, key=lambda one: -one["tool_calls"])


def _usage(sums: Sums) -> Usage:
    return {"sessions": sums["sessions"], **_activity(sums)}


def _activity(sums: Sums) -> Activity:
    return {
        "prompts": sums["prompts"],
        "tool_calls": sums["tool_calls"],
        "tool_errors": _known(sums, sums["tool_errors"]),
        "denials": _known(sums, sums["denials"]),
        "corrections": sums["corrections"],
        "rejections": _known(sums, sums["rejections"]),
        "interruptions": sums["interruptions"],
        "compactions": _known(sums, sums["compactions"]),
        "turns": sums["turns"],
        **_spending(sums),
        "active_minutes": _known(sums, _tenths(sums["active_minutes"])),
        "context_peak": sums["context_peak"],
        "subagents": sums["subagents"],
        "tool_error_rate": _share(sums["tool_errors"], sums["calls_with_results"]),
    }


def _spending(sums: Sums) -> Spending:
    read = sums["input"] + sums["cache_read"] + sums["cache_write"]
    total = read + sums["output"]
    nothing_priced = total > 0 and sums["unpriced_tokens"] == total
    return Spending(
        tokens=_known(sums, cast(Tokens, {name: sums[name] for name in TOKENS})),
        cost_usd=None if nothing_priced else _known(sums, dollars(sums["cost_usd"])),
        unpriced_tokens=sums["unpriced_tokens"],
        cache_hit_rate=_share(sums["cache_read"], read),
    )


def _friction(sums: Sums) -> Friction:
    """The friction figures from these sums. Rates leave out scripted sessions, which nobody
    attended."""

    def rate(name: str, prompts: int = sums["attended_prompts"]) -> float | None:
        return round(100 * sums[f"attended_{name}"] / prompts, 1) if prompts else None

    return Friction(
        corrections_per_100_prompts=rate("corrections"),
        rejections_per_100_prompts=rate("rejections", sums["rejectable_prompts"]),
        interruptions_per_100_prompts=rate("interruptions"),
        retry_loops=sums["retry_loops"],
        retry_minutes=_known(sums, _tenths(sums["retry_minutes"])),
        retry_tokens=_known(sums, sums["retry_tokens"]),
        retry_cost_usd=_known(sums, dollars(sums["retry_cost_usd"])),
    )


def _known(sums: Sums, figure: T) -> T | None:
    """None where all the rows come from hosts that do not record the figure."""
    return None if sums["unmeasured"] else figure


def _tenths(minutes: float) -> float:
    return round(round(minutes, 6), 1)


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None


def _costliest_first(records: list[S]) -> list[S]:
    """Sort the records by cost, the highest first. Ties keep their order."""

    def size(one: S) -> tuple[float, int]:
        return one["cost_usd"] or 0, one["unpriced_tokens"]

    return sorted(records, key=size, reverse=True)
