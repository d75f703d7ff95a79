"""Stats for a terminal, within 80 columns.

Plain strings and a few escapes do here: loading rich's console would be a twentieth of a run.
`view` has already made every text printable.
"""

import os
import sys
import textwrap

from rich.cells import cell_len, set_cell_size

from plantrack.render import figures
from plantrack.render.stats import view
from plantrack.render.stats.view import Line, Record, Table

WIDTH = 80
_HALF = WIDTH // 2 - 2
_TOP = 3
_LATEST = 3
_STYLES = {"bold": 1, "dim": 2, "bad": 31, "good": 32, "note": 33, "chart": 34}


def show(stats: Record, by: str | None = None) -> None:
    period = f" · {view.period(stats)}"
    lines = [_paint(_fitted(view.title(stats), WIDTH - len(period)).rstrip(), "bold") + period]
    if by is None:
        lines += _summary(stats)
    else:
        lines += _table(view.table(stats, by))
        lines += (
            _table(view.hooked_sessions(stats)) if by == "session" and stats["sessions"] else []
        )
    if notes := view.notes(stats):
        lines += [
            "",
            *(_paint(line, "note") for note in notes for line in textwrap.wrap(note, WIDTH)),
        ]
    print("\n".join(lines))


def _paint(text: str, style: str) -> str:
    plain = (
        os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not sys.stdout.isatty()
    )
    return text if plain or not (text and style) else f"\x1b[{_STYLES[style]}m{text}\x1b[0m"


def _summary(stats: Record) -> list[str]:
    compared = stats["previous"]["window"] is not None
    lines: list[str] = []
    for name, figures_of in view.sections(stats).items():
        heads = f"{'now':>10}" + f"{'before':>10}{'change':>10}" * compared
        heads += "  by day" if figures_of[0].days else ""
        title = (
            _paint(name, "bold") if lines else _paint(f"{name:<32}", "bold") + _paint(heads, "dim")
        )
        lines += ["", title, *(_figure(line, compared) for line in figures_of)]
    if captured := view.captures(stats):
        wrapped = textwrap.wrap(f"Captured: {captured}", WIDTH - 2)
        lines += [_paint(f"  {line}", "dim") for line in wrapped]
    if stats["fixes"]:
        lines += ["", _paint("Accepted fixes", "bold")]
    for fix in view.fixes(stats):
        text = _fitted(fix.text, WIDTH - 26).rstrip()
        lines.append(f"  {_fitted(fix.id, 5)} {_paint(f'{fix.verdict:<18}', fix.tone)}{text}")
    if stats["sessions"]:
        lines += _table(view.hooked_sessions(stats, _LATEST))
    return lines + _leaders(stats) if stats["has_data"] else lines


def _figure(line: Line, compared: bool) -> str:
    text = f"  {line.label:<30}" + _paint(f"{line.now:>10}", "bold")
    if compared:
        change = line.change if len(line.change) < 10 else line.change[0] + "…"
        text += _paint(f"{line.before:>10}", "dim") + _paint(f"{change:>10}", line.tone)
    return f"{text}  {_paint(figures.sparkline(line.days, 16), 'chart')}".rstrip()


def _leaders(stats: Record) -> list[str]:
    """The first of each breakdown that has several, two breakdowns abreast."""
    blocks, lines = [], []
    for by in ("project", "host", "model", "tool"):
        if len(stats[f"by_{by}"]) > (by in ("project", "host")):
            table = view.table(stats, by, _TOP)
            picked = (1, -1) if by == "tool" else (table.heads.index("tokens"), -1)
            rows = [[table.title, *table.heads[1:]], *table.rows]
            blocks.append([_short(row[0], *(row[at] for at in picked)) for row in rows])
    for start in range(0, len(blocks), 2):
        pair = blocks[start : start + 2]
        lines.append("")
        for at in range(max(map(len, pair))):
            cells = [block[at] if at < len(block) else " " * _HALF for block in pair]
            lines.append(_paint("    ".join(cells).rstrip(), "" if at else "bold"))
    return [*lines, "", _paint("In full: --by day, project, host, model, tool or session.", "dim")]


def _short(name: str, first: str, second: str) -> str:
    numbers = f" {first:>6} {second.replace('error rate', 'errors'):>8}"
    return _fitted(name, _HALF - len(numbers)) + numbers


def _fitted(name: str, width: int) -> str:
    """The name in exactly `width` cells."""
    if cell_len(name) <= width:
        return set_cell_size(name, width)
    return set_cell_size(name, width - 1) + "…"


def _table(table: Table) -> list[str]:
    rows = [[table.title, *table.heads[1:]], *table.rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    first = min(widths[0], WIDTH - sum(width + 2 for width in widths[1:]))
    lines = [""]
    for at, (name, *cells) in enumerate(rows):
        numbers = (f"  {cell:>{width}}" for cell, width in zip(cells, widths[1:], strict=True))
        lines.append(_paint(_fitted(name, first) + "".join(numbers), "" if at else "bold"))
    return lines
