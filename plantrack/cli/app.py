"""The typer application, assembled from the modules of `commands`."""

import importlib
import pkgutil

import typer

from plantrack.cli import commands


def build() -> typer.Typer:
    app = typer.Typer(name="plantrack", no_args_is_help=True, pretty_exceptions_enable=False)

    @app.callback()
    def root() -> None:
        """A journal that coding agents cannot forget, and a retro of what keeps going wrong."""

    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    return app
