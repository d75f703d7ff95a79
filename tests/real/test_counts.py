"""Prices and counts, held against what the real programs list and record."""

import json
import re
import subprocess

import pytest

from plantrack.transcripts.prices import cost
from tests.real import mock as api
from tests.real.programs import BIN
from tests.support.facts import read, rows


def test_every_model_that_codex_offers_has_a_price(codex):
    printed = subprocess.check_output(
        [BIN / "codex", "debug", "models", "--bundled"], env=codex.env
    )
    models = [one["slug"] for one in json.loads(printed)["models"] if one["visibility"] == "list"]

    assert len(models) > 5
    assert [model for model in models if cost(model) is None] == []


def test_every_model_that_gemini_offers_has_a_price(gemini):
    chunks = (BIN.parent / "@google/gemini-cli/bundle").glob("chunk-*.js")
    texts = (chunk.read_text(encoding="utf-8") for chunk in chunks)
    code = next(text for text in texts if "var VALID_GEMINI_MODELS" in text)
    listed = re.search(r"var VALID_GEMINI_MODELS = .*\[([^]]*)", code)[1]
    names = dict(re.findall(r'(?m)^var (\w+_MODEL) = "([^"]+)"', code))
    # "none" fills the place of a model that was withdrawn.
    models = {names.get(name, "none") for name in re.findall(r"\w+", listed)} - {"none"}

    assert len(models) > 5
    assert [model for model in models if cost(model) is None] == []


def assert_costs_what_claude_recorded(claude, turns):
    [path] = claude.transcripts.glob("*/*.jsonl")
    records = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    *_, recorded = (record for record in records if record["type"] == "cost-state")
    facts = read(claude.transcripts)
    costs = rows(facts.turns, "cost_usd")

    assert (len(costs), sum(costs)) == (turns, pytest.approx(recorded["totalCostUSD"]))
    assert facts.report.warnings() == []


def alter_replies(monkeypatch, message, usage):
    usual = api._anthropic

    def altered(mock, body):
        start, *middle, end, stop = usual(mock, body)
        start["message"] |= message
        start["message"]["usage"] |= usage
        end["usage"] |= usage
        return [start, *middle, end, stop]

    monkeypatch.setattr(api, "_anthropic", altered)


@pytest.mark.parametrize("alias", ["haiku", "sonnet", "opus", "fable"])
def test_each_of_claudes_models_costs_what_claude_says(claude, alias):
    claude.env["ANTHROPIC_MODEL"] = alias
    claude.run("go")

    assert_costs_what_claude_recorded(claude, turns=1)
    assert alias in rows(read(claude.transcripts).turns, "model")[0]


def test_an_advisor_and_inference_in_the_us_are_paid_for(claude, monkeypatch):
    advice = {"type": "advisor_message", "model": "claude-fable-5-2"}
    advice |= {"input_tokens": 1_000, "output_tokens": 100}
    alter_replies(monkeypatch, {}, {"inference_geo": "us", "iterations": [advice]})
    claude.run("go")

    assert_costs_what_claude_recorded(claude, turns=2)


def test_six_replies_with_one_id_are_six_turns(claude, monkeypatch):
    alter_replies(monkeypatch, {"id": "gateway"}, {})
    claude.run("go", *[api.shell("true")] * 5)

    assert_costs_what_claude_recorded(claude, turns=6)


def test_a_compaction_is_paid_for(claude, mock):
    claude.run("go")
    claude.run("/compact", resume=True)

    assert len(mock.requests) > 1
    assert_costs_what_claude_recorded(claude, turns=len(mock.requests))
