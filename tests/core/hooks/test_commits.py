import subprocess

import pytest

from plantrack.core import api
from plantrack.core.checkout import activity


def edit(hook, repo, name):
    (repo / name).write_text((repo / name).read_text() + "x" if (repo / name).exists() else "x")
    hook("filelog", tool_name="Write", tool_input={"file_path": str(repo / name)})


def commit(*more):
    return subprocess.run(
        ["git", "commit", "-qm", "Work", *more], capture_output=True, encoding="utf-8"
    )


@pytest.mark.parametrize("name", ["form.py", 'é "quoted" name.py', "line\nbreak", "-*.py"])
def test_a_parked_threads_file_blocks_the_commit_and_the_way_out_works(
    hook, human, repo, git, name
):
    human("focus signup")
    edit(hook, repo, name)
    human("park the CSS remains")
    git("add", "-A")

    blocked = commit()

    assert blocked.returncode == 1
    assert "parked thread t1 (signup; note: the CSS remains)" in blocked.stderr
    assert "Resume it: ./plantrack focus t1" in blocked.stderr
    assert [one["kind"] for one in api.read_activity(human.repo)][-1] == "commit_blocked"
    human("focus t1")
    assert commit().returncode == 0
    (thread,) = human.data("threads")["threads"]
    assert thread["commits"] == [git("rev-parse", "--short=10", "HEAD").strip()]


def test_a_file_that_the_active_thread_also_touched_passes(hook, human, repo, git):
    human("focus signup")
    edit(hook, repo, "app.py")
    human.do("park later", "focus payment")
    edit(hook, repo, "app.py")
    git("add", "-A")

    assert commit().returncode == 0


def test_a_merge_passes(hook, human, repo, git):
    git("switch", "-qc", "side")
    human("focus signup")
    edit(hook, repo, "app.py")
    git("add", "-A")
    commit()
    human("park later")
    git("switch", "-q", "main")
    git("merge", "-q", "--no-ff", "--no-commit", "side")

    assert commit().returncode == 0


def test_git_hooks_run_their_own_copy_and_a_broken_one_blocks_nothing(installed, human, git):
    human("bug x")
    (installed / ".claude/hooks/pt.py").write_text("open('ran', 'w'); raise SystemExit(75)\n")
    assert commit("-a").returncode == 0
    assert not (installed / "ran").exists()
    assert ".plantrack/events/" in git("show", "--name-only")

    (installed / ".git/plantrack/pt.py").unlink()
    assert commit("--allow-empty").returncode == 0


@pytest.mark.parametrize(
    ("command", "blocked"),
    [
        ("git add . && git commit -m x", True),
        ("git commit -am x", True),
        ("cd web && git add form.py && git commit -m x", True),
        ("git -C web commit -m x form.py", True),
        ("git commit -am x --no-verify", False),
        ("git add README.md && git commit -m web/form.py", False),
        ("echo git commit -am x", False),
    ],
)
def test_in_gemini_the_guard_hook_foresees_what_a_commit_will_hold(
    hook, human, repo, git, command, blocked
):
    (repo / "web").mkdir()
    human("focus signup")
    edit(hook, repo, "web/form.py")
    git("add", "-A")
    commit()
    edit(hook, repo, "web/form.py")
    human("park later")

    answer = hook("guard", "gemini", tool_name="run_shell_command", tool_input={"command": command})

    assert (answer and answer["decision"]) == ("deny" if blocked else "")


def test_an_amended_commit_counts_once(installed, human):
    commit("--allow-empty")
    before = activity.read(human.repo)

    assert commit("--allow-empty", "--amend").returncode == 0

    assert (before[-1]["kind"], activity.read(human.repo)) == ("commit", before)
