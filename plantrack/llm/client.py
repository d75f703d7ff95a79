"""Ask a model for one JSON document, within the user's caps."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from plantrack import settings
from plantrack.core.base import files
from plantrack.core.base.files import Json
from plantrack.core.base.redact import redact
from plantrack.core.base.userdir import user_dir
from plantrack.llm import api, claude
from plantrack.llm.request import Limits, ModelError, Request, not_json, setting
from plantrack.transcripts import prices


class Route(Protocol):
    """A module that can reach a model."""

    NAME: str

    def available(self) -> bool: ...

    def check(self) -> None:
        """Raise a `ModelError` that says what is missing."""

    def destination(self) -> str: ...

    def payer(self) -> str: ...

    def payload(self, request: Request, limits: Limits) -> Json:
        """What leaves PlanTrack."""

    def send(self, request: Request, limits: Limits) -> str: ...


ROUTES: dict[str, Route] = {api.NAME: api, claude.NAME: claude}  # in order of preference


class Client:
    """Counts its calls: make one for each command."""

    def __init__(self, limits: Limits | None = None, route: Route = api) -> None:
        self.limits = limits or settings.load().llm
        self.route = route
        self.calls = 0

    def payload(self, request: Request) -> Json:
        return self.route.payload(request, self.limits)

    def most_usd(self, request: Request) -> float | None:
        """What the request costs if the answer fills its cap. None for an unpriced model."""
        return prices.cost(self.limits.model, request.tokens, self.limits.max_output_tokens)

    def _cache(self, request: Request) -> Path:
        key = json.dumps(
            [api.payload(request, self.limits), settings.load().llm.base_url], sort_keys=True
        )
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
        self.calls += 1
        answer = _parse(self.route.send(request, self.limits))
        check(answer)
        with suppress(OSError):  # An answer that cannot be cached is still an answer.
            self._cache(request).parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        files.save_cache(str(self._cache(request)), files.encode(answer))
        return answer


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
