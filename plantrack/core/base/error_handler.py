"""The one place that turns a failure into a message and an exit status."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Callable

from .errors import PlanTrackError
from .text import printable


def guarded(main: Callable[[], int]) -> int:
    """Run a program, and turn whatever goes wrong into a message and an exit status."""
    for stream in (sys.stdout, sys.stderr):
        reconfigure = getattr(stream, "reconfigure", None)
        if reconfigure:
            reconfigure(encoding="utf-8", errors="replace")
    try:
        status = main()
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return _fail("Interrupted.", 130)
    except PlanTrackError as error:
        return _fail(str(error), error.status)
    except Exception as error:
        if _is_closed_pipe(error):
            # The pipe was closed, as by `head`. Python would report it again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        if os.environ.get("PLANTRACK_DEBUG"):
            raise
        from .redact import redact

        if isinstance(error, OSError):
            return _fail(redact(f"{error.strerror or error}: {error.filename or 'output'}"), 1)
        cause = redact(f"{type(error).__name__}: {error}")
        return _fail(f"Internal error, {cause}\nPLANTRACK_DEBUG=1 shows where it happened.", 1)


def _is_closed_pipe(error: Exception) -> bool:
    """Whether an error means that the output's pipe was closed. Windows reports that as an
    invalid argument, with no file's name."""
    if os.name == "nt" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None and not sys.stdout.isatty()
    return isinstance(error, BrokenPipeError)


def _fail(message: str, status: int) -> int:
    print(f"plantrack: {printable(message)}", file=sys.stderr)
    return status
