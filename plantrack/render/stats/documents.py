"""Stats to share: Markdown for a pull request, and one HTML page."""

from plantrack.render import figures, html
from plantrack.render.escape import md
from plantrack.render.stats import view
from plantrack.render.stats.view import Figure, Line, Record, Table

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


def _tables(stats: Record) -> list[Table]:
    """A breakdown by project or host with one row would only repeat the totals."""
    hooked = [view.hooked_sessions(stats, _TOP)] if stats["sessions"] else []
    breakdowns = [
        view.table(stats, by, _TOP)
        for by in ("project", "host", "model", "tool", "session")
        if len(stats[f"by_{by}"]) > (by in ("project", "host"))
    ]
    return breakdowns + hooked


def markdown(stats: Record) -> str:
    parts = [f"## Agent stats: {md(view.title(stats))}, {view.period(stats)}"]
    for name, lines in view.sections(stats).items():
        heads = [name, "now", "before", "change", "by day"]
        parts.append(_grid(heads, [_cells(line) for line in lines]))
    if captured := view.captures(stats):
        parts.append(f"Captured: {captured}.")
    if stats["fixes"]:
        rows = [[md(f"{fix.id} {fix.text}"), fix.verdict, fix.counts] for fix in view.fixes(stats)]
        parts.append(_grid(["Accepted fix", "verdict", ""], rows))
    for table in _tables(stats):
        rows = [[md(row[0]), *row[1:]] for row in table.rows]
        grid = _grid(table.heads, rows)
        parts.append(f"<details><summary>{table.title}</summary>\n\n{grid}\n\n</details>")
    parts += [f"> {md(note)}" for note in view.notes(stats)]
    parts.append(f"Costs are estimates at the list prices of {stats['prices_checked']}.")
    return "\n\n".join(parts) + "\n"


def _cells(line: Line) -> list[str]:
    return [line.label, line.now, line.before, line.change, figures.sparkline(line.days, 16)]


def _grid(heads: list[str], rows: list[list[str]]) -> str:
    # Between two dollar signs a forge would typeset mathematics.
    rows = [[row[0], *(md(cell) if "$" in cell else cell for cell in row[1:])] for row in rows]
    rule = [":--", *["--:"] * (len(heads) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [heads, rule, *rows])


def page(stats: Record) -> str:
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
        captured=view.captures(stats),
        mishaps=_mishaps(stats),
        fixes=view.fixes(stats),
        tables=_tables(stats),
        days=view.table(stats, "day"),
        notes=view.notes(stats),
    )


def _mishaps(stats: Record) -> list[tuple[str, int, str]]:
    keys = ("corrections", "tool_errors", "rejections", "interruptions", "denials")
    counts = {key.replace("_", " ").capitalize(): stats["usage"][key] for key in keys}
    return [(name, number, figures.count(number)) for name, number in counts.items()]


def _chart(stats: Record, figure: Figure, tone: str) -> Record:
    if figure.key == "cost_usd" and stats["usage"]["cost_usd"] is None:
        figure = Figure("Tokens", "tokens")
    bars = [
        (day["day"], view.value(day, figure.key) or 0, view.shown(day, figure))
        for day in stats["by_day"]
    ]
    return {"title": figure.label, "bars": bars, "tone": tone}
