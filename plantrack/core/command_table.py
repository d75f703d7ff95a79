"""The table of journal commands, in the order of the help, and the parser that picks one."""

from __future__ import annotations

from .actions import try_guards, whole_journal
from .actions.plans import commands as plan_commands
from .actions.sessions import commands as session_commands
from .arguments import Grammar, Words
from .base import limits
from .base.errors import Refusal
from .runner import Invocation
from .topics import (
    amendments,
    bugs,
    checkpoints,
    decisions,
    guards,
    guides,
    inbox,
    pins,
    plans,
    threads,
)
from .topics.commands import DEFINED, CommandForm

_MODULES = (
    *(bugs, decisions, pins, threads, inbox, guides, amendments, guards, try_guards),
    *(whole_journal, plan_commands, plans, checkpoints, session_commands),
)


def _by_name() -> dict[str, list[CommandForm]]:
    found: dict[str, list[CommandForm]] = {}
    for module in _MODULES:
        for form in DEFINED[module.__name__]:
            found.setdefault(form.name, []).append(form)
    return found


COMMANDS = _by_name()
ALIASES = {one: name for name, forms in COMMANDS.items() for form in forms for one in form.aliases}


def forms_of(name: str) -> list[CommandForm]:
    return COMMANDS.get(ALIASES.get(name, name), [])


def parse(typed: str | list[str]) -> Invocation:
    """Read a command from a shell's words or a prompt's line."""
    limits.check_text(len(typed) if isinstance(typed, str) else sum(map(len, typed)))
    words = Words(typed)
    forms = forms_of(words.words[0].lower() if words.words else "")
    if not forms:
        raise Refusal(f"There is no command {words.text(0, 1)}.", command="--help", status=2)
    for form in forms:
        grammar = Grammar(form.usage)
        arguments = grammar.parse(words)
        if arguments is None:
            continue
        if form.about is None or form.about.is_id(arguments["entry_id"]):
            return Invocation(form, arguments, grammar.doubt)
    usage = "\n".join(f"  {form.usage}" for form in forms)
    raise Refusal(f"That is not how {forms[0].name} is used. Usage:\n{usage}", status=2)
