import json
import subprocess
from pathlib import Path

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


def test_private_notes_stay_so_when_the_team_takes_plantrack_up(repo, git, tmp_path, plantrack):
    call("prompt", prompt="/pt bug mine")
    git("clone", "-q", ".", tmp_path / "other")
    install(tmp_path / "other")
    git("add", "-A", cwd=tmp_path / "other")
    git("commit", "-qm", "Install PlanTrack", cwd=tmp_path / "other")
    git("pull", "-q", tmp_path / "other")

    plantrack("bug", "another")
    git("commit", "-q", "--allow-empty", "-m", "Work")
    assert git("show", "--name-only", "--format=") == ""

    plantrack("share")
    assert '"text":"mine"' in git("diff", "--cached")
