"""Read the chosen transcripts, and tell the person how that goes."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TaskID, TimeRemainingColumn

from plantrack.core.base.text import one_line, plural
from plantrack.transcripts import Facts, Selection
from plantrack.transcripts.loading import Reach, Watcher, load
from plantrack.transcripts.selection import local_zone

_QUIET_SECONDS = 0.5


def read(selection: Selection, reach: Reach = "window", explain: bool = True) -> Facts:
    """Load the selected facts, with progress and warnings on stderr. With `explain`, also say why
    if there are none."""
    with _watching() as watcher:
        facts = load(selection, reach, watcher)
    for warning in facts.report.warnings():
        print(f"plantrack: {warning}", file=sys.stderr)
    if explain and facts.is_empty():
        print(nothing_found(facts), file=sys.stderr)
    return facts


def tell(text: str) -> None:
    print(f"plantrack: {one_line(text)}", file=sys.stderr)


def nothing_found(facts: Facts) -> str:
    """The message for a selection with no session: where PlanTrack looked, and which flags to
    try."""
    report, selection = facts.report, facts.selection
    scope = f" for {one_line(facts.repository)}" if facts.repository else ""
    scope += f" from {selection.host}" if selection.host else ""
    tries = []
    if known := [day for day in facts.extent() if day]:
        first, last = (f"{day.astimezone(local_zone()):%Y-%m-%d}" for day in known)
        lines = [f"No session{scope} in this window. Those known run from {first} to {last}."]
        tries.append((f"--until {last}", "the latest sessions"))
    else:
        scope += " in this window" if report.found and facts.window.start else ""
        lines = [f"No transcript found{scope}. Looked in:"]
        lines += [f"  {one_line(place)}{_remark(place)}" for place in report.places]
    if report.found and facts.window.start:
        tries.append(("--days 90", "a longer window"))
    if report.found and facts.repository:
        tries.append(("--all-projects", f"every project ({plural(report.found, 'file')} in all)"))
    if not selection.transcripts:
        tries.append(("--transcripts PATH", "a file or folder somewhere else"))
    tries.append(("--demo", "a bundled example"))
    return "\n".join([*lines, "Try:", *(f"  {flag:<20}{what}" for flag, what in tries)])


def _remark(place: str) -> str:
    return " (no such folder)" if os.path.isabs(place) and not os.path.exists(place) else ""


@contextmanager
def _watching() -> Iterator[Watcher]:
    """Yield a watcher that shows a progress bar once a scan has lasted half a second, on a
    terminal."""
    shown = sys.stderr.isatty() and not os.environ.get("NO_COLOR")
    began = time.monotonic()
    told = False
    bars: list[tuple[Progress, TaskID]] = []

    def waiting() -> None:
        nonlocal told
        if not told and time.monotonic() - began > _QUIET_SECONDS:
            told = True
            print("plantrack: waiting for another run to finish its scan.", file=sys.stderr)

    def progress(done: int, total: int) -> None:
        if not shown or time.monotonic() - began < _QUIET_SECONDS:
            return
        if not bars:
            bar = Progress(
                "Reading transcripts",
                BarColumn(),
                DownloadColumn(),
                TimeRemainingColumn(),
                console=Console(stderr=True),
                transient=True,
            )
            bars.append((stack.enter_context(bar), bar.add_task("", total=total)))
        bar, task = bars[0]
        bar.update(task, completed=done)

    with ExitStack() as stack:
        yield Watcher(progress, waiting)
