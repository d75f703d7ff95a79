"""Prices and counts, held against what the real programs list and record."""

import json
import re
import subprocess

import pytest

from plantrack.transcripts.prices import cost
from tests.real.programs import BIN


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
