"""What is asked of a model, within which limits, and the interface of a route that sends it."""

import json
from dataclasses import dataclass
from typing import Protocol

from plantrack import settings
from plantrack.core.base.files import Json
from plantrack.llm.recipient import Recipient

Limits = settings.Llm | settings.Deep

_ROOM_TO_THINK = 8_000  # tokens of output


def tokens_in(text: str) -> int:
    """An estimate that needs no network, and errs high: current models take 2.5 bytes a token."""
    return len(text.encode()) * 10 // 23 + 1


@dataclass(frozen=True)
class Request:
    """`system` holds our instructions. `data` holds other people's text, already redacted."""

    system: str
    data: str
    schema: Json

    @property
    def tokens(self) -> int:
        return tokens_in(self.system + self.data + json.dumps(self.schema))


class Route(Protocol):
    """One way to reach a model. Making one sends nothing."""

    limits: Limits
    model: str
    recipient: Recipient
    payer: str  # a sentence that says who is billed
    is_free: bool

    def check(self) -> None:
        """Raise a `ModelError` if a key, a program or a package is missing."""

    def payload(self, request: Request) -> Json:
        """The exact data that `send` would send, as `--dry-run` shows it."""

    def send(self, request: Request) -> str:
        """Send the request, and return the text of the model's answer."""


def setting(limits: Limits, key: str) -> str:
    """The setting's name and file, for a message: `deep.timeout in …/settings.toml`."""
    return f"{type(limits).__name__.lower()}.{key} in {settings.path()}"


def default_model(limits: Limits) -> str:
    """The Claude model to use where the person has named none."""
    return "claude-sonnet-5-6" if isinstance(limits, settings.Deep) else "claude-sonnet-5"


def effort(limits: Limits) -> str:
    """The thinking effort to ask for: "medium", or "low" under a small output cap. Thinking counts
    against that cap, and the API's default of "high" can fill it."""
    return "medium" if limits.max_output_tokens >= _ROOM_TO_THINK else "low"
