import sys

import pytest

from plantrack import settings
from plantrack.llm import routes
from plantrack.llm.client import Client
from plantrack.llm.failures import ModelError
from plantrack.llm.request import Request

ITEM = {
    "type": "object",
    "properties": {"text": {"type": "string"}, "scope": {"type": "string", "default": "team"}},
    "required": ["text"],
}
SCHEMA = {
    "type": "object",
    "properties": {"items": {"type": "array", "items": ITEM}},
    "required": ["items"],
}
REQUEST = Request("Do.", "some words " * 1_500, SCHEMA)


@pytest.fixture
def local(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    return server


def client(model="qwen3"):
    return Client(routes.named("openai", settings.Deep(model=model)))


def test_a_local_server_needs_no_key_costs_nothing_and_is_reached_without_a_proxy(
    local, other_server, monkeypatch
):
    monkeypatch.delenv("NO_PROXY")
    monkeypatch.delenv("no_proxy", raising=False)
    for name in ("HTTP_PROXY", "http_proxy"):
        monkeypatch.setenv(name, other_server.url)

    client().ask(REQUEST)

    assert client().most_usd(REQUEST) == 0
    assert (local.requests, other_server.requests) == ([client().route.payload(REQUEST)], [])
    assert local.requests[0]["max_tokens"] == 20_000


def test_a_vendors_model_is_priced_wherever_it_is_reached(local, monkeypatch):
    through_a_gateway = client("gpt-5").most_usd(REQUEST)
    monkeypatch.delenv("OPENAI_BASE_URL")

    assert through_a_gateway == client("gpt-5").most_usd(REQUEST) > 0.2
    assert client("gpt-5").route.payload(REQUEST)["max_completion_tokens"] == 20_000
    assert client("unheard-of").most_usd(REQUEST) is None


def test_an_optional_property_is_sent_as_required_and_nullable(local):
    local.answer = lambda request: {"items": [{"text": "a", "scope": None}]}

    assert client().ask(REQUEST) == {"items": [{"text": "a"}]}
    sent = local.requests[0]["response_format"]["json_schema"]
    assert (sent["strict"], sent["schema"]["additionalProperties"]) == (True, False)
    assert sent["schema"]["properties"]["items"]["items"] == {
        "type": "object",
        "properties": {
            "text": {"type": "string"},
            "scope": {"anyOf": [{"type": "string"}, {"type": "null"}]},
        },
        "required": ["text", "scope"],
        "additionalProperties": False,
    }


@pytest.mark.parametrize("context", [512, 2_345, 4_096, 4_095, 5_000])
def test_a_prompt_that_the_server_cut_is_an_error(local, context):
    local.context = context

    with pytest.raises(ModelError, match=f"cut the request: it read {context:,} of") as caught:
        client().ask(REQUEST)
    assert "deep.part_tokens" in caught.value.remedy
    assert client().cached(REQUEST) is None


def test_a_whole_prompt_whose_size_is_round_by_chance_is_no_error(local):
    system = client().route.payload(REQUEST)["messages"][0]["content"]

    assert client().ask(Request("Do.", "x" * (3 * 4_096 - len(system)), SCHEMA))
    assert [one["max_tokens"] for one in local.requests] == [20_000, 1]


@pytest.mark.parametrize(
    ("setting", "told"),
    [
        ({"stop_reason": "max_tokens"}, "cut off"),
        ({"stop_reason": "content_filter"}, "refused to answer"),
        ({"answer": lambda request: "Sure!"}, "not the JSON object"),
        ({"errors": [(400, "exceeds the available context size", {})]}, "Lower deep.part_tokens"),
        ({"errors": [(401, "bad key", {})]}, "Check OPENAI_API_KEY"),
        ({"status": 503}, r"server failed \(503\)"),
    ],
)
def test_each_failure_names_its_cause(local, setting, told):
    vars(local).update(setting)

    with pytest.raises(ModelError, match=told):
        client().ask(REQUEST)


def test_what_is_missing_is_named(monkeypatch):
    with pytest.raises(ModelError, match=r"needs the name of a model.\nSet deep.model"):
        client(None)
    with pytest.raises(ModelError, match="OPENAI_API_KEY is not set"):
        client().route.check()
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(ModelError, match="needs the extra `openai`"):
        client().route.check()


def test_the_settings_can_make_it_the_route_of_every_command(server, configure, monkeypatch):
    configure(f'[llm]\nvia = "openai"\nbase_url = "{server.url}/v1"\nmodel = "qwen3"')
    monkeypatch.setenv("ANTHROPIC_API_KEY", "stray")
    monkeypatch.setenv("OPENAI_BASE_URL", "https://stray.example.com")
    limits = settings.load().llm

    for choose in (routes.find, routes.named):
        assert choose(None, limits).recipient.address == f"{server.url}/v1"
    assert routes.named("api", limits).recipient.provider == "anthropic"
