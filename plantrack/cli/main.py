"""The entry point. Journal commands go to the engine before typer is even imported."""

import sys

from plantrack.core.failures import guarded


def main() -> None:
    sys.exit(guarded(lambda: _run(sys.argv[1:])))


def _run(words: list[str]) -> int:
    from plantrack.core import cli as engine

    if words and engine.is_command(words[0]):
        from plantrack.cli.usage import of_session

        return engine.run(words, usage=of_session)
    from plantrack.cli.app import build

    build()(args=words, prog_name="plantrack")
    return 0
