"""Where the money and the time went, and one session's story, in words for any layout."""

from datetime import datetime

from plantrack.core.base.text import one_line
from plantrack.render import figures
from plantrack.render.figures import count, dollars, duration, percent
from plantrack.render.stats.view import Bar, Table
from plantrack.stats.shapes import Event, Results, Stats, Story

_COST = {
    "startup": "Start-up context",
    "tool_results": "Tool results",
    "conversation": "Conversation",
    "cache_rewrites": "Cache rewrites",
    "output": "Output",
    "subagents": "Subagents",
    "compactions": "Compactions",
    "unexplained": "Unexplained",
    "not_split": "Not split",
}
_TIME = {"model": "The model", "tools": "Tools, and approvals", "person": "Waiting for you"}
_LOADED = {"mcp": "MCP server ", "host": "the host: ", "system": "the host: ", "instructions": ""}
_EVENTS = {
    "start": "(before any prompt)",
    "correction": "correction: ",
    "compaction": "· compacted",
    "cache_rewrite": "· cache rewritten ",
    "loop": "· loop: ",
}


def cost(stats: Stats) -> list[Bar]:
    """The parts of the cost that are above zero, as bars, the largest first."""
    parts = stats["spend"]["parts"]
    bars = [Bar(_COST[name], usd, dollars(usd)) for name, usd in parts.items() if usd > 0]
    return sorted(bars, key=lambda bar: -bar.value)


def time(stats: Stats) -> list[Bar]:
    parts = stats["spend"]["time"]["parts"]
    bars = [Bar(_TIME[name], minutes, duration(minutes)) for name, minutes in parts.items()]
    return bars if any(parts.values()) else []


def shares(title: str, unit: str, bars: list[Bar], most: int | None = None) -> Table:
    """A table of the bars with each one's share of the total. Beyond `most` rows, the rest are
    summed in the last."""
    total = sum(bar.value for bar in bars)
    if most and len(bars) > most:
        rest = sum(bar.value for bar in bars[most - 1 :])
        bars = [*bars[: most - 1], Bar("The rest", rest, dollars(rest))]
    rows = [[bar.label, percent(bar.value / total), bar.shown] for bar in bars]
    return Table(title, ["part", "share", unit], rows)


def parts(stats: Stats, most: int | None = None) -> list[Table]:
    tables = [
        shares("Cost went to", "cost", cost(stats), most),
        shares("Time went to", "time", time(stats)),
    ]
    return [table for table in tables if table.rows]


def details(stats: Stats, most: int) -> list[Table]:
    spend = stats["spend"]
    loaded = [
        [
            one_line(_LOADED.get(one["kind"], f"{one['kind']} ") + one["name"]),
            *(count(one["sessions"]), count(one["tokens"]), dollars(one["usd"])),
        ]
        for one in spend["startup"][:most]
    ]
    slow = [
        [
            one_line(one["name"]),
            count(one["runs"]),
            *(duration(one["median_seconds"] / 60), duration(one["minutes"])),
        ]
        for one in spend["time"]["slowest_commands"][:most]
    ]
    tables = [
        Table("Start-up context", ["loaded", "sessions", "tokens", "cost"], loaded),
        _results("tool", spend["tool_results"]["by_tool"][:most]),
        _results("file", spend["tool_results"]["by_file"][:most]),
        _results("command", spend["tool_results"]["by_command"][:most]),
        Table("Slowest commands", ["command", "runs", "median", "time"], slow),
    ]
    return [table for table in tables if table.rows]


def _results(by: str, results: list[Results]) -> Table:
    rows = [
        [one_line(one["name"]), count(one["calls"]), count(one["tokens"]), dollars(one["usd"])]
        for one in results
    ]
    return Table(f"Tool results by {by}", [by, "calls", "tokens", "cost"], rows)


def curves(stats: Stats) -> list[tuple[str, list[Bar]]]:
    """Each costly session's name, and its context from request to request."""
    sessions = {one["session"]: one for one in stats["by_session"]}
    found = []
    for curve in stats["spend"]["context"]:
        session = sessions[curve["session"]]
        name = one_line(session["title"] or session["session"], 60)
        bars = [Bar(_when(at["ts"]), at["context"], count(at["context"])) for at in curve["points"]]
        found.append((f"{name} · {dollars(session['cost_usd'])}", bars))
    return found


def story(told: Story) -> Table:
    return Table("What happened", ["event", "context", "cost"], list(map(_event, told["events"])))


def _event(event: Event) -> list[str]:
    text = _EVENTS.get(event["kind"], "") + one_line(event["text"], 300)
    context, usd = event["context"], event["cost_usd"]
    # The cost of a loop or a rewrite is a part of its prompt's.
    cost = f"({dollars(usd)})" if event["kind"] in ("loop", "cache_rewrite") else dollars(usd)
    return [
        f"{_when(event['ts'])} {text}",
        "" if context is None else count(context),
        "" if usd is None else cost,
    ]


def _when(ts: str) -> str:
    return figures.moment(datetime.fromisoformat(ts))[5:]
