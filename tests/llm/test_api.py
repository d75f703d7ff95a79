import pytest

from plantrack import settings
from plantrack.core.base.errors import PlanTrackError
from plantrack.llm import routes
from plantrack.llm.client import Client
from plantrack.llm.failures import ModelError
from plantrack.llm.request import Request


def ask(**limits):
    return Client(routes.named("api", settings.Llm(**limits))).ask(Request("Do.", "Data.", {}))


@pytest.mark.parametrize("status", [408, 429, 500, 502, 503, 529])
def test_a_passing_failure_is_retried_and_counts_as_one_call(anthropic, pauses, status):
    anthropic.errors = [(status, "busy", {}), (status, "busy", {"Retry-After": "7"})]

    assert ask(max_calls=1) == {"proposals": [], "dropped": []}
    assert pauses == [1, 7]


def test_retries_end(anthropic, pauses):
    anthropic.errors = [(529, "busy", {})] * 9

    with pytest.raises(ModelError, match="overloaded"):
        ask()
    assert (len(anthropic.requests), pauses) == (4, [1, 3, 8])


@pytest.mark.parametrize(
    ("error", "told"),
    [
        ((400, "Your credit balance is too low to access the Anthropic API.", {}), "Add credit"),
        ((402, "Payment required", {}), "Add credit"),
        ((429, "You exceeded your current quota, please check your plan", {}), "Add credit"),
        ((400, "You have reached your specified API usage limits.", {}), "spending limit"),
        ((400, "prompt is too long: 250000 tokens > 200000", {}), "Lower llm.max_input_tokens"),
        ((413, "Request too large", {}), "Lower llm.max_input_tokens"),
        ((400, "max_tokens: 99999 > 64000", {}), "rejected (400): max_tokens: 99999 > 64000"),
        ((401, "invalid x-api-key", {}), "Check ANTHROPIC_API_KEY."),
        ((403, "not in your region", {}), "not in your region"),
        ((404, "model: x", {}), "claude-sonnet-5 was not found"),
        ((429, "slow down", {"Retry-After": "3600"}), "Try again in 3,600 seconds"),
    ],
)
def test_a_lasting_failure_names_its_cause_and_is_not_retried(anthropic, pauses, error, told):
    anthropic.errors = [error]

    with pytest.raises(ModelError) as caught:
        ask()
    assert told in str(caught.value)
    assert "again later" not in str(caught.value)
    assert len(anthropic.requests) == 1


@pytest.mark.parametrize("stray_key", ["", "dummy"])
def test_a_gateway_gets_its_token_and_a_refusal_names_it(anthropic, monkeypatch, stray_key):
    monkeypatch.setenv("ANTHROPIC_API_KEY", stray_key)
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "open-sesame")
    anthropic.errors = [(401, "open-sesame has expired", {})]

    with pytest.raises(ModelError) as caught:
        ask()
    assert str(caught.value) == (
        f"The key was refused (401) by {anthropic.url}: [REDACTED] has expired.\n"
        "Check ANTHROPIC_AUTH_TOKEN."
    )
    [headers] = anthropic.headers
    assert (headers["Authorization"], headers["X-Api-Key"]) == ("Bearer open-sesame", None)


def test_a_redirect_is_not_followed_to_another_recipient(anthropic, other_server):
    anthropic.errors = [(307, "", {"Location": f"{other_server.url}/v1/messages"})]

    with pytest.raises(ModelError, match="redirects"):
        ask()
    assert other_server.requests == []


@pytest.mark.parametrize(
    ("limits", "effort"),
    [
        ({}, "medium"),
        ({"max_output_tokens": 2_000}, "low"),
        ({"model": "claude-opus-4-8"}, "medium"),
        ({"model": "us.anthropic.claude-sonnet-4-6"}, "medium"),
        ({"model": "claude-haiku-5-5"}, "medium"),
        ({"model": "claude-haiku-4-5"}, None),
        ({"model": "claude-sonnet-4-5-20250929"}, None),
        ({"model": "claude-opus-4-1"}, None),
    ],
)
def test_the_effort_fits_the_cap_and_the_model(anthropic, limits, effort):
    ask(**limits)

    assert anthropic.requests[0]["output_config"].get("effort") == effort


def test_a_gateway_that_rejects_an_effort_is_asked_without_one(anthropic):
    anthropic.errors = [(400, "This model does not support the effort parameter.", {})]

    ask(model="house-model")

    assert ["effort" in one["output_config"] for one in anthropic.requests] == [True, False]


@pytest.mark.parametrize("url", ["localhost:8080", "http://", "http://[x", "http://host:port"])
def test_an_address_that_is_no_url_is_named(monkeypatch, url):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", url)

    with pytest.raises(PlanTrackError, match="ANTHROPIC_BASE_URL is not a web address"):
        routes.named("api", settings.Llm())
