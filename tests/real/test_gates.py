"""Gates and hints in each of the real programs."""

import json

import pytest

from plantrack.core import api
from tests.real.mock import say, shell, write


@pytest.fixture(params=["claude", "codex", "gemini", "copilot"])
def program(request, repo, plantrack):
    plantrack("init")
    return request.getfixturevalue(request.param)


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
