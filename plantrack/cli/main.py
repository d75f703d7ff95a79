"""The entry point, and the one place that turns a failure into a message."""

import sys

from plantrack.core.errors import PlanTrackError


def main() -> None:
    from plantrack.cli.app import build

    try:
        build()()
    except PlanTrackError as error:
        print(f"plantrack: {error}", file=sys.stderr)
        sys.exit(error.status)
