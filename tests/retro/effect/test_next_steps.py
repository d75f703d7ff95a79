"""A fix counts only where it was in force, and one that fails is replaced."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from plantrack.core import api
from tests.support.claude import Session

RULE = "Never run `git add -A`"


def days_on(days):
    return (datetime.now(UTC) + timedelta(days=days)).isoformat()


def state():
    return api.load_state(api.require_repo())


@pytest.fixture
def rule(staging, retro, plantrack):
    """The rule against `git add -A`, accepted just now as f1."""
    plantrack("init")
    staging(1, 2, 3)
    retro()
    plantrack("retro", "accept", "f1")


@pytest.fixture
def later(retro):
    return lambda: retro(until=days_on(40))


@pytest.fixture
def careful(session):
    def write(count, **fields):
        for day in range(1, count + 1):
            session(-day, **fields).edit("a.py").bash("git add a.py").save()

    return write


def test_a_comeback_is_shown_with_its_lines_and_its_weeks(rule, staging, careful, later, plantrack):
    careful(20)
    staging(-9)

    [fix] = later()["effect"]

    assert (fix["verdict"], fix["after"]) == ("improved", {"occurrences": 1, "opportunities": 22})
    assert [source["line"] for source in fix["sources"]] == [4, 7]
    assert [week["occurrences"] for week in fix["weeks"]] == [3, 0, 1, 0]
    told = plantrack("retro", "show", "f1", "--until", days_on(40)).stdout
    assert all(part in told for part in ("improved", "Week by week", "Came back", ".jsonl:4"))


def test_the_retro_shows_a_verdict_only_when_it_has_changed(rule, careful, plantrack):
    careful(12)

    first, second = (plantrack("retro", "--until", days_on(40)).stdout for _ in range(2))

    assert "f1   worked" in first
    assert "worked" not in second
    assert "1 verdict unchanged" in second


def test_a_rule_that_was_deleted_is_not_in_force_and_one_that_was_reworded_is(
    repo, rule, careful, later
):
    careful(12)
    agents = repo / "AGENTS.md"
    agents.write_text(agents.read_text().replace("Never run", "Do not run"))
    assert later()["effect"][0]["verdict"] == "worked"

    lines = agents.read_text().splitlines(keepends=True)
    agents.write_text("".join(line for line in lines if "git add -A" not in line))
    assert later()["effect"][0]["verdict"] == "not in force"


def test_sessions_on_a_branch_that_lacks_the_rule_do_not_count(rule, git, session, careful, later):
    git("branch", "old", "HEAD~1")
    for day in (1, 2):
        session(-day, gitBranch="old").bash("git add -A").save()
    assert later()["effect"][0]["verdict"] == "not in force"

    careful(12)
    [fix] = later()["effect"]
    assert (fix["verdict"], fix["sessions"], fix["unreached_sessions"]) == ("worked", 12, 2)


@pytest.mark.parametrize(("other", "verdict"), [(False, "worked"), (True, "not seen since")])
def test_one_flag_of_a_command_that_is_still_misused_has_not_worked(
    session, retro, plantrack, later, other, verdict
):
    for day in (1, 2, 3):
        session(day).bash("gh pr diff --stat", "unknown flag: --stat", 1).bash("gh pr diff").save()
    plantrack("retro", "accept", retro()["proposals"][0]["id"])
    for day in range(1, 9):
        session(-day).bash("gh pr diff -w", "unknown flag: -w" if other else "", int(other)).save()

    assert later()["effect"][0]["verdict"] == verdict


def test_a_guard_replaces_a_skipped_rule_in_one_commit_and_undo_puts_the_rule_back(
    repo, rule, staging, later, plantrack, git
):
    staging(-1, -2)
    [step] = later()["proposals"]
    assert (step["type"], step["replaces"]) == ("hook", "f1")
    commits = int(git("rev-list", "--count", "HEAD"))

    plantrack("retro", "accept", step["id"])
    assert int(git("rev-list", "--count", "HEAD")) == commits + 1
    assert RULE not in (repo / "AGENTS.md").read_text()
    assert [fix["id"] for fix in later()["effect"]] == [step["id"]]

    plantrack("retro", "undo", step["id"])
    assert RULE in git("show", "HEAD:AGENTS.md")
    assert state().guards.live() == []
    [fix] = later()["effect"]
    assert (fix["id"], fix["after"]["occurrences"]) == ("f1", 2)


def test_a_better_gate_replaces_the_first(session, retro, later, plantrack):
    def fails(days, said, check):
        for day in days:
            session(day).edit("a.py").say("Done.").prompt(said).bash(check).save()

    plantrack("init")
    fails((1, 2, 3), "the lint fails", "ruff check")
    plantrack("retro", "accept", retro()["proposals"][0]["id"])
    fails((-1, -2, -3), "the tests fail", "pytest")

    [step] = later()["proposals"]
    plantrack("retro", "accept", step["id"])
    assert [gate.check for gate in state().gates.live()] == ["ruff check && pytest"]

    plantrack("retro", "undo", step["id"])
    assert [gate.check for gate in state().gates.live()] == ["ruff check"]


def test_a_personal_fix_that_fails_gets_a_personal_guard(no_make, retro, later, plantrack, git):
    plantrack("init")
    no_make(1, 2)
    plantrack("retro", "accept", retro()["proposals"][0]["id"])
    no_make(-1, -2)

    [step] = later()["proposals"]
    plantrack("retro", "accept", step["id"])
    plantrack("share")

    assert [guard.pattern for guard in state().guards.live()] == [{"command": ["make", "test"]}]
    assert "make" not in git("diff", "--cached")


def test_a_models_new_wording_replaces_a_fix_that_came_back(rule, session, plantrack, later):
    session(-1).edit("a.py").say("Done.").prompt("my notes got committed again").save()
    flags = ["--deep", "--until", days_on(40)]
    [digest] = json.loads(plantrack("retro", "--brief", *flags).stdout)["projects"]
    cited = [line.split()[0] for line in digest["moments"] if "my notes" in line]
    found = {"type": "rule", "text": "Stage by name.", "evidence": cited, "same_as": "f1"}
    plantrack("retro", *flags, "--synthesis", "-", stdin=json.dumps({"proposals": [found]}))

    report = later()

    assert [(one["text"], one["replaces"]) for one in report["proposals"]] == [
        ("Stage by name.", "f1")
    ]
    assert [one["verdict"] for one in report["effect"]] == ["still happening"]


def test_a_fix_that_never_applies_can_be_retired_and_brought_back(
    repo, rule, session, later, plantrack
):
    for day in range(1, 11):
        session(-day).bash("pytest").save()
    [step] = later()["proposals"]
    assert (step["type"], step["replaces"]) == ("retire", "f1")

    plantrack("retro", "accept", step["id"])
    assert (later()["effect"], RULE in (repo / "AGENTS.md").read_text()) == ([], False)

    plantrack("retro", "undo", step["id"])
    assert RULE in (repo / "AGENTS.md").read_text()


def test_a_teammate_sees_the_reason_and_the_counts_that_were_shared(
    repo, rule, careful, plantrack, git, tmp_path
):
    careful(12)
    plantrack("retro", "effect", "--share", "--until", days_on(40))
    [shared] = [one for one in api.read_events(api.require_repo()) if one["kind"] == "fix_counts"]
    plantrack("share")
    git("commit", "-qm", "Share")
    git("clone", "-q", repo, tmp_path / "mate")
    (tmp_path / "home").mkdir()
    mate = {"cwd": tmp_path / "mate", "env": {"PLANTRACK_HOME": str(tmp_path / "home")}}
    start = datetime.now(UTC) + timedelta(days=1)
    Session(cwd=tmp_path / "mate", start=start).prompt("go").bash("git add b.py").save()

    shown = json.loads(
        plantrack("retro", "show", "f1", "--json", "--until", days_on(40), **mate).stdout
    )

    fix = shown["effect"]
    assert fix["reason"] == "The agent runs `git add -A` (3 times in 3 sessions)"
    assert (fix["verdict"], fix["covers"]) == ("worked", ["you", "Dev"])
    assert fix["after"] == {"occurrences": 0, "opportunities": 13}
    assert set(shared["counts"]) == {"before", "after", "stopped"}
    assert "git add" not in json.dumps(shared)
