"""The journal's commands, listed and completed from the engine's table. The engine runs them."""

import os
import shlex
import sys
from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Annotated

import typer

from plantrack.core import cli as engine
from plantrack.core.arguments import Grammar
from plantrack.core.command_table import COMMANDS


def register(app: typer.Typer) -> None:
    for name, forms in COMMANDS.items():
        app.command(
            name,
            help=engine.summary(forms),
            context_settings={"ignore_unknown_options": True, "help_option_names": []},
        )(_command(name))


def _command(name: str) -> Callable[..., None]:
    def complete(incomplete: str) -> list[tuple[str, str]]:
        from plantrack.core.completion import candidates

        return candidates(name, _typed_so_far(name, incomplete), incomplete)

    def run(**_: object) -> None:
        # Only after `plantrack -- NAME`: otherwise the entry point never comes this far.
        engine.run(sys.argv[sys.argv.index(name) :])

    # Typer completes options from a function's signature, so this one is given the table's.
    flags = sorted({flag for form in COMMANDS[name] for flag in Grammar(form.usage).flags})
    kinds: dict[str, object] = {
        f"flag_{at}": Annotated[bool, typer.Option(flag)] for at, flag in enumerate(flags)
    }
    kinds["words"] = Annotated[list[str] | None, typer.Argument(autocompletion=complete)]
    run.__annotations__ = kinds
    run.__dict__["__signature__"] = Signature(
        [
            Parameter(key, Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for key, kind in kinds.items()
        ]
    )
    return run


def _typed_so_far(name: str, incomplete: str) -> list[str]:
    """The words between the command's name and the cursor, which typer does not hand over."""
    line = os.environ.get("COMP_WORDS") or os.environ.get("_TYPER_COMPLETE_ARGS", "")
    try:
        words = shlex.split(line)
    except ValueError:
        words = line.split()
    words = words[words.index(name) + 1 :] if name in words else []
    return words[:-1] if incomplete else words
