"""Ask a model for one JSON document, within the user's caps."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plantrack import settings
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.redact import redact
from plantrack.core.base.text import one_line
from plantrack.core.base.userdir import user_dir
from plantrack.transcripts import prices

Json = dict[str, Any]


class ModelError(PlanTrackError):
    """The model gave no usable answer. Callers go on without it."""


def tokens_in(text: str) -> int:
    """An estimate that needs no network, and errs on the high side for prose and code."""
    return len(text.encode()) // 3 + 1


@dataclass(frozen=True)
class Request:
    """`system` holds our instructions. `data` holds other people's text, already redacted."""

    system: str
    data: str
    schema: Json

    @property
    def tokens(self) -> int:
        return tokens_in(self.system + self.data + json.dumps(self.schema))


class Client:
    """Counts its calls: make one for each command."""

    def __init__(self) -> None:
        self.limits = settings.load().llm
        self.calls = 0

    def payload(self, request: Request) -> Json:
        """The body of the request, exactly as it is sent."""
        return {
            "model": self.limits.model,
            "max_tokens": self.limits.max_output_tokens,
            "system": request.system,
            "messages": [{"role": "user", "content": request.data}],
            "output_config": {"format": {"type": "json_schema", "schema": request.schema}},
        }

    def most_usd(self, request: Request) -> float | None:
        """What the request costs if the answer fills its cap. None for an unpriced model."""
        return prices.cost(self.limits.model, request.tokens, self.limits.max_output_tokens)

    def ask(self, request: Request) -> Json:
        """The model's answer, from the cache when the same request was answered before."""
        if request.tokens > self.limits.max_input_tokens:
            raise ModelError(
                f"The request has about {request.tokens:,} tokens, over the cap.",
                f"Raise llm.max_input_tokens in {settings.path()}.",
            )
        payload = self.payload(request)
        key = json.dumps([payload, self.limits.base_url], sort_keys=True)
        cached = Path(user_dir(), "answers", hashlib.sha256(key.encode()).hexdigest() + ".json")
        with suppress(OSError, ValueError):
            return dict(json.loads(cached.read_text(encoding="utf-8")))
        if self.calls >= self.limits.max_calls:
            raise ModelError(
                f"The cap of {self.limits.max_calls} model calls is reached.",
                f"Run the command again, or raise llm.max_calls in {settings.path()}.",
            )
        self.calls += 1
        answer = _parse(self._send(payload))
        with suppress(OSError):  # An answer that cannot be cached is still an answer.
            cached.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            cached.write_text(json.dumps(answer), encoding="utf-8")
        return answer

    def _send(self, payload: Json) -> str:
        key, token = os.environ.get("ANTHROPIC_API_KEY"), os.environ.get("ANTHROPIC_AUTH_TOKEN")
        if not (key or token):
            raise ModelError("No API key: ANTHROPIC_API_KEY is not set.", "Set it to use a model.")
        import anthropic

        try:
            # Explicit credentials keep the SDK from looking for others, and with no retries
            # each call counts against the cap.
            with anthropic.Anthropic(
                api_key=key or None,
                auth_token=None if key else token,
                base_url=self.limits.base_url,
                timeout=self.limits.timeout,
                max_retries=0,
            ) as sdk:
                message = sdk.messages.create(**payload)
            stop = message.stop_reason
            text = "".join(block.text for block in message.content if block.type == "text")
        except anthropic.APITimeoutError as error:
            raise ModelError(
                f"The request timed out after {self.limits.timeout:g} seconds.",
                f"Try again, or raise llm.timeout in {settings.path()}.",
            ) from error
        except anthropic.APIStatusError as error:
            raise _refused(error.status_code, error.message) from error
        except Exception as error:  # A wrong base URL can answer anything, or nothing.
            raise ModelError(
                f"No answer from the Messages API ({type(error).__name__}).",
                f"Check the network, the key, and llm.base_url in {settings.path()}.",
            ) from error
        if stop == "refusal":
            raise ModelError("The model refused to answer.", "Try another llm.model.")
        if stop in ("max_tokens", "model_context_window_exceeded"):
            raise ModelError(
                f"The answer was cut off at {self.limits.max_output_tokens:,} tokens.",
                f"Raise llm.max_output_tokens in {settings.path()}.",
            )
        return text


def _refused(status: int, detail: str) -> ModelError:
    known = {
        401: ("The API key was refused (401).", "Check ANTHROPIC_API_KEY."),
        404: ("The model was not found (404).", f"Check llm.model in {settings.path()}."),
        429: ("The rate limit is reached (429).", "Try again in a minute."),
        529: ("The API is overloaded (529).", "Try again later."),
    }
    other = f"The API answered {status}: {one_line(redact(detail), 200)}", "Try again later."
    return ModelError(*known.get(status, other))


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _redacted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_redacted(item) for item in value]
    return redact(value) if isinstance(value, str) else value


def _parse(text: str) -> Json:
    with suppress(ValueError, RecursionError):
        answer = _redacted(json.loads(text))
        if isinstance(answer, dict):
            return answer
    raise ModelError("The answer is not the JSON object that was asked for.", "Try again.")
