"""Commands on the journal as a whole: the block, the log, search, sharing and settings."""

from __future__ import annotations

import json
import os

from ..base import files, times
from ..base.errors import Refusal
from ..base.text import one_line, plural
from ..checkout import config
from ..checkout.caller import Caller
from ..checkout.repo import Repo
from ..model import events
from ..model.state import Event, State
from ..topics.commands import Reply, command, humans_only, line, listing, record

# The fields that `search` reads, besides an entry's id and text.
_SEARCHED = ("note", "reason", "answer", "expect", "rejected", "goal", "rejections", "touches")


@command("status [--handoff LEVEL]", mode="repo", prompt=True, aliases=("state", "etat", "état"))
def status(repo: Repo, caller: Caller, handoff: str = "") -> Reply:
    """Print the state block, as the agent gets it."""
    from ..recall import block, hook_cache

    wrong = config.problem("handoff", handoff) if handoff else ""
    if wrong:
        raise Refusal(wrong, status=2)
    view = hook_cache.load(repo)
    text = block.compose(repo, view, handoff or block.handoff_level(view["settings"]))
    data = {"block": text, "characters": len(text), "limit": block.LIMIT}
    return Reply(text or f"Nothing to recall yet. Try: {caller.cli} focus TITLE", data=data)


@command("search TEXT...", mode="read")
def search(state: State, caller: Caller, text: str) -> Reply:
    """Find the entries that hold all of these words, settled ones too."""
    wanted = _folded(text).split()
    lines, records = [], []
    for table in state.tables.values():
        for entry in table:
            details = [getattr(entry, key, "") for key in _SEARCHED]
            more = [one if isinstance(one, str) else ", ".join(one) for one in details if one]
            said = _folded(" ".join([entry.id, entry.text, *more]))
            if all(word in said for word in wanted):
                found = line(state, entry, entry.noun, "" if entry.is_open else "settled")
                lines.append(" | ".join([found, *map(one_line, dict.fromkeys(more))]))
                records.append(record(state, entry, kind=entry.noun, open=entry.is_live))
    return listing("results", lines, records, f"Nothing in the journal says {one_line(text)}.")


def _folded(text: str) -> str:
    """The text in lower case and without accents, so that `rafraichit` finds `rafraîchit`."""
    if text.isascii():
        return text.lower()
    import unicodedata

    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@command("log [ID] [-n|--last COUNT] [--jsonl]", mode="repo")
def log(
    repo: Repo, caller: Caller, entry_id: str = "", last: str = "", jsonl: bool = False
) -> Reply:
    """Print the journal's events, or one entry's; with --jsonl, as one stream of JSON lines."""
    from ..journal import replay

    if last and not (last.isascii() and last.isdigit() and int(last)):
        raise Refusal(f"--last takes a number above zero, unlike {last}.", status=2)
    state, found = replay.load(repo), replay.read_events(repo)
    if entry_id:
        uid = state.find(entry_id, retracted=True).uid
        found = [event for event in found if uid in event.values()]
    found = found[-int(last or 0) :]
    if jsonl:
        # Escaped, so that no character of a pulled journal can act on the terminal.
        return Reply("\n".join(json.dumps(event) for event in found), data={"events": found})
    return listing("events", [_event_line(state, event) for event in found], found, "No event yet.")


def _event_line(state: State, event: Event) -> str:
    about = state.entry(events.text(event, "ref") or event["uid"])
    keys = ("status", "verdict", "text", "message")
    words = [event["kind"], state.label(about) if about else ""]
    words += [events.text(event, key) for key in keys]
    mark = " (agent)" if event.get("by") == "agent" else ""
    return f"{times.local(event['ts'])}  {one_line(' '.join(words))}{mark}"


@command("share", mode="repo")
def share(repo: Repo, caller: Caller) -> Reply:
    """Stage this clone's new events for the next commit, as the pre-commit hook does."""
    from ..journal import share as sharing

    if config.is_private(repo):
        raise Refusal(
            "This installation is private: its journal stays out of git.",
            "To share it, run `plantrack uninstall`, then `plantrack init`.",
        )
    if os.path.exists(config.plugin_mark(repo)):
        humans_only(caller, "share the notes that were taken privately", "share")
    if not repo.git_dir:
        raise Refusal("This folder is in no git repository.", "Run `git init` first.")
    if sharing.is_ignored(repo):
        raise Refusal("Git ignores .plantrack/events/ here.", "Remove that ignore rule first.")
    count, staged = sharing.share(repo)
    files.remove(config.plugin_mark(repo))
    if not staged:
        raise Refusal(
            "The events were written under .plantrack/events/, but git could not stage them.",
            "Run `git add .plantrack/events`.",
        )
    said = f"Staged {plural(count, 'event')} for the next commit." if count else "Nothing to share."
    return Reply(said, data={"shared": count})


@command("config [KEY] [VALUE...] [--shared]", mode="repo")
def configure(
    repo: Repo, caller: Caller, key: str = "", value: str = "", shared: bool = False
) -> Reply:
    """Show or change the engine's settings: for this clone, or with --shared for the team."""
    if key and key not in config.SETTINGS:
        raise Refusal(config.problem(key, None), status=2)
    if value:
        humans_only(caller, "change a setting", f"config {key} {value}")
        _set(repo, key, value, shared)
    settings = {name: now for name, now in config.load(repo).items() if key in ("", name)}
    lines = [
        f"{name} = {_setting_text(now)}  # {config.SETTINGS[name][1]}"
        for name, now in settings.items()
    ]
    faults = config.faults(repo)
    return Reply("\n".join([*lines, *faults]), data={"settings": settings})


def _setting_text(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return one_line(", ".join(value) if isinstance(value, dict) else str(value))


def _set(repo: Repo, key: str, typed: str, shared: bool) -> None:
    switches = {"on": True, "true": True, "off": False, "false": False}
    value: object = switches.get(typed.lower(), files.parse_object(typed.encode()))
    value = typed if value is None else value
    wrong = config.problem(key, value)
    known = config.load(repo)["session_types"]
    if key == "session_type" and not wrong and value not in known:
        wrong = f"There is no session type {typed}. Types: {', '.join(known)}."
    if wrong:
        raise Refusal(wrong, status=2)
    if shared and config.is_private(repo):
        raise Refusal("This installation is private.", "Leave out --shared.")
    path = config.paths(repo)[0 if shared else 1]
    chosen = files.parse_object(files.read_bytes(path) or b"{}")
    if chosen is None:
        raise Refusal(f"{path} is not a JSON object, so it was left alone.", "Fix or delete it.")
    repo.prepare()
    files.replace(path, json.dumps({**chosen, key: value}, indent=2).encode() + b"\n")
