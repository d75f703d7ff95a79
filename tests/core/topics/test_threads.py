from tests.support.journal import Person


def test_a_thread_is_parked_with_a_note_before_another_begins(human):
    human("focus signup page")

    assert human.refused("focus payment").endswith("Next: plantrack park NOTE")
    assert human.refused("park").startswith("Parking needs a note")
    human.do("park the CSS remains", "focus payment", "close")

    assert human("focus Signup Page") == (
        "Thread t1 is active again: signup page\nWhere it stood: the CSS remains"
    )


def test_a_fourth_thread_is_refused_until_one_is_closed(human):
    for title in "abc":
        human.do(f"focus {title}", "park later")

    assert human.refused("focus d").startswith("You already have 3 open threads:")
    human.do("focus t2", "park again", "close t1", "focus d")
    assert [one["id"] for one in human.data("threads")["threads"]] == ["t2", "t3", "t4"]


def test_worktrees_share_the_state_and_each_has_its_own_active_thread(human, git, tmp_path):
    git("worktree", "add", "-q", str(tmp_path / "other"))
    there = Person(tmp_path / "other")
    human("focus signup")

    there.do("focus payment", "bug it fails")

    assert human.block[:2] == ["Active thread:", "- t1 signup"]
    assert there.block[:2] == ["Active thread:", "- t2 payment"]
    assert human("bugs") == "b1 [open] it fails"
    assert not (tmp_path / "other" / ".plantrack").exists()


def test_a_teammates_threads_are_listed_but_neither_recalled_nor_counted(
    human, git, repo, tmp_path
):
    for title in "abc":
        human.do(f"focus {title}", "park later")
    human("share")
    git("commit", "-qm", "Notes")
    git("clone", "-q", str(repo), str(tmp_path / "mate"))
    git("clone", "-q", str(repo), str(tmp_path / "laptop"))
    git("config", "user.email", "mate@example.com", cwd=tmp_path / "mate")
    mate = Person(tmp_path / "mate")

    mate("focus d")

    assert mate.block == ["Active thread:", "- t4 d"]
    assert mate("threads").splitlines()[0] == "t1 [parked, dev@example.com] a"
    assert "- t3 c | note: later" in Person(tmp_path / "laptop").block
