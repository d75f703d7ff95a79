"""No note is lost, whatever git does to the checkout."""

import random
import shutil
import subprocess

import pytest

from plantrack.core import api
from tests.support.journal import Person, call_hook, install

WIPES = [
    "git clean -qfdx",
    "git clean -qffdX",
    "git stash -q --all",
    "git sparse-checkout set src",
]
OTHERS = [
    "git stash pop -q",
    "git sparse-checkout disable",
    "git commit -q --allow-empty -m Work",
    "git reset -q --hard",
    "git revert --no-edit HEAD",
    "git checkout -q --detach start",
]


def bugs(folder):
    return sorted(bug["text"] for bug in Person(folder).data("bugs")["bugs"])


@pytest.mark.parametrize("wipe", WIPES)
def test_unshared_notes_outlive_their_folder_and_are_then_shared(installed, human, git, wipe):
    human.do("focus the cart", "bug one")

    git(*wipe.split()[1:])

    assert not (installed / ".plantrack/local").exists()
    assert human("bug two") == "Bug b2 noted: two"
    assert human.state.active_thread(human.caller.at(human.repo)).text == "the cart"
    git("sparse-checkout", "disable")
    git("clean", "-qfdx")
    git("commit", "--allow-empty", "-m", "Work")
    assert git("show", "--", ".plantrack/events").count('"kind":"bug"') == 2


def test_reading_after_a_stash_leaves_room_to_pop_it(installed, human, git):
    human("bug one")
    git("stash", "--all")

    assert bugs(installed) == ["one"]
    git("stash", "pop")
    assert bugs(installed) == ["one"]


def test_a_hook_backs_up_what_was_written_without_a_backup(installed, human, git, hook):
    human("bug one")
    shutil.rmtree(human.repo.backup)

    hook("guard", tool_name="Bash", tool_input={"command": "git clean -fdx"})
    git("clean", "-qfdx")

    assert bugs(installed) == ["one"]


def test_a_private_installation_stays_private_after_a_clean(repo, human, git):
    install(repo, private=True)

    git("clean", "-qfdx")

    assert api.is_private(human.repo)


def test_a_worktree_cut_off_from_its_main_checkout_refuses_a_note(installed, git, tmp_path):
    side, moved = tmp_path / "side", tmp_path / "moved"
    git("worktree", "add", "-q", str(side))
    installed.rename(moved)

    assert "git worktree repair" in Person(side).refused("bug one")
    assert "Not saved: bug one" in call_hook(side, "prompt", prompt="/pt bug one")["reason"]
    assert not installed.exists()
    git("worktree", "repair", cwd=moved)
    Person(side)("bug one")
    assert bugs(moved) == ["one"]


@pytest.mark.parametrize("seed", range(3))
def test_no_sequence_of_notes_and_git_commands_loses_a_note(
    ref_format, installed, git, tmp_path, monkeypatch, seed
):
    draw, noted, checkouts = random.Random(seed), [], [installed]
    git("tag", "start")
    monkeypatch.chdir(tmp_path)
    for step in range(60):
        folder, fresh = draw.choice(checkouts), tmp_path / f"folder-{step}"
        act = draw.choice(["note"] * 4 + ["wipe"] * 3 + ["other"] * 4 + ["add", "remove", "move"])
        if act == "note":
            noted.append(f"note {step}")
            Person(folder)(f"bug {noted[-1]}")
        elif act in ("wipe", "other"):
            line = draw.choice(WIPES if act == "wipe" else OTHERS)
            # Git refuses some of these, as it would a person.
            subprocess.run(line.split(), cwd=folder, capture_output=True)
        elif act == "add":
            git("worktree", "add", "-q", "--detach", str(fresh), cwd=folder)
            checkouts.append(fresh)
        elif act == "remove" and folder != checkouts[0]:
            git("worktree", "remove", "--force", str(folder), cwd=checkouts[0])
            checkouts.remove(folder)
        elif act == "move":
            checkouts[checkouts.index(folder)] = folder.rename(fresh)
            git("worktree", "repair", *map(str, checkouts[1:]), cwd=checkouts[0])

        assert bugs(draw.choice(checkouts)) == sorted(noted), (step, act)
