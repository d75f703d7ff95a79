"""Ask a model for one JSON document, within the user's caps."""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from plantrack.core.base import files
from plantrack.core.base.files import Json
from plantrack.core.base.redact import redact
from plantrack.core.base.userdir import user_dir
from plantrack.llm.failures import ModelError, TemporaryError, not_json
from plantrack.llm.request import Request, Route, setting
from plantrack.transcripts import prices

_PAUSES = (1, 3, 8)  # seconds before each retry, unless the server names its own
_LONGEST_PAUSE = 60


class Client:
    """Sends requests by one route, and counts them against the cap. Make one for each command, and
    get consent before the first `ask`."""

    def __init__(self, route: Route) -> None:
        self.route = route
        self.limits = route.limits
        self.calls = 0

    @property
    def destination(self) -> str:
        """The model and the recipient, for a person."""
        return f"{self.route.model} at {self.route.recipient.description}"

    def usd_for(self, input_tokens: int) -> float | None:
        """What a request costs if the answer fills its cap. None for an unpriced model."""
        if self.route.is_free:
            return 0.0
        return prices.cost(self.route.model, input_tokens, self.limits.max_output_tokens)

    def most_usd(self, request: Request) -> float | None:
        return self.usd_for(request.tokens)

    def _cache(self, request: Request) -> Path:
        asked = [request.system, request.data, request.schema]
        key = json.dumps([self.route.model, self.route.recipient.address, asked], sort_keys=True)
        return Path(user_dir(), "answers", hashlib.sha256(key.encode()).hexdigest() + ".json")

    def cached(self, request: Request) -> Json | None:
        return files.read_object(str(self._cache(request))) or None

    def ask(self, request: Request, check: Callable[[Json], object] = bool) -> Json:
        """The model's answer, from the cache when the same request was answered before.

        An answer for which `check` raises is not kept.
        """
        if request.tokens > self.limits.max_input_tokens:
            raise ModelError(
                f"The request has about {request.tokens:,} tokens, over the cap.",
                f"Raise {setting(self.limits, 'max_input_tokens')}.",
            )
        if answer := self.cached(request):
            return answer
        if self.calls >= self.limits.max_calls:
            raise ModelError(
                f"The cap of {self.limits.max_calls} model calls is reached.",
                f"Run the command again, or raise {setting(self.limits, 'max_calls')}.",
            )
        self.route.check()
        self.calls += 1
        answer = _parse(self._send(request))
        check(answer)
        with suppress(OSError):  # An answer that cannot be cached is still an answer.
            self._cache(request).parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        files.save_cache(str(self._cache(request)), files.encode(answer))
        return answer

    def _send(self, request: Request) -> str:
        for pause in _PAUSES:
            try:
                return self.route.send(request)
            except TemporaryError as error:
                if error.wait > _LONGEST_PAUSE:
                    raise
                time.sleep(error.wait or pause)
        return self.route.send(request)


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
    raise not_json()
