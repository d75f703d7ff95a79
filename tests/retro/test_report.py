import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.claude import Session


def test_a_socratic_question_and_an_edit_test_cycle_are_no_proposal(session, staging, retro):
    staging(1, 2, 3, said="Non mais pourquoi tu fais ça ?")
    for day in (1, 2, 3):
        one = session(day).bash("pytest", "E   AssertionError: assert 1 == 2", 1).edit("a.py")
        one.edit("a.py", "String to replace not found in file.").bash("pytest").save()

    assert retro()["proposals"] == []


def test_a_quiet_week_and_an_empty_one_say_which_they_are(session, plantrack):
    session().edit("a.py").say("Done.").save()

    assert "A quiet week" in plantrack("retro").stdout
    assert "No data" in plantrack("retro", "--until", "2020-01-01").stdout


def test_one_correction_among_fifty_sessions_is_shown_as_one(session, staging, retro):
    for _ in range(49):
        session().say("Done.").save()
    staging(1)

    report = retro()

    assert report["proposals"] == []
    assert [one["text"] for one in report["one_offs"]] == ["no, don't use git add -A"]


def test_scripted_sessions_are_shown_apart_and_propose_nothing(repo, retro):
    for _ in range(20):
        one = Session(cwd=repo, entrypoint="sdk-cli").prompt("Never edit the changelog. Don't ask.")
        one.bash("make", "bash: make: command not found", 127).save()

    report = retro()

    assert (report["proposals"], report["scanned"]["scripted_sessions"]) == ([], 20)


def test_fixes_handed_back_untried_are_an_episode_with_a_rule(session, retro):
    one = session()
    for report in ("it doesn't load", "still broken", "same error", "thanks"):
        one.edit("deploy.yml").say("That should fix it.").prompt(report)
    one.save()

    report = retro()

    [episode], [proposal] = report["episodes"], report["proposals"]
    assert (episode["occurrences"], episode["cost"]["turns"], episode["fix"]) == (
        3,
        6,
        proposal["id"],
    )
    assert episode["cost"] == proposal["cost"]
    assert "4 edits, most to `deploy.yml`." in episode["summary"]


def test_doubts_about_a_design_are_no_episode(session, retro):
    one = session()
    for doubt in (
        "but that will break on Windows?",
        "it only works with a token?",
        "and it fails offline?",
    ):
        one.edit("deploy.yml").say("Done.").prompt(doubt)
    one.save()

    report = retro()

    assert (report["signals"]["corrections"], report["episodes"], report["proposals"]) == (
        3,
        [],
        [],
    )


def test_a_hard_test_is_an_episode_with_no_advice(session, retro):
    one = session()
    for _ in range(4):
        one.bash("pytest", "E   KeyError: 'vat'", 1).edit("a.py")
    one.bash("pytest").say("Done.").save()

    report = retro()

    assert report["proposals"] == []
    assert [(e["occurrences"], e["cost"]["turns"], e["advice"]) for e in report["episodes"]] == [
        (4, 9, "")
    ]


@pytest.mark.parametrize(
    ("command", "offered"),
    [
        ("npm test", True),
        ("git status", True),
        ("npm install", False),
        ("git push", False),
        ("python x.py", False),
    ],
)
def test_a_permission_is_offered_for_reading_and_testing_only(session, proposed, command, offered):
    for _ in range(8):
        session().approve(command).save()

    assert proposed() == [("permission", f"Allow `{command}` to run without asking.")] * offered


def test_no_permission_for_what_was_once_rejected_or_is_already_allowed(repo, session, proposed):
    (repo / ".claude").mkdir()
    (repo / ".claude/settings.local.json").write_text(
        json.dumps({"permissions": {"allow": ["Bash(git diff:*)"]}})
    )
    session(20).reject("npm test").save()
    for _ in range(8):
        session().approve("npm test").approve("git diff").save()

    assert proposed() == []


def test_friction_under_one_skill_is_fixed_in_its_file(repo, session, retro):
    (repo / ".claude/skills/ship").mkdir(parents=True)
    (repo / ".claude/skills/ship/SKILL.md").write_text("Ship it.\n")
    for day in (1, 2):
        session(day).slash("ship").bash("git add -A").prompt("no, not add -A").save()

    assert [(p["type"], p["target"]) for p in retro()["proposals"]] == [
        ("skill", ".claude/skills/ship/SKILL.md")
    ]


def test_the_costliest_comes_first_and_not_the_commonest(session, no_make, proposed):
    no_make(1, 2, 3, 4, 5)
    for day in (1, 2):
        session(day).bash("git add -A").prompt("no, not add -A").wait(minutes=4).say(
            "Undone."
        ).save()

    assert [type for type, _ in proposed()] == ["rule", "environment"]


def test_a_theme_keeps_its_id_and_no_id_is_reused(staging, no_make, retro, plantrack):
    no_make(9, 10)
    plantrack("retro", "--demo")
    assert [p["id"] for p in retro(days=14)["proposals"]] == ["f1"]

    staging(1, 2)
    assert [p["id"] for p in retro(days=7)["proposals"]] == ["f2"]
    assert {p["type"]: p["id"] for p in retro(days=14)["proposals"]} == {
        "environment": "f1",
        "rule": "f2",
    }


def test_a_correction_once_a_week_is_a_proposal_from_the_second_week(staging, retro):
    staging(22, 15, 8, 1)
    ends = [(datetime.now(UTC) - timedelta(days=days)).isoformat() for days in (21, 14, 7, 0)]

    weeks = [[(p["id"], p["occurrences"]) for p in retro(until=end)["proposals"]] for end in ends]

    assert weeks == [[], [("f1", 2)], [("f1", 3)], [("f1", 4)]]


def test_a_week_of_corrections_that_never_repeat_is_not_called_quiet(session, plantrack):
    for thing in ("banner", "footer", "logo"):
        session().edit("a.css").say("Done.").prompt(f"that's wrong, I meant the {thing}").save()

    printed = plantrack("retro").stdout

    assert "quiet" not in printed
    assert "No proposal: of 3 corrections" in printed


def test_a_rejection_follows_a_repository_that_was_moved(
    repo, home, staging, retro, plantrack, monkeypatch
):
    staging(1, 2)
    plantrack("retro", "reject", retro()["proposals"][0]["id"], "-m", "fine by me")
    moved = repo.rename(repo.with_name("moved"))
    monkeypatch.chdir(moved)
    (home / "plantrack/settings.toml").write_text(f'[projects]\n"{repo}" = "{moved}"\n')

    report = retro()

    assert (report["proposals"], [one["id"] for one in report["rejected"]]) == ([], ["f1"])
