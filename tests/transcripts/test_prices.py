from datetime import date

import pytest

from plantrack import settings
from plantrack.transcripts.prices import cost
from tests.support.claude import Session
from tests.support.facts import read, rows

K = 100_000


@pytest.mark.parametrize(
    "model",
    [
        "claude-opus-4-5",
        "claude-opus-4-5-20251101",
        "anthropic.claude-opus-4-5-20251101-v1:0",
        "claude-opus-4-5@20251101",
        "anthropic/claude-opus-4.5",
        "claude-opus-4-5[1m]",
        "arn:aws:bedrock:eu-west-1:1:inference-profile/global.anthropic.claude-opus-4-5-v1",
        "claude-4.5-opus",
        "anthropic--claude-4.5-opus",
        "Claude-4.5-Opus-high-thinking",
    ],
)
def test_a_model_is_priced_under_the_names_that_gateways_give_it(model):
    assert cost(model, input=K, output=K, cache_read=K, cache_write=K) == pytest.approx(3.675)


@pytest.mark.parametrize("model", ["claude-opus-4-99", "gpt-5-enormous", "llama", ""])
def test_a_near_name_is_unpriced_and_not_free(model):
    assert cost(model, input=K) is None


@pytest.mark.parametrize(
    ("model", "dollars"),
    [
        ("claude-sonnet-5-6", 1.2),
        ("gpt-6.2-sol", 1.2),
        ("openai/gpt-6-1-terra", 0.6),
        ("models/gemini-3.5-flash", 1.05),
        ("gpt-4.1-2025-04-14", 1.0),
        ("openai/o3", 1.0),
        ("o4-mini-high", 0.55),
        ("us.anthropic.claude-opus-4-5-20251101-v1:0", 3.3),
        ("bedrock/eu.anthropic.claude-sonnet-4-6", 1.98),
        ("arn:aws:bedrock:ap-northeast-1:1:inference-profile/jp.anthropic.claude-opus-5", 3.3),
        ("us-gov.anthropic.claude-sonnet-5", 1.44),
        ("us.openai.gpt-6-sol", 1.32),
        ("global.anthropic.claude-sonnet-4-6", 1.8),
        ("us.anthropic.claude-sonnet-4-20250514-v1:0", 1.8),
        ("eu.anthropic.claude-3-7-sonnet-20250219-v1:0", 1.8),
        ("claude-sonnet-3.7", 1.8),
        ("claude-4.0-sonnet", 1.8),
    ],
)
def test_a_model_has_its_list_price(model, dollars):
    assert cost(model, input=K, output=K) == pytest.approx(dollars)


@pytest.mark.parametrize(
    ("model", "last_day", "before", "after"),
    [
        ("gemini-3.8-flash", "2026-12-31", 0.45, 0.9),
        ("gemini-4-argon", "2026-11-30", 1.2, 2.4),
        ("gpt-5.6-luna", "2026-07-29", 0.7, 0.14),
        ("o3", "2025-06-09", 5.0, 1.0),
    ],
)
def test_a_turn_has_the_price_of_its_day(tmp_path, model, last_day, before, after):
    session = Session(start=f"{last_day}T23:59:35Z")
    for session.model in ("claude-sonnet-5", model, model, "unknown"):
        session.say("a", input=K, output=K, cache_read=0, cache_write=0)
    session.save(tmp_path)

    assert rows(read(tmp_path).turns, "cost_usd") == pytest.approx([1.2, before, after, None])
    assert cost(model, K, K, day=date.fromisoformat(last_day)) == pytest.approx(before)


def test_one_hour_writes_and_fast_mode_cost_more(tmp_path):
    session, none = Session(), {"input": 0, "output": 0, "cache_read": 0}
    session.model = "claude-opus-4-8"
    session.say("a", **none, cache_write=K)
    session.say("b", **none, cache_write=K, cache_creation={"ephemeral_1h_input_tokens": K})
    session.say("c", **none, cache_write=K, speed="fast").save(tmp_path)

    assert rows(read(tmp_path).turns, "cost_usd") == pytest.approx([0.625, 1.0, 1.25])


def test_a_long_context_raises_the_whole_requests_price():
    assert cost("gemini-2.5-pro", input=2 * K, output=K) == pytest.approx(1.25)
    assert cost("gemini-2.5-pro", input=4 * K, output=K) == pytest.approx(2.5)


def test_the_users_prices_come_first():
    settings.path().parent.mkdir()
    settings.path().write_text(
        "[prices]\nllama = {input = 0, output = 0}\nclaude-opus-4-5 = {input = 10, output = 0}"
    )

    assert cost("llama", input=K) == 0
    assert cost("claude-opus-4-5-20251101", cache_read=K) == pytest.approx(0.1)
