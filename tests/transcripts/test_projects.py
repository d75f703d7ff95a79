import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from plantrack import settings
from plantrack.transcripts import Selection, load
from plantrack.transcripts.projects import name_of
from plantrack.transcripts.store import access
from tests.support.claude import Session
from tests.support.facts import read, rows


def here():
    return load(Selection())


def test_a_repository_has_its_subfolders_and_worktrees_and_no_neighbour(repo, git, monkeypatch):
    tree, neighbour = repo.parent / "elsewhere", repo.parent / "shop-api"
    git("worktree", "add", "-q", tree)
    git("init", "-q", neighbour)
    (repo / "src").mkdir()
    for name, folder in enumerate([repo, repo / "src", repo / "deleted", tree, neighbour]):
        Session(str(name), cwd=folder).prompt(folder.name).save()

    for folder in (repo / "src", tree):
        monkeypatch.chdir(folder)
        assert sorted(rows(here().prompts, "text")) == ["deleted", "elsewhere", "shop", "src"]
    monkeypatch.chdir(repo.parent)
    assert len(rows(here().prompts, "text")) == 5


def test_a_worktree_is_remembered_after_its_removal(repo, git):
    tree = repo.parent / "elsewhere"
    git("worktree", "add", "-q", "--detach", tree)
    Session(cwd=tree).prompt("go").save()
    here()
    git("worktree", "remove", tree)

    assert rows(here().prompts, "project") == [str(repo)]


@pytest.mark.parametrize(
    "place",
    ["shop/.claude/worktrees/x", "shop.worktrees/x", "shop-worktrees/x/src"],
)
def test_a_worktree_that_was_never_seen_is_placed_by_its_path(repo, place):
    Session(cwd=repo.parent / place).prompt("go").save()

    assert rows(here().prompts, "project") == [str(repo)]


def test_a_worktree_that_git_still_lists_is_placed(repo, git):
    tree = repo.parent / "elsewhere"
    git("worktree", "add", "-q", "--detach", tree)
    Session(cwd=tree).prompt("go").save()
    shutil.rmtree(tree)

    assert rows(here().prompts, "project") == [str(repo)]


@pytest.mark.parametrize(
    "folder",
    ["clients/acme", "shop-acme", ".codex/worktrees/7f2c/shop", "conductor/workspaces/shop/rome"],
)
def test_the_name_of_a_branch_or_a_folder_places_nothing(repo, git, folder):
    git("branch", "staging")
    Session(cwd=repo).prompt("ours").save()
    Session(cwd=repo.parent / folder, gitBranch="staging").prompt("theirs").save()
    facts = here()

    assert (rows(facts.prompts, "text"), facts.report.unplaced) == (["ours"], 1)


@pytest.mark.parametrize(
    ("recorded", "placed"),
    [
        ("https://dev:hunter2x@example.com/us/Shop", True),
        ("ssh://git@example.com:22/us/shop.git", True),
        ("git@example.com:acme/shop.git", False),
    ],
)
def test_a_recorded_remote_places_a_removed_worktree(repo, git, home, recorded, placed):
    git("remote", "add", "origin", "git@example.com:us/shop.git")
    meta = {"id": "t", "cwd": "/gone/7f2c/shop", "git": {"repository_url": recorded}}
    records = [("session_meta", meta), ("event_msg", {"type": "user_message", "message": "go"})]
    now = datetime.now(UTC).isoformat()
    lines = [json.dumps({"timestamp": now, "type": kind, "payload": one}) for kind, one in records]
    (home / ".codex/sessions").mkdir(parents=True)
    (home / ".codex/sessions/rollout-t.jsonl").write_text("\n".join(lines) + "\n")

    assert rows(here().prompts, "text") == (["go"] if placed else [])
    assert b"hunter2x" not in (access.folder() / "index.msgpack").read_bytes()


def test_sessions_that_cannot_be_placed_are_counted_until_the_user_places_them(repo):
    Session(cwd="/gone/away/src").prompt("go").save()
    facts = here()
    assert (rows(facts.prompts, "text"), facts.report.unplaced) == ([], 1)
    assert '"/gone/away/src" = "REPOSITORY" under [projects]' in facts.report.warnings()[0]

    settings.path().write_text(f'[projects]\n"/gone/away" = "{repo}"\n')
    facts = here()
    assert (rows(facts.prompts, "text"), facts.report.unplaced) == (["go"], 0)


def test_a_home_that_is_a_repository_does_not_take_a_removed_worktree(repo, git, monkeypatch):
    monkeypatch.setenv("HOME", str(repo.parent))
    git("init", "-q", repo.parent)
    Session(cwd=repo.parent / "shop.worktrees" / "x").prompt("go").save()

    assert rows(here().prompts, "project") == [str(repo)]


def test_another_machines_folders_fold_into_their_projects(tmp_path):
    folders = ["/Users/a", "/Users/a/cli", "/Users/a/cli/cmd", "/Users/a/cli/.worktrees/1"]
    for name, folder in enumerate([*folders, r"C:\cli\.claude\worktrees\x"]):
        session = Session(str(name), cwd=folder).prompt("go")
        session.cwd = "/Users/a/wandered/off"
        session.prompt("on").save(tmp_path)

    assert rows(read(tmp_path).prompts, "project")[1::2] == [
        "/Users/a",
        *["/Users/a/cli"] * 3,
        r"C:\cli",
    ]


@pytest.mark.parametrize(
    "layout",
    ["conductor/workspaces/shop/{}", ".warp/worktrees/shop/{}/src", ".codex/worktrees/{}/shop"],
)
@pytest.mark.parametrize("checkout", [None, "/Users/a/code/shop"])
def test_removed_worktrees_of_a_pool_are_one_project(tmp_path, layout, checkout):
    trees = [f"/Users/a/{layout.format(name)}" for name in ("7f2c", "beef")]
    for folder in filter(None, [*trees, checkout]):
        Session(cwd=folder).prompt("shop").save(tmp_path)
    Session(cwd=trees[0].replace("shop", "blog")).prompt("blog").save(tmp_path)
    found = set(rows(read(tmp_path).prompts, "text", "project"))

    assert sorted((text, name_of(project)) for text, project in found) == [
        ("blog", "blog"),
        ("shop", "shop"),
    ]
    assert checkout is None or ("shop", checkout) in found


def test_a_tools_folder_of_this_repositorys_worktrees_places_the_removed_ones(repo, git):
    pool = Path.home() / "conductor/workspaces/shop"
    git("worktree", "add", "-q", "--detach", pool / "lisbon")
    Session(cwd=pool / "rome").prompt("go").save()

    assert rows(here().prompts, "project") == [str(repo)]


def test_a_persons_own_folder_of_workspaces_is_no_pool(tmp_path):
    folders = ["/Users/a/workspaces/client/blog", "/Users/a/workspaces/client/shop"]
    for folder in folders:
        Session(cwd=folder).prompt("go").save(tmp_path)

    assert rows(read(tmp_path).prompts, "project") == folders


def test_a_windows_folder_is_one_project_however_it_is_spelt(tmp_path):
    spellings = [r"q:\code\shop", r"Q:\Code\shop\src", "/mnt/q/code/shop", "/q/code/shop/"]
    for folder in [*spellings, "Q:/code/shop", r"\\?\Q:\code\shop"]:
        Session(cwd=folder).prompt("shop").save(tmp_path)
    Session(cwd=r"R:\code\shop").prompt("other drive").save(tmp_path)

    assert set(rows(read(tmp_path).prompts, "text", "project")) == {
        ("shop", "/mnt/q/code/shop"),
        ("other drive", r"R:\code\shop"),
    }


def test_a_folder_of_wsl_as_windows_names_it_is_found(repo):
    Session(cwd=r"\\wsl.localhost\Ubuntu" + str(repo).replace("/", "\\")).prompt("go").save()

    assert rows(here().prompts, "project") == [str(repo)]
