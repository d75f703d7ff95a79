"""Commands that show the plan, import it from Markdown and export it."""

from __future__ import annotations

import os
import sys
import time

from ...base import files
from ...base.errors import Refusal
from ...base.redact import NOTICE
from ...base.text import plural, printable
from ...checkout.caller import Caller
from ...checkout.repo import Repo
from ...model.state import State
from ...topics.commands import Reply, command


def _no_plan(caller: Caller) -> str:
    return f"No plan yet. Try `{caller.cli} plan import FILE.md` or `{caller.cli} phase add TITLE`."


@command("plan", mode="read")
def plan(state: State, caller: Caller) -> Reply:
    """Show the plan: phases, criteria, tasks and their evidence."""
    from . import timeline

    phases = timeline.rows(state)
    return Reply(timeline.tree(phases) or _no_plan(caller), data={"phases": phases})


@command("plan import FILE... [-y|--yes] [--dry-run]", mode="repo")
def import_plan(
    repo: Repo, caller: Caller, file: str, yes: bool = False, dry_run: bool = False
) -> Reply:
    """Read a Markdown plan, show what it would add, and ask. A second import adds nothing."""
    from ... import runner
    from ...journal import replay
    from . import merging, reading

    outline = reading.read(os.path.join(repo.cwd, os.path.expanduser(file)), file)
    changes = merging.Changes(replay.load(repo), caller, outline)
    data = {"outline": outline, "changes": len(changes.events), "imported": False}
    if not changes.events:
        return Reply(f"Nothing new: the plan already holds all of {file}.", data=data)
    if dry_run:
        return Reply(f"{changes.preview()}\nNothing was written.", data=data)
    asked = not yes and not caller.in_prompt and sys.stdin.isatty() and sys.stderr.isatty()
    if not yes and not (asked and _confirmed(changes.preview())):
        said = "Nothing was written." if asked else f"{changes.preview()}\nNothing was written."
        reply = Reply(f"{said} To import it, add --yes.", data=data)
        reply.status = 1
        return reply
    written = runner.append(repo, caller, lambda now: merging.Changes(now, caller, outline).events)
    said = f"Imported {file}: {plural(len(written), 'change')}. See `{caller.cli} plan`."
    said += f"\n{NOTICE}" if outline["redacted"] else ""
    return Reply(said if asked else f"{changes.preview()}\n{said}", data={**data, "imported": True})


def _confirmed(preview: str) -> bool:
    print(f"{printable(preview)}\nImport this? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes", "o", "oui")


@command("plan export [FILE...] [--force]", mode="repo")
def export_plan(
    repo: Repo, caller: Caller, file: str = "progress.md", force: bool = False
) -> Reply:
    """Write the plan to progress.md, or another file (- prints it). It imports back the same."""
    from ...journal import replay
    from . import timeline, writing

    phases = timeline.rows(replay.load(repo))
    if not phases:
        raise Refusal(_no_plan(caller))
    text = writing.markdown(phases)
    if file == "-":
        return Reply(text.rstrip("\n"), data={"markdown": text})
    path = os.path.realpath(os.path.join(repo.cwd, os.path.expanduser(file)))
    if files.size(path) and writing.MARK not in files.read_text(path) and not force:
        raise Refusal(
            f"{file} exists, and is not an export of PlanTrack's.",
            "Name another file, or add --force to replace it.",
        )
    files.replace(path, text.encode("utf-8", "replace"))
    return Reply(f"Wrote {file}.", data={"file": path})


@command("timeline [--watch]", mode="repo")
def show_timeline(repo: Repo, caller: Caller, watch: bool = False) -> Reply:
    """Show what is done, in progress and planned; with --watch, live in a side pane."""
    from ...journal import replay
    from . import timeline

    if watch and (caller.in_prompt or not sys.stdout.isatty()):
        raise Refusal("--watch needs a terminal of its own.", command="timeline")
    if watch:
        _watch(repo, caller)
        return Reply("")
    phases = timeline.rows(replay.load(repo))
    colour = _has_colour() and not caller.in_prompt
    reply = Reply(timeline.draw(phases, colour) if phases else _no_plan(caller))
    reply.data, reply.is_styled = {"phases": phases}, True
    return reply


def _has_colour() -> bool:
    return (
        sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )


def _watch(repo: Repo, caller: Caller) -> None:
    """Redraw whenever the journal or the pane changes, until Ctrl-C."""
    from shutil import get_terminal_size

    from ...journal.replay import Journal
    from . import timeline

    journal, shown = Journal(repo), ""
    try:
        while True:
            journal.catch_up()
            phases, size = timeline.rows(journal.state), get_terminal_size()
            lines = timeline.draw(phases, _has_colour(), size.columns).split("\n")
            # A plan taller than the pane is scrolled to the work that remains.
            todo = next((at for at, one in enumerate(lines) if "[>] k" in one or "[ ] k" in one), 0)
            top = max(0, min(todo - size.lines // 3, len(lines) - size.lines + 1))
            text = "\n".join(lines[top : top + size.lines - 1]) if phases else _no_plan(caller)
            if text != shown:
                print(f"\x1b[H\x1b[2J{text}", flush=True)
                shown = text
            time.sleep(0.5)
    except KeyboardInterrupt:
        return


@command("statusline", mode="repo")
def statusline(repo: Repo, caller: Caller) -> Reply:
    """Print one line for Claude Code's status bar (`init --statusline` sets it up)."""
    from ...recall import hook_cache

    text = hook_cache.load(repo)["statusline"]
    return Reply(text, data={"statusline": text})
