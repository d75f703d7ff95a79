"""The route through any endpoint that speaks OpenAI's chat completions, local ones included."""

import json
import os
from importlib.util import find_spec

import msgspec

from plantrack import settings
from plantrack.core.base.files import Json
from plantrack.llm import failures
from plantrack.llm.failures import ModelError
from plantrack.llm.recipient import Recipient, address_of, host_of, is_local
from plantrack.llm.request import Limits, Request, setting
from plantrack.llm.strict_schema import StrictSchema
from plantrack.transcripts import prices

_OPENAI = "https://api.openai.com/v1"
_KEY, _URL = "OPENAI_API_KEY", "OPENAI_BASE_URL"
_MOST_BYTES_A_TOKEN = 6  # English prose takes about 4.5, and our JSON fewer


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None


class _Reply(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None

    @property
    def tokens_read(self) -> int:
        """The prompt tokens that the server says it read, or 0 if it does not say."""
        return (self.usage.prompt_tokens or 0) if self.usage else 0


def is_set_up(limits: Limits) -> bool:
    """Whether the OpenAI route is set up: a key or an address, and a model that is not Claude. A
    key alone may be there for another program."""
    if not limits.model or "claude" in limits.model:
        return False
    return bool(os.environ.get(_KEY) or os.environ.get(_URL))


def _base_url() -> tuple[str, str]:
    """The server's base URL, and the setting or variable that it comes from. `OPENAI_BASE_URL` wins
    unless `llm.via` is "openai", since `llm.base_url` may be meant for Claude."""
    chosen = settings.load().llm
    if chosen.base_url and (chosen.via == "openai" or not os.environ.get(_URL)):
        return chosen.base_url, "llm.base_url"
    return os.environ.get(_URL) or _OPENAI, _URL


def _looks_like_a_context_size(tokens: int) -> bool:
    return any(size % 512 == 0 or size % 1000 == 0 for size in range(tokens - 4, tokens + 5))


class ChatCompletions:
    def __init__(self, limits: Limits) -> None:
        if not limits.model:
            raise ModelError(
                "--via openai needs the name of a model.", f"Set {setting(limits, 'model')}."
            )
        self.limits, self.model = limits, limits.model
        self._url, source = _base_url()
        address = address_of(self._url, source)
        if address == _OPENAI:
            self.recipient = Recipient("openai", "openai", address, "OpenAI's API")
        else:
            self.recipient = Recipient("openai", "other", address, f"the server at {address}")
        # A local server that is asked for a vendor's paid model is a gateway to that vendor.
        self.is_free = is_local(address) and not prices.cost(self.model, 1, 1)
        if self.is_free:
            self.payer = "That server is local, so nobody is billed."
        elif os.environ.get(_KEY):
            self.payer = f"It is billed to the key in {_KEY}."
        else:
            self.payer = "It is billed to whoever runs that server."

    def check(self) -> None:
        if find_spec("openai") is None:
            raise ModelError(
                "--via openai needs the extra `openai`, which is not installed.",
                "Install PlanTrack again with it, from the same source: "
                "uv tool install --force 'plantrack[openai] @ SOURCE'",
            )
        if self.recipient.address == _OPENAI and not os.environ.get(_KEY):
            raise ModelError(
                f"No API key: {_KEY} is not set.", f"Set it, or set {_URL} to a local server."
            )

    def payload(self, request: Request) -> Json:
        schema = StrictSchema(request.schema).schema
        # Local servers enforce the schema without showing it to the model, or ignore it.
        system = f"{request.system}\n\nAnswer with JSON of this schema:\n{json.dumps(schema)}"
        body: Json = {
            "model": self.model,
            "messages": [
                {"role": "system", "content": system},
                {"role": "user", "content": request.data},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            },
        }
        cap = self.limits.max_output_tokens
        if host_of(self.recipient.address) == "openrouter.ai":
            return body | {"max_tokens": cap, "provider": {"require_parameters": True}}
        # Ollama knows only the old name of the cap, and OpenAI's reasoning models only the new.
        return body | {"max_tokens" if self.is_free else "max_completion_tokens": cap}

    def send(self, request: Request) -> str:
        body = self.payload(request)
        reply = self._post(body)
        if self._was_cut(body, reply.tokens_read):
            raise failures.too_long(
                f"The server cut the request: it read {reply.tokens_read:,} of about "
                f"{request.tokens:,} tokens. (Ollama's context is OLLAMA_CONTEXT_LENGTH.)",
                self.limits,
            )
        choice = reply.choices[0]
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise failures.declined(self.limits)
        if choice.finish_reason == "length":
            failure = failures.cut_off(self.limits)
            if self.is_free:
                failure.remedy += " A full context on the server cuts an answer too."
            raise failure
        try:
            answer = json.loads(choice.message.content or "")
            return json.dumps(StrictSchema(request.schema).restore(answer))
        except (ValueError, RecursionError) as error:
            raise failures.not_json() from error

    def _was_cut(self, body: Json, tokens_read: int) -> bool:
        """Whether the server silently dropped a part of the prompt, as Ollama does, judged by the
        number of tokens that it read. A doubtful count is checked with a second request."""
        system, user = body["messages"]
        size = len((system["content"] + user["content"]).encode())
        if not tokens_read:
            return False
        if tokens_read * _MOST_BYTES_A_TOKEN < size:
            return True
        if not self.is_free or not _looks_like_a_context_size(tokens_read):
            return False
        # The count may be chance. If it is the context's size, a longer prompt cannot raise it.
        longer = user | {"content": user["content"] + " 0" * 32}
        again = self._post(body | {"messages": [system, longer], "max_tokens": 1})
        return again.tokens_read <= tokens_read

    def _post(self, body: Json) -> _Reply:
        import openai

        # What is meant for a local server must not leave through HTTP_PROXY.
        direct = self.recipient.address.startswith("http:") and is_local(self.recipient.address)
        try:
            with openai.OpenAI(
                api_key=os.environ.get(_KEY, "").strip() or "none",  # The SDK insists on one.
                base_url=self._url.strip(),
                max_retries=0,
                timeout=self.limits.timeout,
                http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not direct),
            ) as sdk:
                text = sdk.post("/chat/completions", body=body, cast_to=str)
            reply = msgspec.json.decode(text, type=_Reply)
        except openai.APITimeoutError as error:
            raise failures.timed_out(self.limits) from error
        except openai.APIConnectionError as error:
            raise failures.unreachable(self, error) from error
        except openai.APIStatusError as error:
            said = failures.server_message(error.body)
            raise failures.refused(
                self, error.status_code, said, _KEY, error.response.headers
            ) from error
        except Exception as error:  # A wrong base URL can answer anything.
            raise failures.wrong_api(self, "the chat completions API") from error
        if not reply.choices:
            raise failures.not_json()
        return reply
