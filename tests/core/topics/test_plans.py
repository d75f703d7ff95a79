import os
import re
import sys

import pexpect
import pytest


@pytest.fixture(autouse=True)
def plan(human):
    human("phase add Login --goal sign in with Google --criterion a new user sees the dashboard")
    human.do("task add callback route --group OAuth", "task add p1 full suite --background")


def test_a_task_is_done_only_with_evidence(agent, human):
    for who in (agent, human):
        assert who.refused("task done k1").startswith("k1 is done only with evidence")


def test_a_command_is_run_and_its_status_summary_and_commit_are_recorded(agent, git):
    command = "echo '== 6 passed in 1s =='; echo bye"

    agent("task", "done", "k1", "--run", command)

    phase = agent.data("plan")["phases"][0]
    assert (phase["status"], phase["tasks"][0]["status"]) == ("active", "done")
    assert phase["tasks"][0]["proofs"] == [
        {
            "type": "command",
            "text": command,
            "checked": True,
            "status": 0,
            "summary": "6 passed in 1s",
            "commit": git("rev-parse", "--short", "HEAD").strip(),
            "dirty": False,
        }
    ]


@pytest.mark.parametrize("command", ["echo 1 failed; exit 1", "(echo 1 failed; exit 1) | tail -5"])
def test_a_command_that_fails_refuses(agent, command):
    refusal = agent.refused("task", "done", "k1", "--run", command)

    assert refusal.startswith(f"1 failed\n`{command}` failed with status 1.")


def test_a_wrong_id_is_refused_before_the_command_runs(agent, repo):
    assert agent.refused("task done k9 --run touch ran").startswith("There is no task k9.")
    assert not (repo / "ran").exists()


def test_a_commit_must_exist_and_a_pull_request_is_only_claimed(agent):
    assert agent.refused("task done k1 --commit 1234567").startswith(
        "This repository has no commit"
    )

    assert re.search(r"Evidence: commit \w{7} \(Start\)$", agent("task done k1 --commit HEAD"))
    assert agent("task done k2 --pr #12").endswith("claimed, not checked: pull request #12")
    assert [task["claimed"] for task in agent.data("plan")["phases"][0]["tasks"]] == [False, True]


def test_a_phase_closes_only_on_checked_evidence_or_a_persons_verdict(agent, human):
    agent.do("task done k1 --commit HEAD", "criterion met c1 --claim I saw it")

    assert "c1 [only claimed] a new user sees the dashboard" in human.refused("phase done p1")
    assert agent.refused("criterion met c1").startswith("Only a person may give a verdict")
    human("criterion met c1")
    assert "has 1 open task" in agent.refused("phase done p1")
    agent("task cancel k2 -m CI runs it")

    assert agent("phase done p1") == "p1 is done: Login"
    assert agent.block == []


def test_the_block_holds_the_goal_the_criteria_and_the_next_tasks(agent):
    agent.do("task start k2", "task note k2 running on CI")

    assert agent.block == [
        "Plan:",
        "- p1 Login | goal: sign in with Google",
        "Done when:",
        "- c1 a new user sees the dashboard",
        "Next tasks (`plantrack task done ID --run COMMAND` closes one):",
        "- k2 [in_progress, background] full suite | running on CI",
        "- k1 callback route",
    ]


def test_a_decision_belongs_to_the_current_phase(human):
    human("decide cookies, not JWT")

    assert human("plan").endswith("  Decisions:\n    d1 cookies, not JWT")


def test_the_timeline_reads_without_colour(human):
    human.do("task done k1 --claim it works", "focus k2", "phase add Billing")

    assert human("timeline").splitlines() == [
        "[>] p1 Login (in progress, 1/2)",
        "  OAuth",
        "    [x] k1 callback route (claimed)",
        "  [>] k2 full suite (background)",
        "[ ] p2 Billing (planned)",
        "",
        "[x] done  [>] in progress  [ ] planned",
    ]
    assert human("statusline") == "t1 full suite · Login 1/2 · next k2 full suite"


def test_a_watched_timeline_is_coloured_and_follows_the_journal(human):
    words = ["-m", "plantrack", "timeline", "--watch"]
    pane = pexpect.spawn(sys.executable, words, env={**os.environ, "TERM": "xterm"}, timeout=30)
    try:
        pane.expect_exact("\x1b[90m    [ ] k1 callback route")
        human("task start k1")
        pane.expect_exact("\x1b[33m    [>] k1 callback route")
        human("task done k1 --commit HEAD")
        pane.expect_exact("\x1b[32m    [x] k1 callback route")
        pane.sendintr()
        pane.expect(pexpect.EOF)
    finally:
        pane.close()
    assert pane.exitstatus == 0
