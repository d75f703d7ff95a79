"""The entry point. Journal commands and the `everyday` forms of others run without typer."""

import gc
import sys

from plantrack.core.base.error_handler import guarded


def main() -> None:
    sys.exit(guarded(lambda: _run(sys.argv[1:])))


def _run(words: list[str]) -> int:
    if words[:1] in (["stats"], ["recall"], ["retro"]) and _ran_plainly(words):
        return 0
    # Imports make many objects and no garbage: collecting among them only slows the start.
    gc.disable()
    try:
        from plantrack.core import cli as engine

        if words and engine.is_command(words[0]):
            from plantrack.cli.usage import of_session

            return engine.run(words, usage=of_session)
        from plantrack.cli.app import build

        app = build(words[0] if words else "")
    finally:
        gc.freeze()
        gc.enable()
    app(args=words, prog_name="plantrack")
    return 0


def _ran_plainly(words: list[str]) -> bool:
    gc.disable()
    from plantrack.cli import everyday

    ran = everyday.run(words)
    gc.freeze()  # Or the interpreter would search all that it holds before it exits.
    return ran
