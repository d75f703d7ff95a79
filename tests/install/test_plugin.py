import json
import os
import subprocess
from pathlib import Path

import pytest

from plantrack.install import plugin
from tests.install.test_setup import tree
from tests.support.journal import install

ROOT = Path(__file__).parents[2]


def call(name, host="claude", **payload):
    words = ["sh", ROOT / "plantrack/plugin/plantrack", f"hook-{name}", host]
    given = json.dumps({"session_id": "s", **payload})
    return subprocess.run(words, input=given, capture_output=True, text=True, check=True).stdout


def test_the_plugins_declarations_are_current():
    stale = [name for name, text in plugin.contents().items() if (ROOT / name).read_text() != text]

    assert stale == [], "Run `python -m plantrack.install.plugin` at the root of the checkout."


def test_nothing_is_written_before_a_first_note_and_nothing_shows_after_it(repo, git):
    before = tree(repo)
    edit = {"tool_name": "Edit", "tool_input": {"file_path": "a.py"}, "prompt": "hello"}
    for name in ("context", "prompt", "guard", "filelog", "subagent", "precompact", "stop", "end"):
        assert call(name, **edit) == ""
    assert "Nothing to recall yet" in call("prompt", prompt="/pt status")
    assert tree(repo) == before and not (repo / ".plantrack").exists()

    assert "Bug b1 noted" in call("prompt", prompt="/plantrack:pt bug x")

    assert "- b1 x" in call("prompt", prompt="go on")
    assert git("status", "--porcelain") == ""


AGENT = {"PLANTRACK_AGENT": "1"}


@pytest.fixture(params=["plugin", "private installation"])
def joined_by_the_team(request, repo, git, tmp_path, plantrack):
    """A private note, and then a pull that brings the team's installation."""
    if request.param == "plugin":
        call("prompt", prompt="/pt bug mine")
    else:
        plantrack("init", "--private")
        plantrack("bug", "mine")
        plantrack("learn", "mine too", "--touches", "README.md", "--decided", "mine")
        plantrack("uninstall")
    git("clone", "-q", ".", tmp_path / "other")
    install(tmp_path / "other")
    git("add", "-A", cwd=tmp_path / "other")
    git("commit", "-qm", "Install PlanTrack", cwd=tmp_path / "other")
    git("pull", "-q", tmp_path / "other")


def next_commit(git):
    git("add", "-A")
    git("commit", "-q", "--allow-empty", "-m", "Work")
    return git("show", "--format=")


def test_private_notes_stay_so_until_the_person_shares_them(joined_by_the_team, git, plantrack):
    assert "plantrack init" not in plantrack("doctor", status=1).stdout
    plantrack("bug", "another")
    assert "Only a person may share" in plantrack("share", env=AGENT, status=1).stderr
    subprocess.run(["./plantrack", "init"], env=os.environ | AGENT, check=True)
    plantrack("init", env=AGENT)
    assert "stay so" in plantrack("update").stdout
    assert "stay so" in plantrack("doctor").stdout
    assert next_commit(git) == ""

    plantrack("share")
    assert '"text":"mine"' in next_commit(git)


def test_a_persons_own_init_shares_them_and_says_so(joined_by_the_team, git, plantrack):
    assert "go with your next commit" in plantrack("init").stdout
    assert '"text":"mine"' in next_commit(git)


def test_cut_bytecode_in_the_plugins_folder_is_made_again(repo, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path / "cache"))
    call("prompt", prompt="/pt bug first")
    cached = list((tmp_path / "cache").rglob("core/**/*.pyc"))
    for path in cached:
        os.truncate(path, path.stat().st_size // 2)

    assert cached
    assert "Bug b2 noted" in call("prompt", prompt="/pt bug second")
