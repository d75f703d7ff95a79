"""Usage and friction, in total and broken down, as the records that `--json` prints."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, timedelta
from functools import cache
from math import fsum
from operator import attrgetter
from typing import TypeVar, cast

from plantrack.stats.shapes import (
    Activity,
    Day,
    Friction,
    Group,
    Model,
    Session,
    Spend,
    Spending,
    Time,
    Tokens,
    Tool,
    ToolResults,
    Usage,
)
from plantrack.stats.tallies import PARTS, OfModel, OfTool, Tally, time_of
from plantrack.transcripts import Window
from plantrack.transcripts.selection import iso, local_zone

K = TypeVar("K")
R = TypeVar("R")
S = TypeVar("S", bound=Spending)

_FILLED_DAYS = 732
_QUARTER = 900_000_000  # microseconds


def _grouped(rows: Iterable[R], key: Callable[[R], K]) -> dict[K, list[R]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def _count(rows: Iterable[object], name: str) -> int:
    return sum(map(attrgetter(name), rows))


def _amount(rows: Iterable[object], name: str) -> float:
    return fsum(map(attrgetter(name), rows))


def _models(rows: Iterable[Tally]) -> list[OfModel]:
    return [one for row in rows for one in row.models]


def _tools(rows: Iterable[Tally]) -> list[OfTool]:
    return [one for row in rows for one in row.tools]


def spend(rows: Sequence[Tally]) -> Spend:
    """The cost in its parts, and the active time by whom it waited for. The lists are empty."""
    paid = [row.parts for row in rows] or [[0.0] * len(PARTS)]
    active, tools, person = (
        _amount(rows, f"{name}_minutes") for name in ("active", "tools", "person")
    )
    minutes = {"model": max(active - tools - person, 0.0), "tools": tools, "person": person}
    return Spend(
        parts=dict(zip(PARTS, map(dollars, map(fsum, zip(*paid, strict=True))), strict=True)),
        startup=[],
        tool_results=ToolResults(by_tool=[], by_file=[], by_command=[]),
        time=Time(parts={name: _tenths(one) for name, one in minutes.items()}, slowest_commands=[]),
        context=[],
    )


def by_key(rows: Iterable[Tally], *keys: str) -> list[Group]:
    groups = _grouped(rows, attrgetter(*keys)).values()
    records = [({key: getattr(group[0], key) for key in keys}, group) for group in groups]
    records.sort(key=lambda record: [name or "" for name in record[0].values()])
    return _costliest_first([cast(Group, {**names, **usage(group)}) for names, group in records])


def by_session(rows: Iterable[Tally], titles: Mapping[str, str]) -> list[Session]:
    groups = sorted(_grouped(rows, attrgetter("session")).items())
    return _costliest_first([_session(id, group, titles.get(id)) for id, group in groups])


def _session(id: str, rows: list[Tally], title: str | None) -> Session:
    rows = sorted(rows, key=lambda row: (row.first, row.project or ""))
    turns: Counter[str] = Counter()
    for row in rows:
        if row.branch is not None:
            turns[row.branch] += _count(row.models, "turns")
    return {
        "session": id,
        "title": title,
        "branch": max(turns, key=lambda branch: (turns[branch], branch), default=None),
        "host": rows[0].host,
        "project": next((row.project for row in rows if row.project is not None), None),
        "scripted": any(row.scripted for row in rows),
        "split": all(row.split for row in rows),
        "from": iso(time_of(rows[0].first)),
        "to": iso(time_of(max(row.last for row in rows))),
        **_activity(rows),
    }


def by_day(rows: Iterable[Tally], window: Window) -> list[Day]:
    """Every day of the window, the idle ones too."""
    zone = local_zone()
    day_of = cache(lambda quarter: time_of(quarter * _QUARTER).astimezone(zone).date())
    found = _grouped(rows, lambda row: day_of(row.first // _QUARTER))
    days = [(day, found.get(day, [])) for day in _days(sorted(found), window)]
    return [
        {"day": day.isoformat(), **usage(group), "friction": friction(group)} for day, group in days
    ]


def _days(busy: list[date], window: Window) -> list[date]:
    edges = [window.start, window.end and window.end - timedelta(microseconds=1)]
    known = sorted([*busy, *(edge.astimezone(local_zone()).date() for edge in edges if edge)])
    span = (known[-1] - known[0]).days + 1 if known else 0
    return busy if span > _FILLED_DAYS else [known[0] + timedelta(n) for n in range(span)]


def by_model(rows: Iterable[Tally]) -> list[Model]:
    records: list[Model] = [
        {"model": model, "turns": _count(group, "turns"), **_spending(group)}
        for model, group in sorted(_grouped(_models(rows), attrgetter("model")).items())
    ]
    return _costliest_first(records)


def by_tool(rows: Iterable[Tally]) -> list[Tool]:
    groups = _grouped(_tools(rows), attrgetter("tool"))
    records = [_tool(tool, group) for tool, group in groups.items()]
    return sorted(records, key=lambda one: (-one["tool_calls"], one["tool"]))


def _tool(name: str, rows: list[OfTool]) -> Tool:
    calls, errors = _count(rows, "tool_calls"), _count(rows, "tool_errors")
    return Tool(
        tool=name,
        tool_calls=calls,
        tool_errors=errors,
        rejections=_count(rows, "rejections"),
        denials=_count(rows, "denials"),
        tool_error_rate=_share(errors, calls),
    )


def usage(rows: Sequence[Tally]) -> Usage:
    return {"sessions": len({row.session for row in rows if row.agent is None}), **_activity(rows)}


def _activity(rows: Sequence[Tally]) -> Activity:
    models, calls = _models(rows), _tool("", _tools(rows))
    peaks = [row.context_peak for row in rows if row.context_peak is not None]
    return {
        "prompts": _count(rows, "prompts"),
        "tool_calls": calls["tool_calls"],
        "tool_errors": calls["tool_errors"],
        "denials": calls["denials"],
        "corrections": _count(rows, "corrections"),
        "rejections": calls["rejections"],
        "interruptions": _count(rows, "interruptions"),
        "compactions": _count(rows, "compactions"),
        "turns": _count(models, "turns"),
        **_spending(models),
        "active_minutes": _tenths(_amount(rows, "active_minutes")),
        "context_peak": max(peaks, default=None),
        "subagents": len({row.agent for row in rows if row.agent}),
        "tool_error_rate": calls["tool_error_rate"],
    }


def _spending(rows: list[OfModel]) -> Spending:
    tokens = Tokens(
        input=_count(rows, "input"),
        output=_count(rows, "output"),
        cache_read=_count(rows, "cache_read"),
        cache_write=_count(rows, "cache_write"),
    )
    read = tokens["input"] + tokens["cache_read"] + tokens["cache_write"]
    unpriced = _count(rows, "unpriced_tokens")
    nothing_priced = 0 < unpriced == read + tokens["output"]
    return Spending(
        tokens=tokens,
        cost_usd=None if nothing_priced else dollars(_amount(rows, "cost_usd")),
        unpriced_tokens=unpriced,
        cache_hit_rate=_share(tokens["cache_read"], read),
    )


def friction(rows: Sequence[Tally]) -> Friction:
    """Rates leave scripted sessions out: nobody was there to be annoyed."""
    typed = [row for row in rows if not row.scripted]
    prompts = _count(typed, "prompts")

    def rate(count: int) -> float | None:
        return round(100 * count / prompts, 1) if prompts else None

    return Friction(
        corrections_per_100_prompts=rate(_count(typed, "corrections")),
        rejections_per_100_prompts=rate(_count(_tools(typed), "rejections")),
        interruptions_per_100_prompts=rate(_count(typed, "interruptions")),
        retry_loops=_count(rows, "loops"),
        retry_minutes=_tenths(_amount(rows, "loop_minutes")),
        retry_tokens=_count(rows, "loop_tokens"),
        retry_cost_usd=dollars(_amount(rows, "loop_cost_usd")),
    )


def _tenths(minutes: float) -> float:
    return round(round(minutes, 6), 1)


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
