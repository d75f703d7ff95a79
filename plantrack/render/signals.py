"""`extract` and `evidence` in a terminal."""

from datetime import datetime

from rich.console import Console
from rich.text import Text

from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line, plural
from plantrack.render import figures, terminal
from plantrack.transcripts.selection import Window

_ROWS = 12
_STYLES = {"you": "bold", "error": "red", "rejected": "yellow", "denied": "yellow"}


class Page:
    """Headings and wrapped, indented paragraphs of other people's text."""

    def __init__(self) -> None:
        self.console: Console = terminal.console()

    def heading(self, title: str, remark: str = "") -> None:
        self.console.print()
        self.console.print(Text.assemble((title, "bold"), (f"  {remark}" if remark else "", "dim")))

    def line(self, text: str, style: str = "", indent: int = 2) -> None:
        self.labelled("", text, style, indent)

    def labelled(self, label: str, text: str, style: str = "", indent: int = 2) -> None:
        """Print a wrapped paragraph after a label, with its later lines indented to match."""
        margin = indent + len(label)
        lines = terminal.text(text, style).wrap(self.console, max(self.console.width - margin, 20))
        for number, line in enumerate(lines):
            line.rstrip()
            lead = (
                terminal.text(" " * indent + label, "cyan") if number == 0 else Text(" " * margin)
            )
            self.console.print(lead + line, soft_wrap=True)

    def unwrapped(self, text: str, style: str = "", indent: int = 2) -> None:
        """Print a line without wrapping it, for a path or a diff that must stay whole."""
        self.console.print(terminal.text(" " * indent + text, style), soft_wrap=True)


def period(report: Json) -> str:
    edges = (report["window"][edge] for edge in ("from", "to"))
    return figures.period(Window(*(edge and datetime.fromisoformat(edge) for edge in edges)))


def scanned(report: Json) -> str:
    read = report["scanned"]
    scripted = f" ({read['scripted_sessions']} scripted)" if read["scripted_sessions"] else ""
    skipped = f", {plural(read['skipped_lines'], 'line')} skipped" if read["skipped_lines"] else ""
    return (
        f"{plural(read['sessions'], 'session')}{scripted}, {plural(read['prompts'], 'prompt')}, "
        f"{plural(read['tool_calls'], 'tool call')}{skipped}"
    )


def place(source: Json) -> str:
    return f"{one_line(source['file'])}:{source['line']}"


def when(source: Json) -> str:
    return figures.moment(datetime.fromisoformat(source["ts"]))


def extract(report: Json) -> None:
    page = Page()
    page.line(f"Signals, {period(report)}: {scanned(report)}", "bold", indent=0)
    sections = {
        "Corrections": [
            (row["id"], row["message"], f"after {row['doing_before']}")
            for row in reversed(report["corrections"])
        ],
        "Tool errors": [
            (row["id"], f"{row['occurrences']}× {row['tool']}: {row['signature']}", "")
            for row in report["tool_errors"]
        ],
        "Rejections": [
            (
                row["id"],
                f"{row['count']}× {row['tool']}: {row['action']}",
                "; ".join(row["reasons"]),
            )
            for row in report["rejections"]
        ],
        "Interruptions": [
            (row["id"], row["doing_before"], "") for row in reversed(report["interruptions"])
        ],
    }
    for title, rows in sections.items():
        page.heading(title, str(len(rows)))
        for id, text, detail in rows[:_ROWS]:
            page.labelled(f"{id}  ", one_line(text, 160))
            if detail:
                page.line(one_line(detail, 120), "dim", indent=4 + len(id))
        if len(rows) > _ROWS:
            page.line(f"and {len(rows) - _ROWS} more, which --json lists", "dim")
    page.console.print()
    page.line("`plantrack evidence ID` shows the moment.", indent=0)


def evidence(report: Json) -> None:
    page = Page()
    total, shown = report["occurrences"], len(report["moments"])
    latest = f", of which the last {shown}" if shown < total else ""
    page.line(f"{report['id']}: {plural(total, 'moment')}{latest}", "bold", indent=0)
    for moment in report["moments"]:
        source = moment["source"]
        page.heading(when(source), f"{source['host']} session {one_line(source['session'], 40)}")
        page.unwrapped(place(source), "dim", indent=0)
        if not moment["file_exists"]:
            page.line("This file is gone. What follows is what PlanTrack kept of it.", "yellow", 0)
        for step in moment["steps"]:
            here = step["line"] == source["line"]
            label = f"{'>' if here else ' '}{step['line']:>5} {step['kind']:<9} "
            page.labelled(
                label,
                one_line(step["text"], 600 if here else 200),
                _STYLES.get(step["kind"], ""),
                0,
            )
