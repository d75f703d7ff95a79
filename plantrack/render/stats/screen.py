"""Stats for a terminal, within 80 columns. `view` has already made every text printable."""

import textwrap

from rich.cells import cell_len, set_cell_size

from plantrack.core.base.text import one_line, plural
from plantrack.render import figures
from plantrack.render.stats import spend, view
from plantrack.render.stats.view import Line, Table
from plantrack.render.terminal import painted
from plantrack.stats.shapes import Stats

WIDTH = 80
_HALF = WIDTH // 2 - 2
_TOP = 3
_PARTS = 6
_DETAILS = 8
_LATEST = 3
_TONES = {"good": "green", "bad": "red", "": ""}
_MORE = "More: --by spend, session, branch, skill, subagent, day, project, model or tool."


def show(stats: Stats, by: str | None = None) -> None:
    period = f" · {view.period(stats)}"
    lines = [painted(_fitted(view.title(stats), WIDTH - len(period)).rstrip(), "bold") + period]
    if by == "spend":
        lines += _side_by_side(spend.parts(stats))
        lines += [line for table in spend.details(stats, _DETAILS) for line in _table(table)]
    elif by:
        lines += _table(view.table(stats, by))
        if by == "session" and stats["sessions"]:
            lines += _table(view.hooked_sessions(stats))
    elif "story" in stats and stats["has_data"]:
        lines += _story(stats)
    else:
        lines += _summary(stats)
    if notes := view.notes(stats):
        wrapped = (line for note in notes for line in textwrap.wrap(note, WIDTH))
        lines += ["", *(painted(line, "yellow") for line in wrapped)]
    print("\n".join(lines))


def _summary(stats: Stats) -> list[str]:
    sections = view.sections(stats)
    compared = view.is_compared(sections)
    lines: list[str] = []
    for name, figures_of in sections.items():
        heads = f"{'now':>10}" + (f"{'before':>10}{'change':>10}" if compared else "")
        heads += "  by day" if figures_of[0].days else ""
        title = (
            painted(name, "bold")
            if lines
            else painted(f"{name:<32}", "bold") + painted(heads, "dim")
        )
        lines += ["", title, *(_figure(line, compared) for line in figures_of)]
    if captured := view.captures(stats):
        wrapped = textwrap.wrap(f"Captured: {captured}", WIDTH - 2)
        lines += [painted(f"  {line}", "dim") for line in wrapped]
    if stats["fixes"]:
        lines += ["", painted("Accepted fixes", "bold")]
    for fix in view.fixes(stats):
        text = _fitted(fix.text, WIDTH - 26).rstrip()
        verdict = painted(f"{fix.verdict:<18}", _TONES[fix.tone])
        lines.append(f"  {_fitted(fix.id, 5)} {verdict}{text}")
    if stats["sessions"]:
        lines += _table(view.hooked_sessions(stats, _LATEST))
    if stats["has_data"]:
        lines += [*_side_by_side(spend.parts(stats, _PARTS)), *_side_by_side(_leaders(stats))]
        lines += ["", painted(_MORE, "dim")]
    return lines


def _story(stats: Stats) -> list[str]:
    story, [session] = stats["story"], stats["by_session"]
    about = [session["session"], session["host"], session["branch"] or ""]
    totals = [
        view.shown(session, view.COST),
        f"{figures.duration(session['active_minutes'])} active",
        plural(session["prompts"], "prompt"),
        plural(session["corrections"], "correction"),
        plural(session["tool_calls"], "tool call"),
    ]
    lines = [one_line(" · ".join(filter(None, about))), ", ".join(totals)]
    for _, bars in spend.curves(stats):
        curve = figures.sparkline([bar.value for bar in bars], 60)
        peak = max(bars, key=lambda bar: bar.value).shown
        lines.append(f"Context {painted(curve, 'blue')} peak {peak}")
    lines += [*_table(spend.story(story)), *_side_by_side(spend.parts(stats))]
    lines += [line for table in spend.details(stats, _TOP)[2:] for line in _table(table)]
    return [*lines, "", f"Resume: {one_line(story['resume'])}"] if story["resume"] else lines


def _figure(line: Line, compared: bool) -> str:
    text = f"  {line.label:<30}" + painted(f"{line.now:>10}", "bold")
    if compared:
        change = line.change if len(line.change) < 10 else line.change[0] + "…"
        text += painted(f"{line.before:>10}", "dim") + painted(f"{change:>10}", _TONES[line.tone])
    return f"{text}  {painted(figures.sparkline(line.days, 16), 'blue')}".rstrip()


def _leaders(stats: Stats) -> list[Table]:
    """Short tables of the top rows of up to two breakdowns, for the first screen."""
    tables = []
    for by in view.informative(stats, ("project", "host", "model", "tool"))[:2]:
        table = view.table(stats, by, _TOP)
        shown = 1 if by == "tool" else table.heads.index("tokens")
        heads, *rows = ([row[0], row[shown], row[-1]] for row in [table.heads, *table.rows])
        tables.append(
            Table(table.title, [head.replace("error rate", "errors") for head in heads], rows)
        )
    return tables


def _side_by_side(tables: list[Table]) -> list[str]:
    """Lay one or two narrow tables out side by side, as lines."""
    blocks = [
        [_short(*row) for row in [[table.title, *table.heads[1:]], *table.rows]] for table in tables
    ]
    lines = [""] if blocks else []
    for at in range(max(map(len, blocks), default=0)):
        cells = [block[at] if at < len(block) else " " * _HALF for block in blocks]
        lines.append(painted("    ".join(cells).rstrip(), "" if at else "bold"))
    return lines


def _short(name: str, first: str, second: str) -> str:
    numbers = f" {first:>6} {second:>8}"
    return _fitted(name, _HALF - len(numbers)) + numbers


def _fitted(name: str, width: int, keep_end: bool = False) -> str:
    """Pad or cut the name to exactly `width` terminal cells. With `keep_end`, its start is cut."""
    if cell_len(name) <= width:
        return set_cell_size(name, width)
    if keep_end:
        return "…" + set_cell_size(name[::-1], width - 1)[::-1]
    return set_cell_size(name, width - 1) + "…"


def _table(table: Table) -> list[str]:
    rows = [[table.title, *table.heads[1:]], *table.rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    first = min(widths[0], WIDTH - sum(width + 2 for width in widths[1:]))
    lines = [""]
    for at, (name, *cells) in enumerate(rows):
        numbers = (f"  {cell:>{width}}" for cell, width in zip(cells, widths[1:], strict=True))
        line = _fitted(name, first, keep_end=table.heads[0] in ("file", "loaded")) + "".join(
            numbers
        )
        lines.append(painted(line.rstrip(), "" if at else "bold"))
    return lines
