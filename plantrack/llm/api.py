"""The route through Anthropic's Messages API, or a gateway to it, with the person's key."""

import os
import re

from plantrack import settings
from plantrack.core.base.files import Json
from plantrack.llm import failures
from plantrack.llm.failures import ModelError
from plantrack.llm.recipient import Recipient, address_of
from plantrack.llm.request import Limits, Request, default_model, effort

ANTHROPIC = "https://api.anthropic.com"
_KEY, _TOKEN = "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"
# Claude 3, and Claude 4 up to Sonnet and Haiku 4.5, reject a request that names an effort.
_BEFORE_EFFORT = re.compile(r"claude-3|(?:sonnet|haiku)-4(?![-.][6-9])|opus-4(?![-.][5-9])")


class _EffortRejected(ModelError):
    """A gateway, or the model behind its alias, does not know the parameter."""


def is_set_up() -> bool:
    return bool(os.environ.get(_KEY) or os.environ.get(_TOKEN))


def _base_url() -> tuple[str, str]:
    """The API's base URL, and the name of the setting or variable that it comes from."""
    chosen = settings.load().llm
    if chosen.base_url and chosen.via != "openai":
        return chosen.base_url, "llm.base_url"
    return os.environ.get("ANTHROPIC_BASE_URL") or ANTHROPIC, "ANTHROPIC_BASE_URL"


class MessagesApi:
    is_free = False

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.model = limits.model or default_model(limits)
        self._url, source = _base_url()
        address = address_of(self._url, source)
        is_gateway = address != ANTHROPIC
        # With both set, the token is the gateway's, and the key is Anthropic's.
        preferred, other = (_TOKEN, _KEY) if is_gateway else (_KEY, _TOKEN)
        self._credential = preferred if os.environ.get(preferred) else other
        if is_gateway:
            self.recipient = Recipient("api", "gateway", address, f"the API at {address}")
        else:
            self.recipient = Recipient("api", "anthropic", address, "Anthropic's API")
        if self._credential == _TOKEN and os.environ.get(_TOKEN):
            self.payer = f"It is billed to the account behind {_TOKEN}."
        else:
            self.payer = "It is billed to your API key."
        self._takes_effort = not _BEFORE_EFFORT.search(self.model)

    def check(self) -> None:
        if not is_set_up():
            raise ModelError(
                f"No API key: {_KEY} is not set.", "Set it, or choose another route with --via."
            )

    def payload(self, request: Request) -> Json:
        output: Json = {"format": {"type": "json_schema", "schema": request.schema}}
        if self._takes_effort:
            output["effort"] = effort(self.limits)
        return {
            "model": self.model,
            "max_tokens": self.limits.max_output_tokens,
            "system": request.system,
            "messages": [{"role": "user", "content": request.data}],
            "output_config": output,
        }

    def send(self, request: Request) -> str:
        try:
            stop, text = self._post(request)
        except _EffortRejected:
            self._takes_effort = False
            stop, text = self._post(request)
        if stop == "refusal":
            raise failures.declined(self.limits)
        if stop == "max_tokens":
            raise failures.cut_off(self.limits)
        if stop == "model_context_window_exceeded":
            raise failures.too_long("The answer was cut off: the context is full.", self.limits)
        if stop not in ("end_turn", "stop_sequence"):
            raise ModelError(f"The model stopped early ({failures.quoted(stop)}).", "Try again.")
        return text

    def _post(self, request: Request) -> tuple[str, str]:
        """Send the request to the Messages API. Returns the stop reason and the answer's text."""
        import anthropic

        secret = os.environ[self._credential].strip()
        try:
            # An explicit credential keeps the SDK from looking for others. Its own retries are
            # off, because they repeat a request that timed out, which may have been billed.
            with anthropic.Anthropic(
                api_key=secret if self._credential == _KEY else None,
                auth_token=secret if self._credential == _TOKEN else None,
                base_url=self._url.strip(),
                max_retries=0,
                timeout=self.limits.timeout,
                http_client=anthropic.DefaultHttpxClient(follow_redirects=False),
            ) as sdk:
                reply = sdk.messages.create(**self.payload(request), timeout=self.limits.timeout)
            text = "".join(block.text for block in reply.content if block.type == "text")
            return str(reply.stop_reason), text
        except anthropic.APITimeoutError as error:
            raise failures.timed_out(self.limits) from error
        except anthropic.APIConnectionError as error:
            raise failures.unreachable(self, error) from error
        except anthropic.APIStatusError as error:
            said = failures.server_message(error.body)
            if self._takes_effort and error.status_code == 400 and "effort" in said:
                raise _EffortRejected(said) from error
            raise failures.refused(
                self, error.status_code, said, self._credential, error.response.headers
            ) from error
        except Exception as error:  # A wrong base URL can answer anything.
            raise failures.wrong_api(self, "the Messages API") from error
