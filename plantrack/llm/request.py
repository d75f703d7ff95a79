"""What is asked of a model, and the ways in which that fails."""

import json
from dataclasses import dataclass

from plantrack import settings
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.files import Json
from plantrack.core.base.redact import redact
from plantrack.core.base.text import one_line

Limits = settings.Llm | settings.Deep


class ModelError(PlanTrackError):
    """The model gave no usable answer. Callers go on without it."""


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


def setting(limits: Limits, key: str) -> str:
    """Where the person changes one of these limits."""
    return f"{type(limits).__name__.lower()}.{key} in {settings.path()}"


def timed_out(limits: Limits) -> ModelError:
    return ModelError(
        f"The request timed out after {limits.timeout:g} seconds.",
        f"Try again, or raise {setting(limits, 'timeout')}.",
    )


def cut_off(limits: Limits) -> ModelError:
    return ModelError(
        f"The answer was cut off at {limits.max_output_tokens:,} tokens.",
        f"Raise {setting(limits, 'max_output_tokens')}.",
    )


def not_json() -> ModelError:
    return ModelError("The answer is not the JSON object that was asked for.", "Try again.")


def refused(status: int, detail: str, limits: Limits) -> ModelError:
    known = {
        401: ("The API key was refused (401).", "Check ANTHROPIC_API_KEY."),
        404: ("The model was not found (404).", f"Check {setting(limits, 'model')}."),
        429: ("The rate limit is reached (429).", "Try again in a minute."),
        529: ("The API is overloaded (529).", "Try again later."),
    }
    other = f"The API answered {status}: {one_line(redact(detail), 200)}", "Try again later."
    return ModelError(*known.get(status, other))
