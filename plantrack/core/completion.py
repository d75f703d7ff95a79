"""What a shell may offer for the next word of a journal command."""

from __future__ import annotations

from typing import Any

from . import command_table
from .arguments import Grammar
from .base.text import one_line
from .checkout import config, repo
from .journal import replay
from .model.entry_table import Table

# The kind of entry that a command's ID names.
_TABLES = {
    "bugs": ("bug", "attempt", "attempts", "verify", "reject"),
    "decisions": ("pin", "unpin"),
    "threads": ("focus", "close"),
    "questions": ("answer",),
    "notes": ("file",),
    "guides": ("guide", "step"),
    "steps": ("check",),
    "pitfalls": ("pitfall",),
    "tasks": ("task",),
    "phases": ("phase",),
    "criteria": ("criterion",),
}


def candidates(name: str, before: list[str], start: str) -> list[tuple[str, str]]:
    """Completions for the word that begins with `start`, each with a description. `name` is the
    command, and `before` the words typed after it."""
    found: dict[str, str] = {}
    for form in command_table.forms_of(name):
        grammar = Grammar(form.usage)
        slots = [slot.strip("[].") for slot in grammar.slots]
        if any(slot.islower() and word not in slot.split("|") for slot, word in zip(slots, before)):
            continue
        given = dict(zip(slots, before)).get("ID")
        if form.about and given and not form.about.is_id(given):
            continue
        slot = slots[len(before)] if len(before) < len(slots) else ""
        if slot.islower():
            found.update(dict.fromkeys(slot.split("|"), form.summary))
        elif slot == "KEY":
            found.update({key: about for key, (_, about) in config.SETTINGS.items()})
        elif slot.endswith(("ID", "GUIDE", "STEP")):
            found.update(_open_entries(name))
    return [(word, about) for word, about in found.items() if word.startswith(start)]


def _open_entries(name: str) -> dict[str, str]:
    here = repo.find()
    if here is None:
        return {}
    tables: dict[str, Table[Any]] = replay.load(here).tables
    own = [tables[key] for key, names in _TABLES.items() if name in names]
    return {
        table.label(entry): one_line(entry.text, 60)
        for table in own or tables.values()
        for entry in table.live()
    }
