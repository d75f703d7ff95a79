"""The journal for the rest of the package. Reading creates nothing; writing needs no `init`."""

from __future__ import annotations

from . import command_table, runner
from .base.errors import Refusal
from .checkout.activity import read as read_activity
from .checkout.activity import record as record_activity
from .checkout.caller import Caller, is_agent
from .checkout.caller import detect as detect_caller
from .checkout.config import is_private, private_instructions
from .checkout.config import load as load_settings
from .checkout.repo import Repo
from .checkout.repo import find as find_repo
from .checkout.repo import require as require_repo
from .journal.replay import load as load_state
from .journal.replay import read_events
from .journal.share import NO_SHARE
from .journal.share import write as write_share
from .model.events import new as new_event
from .model.state import Event, State
from .runner import append
from .topics.commands import Reply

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
    return runner.run(repo, caller, command_table.parse(words))
