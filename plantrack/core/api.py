"""The journal for the rest of the package. Reading creates nothing; writing needs no `init`."""

from __future__ import annotations

from . import runner
from .activity import read as read_activity
from .activity import record as record_activity
from .caller import Caller, is_agent
from .caller import detect as detect_caller
from .commands import Reply
from .config import is_private, private_instructions
from .config import load as load_settings
from .events import new as new_event
from .journal import load as load_state
from .journal import read_events
from .repo import Repo
from .repo import find as find_repo
from .repo import require as require_repo
from .runner import append
from .share import NO_SHARE
from .share import write as write_share
from .state import Event, State
from .table import Refusal

__all__ = [
    "NO_SHARE",
    "Caller",
    "Event",
    "Refusal",
    "Reply",
    "Repo",
    "State",
    "append",
    "detect_caller",
    "find_repo",
    "is_agent",
    "is_private",
    "load_settings",
    "load_state",
    "new_event",
    "private_instructions",
    "read_activity",
    "read_events",
    "record_activity",
    "require_repo",
    "run",
    "write_share",
]


def run(repo: Repo, caller: Caller, words: str | list[str]) -> Reply:
    """Run a journal command, given as a prompt's line or a shell's words. May raise `Refusal`."""
    return runner.run(repo, caller, runner.parse(words))
