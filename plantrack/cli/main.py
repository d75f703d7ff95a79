"""The entry point. Journal commands go to the engine, and all others to typer."""

import gc
import sys

from plantrack.cli.usage import of_session
from plantrack.core import cli as engine
from plantrack.core.base.error_handler import guarded


def main() -> None:
    # A run is short, and what it builds lives to the end. Looking for cycles as often as Python
    # does by default would add seconds to a retro.
    gc.set_threshold(1_000_000)
    status = guarded(lambda: _run(sys.argv[1:]))
    gc.freeze()  # The collection at exit would be 6% of a journal command's work.
    sys.exit(status)


def _run(words: list[str]) -> int:
    if words and engine.is_command(words[0]):
        return engine.run(words, usage=of_session)
    # Importing typer would double the time of a journal command.
    from plantrack.cli.app import build

    build()(args=words, prog_name="plantrack")
    return 0
