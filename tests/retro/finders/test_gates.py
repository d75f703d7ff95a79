import json

import pytest

from tests.support.journal import call_hook


@pytest.fixture
def pushes(session):
    """Five pushes: one checked, one whose check a pipe hid, and three that came back."""
    session(5).edit("a.ts").bash("bun verify").bash("git commit -am a && git push").save()
    session(4).edit("a.ts").bash("bun verify 2>&1 | tail").bash("git push").save()
    for day in (1, 2, 3):
        one = session(day).edit("a.ts").bash("git push").say("Pushed.")
        one.prompt("CI is failing").bash("bun verify", "error: a.ts", 1).save()


SUMMARY = (
    "Of 5 pushes, 4 had no passing check (1 had a run that hid its result); 3 of those came back."
)


def test_checks_that_fail_after_a_push_get_a_backtested_gate(repo, pushes, retro, plantrack):
    plantrack("init")
    [proposal] = retro()["proposals"]

    plantrack("retro", "accept", "f1")

    assert (proposal["type"], proposal["backtest"]["summary"]) == ("gate", SUMMARY)
    [gate] = json.loads(plantrack("guards", "--json").stdout)["guards"]
    assert (gate["check"], gate["before"]) == ("bun verify", "git push")
    assert "bun verify" not in (repo / "AGENTS.md").read_text()
    assert retro()["proposals"] == []
    plantrack("retro", "undo", "f1")
    assert json.loads(plantrack("guards", "--json").stdout)["guards"] == []


def test_a_written_rule_that_is_skipped_gets_a_gate_but_no_second_line(
    repo, pushes, retro, plantrack
):
    (repo / "CLAUDE.md").write_text("Run `bun verify` before you push.\n")
    report = retro()

    plantrack("retro", "accept", "f1")

    assert report["proposals"][0]["notes"][0].startswith("CLAUDE.md:1 already says this")
    assert [one["type"] for one in report["proposals"]] == ["gate"]
    assert not (repo / "AGENTS.md").exists()


def test_a_rule_that_is_skipped_gets_a_gate_before_anything_comes_back(repo, session, proposed):
    (repo / "AGENTS.md").write_text("Run `make lint` before committing.\n")
    for day in (1, 2, 3):
        session(day).edit("a.py").bash("git commit -am a").save()

    assert proposed() == [("gate", "Before you commit, run `make lint` and fix what it reports.")]


def test_adding_a_gate_or_a_guard_shows_its_backtest(pushes, plantrack):
    gate = plantrack("gate", "add", "bun verify", "--before", "git push").stdout
    guard = json.loads(plantrack("guard", "add", "git commit", "--json").stdout)

    assert SUMMARY in " ".join(gate.split())
    assert (guard["id"], guard["backtest"]["others_stopped"]) == ("gd1", 1)


def test_with_no_history_adding_a_gate_suggests_no_flag_that_it_lacks(repo, plantrack):
    added = plantrack("gate", "add", "bun verify", "--before", "git push", process=True)
    asked = plantrack("retro", "backtest", "gt1", "--days", 3)

    assert "There is no past session here to try it on." in added.stdout
    assert added.stderr == ""
    assert "Looked in:" in asked.stderr


def test_an_accepted_pitfall_remembers_its_error(session, retro, plantrack, repo):
    plantrack("init")
    for day in (1, 2):
        one = session(day).bash("npm test", "npm error Missing script: test", 1)
        one.bash("cd web && npm test").save()
    retro()

    plantrack("retro", "accept", "f1")

    answer = call_hook(repo, "filelog", tool_name="Bash", error="npm error Missing script: test")
    assert "cd web && npm test" in str(answer)
    assert "npm test" not in plantrack("status").stdout
