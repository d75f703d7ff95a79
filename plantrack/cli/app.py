"""The typer application, assembled from the modules of `commands`."""

import importlib
import pkgutil
from typing import Annotated

import typer
from typer.core import TyperGroup
from typer.models import CommandInfo, TyperInfo

from plantrack.cli import commands
from plantrack.core.version import VERSION

EVERYDAY = ("init", "stats", "retro", "bug", "decide", "focus", "park")


class _EverydayFirst(TyperGroup):
    def list_commands(self, ctx: object) -> list[str]:
        """The everyday commands, then the other tools, then the rest of the journal's."""
        panels = {
            name: getattr(command, "rich_help_panel", None) == "Journal"
            for name, command in self.commands.items()
        }
        everyday = [name for name in EVERYDAY if name in panels]
        others = sorted((name for name in panels if name not in EVERYDAY), key=panels.__getitem__)
        return everyday + others


def _show_version(asked: bool) -> None:
    if asked:
        print(f"plantrack {VERSION}")
        raise typer.Exit


def build(first_word: str = "") -> typer.Typer:
    app = typer.Typer(
        name="plantrack",
        cls=_EverydayFirst,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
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
        """A journal that coding agents cannot forget, and a retro of what keeps going wrong."""

    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    _sort_into_panels(app)
    _keep_only(app, first_word)
    return app


def _name(one: CommandInfo | TyperInfo) -> str | None:
    if isinstance(one, CommandInfo):
        return one.name or getattr(one.callback, "__name__", "")
    own = one.typer_instance.info.name if one.typer_instance else None
    return one.name if isinstance(one.name, str) else own


def _keep_only(app: typer.Typer, name: str) -> None:
    """Typer prepares every parameter of every command that it holds, which is slow."""
    singles = [command for command in app.registered_commands if _name(command) == name]
    groups = [group for group in app.registered_groups if _name(group) == name]
    if singles or groups:
        app.registered_commands, app.registered_groups = singles, groups


def _sort_into_panels(app: typer.Typer) -> None:
    """Typer shows the panel named Commands first, so no command may be left in it."""
    for command in app.registered_commands:
        command.rich_help_panel = _panel(_name(command), command.rich_help_panel)
    for group in app.registered_groups:
        group.rich_help_panel = _panel(_name(group), None)


def _panel(name: str | None, chosen: object) -> str:
    return "Every day" if name in EVERYDAY else "Journal" if chosen == "Journal" else "Tools"
