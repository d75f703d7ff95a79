"""Gates and hints in each of the real programs."""

import json

import pytest

from plantrack.core import api
from tests.real.mock import say, shell, tool, write


def test_a_push_is_stopped_until_the_check_passes_and_an_error_brings_its_hint(
    program, repo, human, mock, git
):
    git("init", "-q", "--bare", "remote")
    (repo / ".gitignore").write_text("remote\n")
    (repo / "check.sh").write_text("grep -q good a.py || { echo a.py is unwell; exit 1; }\n")
    human('gate add "sh check.sh" --before "git push"')
    hint = api.new_event("pitfall", id="pg1", text="Make it good.", errors=["a.py is unwell"])
    api.append(human.repo, api.Caller(), lambda _: [hint])

    def push(name):
        return shell(f"git push ./remote HEAD:refs/heads/{name}")

    program.run(
        "ship it",
        write(repo / "a.py", "bad\n"),
        push("first"),
        shell("sh check.sh"),
        push("second"),
        shell("echo good > a.py"),
        shell("sh check.sh"),
        push("third"),
        say("done"),
    )

    stops = list(map(json.dumps, mock.turns))
    assert [one.count("must pass before") for one in stops[2:]] == [1, 1, 2, 2, 2, 2]
    assert [one.count("Make it good.") for one in stops[2:5]] == [0, 1, 1]
    assert git("--git-dir=remote", "branch").split() == ["third"]


def test_the_end_of_a_turn_is_stopped_once_and_that_is_nobodys_prompt(
    program, repo, human, mock, plantrack
):
    human('gate add "sh check.sh" --before done')

    program.run("build it", write(repo / "a.py", "x\n"), say("done"), shell("echo y > b.py"))

    assert "before you say that you are done" in mock.last
    assert len(mock.turns) == 4
    assert json.loads(plantrack("stats", "--json").stdout)["usage"]["prompts"] == 1


@pytest.fixture
def pushes(repo, human, git):
    """A gate on pushes. Returns the branches that have been pushed."""
    git("init", "-q", "--bare", "remote")
    (repo / ".gitignore").write_text("remote\n*.flag\ntrees\n")
    (repo / "check.sh").write_text(
        "while [ -f slow.flag ]; do sleep 0.1; done\n[ ! -f failing.flag ]\n"
    )
    human('gate add "sh check.sh" --before "git push"')
    return lambda: git("--git-dir=remote", "branch", "--format=%(refname:short)").split()


def push(name):
    return shell(f"git push ./remote HEAD:refs/heads/{name}")


def test_a_check_that_fails_opens_nothing_however_its_line_ends(program, repo, pushes, mock):
    (repo / "failing.flag").touch()

    program.run(
        "ship it",
        shell("sh check.sh && git diff --stat"),
        push("behind-diff"),
        shell("set -o pipefail; sh check.sh | grep passed"),
        shell("set -e; sh check.sh; echo checked"),
        shell("sh check.sh 2>&1 | tail"),
        push("hidden"),
        shell("rm failing.flag; set -o pipefail; sh check.sh 2>&1 | tail -n 40"),
        push("passed"),
        say("done"),
    )

    assert pushes() == ["passed"]
    assert mock.last.count("that run does not count: the pipe hides its exit status") == 1


# OpenCode 1.x and pi run nothing in the background.
@pytest.mark.parametrize(
    "program", ["claude", "codex", "gemini", "copilot", "opencode2"], indirect=True
)
@pytest.mark.parametrize("passes", [True, False])
def test_a_check_that_outlasts_the_hosts_wait_counts_when_it_ends(program, repo, pushes, passes):
    (repo / "slow.flag").touch()
    if not passes:
        (repo / "failing.flag").touch()
    # Copilot CLI waits for 30 seconds at least, which one test is enough to sit through.
    mode = "sync" if passes else "async"
    start = {
        "claude": tool("Bash", command="sh check.sh", timeout=1000),
        "codex": tool("exec_command", cmd="sh check.sh", yield_time_ms=300),
        "gemini": tool("run_shell_command", command="sh check.sh", is_background=True),
        "copilot": tool("bash", command="sh check.sh", description="Check", mode=mode),
        "opencode": tool("shell", command="sh check.sh", background=True),
    }[program.name]
    looks = [tool("list_background_processes")] if program.name == "gemini" else []

    program.run(
        "ship it",
        start,
        push("early"),
        shell("rm slow.flag; sleep 1.5"),
        *looks,
        push("late"),
        say("done"),
    )

    assert pushes() == (["late"] if passes else [])
    assert "It is still running" in program.mock.last


def test_a_commit_in_another_worktree_is_judged_there(program, repo, pushes, human, git, mock):
    git("add", "check.sh", ".gitignore")
    git("commit", "-qm", "Add the check")
    git("worktree", "add", "-q", "-b", "side", "trees/x")
    human('gate add "sh check.sh" --before "git commit"')
    # Codex's sandbox keeps `.git` read-only.
    options = {"options": ["-s", "danger-full-access"]} if program.name == "codex" else {}

    program.run(
        "commit it",
        shell("sh check.sh"),
        shell("git -C trees/x commit --allow-empty -m unchecked"),
        shell("(cd trees/x && sh check.sh)"),
        shell("cd trees/x && git commit --allow-empty -m checked"),
        say("done"),
        **options,
    )

    assert git("log", "-2", "--format=%s", "side").splitlines() == ["checked", "Add the check"]
    assert "must pass in the worktree" in mock.last


def test_codex_without_a_transcript_opens_a_gate_only_on_a_pass(plantrack, codex, repo, pushes):
    plantrack("init")
    (repo / "failing.flag").touch()

    codex.run(
        "ship it",
        shell("sh check.sh"),
        push("failed"),
        shell("rm failing.flag"),
        shell("sh check.sh"),
        push("passed"),
        say("done"),
        options=["--ephemeral"],
    )

    assert pushes() == ["passed"]
