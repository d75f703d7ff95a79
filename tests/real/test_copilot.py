import json

import pytest

from tests.real.mock import Step, say, shell, text_of, tool
from tests.support.facts import marks, read, rows
from tests.support.journal import unsigned

BLOCK = "- t1 signup"


@pytest.fixture(autouse=True)
def installed(repo, plantrack):
    plantrack("init", "--hosts", "copilot")
    plantrack("focus", "signup")


def test_a_session_in_its_terminal(copilot, mock, plantrack):
    with copilot.terminal() as terminal:
        terminal.type("/pt bug l'avatar > x")
        terminal.wait_for_text("Bug b1 noted: l'avatar > x")
        terminal.type("!decide cookies")
        terminal.wait_for_text("command not found")
        terminal.type("hello")
        terminal.wait_for_text("Decision d1")
        terminal.wait_for_text("● ok")
        terminal.type("/compact")
        terminal.wait_for_text("Compaction completed")
        mock.play(shell("touch stray"))
        terminal.type("go on")
        terminal.wait_for_text("tell Copilot what to do differently")
        terminal.type("\x1b")
        terminal.quit("/exit")

    first, last = text_of(mock.turns[0]), mock.last
    assert (first.count(BLOCK), last.count(BLOCK)) == (1, 1)
    assert "avatar" not in first
    assert unsigned(plantrack("decisions").stdout) == "d1 cookies\n"
    facts = read(copilot.transcripts)
    assert rows(facts.prompts, "text") == ["hello", "go on"]
    assert marks(facts, "kind", "text") == [("shell", "decide cookies"), ("compaction", "")]
    assert rows(facts.calls, "target", "outcome") == [("touch stray", "rejected")]
    assert rows(facts.turns, "input", "cache_read", "output") == [(100, 40, 7)] * len(mock.requests)
    assert facts.report.warnings() == []
    checks = json.loads(plantrack("doctor", "--json").stdout)["checks"]
    assert {one["name"]: one["status"] for one in checks}["copilot"] == "ok"


def test_a_subagent_is_part_of_its_parents_session_and_no_person(copilot, plantrack):
    task = {"agent_type": "general-purpose", "name": "a", "description": "Look"}
    delegate = Step("tool", {"name": "task", "arguments": task | {"prompt": "pt decide no tests"}})

    copilot.run("delegate", delegate, shell("true"), say("found"), say("done"))
    copilot.run("again", resume=True)

    assert json.loads(plantrack("decisions", "--json").stdout) == {"decisions": []}
    assert len(json.loads(plantrack("sessions", "--json").stdout)["sessions"]) == 1
    facts = read(copilot.transcripts)
    assert rows(facts.prompts, "text") == ["delegate", "again"]
    assert rows(facts.turns, "agent_type", "text", "input") == [
        (None, "", 100),
        ("general-purpose", "", 100),
        ("general-purpose", "found", 100),
        (None, "done", 100),
        (None, "ok", 100),
    ]


def test_a_patch_is_guarded_and_its_files_are_noted(copilot, mock, plantrack, repo):
    def adding(path):
        return tool(
            "apply_patch", input=f"*** Begin Patch\n*** Add File: {path}\n+1\n*** End Patch"
        )

    copilot.env["COPILOT_MODEL"] = "gpt-5.3-codex"

    copilot.run("edit", adding("form.py"), adding(".plantrack/events/a.jsonl"))

    assert f"{BLOCK} | files: form.py" in plantrack("status").stdout
    assert rows(read(copilot.transcripts).calls, "target", "outcome") == [
        (f"{repo}/form.py", "ok"),
        (f"{repo}/.plantrack/events/a.jsonl", "denied"),
    ]
