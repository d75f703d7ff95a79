"""Stats for a terminal, within 80 columns."""

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from plantrack.render import figures, terminal
from plantrack.render.stats import view
from plantrack.render.stats.view import Line, Record, Table

WIDTH = 80
_HALF = WIDTH // 2 - 2
_TOP = 3
_LATEST = 3
_TONES = {"good": "green", "bad": "red", "": ""}


def show(stats: Record, by: str | None = None) -> None:
    console = terminal.console(WIDTH)
    console.print(Text.assemble((view.title(stats), "bold"), f" · {view.period(stats)}"))
    if by:
        _table(console, view.table(stats, by))
        if by == "session" and stats["sessions"]:
            _table(console, view.hooked_sessions(stats))
    else:
        _summary(console, stats)
    if notes := view.notes(stats):
        console.print()
    for note in notes:
        console.print(Text(note, "yellow"))


def _summary(console: Console, stats: Record) -> None:
    compared = stats["previous"]["window"] is not None
    for number, (name, lines) in enumerate(view.sections(stats).items()):
        heads = _cells("now", "before", "change", compared) if number == 0 else ""
        heads += "  by day" if heads and lines[0].days else ""
        console.print(
            Text.assemble("\n", (f"{name:<32}" if heads else name, "bold"), (heads, "dim"))
        )
        for line in lines:
            console.print(_figure(line, compared))
        if name == "Journal" and view.captures(stats):
            console.print(Text(f"  Captured: {view.captures(stats)}", "dim"))
    if stats["fixes"]:
        console.print(Text("\nAccepted fixes", "bold"))
    for fix in view.fixes(stats):
        row = Text.assemble(f"  {fix.id:<4} ", (f"{fix.verdict:<18}", _TONES[fix.tone]), fix.text)
        console.print(row, no_wrap=True, overflow="ellipsis")
    if stats["sessions"]:
        _table(console, view.hooked_sessions(stats, _LATEST))
    if stats["has_data"]:
        _leaders(console, stats)


def _cells(now: str, before: str, change: str, compared: bool) -> str:
    return f"{now:>10}" + (f"{before:>10}{change:>10}" if compared else "")


def _figure(line: Line, compared: bool) -> Text:
    text = Text.assemble(f"  {line.label:<30}", (f"{line.now:>10}", "bold"))
    if compared:
        text.append(f"{line.before:>10}", "dim")
        text.append(f"{line.change:>10}", _TONES[line.tone])
    text.append("  " + figures.sparkline(line.days, 16), "blue")
    text.rstrip()
    return text


def _leaders(console: Console, stats: Record) -> None:
    """The first of each breakdown that has several, two breakdowns abreast."""
    blocks = []
    for by in ("project", "host", "model", "tool"):
        if len(stats[f"by_{by}"]) > (by in ("project", "host")):
            table = view.table(stats, by, _TOP)
            picked = (1, -1) if by == "tool" else (table.heads.index("tokens"), -1)
            rows = [[table.title, *table.heads[1:]], *table.rows]
            blocks.append([_short(row[0], *(row[at] for at in picked)) for row in rows])
    for start in range(0, len(blocks), 2):
        pair = blocks[start : start + 2]
        console.print()
        for at in range(max(map(len, pair))):
            cells = [block[at] if at < len(block) else " " * _HALF for block in pair]
            console.print(Text("    ".join(cells).rstrip(), "" if at else "bold"))
    console.print(Text("\nIn full: --by day, project, host, model, tool or session.", "dim"))


def _short(name: str, first: str, second: str) -> str:
    numbers = f" {first:>6} {second.replace('error rate', 'errors'):>8}"
    return _fitted(name, _HALF - len(numbers)) + numbers


def _fitted(name: str, width: int) -> str:
    """The name in exactly `width` cells. A path keeps its end, which tells most."""
    if cell_len(name) <= width:
        return set_cell_size(name, width)
    if name.count("/") > 1:
        return "…" + set_cell_size(name[::-1], width - 1)[::-1]
    return set_cell_size(name, width - 1) + "…"


def _table(console: Console, table: Table) -> None:
    rows = [table.heads, *table.rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    first = min(widths[0], WIDTH - sum(width + 2 for width in widths[1:]))
    console.print()
    for at, row in enumerate(rows):
        numbers = "".join(
            f"  {cell:>{width}}" for cell, width in zip(row[1:], widths[1:], strict=True)
        )
        console.print(Text(_fitted(row[0], first) + numbers, "" if at else "bold"))
