"""The route through the Messages API, with the person's key."""

import os

from plantrack import settings
from plantrack.core.base.files import Json
from plantrack.llm import request as asking
from plantrack.llm.request import Limits, ModelError, Request

NAME = "api"


def available() -> bool:
    return bool(os.environ.get("ANTHROPIC_API_KEY") or os.environ.get("ANTHROPIC_AUTH_TOKEN"))


def check() -> None:
    if not available():
        raise ModelError("No API key: ANTHROPIC_API_KEY is not set.", "Set it to use a model.")


def destination() -> str:
    url = settings.load().llm.base_url or os.environ.get("ANTHROPIC_BASE_URL")
    return f"the API at {url}" if url else "Anthropic's API"


def payer() -> str:
    return "It is billed to your API key."


def payload(request: Request, limits: Limits) -> Json:
    """The body of the request, exactly as it is sent."""
    return {
        "model": limits.model,
        "max_tokens": limits.max_output_tokens,
        "system": request.system,
        "messages": [{"role": "user", "content": request.data}],
        "output_config": {"format": {"type": "json_schema", "schema": request.schema}},
    }


def send(request: Request, limits: Limits) -> str:
    check()
    import anthropic

    key, token = os.environ.get("ANTHROPIC_API_KEY"), os.environ.get("ANTHROPIC_AUTH_TOKEN")
    try:
        # Explicit credentials keep the SDK from looking for others, and with no retries
        # each call counts against the cap.
        with anthropic.Anthropic(
            api_key=key or None,
            auth_token=None if key else token,
            base_url=settings.load().llm.base_url,
            max_retries=0,
        ) as sdk:
            message = sdk.messages.create(**payload(request, limits), timeout=limits.timeout)
        stop = str(message.stop_reason)
        text = "".join(block.text for block in message.content if block.type == "text")
    except anthropic.APITimeoutError as error:
        raise asking.timed_out(limits) from error
    except anthropic.APIStatusError as error:
        raise asking.refused(error.status_code, error.message, limits) from error
    except Exception as error:  # A wrong base URL can answer anything, or nothing.
        raise ModelError(
            f"No answer from the Messages API ({type(error).__name__}).",
            f"Check the network, the key, and llm.base_url in {settings.path()}.",
        ) from error
    if stop == "refusal":
        raise ModelError(
            "The model refused to answer.", f"Try another {asking.setting(limits, 'model')}."
        )
    if stop in ("max_tokens", "model_context_window_exceeded"):
        raise asking.cut_off(limits)
    if stop not in ("end_turn", "stop_sequence"):
        raise ModelError(f"The model stopped early ({stop[:40]}).", "Try again.")
    return text
