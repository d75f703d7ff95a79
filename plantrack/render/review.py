"""What the review screen shows of a finding. A string goes in as plain text, never as markup."""

from collections.abc import Callable, Iterator

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text as Text

from plantrack.core.base.files import Json
from plantrack.core.base.text import one_line
from plantrack.render import quotes, retro
from plantrack.render.signals import when
from plantrack.render.terminal import text
from plantrack.transcripts.projects import name_of

_MARKS = {"accepted": ("✓", "green"), "rejected": ("✗", "red")}
_DIFF = {"+": "green", "-": "red", "@": "dim"}
_STEPS = {"you": "bold", "error": "red", "rejected": "yellow", "denied": "yellow", "call": "dim"}


def row(shown: Json, with_project: bool) -> Text:
    """A finding in the list: a line of labels, and the start of its text."""
    kind = shown["type"] if shown["worded"] else "pattern"
    labels = [shown["id"], kind, name_of(shown["project"]) if with_project else ""]
    mark = _MARKS.get(shown["status"], ("new", "magenta") if shown["new"] else ("", ""))
    head = text(" ".join(filter(None, labels)) + " ", "bold")
    return Text.assemble(head, text(*mark), text("\n" + one_line(shown["text"], 52)))


def _conversation(quote: Json, steps: list[Json]) -> Iterator[RenderableType]:
    yield text(f"\n{when(quote['source'])}  {quote['id']}", "cyan")
    table = Table.grid(padding=(0, 1))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for step in steps:
        is_it = step["line"] == quote["source"]["line"]
        label = text(step["kind"][:8], "reverse" if is_it else "dim")
        said = one_line(step["text"], 600 if is_it else 140)
        table.add_row(label, text(said, _STEPS.get(step["kind"], "")))
    yield table if steps else text(quotes.said(quote))


def finding(shown: Json, diff: str, around: Callable[[Json], list[Json]]) -> Group:
    parts: list[RenderableType] = [text(shown["text"], "bold")]
    if shown["worded"]:
        parts += [text(f"{retro.kind(shown)}; scope: {shown['scope']}"), text(shown["theme"])]
    else:
        parts.append(text("A pattern: press e to word its fix."))
    if shown["occurrences"]:
        parts.append(text(retro.weight(shown), "dim"))
    notes = list(shown["notes"])
    if shown["skips"]:
        notes.append(f"{shown['skips']} says this already, and was skipped.")
    if "backtest" in shown and shown["backtest"]["summary"] not in notes:
        notes.append(shown["backtest"]["summary"])
    parts += [text(note, "yellow") for note in notes]
    for latest in shown["quotes"][-1:]:
        parts += _conversation(latest, around(latest["source"]))
    if diff:
        parts.append(text("\nChange", "bold underline"))
    parts += [text(line, _DIFF.get(line[:1], "")) for line in diff.splitlines()]
    earlier = shown["quotes"][:-1]
    if earlier:
        parts.append(text("\nEarlier moments", "bold underline"))
    for quote in reversed(earlier):
        parts += _conversation(quote, around(quote["source"]))
    return Group(*parts)
