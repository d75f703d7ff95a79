import json

import pytest

from tests.real.mock import SUMMARY, say, shell


@pytest.fixture(autouse=True)
def installed(repo, plantrack):
    plantrack("init")
    plantrack("decide", "cookies, not JWT")


def test_untrusted_hooks_are_skipped_and_doctor_says_so(codex, plantrack, mock):
    codex.run("hello", trust_hooks=False)

    assert "cookies, not JWT" not in mock.everything
    assert "Codex has not been told to trust these hooks" in plantrack("doctor").stdout


def test_the_block_comes_back_after_a_compaction(codex, mock):
    options = ["-c", "model_auto_compact_token_limit=100"]

    codex.run(
        "hello",
        shell("./plantrack pitfall 'the cache ignores the locale'"),
        say("done"),
        options=options,
    )

    assert SUMMARY in mock.last
    assert "- pg1 the cache ignores the locale (agent)" in mock.last


def test_a_note_from_a_sandbox_in_a_subfolder_is_carried_over(codex, plantrack, repo, git):
    (repo / "web").mkdir()
    # The tests' repositories lie in the temporary folder, which the sandbox leaves writable.
    options = ["-s", "workspace-write"]

    codex.run(
        "hello",
        shell("../plantrack bug 'the footer is off'; ls .plantrack/local > seen.txt"),
        cwd=repo / "web",
        options=options,
    )

    assert "events.jsonl" in (repo / "web" / "seen.txt").read_text()
    (bug,) = json.loads(plantrack("bugs", "--json").stdout)["bugs"]
    assert (bug["text"], bug["by"]) == ("the footer is off", "agent")
    assert git("status", "--porcelain", "-uall", "web") == "?? web/seen.txt\n"


def test_in_the_terminal_trusted_hooks_take_both_forms_of_a_command(codex, plantrack, mock):
    with codex.terminal() as terminal:
        terminal.type("pt bug a silent one")
        terminal.wait_for_text("Bug b1 noted")
        terminal.type("!bug l'avatar is lost")
        terminal.wait_for_text("unexpected EOF")
        terminal.type("hello")
        terminal.wait_until(lambda: mock.turns)
        assert " live " in plantrack("sessions").stdout

    bugs = json.loads(plantrack("bugs", "--json").stdout)["bugs"]
    assert [(bug["text"], bug["by"]) for bug in bugs] == [
        ("a silent one", "human"),
        ("l'avatar is lost", "human"),
    ]
    assert "a silent one" not in mock.everything
    assert "- d1 cookies, not JWT" in mock.last
    assert "ok    codex" in plantrack("doctor").stdout
