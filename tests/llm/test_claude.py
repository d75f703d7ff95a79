import json
import re

import pytest

from plantrack import settings
from plantrack.llm import routes
from plantrack.llm.client import Client
from plantrack.llm.failures import ModelError
from plantrack.llm.request import Request

BEDROCK = {"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_REGION": "eu-west-1"}
VERTEX = {"CLAUDE_CODE_USE_VERTEX": "1", "CLOUD_ML_REGION": "global"}
GATEWAY = {"ANTHROPIC_BASE_URL": "https://ann:pw@LLM.example.com/", "ANTHROPIC_AUTH_TOKEN": "t"}
SONNET, OPUS = "eu.anthropic.claude-sonnet-4-6", "eu.anthropic.claude-opus-4-8"


@pytest.fixture(params=["environment", "settings"])
def set_up(request, home, monkeypatch, fake_claude):
    """Give `claude` its variables in either of the places where people keep them."""

    def write(variables, **keys):
        fake_claude()
        if request.param == "settings":
            keys["env"] = variables
        else:
            for name, value in variables.items():
                monkeypatch.setenv(name, value)
        (home / ".claude").mkdir()
        (home / ".claude/settings.json").write_text(json.dumps(keys))

    return write


@pytest.mark.parametrize(
    ("variables", "where", "payer"),
    [
        (BEDROCK, "Amazon Bedrock (eu-west-1)", "your AWS account"),
        (VERTEX, "Google Vertex AI (global)", "your Google Cloud account"),
        (GATEWAY, "the gateway at https://llm.example.com", "behind ANTHROPIC_AUTH_TOKEN"),
    ],
)
def test_a_cloud_or_a_gateway_is_named_and_a_stray_key_does_not_win(
    set_up, monkeypatch, variables, where, payer
):
    set_up(variables)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "stray")

    route = routes.named("claude", settings.Deep())

    assert route.recipient.description == f"{where}, through your own `claude`"
    assert payer in route.payer
    assert routes.find(None, settings.Deep()).recipient.address == route.recipient.address


@pytest.mark.parametrize(
    ("status", "variables", "payer"),
    [
        ({"authMethod": "claude.ai"}, {"CLAUDE_CODE_USE_BEDROCK": "0"}, "your Claude plan"),
        ({}, {"ANTHROPIC_API_KEY": "k"}, "the API key in ANTHROPIC_API_KEY"),
        ({"apiKeySource": "/login managed key"}, {}, "the account that `claude` is logged in to"),
        ({"apiProvider": "foundry"}, {}, "your Azure account"),
    ],
)
def test_the_payer_is_the_one_that_claude_uses(fake_claude, monkeypatch, status, variables, payer):
    fake_claude(**status)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)

    assert payer in routes.named("claude", settings.Deep()).payer


@pytest.mark.parametrize(
    ("variables", "keys", "model"),
    [
        (BEDROCK | {"ANTHROPIC_MODEL": OPUS}, {"model": SONNET}, OPUS),
        (BEDROCK, {"model": SONNET}, SONNET),
        (BEDROCK | {"ANTHROPIC_DEFAULT_SONNET_MODEL": SONNET}, {}, SONNET),
        (BEDROCK | {"ANTHROPIC_DEFAULT_OPUS_MODEL": OPUS}, {"model": "opusplan"}, OPUS),
        (BEDROCK, {"modelOverrides": {"claude-sonnet-4-6": "arn:aws:x"}}, "claude-sonnet-4-6"),
        (GATEWAY | {"ANTHROPIC_MODEL": "house-model"}, {}, "house-model"),
        (VERTEX, {}, "claude-sonnet-5-6"),
        ({}, {"model": "claude-fable-5-2"}, "claude-sonnet-5-6"),
    ],
)
def test_a_pinned_model_is_used_unless_our_setting_names_one(set_up, variables, keys, model):
    set_up(variables, **keys)

    assert routes.named("claude", settings.Deep()).model == model
    assert routes.named("claude", settings.Deep(model="mine")).model == "mine"


def test_nothing_on_the_command_line_means_anything_to_cmd_exe(fake_claude):
    noted = fake_claude()
    schema = {"type": "object", "description": "a & b | 100%\n(or <c>)!"}
    request = Request("First line\nand %PATH% & more", "data\n| more", schema)

    Client(routes.named("claude", settings.Deep())).ask(request)

    call = json.loads(noted.read_text())
    flags = dict(zip(call["arguments"], call["arguments"][1:], strict=False))
    assert re.findall(r"[\s&|<>^%!()]", "".join(call["arguments"])) == []
    assert call["files"][flags["--system-prompt-file"]] == request.system
    assert (json.loads(flags["--json-schema"]), call["input"]) == (schema, request.data)
    assert (flags["--model"], flags["--max-budget-usd"]) == ("claude-sonnet-5-6", "0.20")


def test_a_models_name_cannot_carry_a_command(fake_claude):
    noted = fake_claude()

    with pytest.raises(ModelError, match="not the name of a model"):
        Client(routes.named("claude", settings.Deep(model="x&calc"))).ask(Request("a", "b", {}))
    assert not noted.exists()
