"""Stats to share: Markdown for a pull request, and one HTML page."""

from plantrack.render import figures, html
from plantrack.render.escape import md
from plantrack.render.stats import spend, view
from plantrack.render.stats.view import Bar, Figure, Line, Table
from plantrack.stats.shapes import Stats

_TOP = 10
_TILES = (
    "sessions",
    "active_minutes",
    "prompts",
    "cost_usd",
    "corrections_per_100_prompts",
    "retry_minutes",
)
_CHARTS = (
    (Figure("Estimated cost", "cost_usd", figures.dollars), "accent"),
    (Figure("Active time", "active_minutes", figures.duration), "accent"),
    (Figure("Corrections", "corrections"), "warn"),
)


def _tables(stats: Stats) -> list[Table]:
    hooked = [view.hooked_sessions(stats, _TOP)] if stats["sessions"] else []
    breakdowns = ("project", "host", "branch", "model", "tool", "skill", "subagent", "session")
    return [view.table(stats, by, _TOP) for by in view.informative(stats, breakdowns)] + hooked


def markdown(stats: Stats, titles: bool) -> str:
    """The stats as Markdown. Sessions' titles quote prompts, so they are left out unless
    `titles`."""
    if not titles:
        stats = stats.copy()
        stats["by_session"] = [session.copy() for session in stats["by_session"]]
        for session in stats["by_session"]:
            session["title"] = None
    parts = [f"## Agent stats: {md(view.title(stats))}, {view.period(stats)}"]
    sections = view.sections(stats)
    compared = view.is_compared(sections)
    for name, lines in sections.items():
        heads = [name, "now", *(["before", "change"] if compared else []), "by day"]
        parts.append(_grid(heads, [_cells(line, compared) for line in lines]))
    for table in _story(stats) + spend.parts(stats):
        parts.append(_grid([table.title, *table.heads[1:]], _escaped(table)))
    if captured := view.captures(stats):
        parts.append(f"Captured: {captured}.")
    if stats["fixes"]:
        rows = [[md(f"{fix.id} {fix.text}"), fix.verdict, fix.counts] for fix in view.fixes(stats)]
        parts.append(_grid(["Accepted fix", "verdict", ""], rows))
    for table in spend.details(stats, _TOP) + _tables(stats):
        grid = _grid(table.heads, _escaped(table))
        parts.append(f"<details><summary>{table.title}</summary>\n\n{grid}\n\n</details>")
    parts += [f"> {md(note)}" for note in view.notes(stats)]
    parts.append(f"Costs are estimates at the list prices of {stats['prices_checked']}.")
    return "\n\n".join(parts) + "\n"


def _story(stats: Stats) -> list[Table]:
    return [spend.story(stats["story"])] if "story" in stats else []


def _escaped(table: Table) -> list[list[str]]:
    return [list(map(md, row)) for row in table.rows]


def _cells(line: Line, compared: bool) -> list[str]:
    before = [line.before, line.change] if compared else []
    # Between two dollar signs a forge would typeset mathematics.
    return [
        line.label,
        *(cell.replace("$", r"\$") for cell in [line.now, *before]),
        figures.sparkline(line.days, 16),
    ]


def _grid(heads: list[str], rows: list[list[str]]) -> str:
    rule = [":--", *["--:"] * (len(heads) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [heads, rule, *rows])


def page(stats: Stats) -> str:
    sections = view.sections(stats)
    lines = {line.key: line for found in sections.values() for line in found}
    return html.page(
        "stats.html.j2",
        stats=stats,
        title=view.title(stats),
        period=view.period(stats),
        tiles=[lines[key] for key in _TILES if key in lines],
        charts=[_chart(stats, *chart) for chart in _CHARTS] if stats["has_data"] else [],
        sections=sections,
        compared=view.is_compared(sections),
        story=_story(stats),
        cost=spend.cost(stats),
        time=spend.time(stats),
        details=spend.details(stats, _TOP),
        curves=spend.curves(stats),
        captured=view.captures(stats),
        setbacks=_setbacks(stats),
        fixes=view.fixes(stats),
        tables=_tables(stats),
        days=view.table(stats, "day"),
        notes=view.notes(stats),
    )


def _setbacks(stats: Stats) -> list[tuple[str, int, str]]:
    keys = ("corrections", "tool_errors", "rejections", "interruptions", "denials")
    counts = {key.replace("_", " ").capitalize(): view.value(stats["usage"], key) for key in keys}
    return [(name, number or 0, figures.count(number)) for name, number in counts.items()]


def _chart(stats: Stats, figure: Figure, tone: str) -> tuple[str, list[Bar], str]:
    if figure.key == "cost_usd" and stats["usage"]["cost_usd"] is None:
        figure = Figure("Tokens", "tokens")
    bars = [
        Bar(day["day"], view.value(day, figure.key) or 0, view.shown(day, figure))
        for day in stats["by_day"]
    ]
    return figure.label, bars, tone
