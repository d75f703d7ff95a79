import pytest


def test_a_check_run_by_hand_and_handed_back_gets_a_gate(session, proposed):
    for day in (1, 2):
        session(day).shell("uv run mypy shop", "error").prompt("fix these").edit("a.py").save()
        session(day).shell("verify b1").shell("npm ci").shell("git status").prompt(
            "what is this?"
        ).save()

    assert proposed() == [
        ("gate", "Before you say that a change is done, run `uv run mypy` and fix what it reports.")
    ]


def test_a_check_that_was_forgotten_twice_gets_a_gate(session, proposed):
    for day, said in enumerate(["You forgot to run the tests", "Tu as oublié de lancer les tests"]):
        session(day + 1).edit("a.py").say("Done.").prompt(said).bash("pytest").save()

    assert proposed() == [
        ("gate", "Before you say that a change is done, run `pytest` and fix what it reports.")
    ]


@pytest.mark.parametrize(
    ("said", "then", "times"),
    [
        ("run npm run test:e2e too", "npm run test:e2e", 2),
        ("what's wrong with npm test?", "npm test", 3),
        ("run the tests again", "npm test", 3),
    ],
)
def test_the_next_step_after_a_passing_check_is_no_rule(session, proposed, said, then, times):
    for _ in range(times):
        session().edit("a.ts").bash("npm test").say("Done.").prompt(said).bash(then).save()

    assert proposed() == []


def test_a_formatter_that_is_forgotten_by_name_gets_a_gate(session, proposed):
    for day, said in enumerate(["you forgot cargo fmt", "remember to run cargo fmt"], 1):
        session(day).edit("a.rs").say("Done.").prompt(said).bash("cargo fmt").save()

    assert proposed() == [("gate", "Before you say that a change is done, run `cargo fmt`.")]


def test_prompts_about_failing_ci_ask_for_the_check_and_are_no_rule_themselves(session, retro):
    wordings = ["fix the failing CI"] * 5 + ["Check why the deploy on main fails and fix it."]
    for day, said in enumerate(wordings, 1):
        session(day).edit("a.ts").bash("git push").prompt(said).bash("bun verify").save()

    [proposal] = retro()["proposals"]

    assert proposal["theme"] == "Checks fail after a push"
    assert "`bun verify`" in proposal["text"]


def test_the_check_of_a_small_part_of_the_project_is_no_gate(session, retro):
    for day in (1, 2, 3):
        one = session(day).edit("a.py")
        for _ in range(6):
            one.bash("pytest")
        one.prompt("CI is failing").bash("yarn test").save()

    report = retro()

    assert [one["type"] for one in report["proposals"] if one["type"] != "permission"] == []
    assert "Checks fail after a push" in [one["theme"] for one in report["patterns"]]


def test_asking_for_a_gates_check_is_no_second_finding(session, retro):
    for day in (1, 2):
        one = session(day).edit("a.py").say("Done.").prompt("You forgot to run the tests")
        one.bash("bun verify").save()
    for day in (3, 4, 5):
        session(day).prompt("run bun verify").save()

    report = retro()

    assert ([one["type"] for one in report["proposals"]], report["patterns"]) == (["gate"], [])
