import json

import pytest

from tests.real.mock import SUMMARY, read, say, shell, write
from tests.support.journal import unsigned


@pytest.fixture(autouse=True)
def installed(repo, plantrack, git):
    plantrack("init")
    git("add", "-A")
    git("commit", "-qm", "Install PlanTrack")


def test_the_guard_hook_does_the_work_of_the_git_hooks(gemini, plantrack, repo, git, mock):
    plantrack("focus", "signup")

    gemini.run(
        "work",
        write(repo / "form.py", "print(1)\n"),
        shell("./plantrack park 'the CSS remains' && ./plantrack focus payment"),
        write(repo / "pay.py", "print(2)\n"),
        shell("git add -A && git commit -m everything"),
        shell("git add pay.py && git commit -m 'Take payments'"),
    )

    assert "holds files of the parked thread t1" in mock.last
    assert git("log", "--format=%s", "-2") == "Take payments\nInstall PlanTrack\n"
    shared, code = git("show", "--name-only", "--format=").split()
    assert (shared.startswith(".plantrack/events/"), code) == (True, "pay.py")
    payment = json.loads(plantrack("threads", "--json").stdout)["threads"][1]
    assert payment["commits"] == [git("rev-parse", "--short=10", "HEAD").strip()]


def test_the_block_comes_back_at_the_prompt_after_a_manual_compression(gemini, plantrack, mock):
    mock.usage["input"] = 100_000  # A summary that saves nothing is thrown away.
    with gemini.terminal() as terminal:
        for number in range(3):
            mock.play(say(f"reply{number}"))
            terminal.type(f"question {number}")
            terminal.wait_for_text(f"reply{number}")
            terminal.pause(0.5)
        terminal.type("/pt decide cookies, not JWT")
        terminal.wait_for_text("Decision d1 recorded")
        terminal.type("/compress")
        terminal.wait_for_text("compressed from")
        assert "cookies" not in mock.everything
        before = len(mock.turns)
        terminal.type("go on")
        terminal.wait_until(lambda: len(mock.turns) > before)

    assert SUMMARY in mock.last
    assert mock.last.count("- d1 cookies, not JWT") == 1


def test_the_block_comes_back_within_the_turn_of_an_automatic_compression(gemini, mock):
    gemini.run("look around", shell("seq 1 3000"))
    mock.usage["input"] = 600_000  # Over half of the window, where Gemini compresses.
    noted = shell("./plantrack pitfall 'the cache ignores the locale'")

    gemini.run("work", noted, shell("true"), resume=True)

    assert SUMMARY in mock.last
    assert "- pg1 the cache ignores the locale (agent)" in mock.last


def test_what_concerns_a_file_arrives_with_its_first_read(gemini, plantrack, repo, mock):
    plantrack("decide", "keep the title short", "--touches", "README.md")
    plantrack("config", "handoff", "no")

    gemini.run("work", read(repo / "README.md"), read(repo / "README.md"))

    assert mock.last.count("keep the title short") == 1


def test_a_bug_typed_in_shell_mode_is_saved_at_the_next_prompt(gemini, plantrack, mock):
    with gemini.terminal() as terminal:
        terminal.type("!bug l'avatar is `lost`")
        terminal.wait_for_text("unexpected EOF")
        terminal.type("!hello")  # The same key leaves shell mode.
        terminal.wait_until(lambda: mock.turns)

    assert unsigned(plantrack("bugs").stdout) == "b1 [open] l'avatar is `lost`\n"
