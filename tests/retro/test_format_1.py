"""What the first release stored must open in every later one. Never regenerate these files."""

import json
from pathlib import Path

import pytest

STORED = Path(__file__).with_name("format_1")


@pytest.fixture(autouse=True)
def stored(repo, home):
    places = {
        "history.json": home / "plantrack/retro/history.json",
        "events.jsonl": repo / ".plantrack/events/first.jsonl",
        "agents.txt": repo / "AGENTS.md",
        "learning.txt": repo / ".plantrack/learnings/few-retries.md",
    }
    for name, path in places.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text((STORED / name).read_text().replace("/home/dev/shop", repo.as_posix()))


def test_its_proposals_keep_their_ids_and_decisions(plantrack, no_make, retro):
    no_make(1, 2)

    assert [(one["id"], one["reason"]) for one in retro()["rejected"]] == [("f2", "make is coming")]
    assert "Always write dates in UTC." in plantrack("retro", "accept", "f3").stdout


def test_its_fix_is_judged_and_can_be_undone(repo, plantrack):
    [fix] = json.loads(plantrack("retro", "effect", "--json").stdout)["fixes"]
    plantrack("retro", "undo", "f1", "--no-commit")

    assert (fix["id"], fix["measurable"]) == ("f1", True)
    assert not (repo / "AGENTS.md").exists()


def test_its_learning_is_read_whole(plantrack):
    [one] = json.loads(plantrack("learnings", "client.go", "--json").stdout)["learnings"]

    assert (one["title"], one["decided"], one["tokens"]) == ("Few retries", ["Keep 4."], 9)
