"""Ask before something that cannot be undone. Without a terminal, never wait."""

import sys

import typer

from plantrack.core.base.errors import PlanTrackError
from plantrack.core.checkout import caller


def confirm(question: str, yes: bool, declined: str) -> None:
    if yes:
        return
    if caller.is_agent():
        raise PlanTrackError(f"{question} {declined}", "That is for the user to answer: ask them.")
    if not sys.stdin.isatty():
        raise PlanTrackError(f"{question} {declined}", "There is no terminal to ask on: add --yes.")
    if not typer.confirm(question, err=True):
        raise PlanTrackError(declined)
