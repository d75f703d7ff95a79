import json

import pytest

from tests.real.mock import shell, text_of
from tests.support.facts import marks, rows, stored
from tests.support.journal import unsigned

BLOCK = "- t1 signup"


@pytest.fixture(autouse=True)
def installed(repo, plantrack):
    plantrack("init", "--hosts", "pi")
    plantrack("focus", "signup")


def test_a_session_in_its_terminal_and_its_fork(pi, mock, plantrack, repo):
    with pi.terminal() as terminal:
        terminal.type("/pt bug l'avatar > x")
        terminal.wait_for_text("Bug b1 noted: l'avatar > x")
        terminal.type("hello")
        terminal.wait_for_text("↑100")
        terminal.type("!decide cookies")
        terminal.wait_for_text("command not found")
        terminal.type("/compact")
        terminal.wait_for_text("Decision d1")
        mock.play(shell("touch started; sleep 30"))
        terminal.type("go on")
        terminal.wait_until((repo / "started").exists)
        terminal.press("\x1b")
        terminal.wait_for_text("Operation aborted")
        terminal.quit("/quit")
    assert (text_of(mock.turns[0]).count(BLOCK), mock.last.count(BLOCK)) == (1, 1)
    pi.run("forked", options=["--fork", *pi.transcripts.rglob("*.jsonl")])

    assert unsigned(plantrack("decisions").stdout) == "d1 cookies\n"
    facts = stored()
    assert (facts.sessions(), rows(facts.prompts, "text")) == (2, ["hello", "go on", "forked"])
    assert marks(facts, "kind") == ["shell", "compaction", "interruption"]
    assert rows(facts.calls, "outcome") == ["interrupted"]
    assert sum(rows(facts.turns, "input")) == 100 * len(mock.requests)
    assert ("instructions", str(repo / "AGENTS.md")) in rows(facts.loads, "kind", "name")
    assert (facts.report.warnings(), facts.report.unknown) == ([], {})


def test_doctor_knows_what_makes_it_skip_the_extension(pi, mock, plantrack, repo, home):
    def tried(cwd=repo):
        """Whether the agent gets the block, and what doctor says."""
        pi.run("hello", cwd=cwd)
        checks = json.loads(plantrack("doctor", "--json").stdout)["checks"]
        return BLOCK in mock.last, next(one["message"] for one in checks if one["name"] == "pi")

    (repo / "web").mkdir()
    assert tried(repo / "web") == (False, "pi was last started in web, where it loads no hooks.")
    assert tried() == (True, "8 hooks ran and answered.")

    settings = repo / ".pi/settings.json"
    settings.write_text('{"extensions": ["-extensions/plantrack.js"]}')
    assert tried() == (False, ".pi/settings.json switches PlanTrack's extension off.")

    settings.unlink()
    (home / ".pi/agent/trust.json").unlink()
    has_block, said = tried()
    assert not has_block and "has not been told to trust this folder" in said
