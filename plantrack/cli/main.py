"""The entry point. Journal commands go to the engine before typer is even imported."""

import gc
import sys

from plantrack.core.failures import guarded


def main() -> None:
    sys.exit(guarded(lambda: _run(sys.argv[1:])))


def _run(words: list[str]) -> int:
    from plantrack.core import cli as engine

    if words and engine.is_command(words[0]):
        from plantrack.cli.usage import of_session

        return engine.run(words, usage=of_session)
    # Imports make many objects and no garbage: collecting among them only slows the start.
    gc.disable()
    try:
        from plantrack.cli.app import build

        app = build(words[0] if words else "")
    finally:
        gc.freeze()
        gc.enable()
    app(args=words, prog_name="plantrack")
    return 0
