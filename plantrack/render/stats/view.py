"""The stats document in words: labels, formatted figures and changes, for any layout."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from plantrack.core.base import times
from plantrack.core.base.text import one_line, plural
from plantrack.hosts import HOSTS
from plantrack.render import figures
from plantrack.render.effect import TONES
from plantrack.render.figures import MISSING, count, decimal, dollars, duration, percent
from plantrack.stats.shapes import Chances, Stats
from plantrack.transcripts.projects import name_of
from plantrack.transcripts.selection import Window

Record = Mapping[str, Any]  # any record of the document, for a `Figure` to look its key up in
Format = Callable[[Any], str]
LOWER, HIGHER, NEITHER = -1, 1, 0
_NO_DATA = "no data"
_LEAST_BASE = 5  # sessions in the window before, and things counted in it, for a percentage
_MOST_TIMES = 10  # beyond such growth, a percentage says only that the base was small


@dataclass(frozen=True)
class Figure:
    label: str
    key: str
    format: Format = count
    better: int = NEITHER


@dataclass(frozen=True)
class Line:
    """One figure beside the window before."""

    key: str
    label: str
    now: str
    before: str
    change: str
    tone: str  # good, bad, or empty
    days: list[float | None]


@dataclass(frozen=True)
class Table:
    title: str
    heads: list[str]
    rows: list[list[str]]


class Bar(NamedTuple):
    label: str
    value: float
    shown: str


@dataclass(frozen=True)
class Verdict:
    id: str
    text: str
    verdict: str
    tone: str
    counts: str


USAGE = (
    Figure("Sessions", "sessions"),
    Figure("Active time", "active_minutes", duration),
    Figure("Prompts", "prompts"),
    Figure("Tokens", "tokens"),
    Figure("Cache hit rate", "cache_hit_rate", percent, HIGHER),
    Figure("Estimated cost", "cost_usd", dollars),
    Figure("Context peak", "context_peak"),
    Figure("Compactions", "compactions"),
    Figure("Tool calls", "tool_calls"),
    Figure("Tool error rate", "tool_error_rate", percent, LOWER),
)
FRICTION = (
    Figure("Corrections per 100 prompts", "corrections_per_100_prompts", decimal, LOWER),
    Figure("Rejections per 100 prompts", "rejections_per_100_prompts", decimal, LOWER),
    Figure("Interruptions per 100 prompts", "interruptions_per_100_prompts", decimal, LOWER),
    Figure("Time in retry loops", "retry_minutes", duration, LOWER),
    Figure("Tokens in retry loops", "retry_tokens", count, LOWER),
)
JOURNAL = (
    Figure("Captures", "captures"),
    Figure("Captures by an agent", "captures_by_agent"),
    Figure("Blocks injected", "blocks_injected"),
    Figure("Blocks after a compaction", "blocks_after_compaction"),
    Figure("Bugs opened", "bugs_opened"),
    Figure("Bugs verified", "bugs_verified"),
    Figure("Median time to verify", "minutes_to_verify", duration, LOWER),
    Figure("Bug fixes rejected", "fixes_rejected"),
    Figure("Repeated attempts refused", "attempts_refused"),
    Figure("Commits blocked", "commits_blocked"),
    Figure("Calls stopped by a guard", "calls_stopped"),
    Figure("Threads resumed", "threads_resumed"),
    Figure("Learnings delivered", "learnings_delivered"),
    Figure("Retro fixes accepted", "fixes_accepted"),
)


def _branch(name: str | None) -> str:
    """A branch's name in at most 12 characters. It keeps the end, where branches differ."""
    name = one_line(name or MISSING)
    return name if len(name) <= 12 else "…" + name[-11:]


COST = Figure("cost", "cost_usd", dollars)
_TOKENS = Figure("tokens", "tokens")
_ACTIVE = Figure("active", "active_minutes", duration)
_PROMPTS = Figure("prompts", "prompts")
_GROUP = (Figure("sessions", "sessions"), _ACTIVE, _PROMPTS, _TOKENS, COST)
_HOOKED = (
    Figure("length", "minutes", duration),
    _TOKENS,
    Figure("peak", "context_peak"),
    Figure("agents", "subagents"),
    Figure("commits", "commits"),
    Figure("tasks", "tasks_closed"),
    Figure("health", "health"),
)
COLUMNS = {
    "day": (*_GROUP[:3], Figure("corrections", "corrections"), _TOKENS, COST),
    "project": _GROUP,
    "host": _GROUP,
    "branch": (*_GROUP[:3], Figure("corrections", "corrections"), COST),
    "skill": (_GROUP[0], _ACTIVE, Figure("turns", "turns"), _TOKENS, COST),
    "subagent": (Figure("runs", "subagents"), Figure("turns", "turns"), _TOKENS, COST),
    "model": (
        Figure("turns", "turns"),
        _TOKENS,
        Figure("cached", "cache_hit_rate", percent),
        COST,
    ),
    "tool": (
        Figure("calls", "tool_calls"),
        Figure("errors", "tool_errors"),
        Figure("rejected", "rejections"),
        Figure("error rate", "tool_error_rate", percent),
    ),
    "session": (Figure("branch", "branch", _branch), Figure("corr.", "corrections"), COST),
}


def value(record: Record, key: str) -> Any:
    found = record[key] if key in record else record.get("friction", {}).get(key)
    return sum(found.values()) if isinstance(found, dict) else found


def shown(record: Record, figure: Figure) -> str:
    number = value(record, figure.key)
    if figure.key == "cost_usd" and record["unpriced_tokens"]:
        return "unpriced" if number is None else f"{dollars(number)}+"
    return figure.format(number)


def title(stats: Stats) -> str:
    if "story" in stats:
        return one_line(stats["story"]["title"] or stats["story"]["session"])
    projects = [record["project"] for record in stats["by_project"]]
    only = stats["repository"] or (projects[0] if len(projects) == 1 else None)
    return one_line(name_of(only)) if only else "All projects"


def period(stats: Stats) -> str:
    start, end = (_time(stats["window"][edge]) for edge in ("from", "to"))
    if end is None and stats["by_day"]:
        return " to ".join(dict.fromkeys(stats["by_day"][at]["day"] for at in (0, -1)))
    return figures.period(Window(start, end))


def sections(stats: Stats) -> dict[str, list[Line]]:
    """Usage, friction and the journal, each where there is something to show."""
    found = {}
    if stats["has_data"]:
        compared = stats["previous"]["has_data"]
        found["Usage"] = [_line(stats, "usage", figure, compared) for figure in USAGE]
        found["Friction"] = [_line(stats, "friction", figure, compared) for figure in FRICTION]
    now, before = stats["journal"], stats["previous"]["journal"]
    used = [figure for figure in JOURNAL if now.get(figure.key) or before.get(figure.key)]
    if used:
        compared = any(before.values())
        found["Journal"] = [_line(stats, "journal", figure, compared) for figure in used]
    return found


def is_compared(sections: dict[str, list[Line]]) -> bool:
    return any(line.before != _NO_DATA for lines in sections.values() for line in lines)


def _line(stats: Record, part: str, figure: Figure, compared: bool) -> Line:
    now, before = stats[part], stats["previous"][part]
    days = [] if part == "journal" else [value(day, figure.key) for day in stats["by_day"]]
    if not compared:
        return Line(figure.key, figure.label, shown(now, figure), _NO_DATA, "", "", days)
    enough = part == "journal" or stats["previous"]["usage"]["sessions"] >= _LEAST_BASE
    change = _change(figure, value(now, figure.key), value(before, figure.key), enough)
    direction = {"+": 1, "−": -1}.get(change[:1], 0) * figure.better
    tone = {1: "good", -1: "bad", 0: ""}[direction]
    return Line(
        figure.key, figure.label, shown(now, figure), shown(before, figure), change, tone, days
    )


def _change(figure: Figure, now: float | None, before: float | None, enough: bool) -> str:
    """How a figure changed since the window before: "+12%", "−0.4 pt" or "same".

    Rates change by points. An amount changes by a percentage, unless its base was small or the
    window before had not `enough` sessions.
    """
    if now is None or before is None:
        return ""
    moved = abs(now - before)
    if figure.format is percent:
        size = f"{100 * moved:.1f} pt"
    elif figure.format is decimal or not enough or _is_small_base(figure, before, moved):
        size = figure.format(moved)
    else:
        size = f"{moved / before:,.0%}"
    if not moved or size in ("0%", "0.0", "0.0 pt", "<$0.01"):
        return "same"
    return ("+" if now > before else "−") + size


def _is_small_base(figure: Figure, before: float, moved: float) -> bool:
    if figure.format is count and before < _LEAST_BASE:
        return True
    return moved >= _MOST_TIMES * before


def informative(stats: Stats, breakdowns: Sequence[str]) -> list[str]:
    """The breakdowns that are worth showing. One by project, host or branch needs two rows, since
    one would only repeat the totals."""
    least_rows = {"project": 2, "host": 2, "branch": 2}
    return [by for by in breakdowns if len(_rows(stats, by)) >= least_rows.get(by, 1)]


def _rows(stats: Record, by: str) -> Sequence[Record]:
    records: Sequence[Record] = stats[f"by_{by}"]
    return records


def table(stats: Stats, by: str, limit: int | None = None) -> Table:
    records = _rows(stats, by)
    names = labels(records, by)
    rows = [
        [name, *(shown(record, figure) for figure in COLUMNS[by])]
        for name, record in zip(names, records[:limit], strict=False)
    ]
    return Table(
        f"By {by}{_of(limit, records)}", [by, *(figure.label for figure in COLUMNS[by])], rows
    )


def labels(records: Sequence[Record], by: str) -> list[str]:
    if by == "project":
        return _project_names([record["project"] or "(unknown)" for record in records])
    if by == "session":
        ids = short_ids([record["session"] for record in records])
        return [_session_name(record, ids[record["session"]]) for record in records]
    names = [one_line(record[by] or "(not recorded)") for record in records]
    if by == "branch" and len({record["project"] for record in records}) > 1:
        projects = (one_line(name_of(record["project"] or "")) for record in records)
        return [f"{name} ({project})" for name, project in zip(names, projects, strict=True)]
    undated = [re.sub(r"-\d{8}$", "", name) for name in names]
    return undated if by == "model" and len(set(undated)) == len(names) else names


def _session_name(record: Record, short_id: str) -> str:
    day, title = (
        _short_time(record["from"])[:5],
        record["title"] or name_of(record["project"] or ""),
    )
    return one_line(f"{day} {short_id} {title}")


def short_ids(sessions: Sequence[str]) -> dict[str, str]:
    """Map each session id to a short start of it, which is longer where two start alike."""
    short = {id: id[:8] for id in sessions}
    for length in (13, 19, None):
        uses = Counter(short.values())
        short = {id: start if uses[start] == 1 else id[:length] for id, start in short.items()}
    return short


def _project_names(projects: list[str]) -> list[str]:
    """A folder's name, with as many folders above it as tell it from the others."""
    names = [name_of(project) for project in projects]
    for depth in range(2, 6):
        uses = Counter(names)
        names = [
            name if uses[name] == 1 else "/".join(re.split(r"[/\\]", project)[-depth:])
            for name, project in zip(names, projects, strict=True)
        ]
    return [one_line(name) for name in names]


def hooked_sessions(stats: Stats, limit: int | None = None) -> Table:
    """A table of the latest sessions that the hooks recorded."""
    records: Sequence[Record] = stats["sessions"]
    rows = [
        [
            one_line(f"{_short_time(record['started'])} {record['type']}"),
            *(shown(record, figure) for figure in _HOOKED),
        ]
        for record in records[:limit]
    ]
    heads = ["session", *(figure.label for figure in _HOOKED)]
    return Table(f"Latest sessions{_of(limit, records)}", heads, rows)


def fixes(stats: Stats) -> list[Verdict]:
    def rate(side: Chances) -> str:
        return f"{side['occurrences']:,} in {side['opportunities']:,}"

    return [
        Verdict(
            one_line(fix["id"]),
            one_line(fix["text"]),
            fix["verdict"],
            {"green": "good", "red": "bad"}.get(TONES.get(fix["verdict"], ""), ""),
            f"friction {rate(fix['before'])} chances before, {rate(fix['after'])} after"
            if fix["measurable"]
            else "not recorded in transcripts",
        )
        for fix in stats["fixes"]
    ]


def _of(limit: int | None, records: Sequence[Record]) -> str:
    return f" ({limit} of {len(records):,})" if limit and len(records) > limit else ""


def _short_time(text: str | None) -> str:
    seconds = times.seconds(text)
    return figures.moment(datetime.fromtimestamp(seconds, UTC))[5:] if seconds > 0 else MISSING


def captures(stats: Stats) -> str:
    """The journal's new entries in words: `3 bugs (1 by an agent), 2 decisions`."""
    return ", ".join(
        plural(by["human"] + by["agent"], kind)
        + (f" ({by['agent']:,} by an agent)" if by["agent"] else "")
        for kind, by in stats["journal"]["captures_by_kind"].items()
    )


def notes(stats: Stats) -> list[str]:
    """Caveats to print under the figures, such as missing history, unpriced models and skipped
    lines."""
    said = []
    if not stats["has_data"]:
        said.append("No data: no session is known in this window.")
    previous, first = stats["previous"], _time(stats["history_from"])
    began = (
        _time(previous["window"]["from"]) if previous["has_data"] and previous["window"] else None
    )
    if began and first and (first - began).days >= 2:
        day = figures.moment(first)[:10]
        said.append(f"The window before may be incomplete: nothing is known before {day}.")
    if unpriced := [model["model"] for model in stats["by_model"] if model["unpriced_tokens"]]:
        said.append(
            f"Unpriced, and so left out of the cost: {count(stats['usage']['unpriced_tokens'])} "
            f"tokens of {', '.join(unpriced)}. Add [prices] to settings.toml."
        )
    if (scripted := stats["scripted"])["sessions"]:
        said.append(
            f"Scripted, in usage but not in the rates of friction: "
            f"{plural(scripted['sessions'], 'session')}, {shown(scripted, COST)}."
        )
    for host in (one for one in stats["by_host"] if one["tokens"] is None):
        said.append(
            f"{HOSTS[host['host']].title} records no tokens, times or results of tools, so those "
            f"figures and their rates leave out its {plural(host['sessions'], 'session')}."
        )
    if unsplit := stats["spend"]["parts"]["not_split"]:
        said.append(
            f"Not split: {dollars(unsplit)} of sessions that an earlier PlanTrack stored, and "
            "whose transcripts are gone."
        )
    if skipped := stats["scanned"]["skipped"]:
        reasons = "; ".join(f"{lines:,} {reason}" for reason, lines in skipped.items())
        said.append(f"Transcript lines skipped: {reasons}.")
    return [one_line(sentence) for sentence in said]


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
