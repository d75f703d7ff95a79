"""The typer application, assembled from the modules of `commands`."""

import importlib
import pkgutil
import textwrap
from typing import Annotated, Any, cast

import typer
from typer.core import TyperGroup

from plantrack.cli import commands
from plantrack.core.command_table import COMMANDS
from plantrack.core.version import VERSION

_ABOUT = "A journal that coding agents cannot forget, and a retro of what keeps going wrong."
_HELP = ["-h", "--help"]
EVERYDAY = {
    "init": "Set this repository up: the journal, and the hooks that hand it over.",
    "stats": "See what your agent sessions did, and what they cost.",
    "retro": "Find what keeps going wrong, and review the fixes.",
    "bug": "Note a bug.",
    "decide": "Record a decision. It binds every later session.",
    "focus": "Open a thread of work, or resume one.",
    "park": "Set the active thread aside, with a note.",
}


class _Root(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        _hide_type_of_flags(self)

    def format_help(self, ctx: object, formatter: Any) -> None:
        formatter.write(self.overview())

    def overview(self, everything: bool = False) -> str:
        lines = ["Usage: plantrack COMMAND [--help]", "", textwrap.fill(_ABOUT, 80), ""]
        lines += [f"  {name:<8}{about}" for name, about in EVERYDAY.items()]
        others = [name for name, one in self.commands.items() if not one.hidden]
        others = [name for name in others if name not in EVERYDAY]
        tools = sorted(name for name in others if name not in COMMANDS)
        if everything:
            journal = [name for name in others if name in COMMANDS]
            for title, names in (("Tools:", tools), ("The journal:", journal)):
                lines += ["", title, *(f"  {name:<12}{self._summary(name)}" for name in names)]
        else:
            lines += ["", textwrap.fill(f"Tools: {', '.join(tools)}.", 80, break_on_hyphens=False)]
            lines += ["", "`plantrack help --all` lists every command, the journal's too."]
        return "\n".join([*lines, "Options: --version, --install-completion, --show-completion."])

    def _summary(self, name: str) -> str:
        return " ".join((self.commands[name].help or "").partition("\n\n")[0].split())


def _hide_type_of_flags(command: Any) -> None:
    """Stop typer from printing `<bool>` after each flag in the help of this command and its
    subcommands."""
    for option in command.get_params(typer.Context(command, help_option_names=_HELP)):
        if getattr(option, "is_flag", False):
            option.metavar = ""
    for inner in getattr(command, "commands", {}).values():
        _hide_type_of_flags(inner)


def _help(
    context: typer.Context,
    everything: Annotated[bool, typer.Option("--all", help="List every command.")] = False,
) -> None:
    """Show the everyday commands, or all of them."""
    print(cast(_Root, context.find_root().command).overview(everything))


def _show_version(asked: bool) -> None:
    if asked:
        print(f"plantrack {VERSION}")
        raise typer.Exit


def build() -> typer.Typer:
    app = typer.Typer(
        name="plantrack",
        cls=_Root,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": _HELP},
    )

    @app.callback()
    def root(
        version: Annotated[
            bool,
            typer.Option(
                "--version", help="Print the version.", callback=_show_version, is_eager=True
            ),
        ] = False,
    ) -> None:
        pass

    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    app.command("help", hidden=True)(_help)
    return app
