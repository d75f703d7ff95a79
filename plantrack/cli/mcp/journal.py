"""One tool for each journal command that an agent may use, made from the table of commands."""

from functools import partial
from typing import Any, Literal

from plantrack.cli.mcp.tool import Tool, Words
from plantrack.core import api, command_table, runner
from plantrack.core.arguments import Grammar
from plantrack.core.topics.commands import CommandForm

# `--run` would start a program outside the host's sandbox, with nobody asked.
_WITHHELD_FLAGS = ("run", "json")
_PERSONS_WORDS = ("testcheck", "wont_fix", "validated")
# Where two forms of a command would share a name, that of the one about an existing entry.
_SUFFIXES = {"bug": "status", "guide": "show", "task add": "to_phase"}
# The parameters that Python's own names keep a command from calling so.
_ARGUMENTS = {"id": "entry_id", "all": "everything"}


def tools() -> list[Tool]:
    forms = [form for forms in command_table.COMMANDS.values() for form in forms]
    return [_tool(form) for form in forms if _is_offered(form)]


def _is_offered(form: CommandForm) -> bool:
    """Whether to offer the command as an MCP tool. Human-only commands are not, nor those that work
    on the repository itself, such as `config`."""
    on_journal = form.mode in ("read", "write") or form.name == "status"
    return on_journal and not form.human_only and form.name not in _PERSONS_WORDS


def _tool(form: CommandForm) -> Tool:
    grammar = Grammar(form.usage)
    required: dict[str, Any] = {}
    optional: dict[str, Any] = {}
    for slot in grammar.slots:
        word = slot.strip("[].")
        if word.isupper():
            name = word.partition("|")[0].lower()
            (optional if slot.startswith("[") else required)[name] = Words
        elif "|" in word:
            choices = tuple(one for one in word.split("|") if one not in _PERSONS_WORDS)
            required["choice"] = Literal[choices]
    for flag in grammar.flags.values():
        if flag.key not in _WITHHELD_FLAGS:
            name = "all" if flag.key == "everything" else flag.key
            optional[name] = list[str] if flag.repeats else Words if flag.value else bool
    if "why" in optional:
        optional.pop("reason", None)
    suffix = _SUFFIXES.get(form.verb, "") if form.about else ""
    name = "_".join(f"{form.verb} {suffix}".split())
    summary = form.summary.partition(" --run")[0]
    return Tool(name, summary, partial(_run, form), required, optional, form.mode != "write")


def _run(form: CommandForm, repo: api.Repo, caller: api.Caller, given: dict[str, Any]) -> str:
    arguments = {
        _ARGUMENTS.get(name, name): value.strip() if isinstance(value, str) else value
        for name, value in given.items()
        if value is not False
    }
    return runner.run(repo, caller, runner.Invocation(form, arguments)).text
