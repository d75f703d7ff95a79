"""A person's consent to send one extent of their data to one recipient.

Only a person gives it. An agent may use it, and is never told of a way to give it.
"""

import sys
from enum import StrEnum
from pathlib import Path

import typer

from plantrack import settings
from plantrack.core.base import files
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.files import Json
from plantrack.core.base.userdir import user_dir
from plantrack.core.checkout import caller
from plantrack.llm.recipient import Recipient


class Extent(StrEnum):
    """What is sent. The values are stored: a command that comes to send more needs a new one."""

    CORRECTIONS = "corrections"  # corrections, errors and rejections
    SESSIONS = "sessions"  # every prompt and failure, which includes the corrections
    OUTLINES = "outlines"  # the paths and signatures of source files


class NoConsent(PlanTrackError):
    """Nothing was sent."""


def _path() -> str:
    return str(Path(user_dir(), "consent.jsonl"))


def _record(recipient: Recipient, extent: Extent) -> Json:
    return {
        "route": recipient.route,
        "provider": recipient.provider,
        "address": recipient.address,
        "extent": extent.value,
    }


def _is_stored(recipient: Recipient, extent: Extent) -> bool:
    try:
        return _record(recipient, extent) in files.read_records(_path())
    except OSError:
        return False


def is_given(recipient: Recipient, extent: Extent) -> bool:
    if settings.load().deep.consent or _is_stored(recipient, extent):
        return True
    return extent is Extent.CORRECTIONS and _is_stored(recipient, Extent.SESSIONS)


def can_ask() -> bool:
    """Whether a person is there to answer: stdin is a terminal, and the caller is no agent. Some
    agents run their commands in a terminal."""
    return not caller.is_agent() and sys.stdin.isatty()


def give(recipient: Recipient, extent: Extent) -> None:
    """Remember that the person has agreed. An agent is refused."""
    if caller.is_agent():
        raise _only_a_person(recipient)
    if _is_stored(recipient, extent):
        return
    try:
        Path(user_dir()).mkdir(parents=True, exist_ok=True, mode=0o700)
        files.append_lines(_path(), [files.encode(_record(recipient, extent))])
    except OSError as error:
        print(f"plantrack: Your answer was not saved: {error.strerror}.", file=sys.stderr)


def require(recipient: Recipient, extent: Extent, yes: bool, ask_again: bool = False) -> None:
    """Return if the request may be sent, after asking if need be. Otherwise raise `NoConsent`.

    Say first what goes where. `yes` is a flag that answers the question. With `ask_again`, an
    earlier consent does not replace the question; it only lets an agent's `yes` count.
    """
    if is_given(recipient, extent) and (yes or not ask_again):
        return
    if caller.is_agent():
        raise _only_a_person(recipient)
    if not yes:
        _ask()
    give(recipient, extent)


def _ask() -> None:
    if not can_ask():
        raise NoConsent(
            "Nothing was sent: there is no terminal to ask on.",
            "A person agrees in a terminal, or with --yes. An agent must leave that to its user.",
        )
    if not typer.confirm("Send it?", err=True):
        raise NoConsent("Nothing was sent.")


def _only_a_person(recipient: Recipient) -> NoConsent:
    return NoConsent(
        f"Nothing was sent. Only a person can agree to send this to {recipient.description}.",
        "Ask the user to run the command themselves, in a terminal outside this session.",
    )
