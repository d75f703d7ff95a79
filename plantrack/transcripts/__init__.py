"""Every host's transcripts as five tables of redacted facts: see `load`."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from plantrack.transcripts.facts import Facts
    from plantrack.transcripts.loading import load
    from plantrack.transcripts.selection import Selection, Window

__all__ = ["Facts", "Selection", "Window", "load"]

_HOMES = {"Facts": "facts", "load": "loading", "Selection": "selection", "Window": "selection"}


def __getattr__(name: str) -> Any:
    # Scan workers and `--help` import this package too, and must not pay for polars.
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
