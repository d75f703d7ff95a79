"""Usage and friction, in total and broken down, as the records that `--json` prints."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

import polars as pl

from plantrack.stats.measures import SUMS, TOKENS, Measures
from plantrack.transcripts import Window
from plantrack.transcripts.selection import iso, local_zone

Record = dict[str, Any]

_RATED = ("corrections", "rejections", "interruptions")
_COUNTS = ("prompts", "tool_calls", "tool_errors", "denials", *_RATED, "compactions", "turns")
_FILLED_DAYS = 732

_MAIN = pl.col("agent").is_null()
_TYPED = ~pl.col("scripted").fill_null(False)
_TOTALS = (
    *(pl.sum(name) for name in SUMS),
    pl.col("session").filter(_MAIN).n_unique().alias("sessions"),
    pl.col("agent").filter(pl.col("agent") != "").n_unique().alias("subagents"),
    pl.max("context_peak"),
    *((pl.col(name) * _TYPED).sum().alias(f"typed_{name}") for name in ("prompts", *_RATED)),
)


def totals(rows: pl.DataFrame) -> tuple[Record, Record]:
    """The usage and the friction of these rows."""
    sums = rows.select(_TOTALS).row(0, named=True)
    return _usage(sums), _friction(sums)


def by_key(rows: pl.DataFrame, key: str) -> list[Record]:
    groups = rows.filter(pl.col("host").is_not_null()).group_by(key).agg(_TOTALS)
    records = [{key: sums[key], **_usage(sums)} for sums in groups.iter_rows(named=True)]
    return _costliest_first(records, key)


def by_session(rows: pl.DataFrame) -> list[Record]:
    about = (pl.col("host", "project").drop_nulls().first(), pl.col("scripted").any())
    groups = (
        rows.sort("first", "project", nulls_last=True)
        .group_by("session")
        .agg(*_TOTALS, *about, pl.min("first"), pl.max("last"))
    )
    records = [
        {
            **{key: sums[key] for key in ("session", "host", "project", "scripted")},
            "from": iso(sums["first"]),
            "to": iso(sums["last"]),
            **{key: value for key, value in _usage(sums).items() if key != "sessions"},
        }
        for sums in groups.iter_rows(named=True)
    ]
    return _costliest_first(records, "session")


def by_day(rows: pl.DataFrame, window: Window) -> list[Record]:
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


def by_model(measures: Measures) -> list[Record]:
    records = [
        {"model": sums["model"], "turns": sums["turns"], **_spending(sums)}
        for sums in measures.models.iter_rows(named=True)
    ]
    return _costliest_first(records, "model")


def by_tool(measures: Measures) -> list[Record]:
    tools = measures.tools.sort("tool_calls", "tool", descending=[True, False])
    return [
        {**sums, "tool_error_rate": _share(sums["tool_errors"], sums["tool_calls"])}
        for sums in tools.iter_rows(named=True)
    ]


def _usage(sums: Mapping[str, Any]) -> Record:
    return {
        "sessions": sums["sessions"],
        **{name: sums[name] for name in _COUNTS},
        **_spending(sums),
        "active_minutes": round(sums["active_minutes"], 1),
        "context_peak": sums["context_peak"],
        "subagents": sums["subagents"],
        "tool_error_rate": _share(sums["tool_errors"], sums["tool_calls"]),
    }


def _spending(sums: Mapping[str, Any]) -> Record:
    tokens = {name: sums[name] for name in TOKENS}
    total = sum(tokens.values())
    nothing_priced = total > 0 and sums["unpriced_tokens"] == total
    return {
        "tokens": tokens,
        "cost_usd": None if nothing_priced else _dollars(sums["cost_usd"]),
        "unpriced_tokens": sums["unpriced_tokens"],
        "cache_hit_rate": _share(tokens["cache_read"], total - tokens["output"]),
    }


def _friction(sums: Mapping[str, Any]) -> Record:
    """Rates leave scripted sessions out: nobody was there to be annoyed."""
    prompts = sums["typed_prompts"]
    rates = {
        f"{name}_per_100_prompts": round(100 * sums[f"typed_{name}"] / prompts, 1)
        if prompts
        else None
        for name in _RATED
    }
    return {
        **rates,
        "retry_loops": sums["loops"],
        "retry_minutes": round(sums["loop_minutes"], 1),
        "retry_tokens": sums["loop_tokens"],
        "retry_cost_usd": _dollars(sums["loop_cost_usd"]),
    }


def _dollars(amount: float) -> float:
    # A sum's last bits depend on the order of its terms, and must not decide how it rounds.
    return round(round(amount, 9), 6)


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None


def _costliest_first(records: list[Record], key: str) -> list[Record]:
    return sorted(
        records,
        key=lambda one: (-(one["cost_usd"] or 0), -sum(one["tokens"].values()), one[key] or ""),
    )
