"""Stores that releases 2.0 (`format_1`) and 2.1 (`format_3`) wrote. Their transcripts are gone."""

import shutil
from pathlib import Path

import polars as pl
import pytest

from plantrack.transcripts import screening
from plantrack.transcripts.store import access, redacting
from tests.support.claude import Session
from tests.support.facts import marks, rows, stored

MADE_UP_SECRET = "Zq8vK2mXw4Lp9Rt7"


@pytest.fixture
def old_store():
    shutil.copytree(Path(__file__).with_name("format_1"), access.folder())


def everything_on_disk():
    tables = [pl.read_parquet(path).rows() for path in access.folder().glob("*.parquet")]
    return repr([tables, [path.read_bytes() for path in access.folder().glob("*.msgpack")]])


def test_a_store_of_the_first_release_opens_whole_beside_new_facts(old_store):
    Session().say("New.").save()
    facts = stored()
    old = facts.where(pl.col("session") == "s")

    assert [text.split()[0] for text in rows(old.prompts, "text")] == ["deploy", "thanks"]
    assert rows(old.calls, "outcome") == ["error", "rejected", "pending"]
    assert marks(old, "kind") == ["shell", "compaction"]
    assert rows(facts.turns, "cost_usd") == pytest.approx([0.0009375] * 5)
    assert facts.report.warnings() == []


def test_what_earlier_rules_missed_is_hidden_on_upgrade(old_store):
    assert MADE_UP_SECRET in everything_on_disk()

    assert rows(stored().prompts, "text")[0] == "deploy with DB_PASSWORD_STAGING=[REDACTED]"
    assert MADE_UP_SECRET not in everything_on_disk()


def test_facts_are_redacted_again_once_for_each_change_of_the_rules(monkeypatch):
    path = Session().prompt("go").save()
    stored()
    path.unlink()
    monkeypatch.setattr(screening, "redact", lambda text: text + "!")
    assert rows(stored().prompts, "text") == ["go"]

    monkeypatch.setattr(redacting, "rules_stamp", lambda: 1)
    assert rows(stored().prompts, "text") == rows(stored().prompts, "text") == ["go!"]


def test_a_store_of_release_2_1_opens_whole_and_loses_the_key_that_it_missed():
    shutil.copytree(Path(__file__).with_name("format_3"), access.folder())
    (access.folder() / "moments-1.cache").write_text("my key is xK9mQ2vL8pR4tY7w")
    assert "xK9mQ2vL8pR4tY7w" in everything_on_disk()
    facts = stored()

    assert (facts.sessions(), len(rows(facts.prompts, "text"))) == (3, 12)
    assert rows(facts.calls, "outcome") == ["error", "error", "ok", "ok", "ok"] * 3
    assert rows(facts.prompts, "text")[-2] == "my key is [REDACTED]"
    assert "xK9mQ2vL8pR4tY7w" not in everything_on_disk()
    assert not list(access.folder().glob("*.cache"))
