"""What must hold in each of the real programs, seen from the requests that the mock got."""

import json

import pytest

from plantrack.core import api
from tests.real.facts import measured, tokens_of
from tests.real.mock import say, shell, write
from tests.support.journal import unsigned


def bugs(plantrack):
    found = json.loads(plantrack("bugs", "--json").stdout)["bugs"]
    return [(bug["text"], bug["status"], bug["by"]) for bug in found]


def test_a_prompt_command_is_saved_and_never_reaches_the_model(program, plantrack, mock):
    prefix = "pt" if program.name == "codex" else "/pt"

    program.run(f"{prefix} bug l'avatar (mobile) > x")
    program.run("!decide cookies, not JWT")

    assert mock.turns == []
    assert "avatar" not in mock.everything
    assert bugs(plantrack) == [("l'avatar (mobile) > x", "open", "human")]
    assert unsigned(plantrack("decisions").stdout) == "d1 cookies, not JWT\n"


def test_a_session_gets_the_block_is_guarded_and_is_read_back(program, plantrack, repo, mock):
    plantrack("focus", "signup")
    plantrack("bug", "the avatar is lost")
    plantrack("bug", "b1", "to_verify")
    pattern = {"command": ["git", "add"], "any": ["-A"]}
    guard = api.new_event("guard", id="gd1", pattern=pattern, message="Stage files by name.")
    api.append(api.require_repo(), api.Caller(), lambda state: [guard])

    program.run(
        "build the form",
        write(repo / "form.py", "print(1)\n"),
        shell("cd . && git add -A"),
        shell("./plantrack verify b1"),
        shell("./plantrack bug 'the footer is off'; ./plantrack sessions"),
        shell("nosuchtool --version"),
        say("done"),
    )

    first = json.dumps(mock.turns[0])
    assert first.count("b1 [to_verify] the avatar is lost") == 1
    assert first.count("only a person verifies") == 1
    assert "Stage files by name." in mock.last
    assert not (repo / ".git" / "index").read_bytes().count(b"form.py")
    assert "only a person may do that" in mock.last
    assert "work       live" in mock.last
    assert bugs(plantrack) == [
        ("the avatar is lost", "to_verify", "human"),
        ("the footer is off", "open", "agent"),
    ]
    assert "- t1 signup | files: form.py" in plantrack("status").stdout
    assert measured(plantrack, program) == {
        "prompts": 1,
        "tool_errors": 1,
        "denials": 2,
        "tokens": tokens_of(replies=6),
        "errors": ["nosuchtool: command not found"],
    }
    (session,) = json.loads(plantrack("sessions", "--json").stdout)["sessions"]
    assert (session["host"], session["status"], session["stops"]) == (program.name, "ended", 2)
    metrics = json.loads(plantrack("wrap", "--json").stdout)["metrics"]
    assert (metrics["tokens"], metrics["context_peak"]) == (tokens_of(replies=6), 140)
    assert not (repo / ".plantrack" / "local" / "failures.jsonl").exists()


def test_the_environment_alone_refuses_an_agents_verdict(program, plantrack, repo, mock):
    plantrack("bug", "the avatar is lost")
    plantrack("bug", "b1", "to_verify")
    # In a script, the guard hook does not see the call.
    (repo / "finish.sh").write_text("./plantrack verify b1\n")

    program.run("finish", shell("sh finish.sh"))

    assert "Only a person may use `verify`." in mock.last
    assert bugs(plantrack) == [("the avatar is lost", "to_verify", "human")]


@pytest.mark.parametrize("program", ["opencode", "opencode2", "pi"], indirect=True)
def test_a_plugin_blocks_nothing_when_the_engine_fails(program, repo, mock):
    (repo / ".claude/hooks/pt.py").write_text("print('{ no JSON'); raise SystemExit(2)\n")

    program.run("build it", write(repo / "a.py", "x\n"), shell("touch ran"), say("done"))

    assert (repo / "a.py").exists() and (repo / "ran").exists()
    assert "no JSON" not in mock.everything
