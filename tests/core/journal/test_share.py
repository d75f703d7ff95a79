"""The journal under real git: merges, and the commands that used to eat notes."""

import random
import subprocess

import pytest

from tests.support.journal import Person, install


@pytest.fixture
def clones(installed, git, tmp_path):
    def clone(name):
        git("clone", "-q", str(installed), str(tmp_path / name))
        git("config", "user.email", f"{name}@example.com", cwd=tmp_path / name)
        install(tmp_path / name)
        return Person(tmp_path / name)

    return clone("ana"), clone("bo")


def commit(git, person):
    git("commit", "-q", "--allow-empty", "-m", "Work", cwd=person.folder)


def pull(git, person, other, how="--no-rebase"):
    git("pull", "-q", how, "--no-edit", str(other.folder), "main", cwd=person.folder)


@pytest.mark.parametrize("seed", range(4))
def test_two_clones_merge_with_no_conflict_and_nothing_lands_on_the_wrong_item(clones, git, seed):
    draw, made, attempts, superseded = random.Random(seed), set(), set(), set()
    for number in range(70):
        person, other = draw.sample(clones, 2)
        bugs, decisions = person.data("bugs")["bugs"], person.data("decisions")["decisions"]
        act = draw.choice(["bug", "bug", "decide", "attempt", "attempt", "supersede", "sync"])
        if act == "sync":
            commit(git, other)
            pull(git, person, other, draw.choice(["--no-rebase", "--rebase"]))
        elif act == "attempt" and bugs:
            bug = draw.choice(bugs)
            person(f"attempt {bug['id']} try {number} --differs yes")
            attempts.add((bug["text"], f"try {number}"))
        elif act == "supersede" and decisions:
            old = draw.choice(decisions)
            person(f"decide decide {number} --supersedes {old['id']}")
            made.add(f"decide {number}")
            superseded.add(old["text"])
        elif act in ("bug", "decide"):
            person(f"{act} {act} {number}")
            made.add(f"{act} {number}")
    for person, other in (clones, clones[::-1]):
        commit(git, other)
        pull(git, person, other)

    ana, bo = clones
    bugs, decisions = ana.data("bugs")["bugs"], ana.data("decisions")["decisions"]
    assert ana.data("log") == bo.data("log")
    assert (bugs, decisions) == (bo.data("bugs")["bugs"], bo.data("decisions")["decisions"])
    assert {one["text"] for one in bugs + decisions} == made - superseded
    assert {(bug["text"], one["text"]) for bug in bugs for one in bug["attempts"]} == attempts
    assert len({one["id"] for one in bugs + decisions}) == len(bugs + decisions)
    assert [git("status", "--porcelain", cwd=one.folder) for one in clones] == ["", ""]


def test_an_id_that_two_people_gave_is_refused_with_the_candidates(clones, git):
    ana, bo = clones
    ana("bug the avatar")
    bo("bug the footer")
    commit(git, bo)
    pull(git, ana, bo)
    labels = {bug["text"]: bug["id"] for bug in ana.data("bugs")["bugs"]}

    refusal = ana.refused("bug b1 to_verify")

    assert all(f"  {label}  {text}" in refusal for text, label in labels.items())
    assert ana(f"attempts {labels['the footer']}").startswith(
        f"{labels['the footer']} [open] the footer"
    )
    assert ana("bug another").startswith("Bug b2 ")


def test_a_note_leaves_git_clean_and_survives_what_git_does(clones, git, tmp_path):
    ana, bo = clones
    git("worktree", "add", "-q", str(tmp_path / "side"), cwd=ana.folder)
    Person(tmp_path / "side")("bug from a worktree")
    ana("bug from the main checkout")
    bo("decide theirs")
    commit(git, bo)
    assert git("status", "--porcelain", cwd=ana.folder) == ""

    for line in (
        "switch -qc other",
        "switch -q main",
        f"pull -q --rebase {bo.folder} main",
        "stash -qu",
        "reset -q --hard HEAD~2",
        "clean -qfd",
        f"worktree remove {tmp_path / 'side'}",
    ):
        git(*line.split(), cwd=ana.folder)
        assert ana("bugs") == "b1 [open] from a worktree\nb2 [open] from the main checkout"


def shared_by(git, revision="HEAD"):
    names = git("show", "--name-only", "--format=", revision, "--", ".plantrack/events").split()
    return [git("show", f"{revision}:{name}").count("\n") for name in names]


def test_each_commit_carries_one_new_file_with_only_the_new_events(installed, human, git):
    human.do("bug one", "bug two")
    commit(git, human)
    human("bug three")
    (installed / "README.md").write_text("changed\n")
    git("commit", "-qam", "Change")
    commit(git, human)

    assert [shared_by(git, f"HEAD~{back}") for back in (2, 1, 0)] == [[2], [1], []]
    assert git("status", "--porcelain") == ""


def test_a_commit_of_chosen_paths_or_with_the_switch_shares_nothing(
    installed, human, git, monkeypatch
):
    human("bug one")
    (installed / "README.md").write_text("changed\n")
    git("commit", "-qm", "Change", "README.md")
    assert (shared_by(git), git("status", "--porcelain")) == ([], "")

    monkeypatch.setenv("PLANTRACK_NO_SHARE", "1")
    commit(git, human)
    assert shared_by(git) == []


def test_the_file_of_an_abandoned_commit_goes_with_the_next(installed, human, git):
    human("bug one")
    (installed / "README.md").write_text("changed\n")
    assert subprocess.run(["git", "commit", "-qam", ""], capture_output=True).returncode == 1

    git("commit", "-qam", "Change")

    assert (shared_by(git), git("status", "--porcelain")) == ([1], "")


def test_a_branch_without_plantrack_is_not_handed_the_journal(installed, human, git):
    human("bug the admin page has no login")
    git("switch", "-q", "--orphan", "gh-pages")
    (installed / "index.html").write_text("Welcome")
    git("add", "index.html")
    git("commit", "-qm", "Publish")
    assert git("ls-files").split() == ["index.html"]

    git("switch", "-q", "main")
    commit(git, human)
    assert "admin page" in git("show")


@pytest.mark.parametrize("at_once", [True, False])
def test_reverting_a_teammates_commit_keeps_the_notes_that_it_carried(
    ref_format, clones, git, at_once
):
    ana, bo = clones
    ana("decide prices are in cents")
    commit(git, ana)
    pull(git, bo, ana)

    git("revert", "--no-edit" if at_once else "--no-commit", "HEAD", cwd=bo.folder)
    if not at_once:
        git("commit", "--no-edit", cwd=bo.folder)

    assert [one["text"] for one in bo.data("decisions")["decisions"]] == ["prices are in cents"]
    commit(git, bo)
    assert "prices are in cents" in git("grep", "cents", "HEAD", "--", ".plantrack", cwd=bo.folder)


def test_the_wrapper_runs_on_a_clone_that_converts_line_endings(installed, git, tmp_path):
    git("clone", "-q", "-c", "core.autocrlf=true", str(installed), str(tmp_path / "crlf"))

    said = subprocess.check_output(["./plantrack", "bug", "x"], cwd=tmp_path / "crlf", text=True)

    assert said == "Bug b1 noted: x\n"
