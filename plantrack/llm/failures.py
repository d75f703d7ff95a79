"""The ways in which a request to a model fails, each with its cause and its remedy."""

import os
import re
from collections.abc import Mapping

from plantrack import settings
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.redact import redact
from plantrack.core.base.text import one_line
from plantrack.llm.request import Limits, Route, setting

# Providers report these two under several statuses (400, 402, 413, 429), so the words decide.
_NO_CREDIT = re.compile(
    r"credit balance|insufficient[_ ](?:quota|credit|balance|funds)|exceeded your current quota"
    r"|usage limits|spend(?:ing)? limit|budget (?:has been )?exceeded",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(r"prompt is too long|context[_ ](?:size|length|window|limit)", re.IGNORECASE)


class ModelError(PlanTrackError):
    """The model gave no usable answer. Callers go on without it."""


class TemporaryError(ModelError):
    """The same request may succeed in a moment. `wait` is the pause that the server asked for."""

    def __init__(self, message: str, remedy: str, wait: float = 0.0) -> None:
        super().__init__(message, remedy)
        self.wait = wait


def quoted(text: str) -> str:
    """Someone else's message, made safe to print."""
    return one_line(redact(text), 240)


def _sentence(text: str) -> str:
    said = quoted(text) or "no reason was given"
    return said if said.endswith((".", "!", "?", "…")) else f"{said}."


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


def declined(limits: Limits) -> ModelError:
    return ModelError("The model refused to answer.", f"Try another {setting(limits, 'model')}.")


def too_long(cause: str, limits: Limits) -> ModelError:
    size = "part_tokens" if isinstance(limits, settings.Deep) else "max_input_tokens"
    return ModelError(cause, f"Lower {setting(limits, size)}, or give the model a larger context.")


def unreachable(route: Route, error: Exception) -> ModelError:
    return TemporaryError(
        f"No answer from {route.recipient.address}: {_sentence(str(error.__cause__ or error))}",
        "Check the network, the address, and that the server is running.",
    )


def wrong_api(route: Route, name: str) -> ModelError:
    return ModelError(
        f"What {route.recipient.address} answered is not a reply of {name}.",
        f"Check that address. It comes from the environment or llm.base_url in {settings.path()}.",
    )


def server_message(body: object) -> str:
    """The message in an error's body, which may be `{"error": {"message": …}}` or plain text."""
    if isinstance(body, dict):
        return server_message(body.get("error") or body.get("message") or str(body))
    return str(body or "")


def refused(
    route: Route,
    status: int,
    message: str,
    credential: str,
    headers: Mapping[str, str] | None = None,
) -> ModelError:
    """The error for an HTTP status. `credential` names what the request was signed with."""
    limits, address = route.limits, route.recipient.address
    secret = os.environ.get(credential, "").strip()
    if len(secret) >= 8:  # Gateways quote the token that they refuse.
        message = message.replace(secret, "[REDACTED]")
    said = _sentence(message)
    retry_after = (headers or {}).get("retry-after", "")
    wait = float(retry_after) if re.fullmatch(r"[0-9]+(?:\.[0-9]+)?", retry_after) else 0.0
    if status == 402 or _NO_CREDIT.search(message):
        return ModelError(
            f"The account has no credit left, or has reached its spending limit ({status}): {said}",
            "Add credit or raise that limit with the provider.",
        )
    if status == 413 or _TOO_LONG.search(message):
        return too_long(f"The request is too long for the model ({status}): {said}", limits)
    if status == 401:
        return ModelError(f"The key was refused (401) by {address}: {said}", f"Check {credential}.")
    if status == 403:
        return ModelError(
            f"Access was denied (403) by {address}: {said}",
            f"Check {credential}, and that it may use {route.model}.",
        )
    if status == 404:
        return ModelError(
            f"The model {route.model} was not found (404) at {address}: {said}",
            f"Check that address, and {setting(limits, 'model')}.",
        )
    if status == 429:
        when = f"in {wait:,.0f} seconds" if wait else "in a minute"
        return TemporaryError(
            f"The rate limit is reached (429): {said}", f"Try again {when}.", wait
        )
    if status == 529:
        return TemporaryError("The API is overloaded (529).", "Try again later.", wait)
    if status == 408 or status >= 500:
        return TemporaryError(f"The server failed ({status}): {said}", "Try again later.", wait)
    if status < 400:
        return ModelError(
            f"{address} redirects to another address ({status}), and nothing was sent there.",
            "Set the new address, if you trust it.",
        )
    return ModelError(
        f"The request was rejected ({status}): {said}",
        f"It will be rejected again as it is. Check {setting(limits, 'model')}.",
    )
