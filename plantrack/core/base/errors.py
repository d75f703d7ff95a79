"""The errors that reach a person as a message."""

from __future__ import annotations


class PlanTrackError(Exception):
    """A failure with a known cause, and what to do about it."""

    def __init__(self, message: str, remedy: str = "", status: int = 1) -> None:
        super().__init__(message, remedy, status)
        self.message = message
        self.remedy = remedy
        self.status = status

    def __str__(self) -> str:
        return f"{self.message}\n{self.remedy}" if self.remedy else self.message


class Refusal(PlanTrackError):
    """A command declined to act. `command` is what to run instead, without the program's name."""

    def __init__(self, message: str, remedy: str = "", command: str = "", status: int = 1) -> None:
        super().__init__(message, remedy, status)
        self.command = command
        self.activity: dict[str, str] = {}
