"""What release 2.1 stored must open in every later one. Never regenerate these files."""

import json
from pathlib import Path

import pytest

from plantrack.core import api

STORED = Path(__file__).with_name("release_2_1")
SKILL = ".claude/skills/bump-version-update/SKILL.md"


@pytest.fixture(autouse=True)
def stored(repo, home):
    places = {
        "history.json": home / "plantrack/retro/history.json",
        "events.jsonl": repo / ".plantrack/events/first.jsonl",
        "agents.txt": repo / "AGENTS.md",
        "skill.txt": repo / SKILL,
    }
    for name, path in places.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text((STORED / name).read_text().replace("/home/dev/shop", repo.as_posix()))


def test_its_fixes_are_judged_and_can_be_undone(repo, plantrack):
    fixes = json.loads(plantrack("retro", "effect", "--json").stdout)["fixes"]
    for fix in fixes:
        plantrack("retro", "undo", fix["id"], "--no-commit")

    assert [(one["id"], one["type"], one["verdict"]) for one in fixes] == [
        ("f4", "hook", "too early to tell"),
        ("f2", "environment", "too early to tell"),
        ("f5", "command", "too early to tell"),
    ]
    state = api.load_state(api.require_repo())
    assert (state.guards.live(), state.bugs.live(), state.pitfalls.live()) == ([], [], [])
    assert not (repo / "AGENTS.md").exists()
    assert not (repo / SKILL).exists()


def test_its_rejection_stands(session, retro):
    for day in (1, 2):
        session(day).bash("cargo build", "bash: cargo: command not found", 127).save()

    assert [(one["id"], one["reason"]) for one in retro()["rejected"]] == [
        ("f3", "cargo is coming")
    ]


def test_a_models_open_finding_can_be_accepted(repo, plantrack):
    shown = json.loads(plantrack("retro", "show", "f1", "--json").stdout)
    plantrack("retro", "accept", "f1")

    assert (shown["found_by"], shown["occurrences"]) == ("model", 2)
    assert "- Keep amounts of money in whole cents.\n" in (repo / "AGENTS.md").read_text()
