"""A fix's commit, under real git."""

import subprocess
import threading
from itertools import count

import pytest

from plantrack.core import api
from plantrack.retro.fixes import commit, edits


def apply(text, file="AGENTS.md", revert=False):
    repo = api.require_repo()
    rewrites = edits.rewrites(repo, [edits.Edit("rule", file, text, revert=revert)])
    with edits.written(rewrites):
        events = api.append(repo, api.Caller(False), lambda _: [api.new_event("fix", text=text)])
    return commit.commit_fix(repo, rewrites, events, f"Fix: {text}", text)


def changes(git, *which):
    """What each commit did to which file, the journal's apart."""
    log = git("log", "--format=%x00%s", "--name-status", *which).split("\0")[1:]
    rows = [[line for line in one.splitlines() if line and ".plantrack" not in line] for one in log]
    return [(subject, files) for subject, *files in rows]


def test_fixes_beside_a_committing_loop_each_hold_the_fix_alone(repo, git):
    stop = threading.Event()

    def work():
        for number in count():
            (repo / f"{number}.txt").write_text("work")
            while subprocess.call(f"git add {number}.txt && git commit -qm Work", shell=True):
                if stop.wait(0.01):
                    return
            if stop.wait(0.02):
                return

    worker = threading.Thread(target=work)
    worker.start()
    try:
        said = [apply("Use pnpm.", revert=number % 2 == 1) for number in range(20)]
    finally:
        stop.set()
        worker.join()

    assert all(one.startswith("Committed as ") for one in said), said
    made = [files for _, files in changes(git)[:-1]]
    assert [one for one in made if "AGENTS.md" in one[0]] == [
        ["D\tAGENTS.md"],
        ["A\tAGENTS.md"],
    ] * 10
    assert all(len(one) == 1 and ("AGENTS.md" in one[0] or one[0][0] == "A") for one in made)
    assert len(made) > 20


def test_a_commit_that_lands_first_is_built_upon(ref_format, repo, git, monkeypatch):
    (repo / "theirs.txt").write_text("work")
    git("add", "theirs.txt")
    theirs = git("commit-tree", git("write-tree").strip(), "-p", "HEAD", "-m", "Theirs").strip()
    stage, waiting = commit._stage, [theirs]

    def overtaken(*arguments):
        if waiting:
            git("update-ref", "HEAD", waiting.pop())
        return stage(*arguments)

    monkeypatch.setattr(commit, "_stage", overtaken)

    apply("Use pnpm.")

    assert changes(git, "-2") == [
        ("Fix: Use pnpm", ["A\tAGENTS.md"]),
        ("Theirs", ["A\ttheirs.txt"]),
    ]
    assert git("status", "--porcelain") == ""


def test_nothing_is_committed_during_a_revert(ref_format, repo, git):
    git("revert", "--no-commit", "HEAD")

    assert "a merge or a rebase is under way" in apply("Use pnpm.")


def test_a_secret_in_a_stored_fix_reaches_neither_the_file_nor_the_commit(repo, git):
    apply("Run with DB_PASSWORD_STAGING=hunter2x set.")

    assert "- Run with DB_PASSWORD_STAGING=[REDACTED] set." in (repo / "AGENTS.md").read_text()
    assert "hunter2x" not in git("log", "-p")


@pytest.mark.parametrize("change", ["init", "fix"])
def test_a_link_that_git_checked_out_as_a_file_is_left_alone(repo, git, plantrack, change):
    (repo / "AGENTS.md").write_text("# Agents\n")
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    git("add", "-A")
    git("commit", "-qm", "Link")
    git("config", "core.symlinks", "false")
    (repo / "CLAUDE.md").unlink()
    git("checkout", "CLAUDE.md")

    if change == "init":
        plantrack("init")
    else:
        apply("Use pnpm.", "CLAUDE.md")

    assert (repo / "CLAUDE.md").read_text() == "AGENTS.md"
    assert "plantrack:" in (repo / "AGENTS.md").read_text()
