import json
from datetime import UTC, datetime, timedelta

import pytest

from plantrack.analysis.records import digest
from plantrack.core import api
from plantrack.retro.effect.counts import Counts
from plantrack.retro.effect.verdicts import verdict


def counts(happened, total):
    return Counts(happened, total, sessions=total)


def days_on(days):
    return (datetime.now(UTC) + timedelta(days=days)).isoformat()


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ((4, 4), (0, 0), "too early to tell"),
        ((40, 40), (0, 4), "too early to tell"),
        ((4, 4), (0, 5), "worked"),
        ((2, 100), (0, 20), "too early to tell"),
        ((0, 0), (0, 500), "too early to tell"),
        ((10, 12), (1, 30), "improved"),
        ((2, 7), (1, 34), "improved"),
        ((3, 30), (0, 34), "not seen since"),
        ((4, 8), (2, 6), "still happening"),
    ],
)
def test_little_data_never_says_that_it_worked(before, after, expected):
    assert verdict(counts(*before), counts(*after)) == expected


def test_a_quiet_week_is_no_proof_but_a_week_of_chances_is(no_make, session, retro, plantrack):
    no_make(1, 2, 3)
    retro()
    plantrack("retro", "accept", "f1")
    assert retro(until=days_on(7))["effect"][0]["verdict"] == "too early to tell"

    for day in range(1, 7):
        session(-day).bash("pytest").save()
    [fix] = json.loads(plantrack("retro", "effect", "--json", "--until", days_on(7)).stdout)[
        "fixes"
    ]

    assert (fix["verdict"], fix["before"], fix["after"]) == (
        "worked",
        {"occurrences": 3, "opportunities": 3},
        {"occurrences": 0, "opportunities": 6},
    )


def test_a_rule_that_never_applies_is_offered_for_retirement(staging, session, retro, plantrack):
    staging(1, 2)
    retro()
    plantrack("retro", "accept", "f1")
    for day in range(1, 11):
        session(-day).bash("pytest").save()

    assert "retires it" not in plantrack("retro", "effect", "--until", days_on(20)).stdout
    assert "retires it" in plantrack("retro", "effect", "--until", days_on(31)).stdout


@pytest.mark.parametrize(
    "friction",
    [
        {"kind": "habit"},
        {"kind": "said", "text": 3},
        {"kind": [], "pattern": "x"},
        {"kind": "newer"},
    ],
)
def test_a_pulled_fix_that_cannot_be_recognised_has_no_verdict(staging, retro, friction):
    data = {"type": "rule", "theme": "x", "friction": friction}
    api.append(
        api.require_repo(),
        api.Caller(),
        lambda _: [api.new_event("fix", id="f1", text="x", data=data)],
    )
    staging(1, 2)

    report = retro()

    assert [(fix["id"], fix["measurable"]) for fix in report["effect"]] == [("f1", False)]
    assert [proposal["id"] for proposal in report["proposals"]] == ["f2"]


def test_complaints_in_other_words_are_never_called_a_success(session, retro, plantrack):
    for day in (1, 2, 3, 4):
        session(day).edit("a.py").say("Done.").prompt("never mock the database").save()
    plantrack("retro", "accept", retro()["proposals"][0]["id"])
    for day in range(1, 7):
        session(-day).edit("a.py").say("Done.").prompt(
            "again a fake store, use real Postgres"
        ).save()

    assert retro(until=days_on(7))["effect"][0]["verdict"] == "not measurable"


@pytest.mark.parametrize(
    ("friction", "expected"),
    [
        ({"kind": "said", "text": "Tests talk to a real Postgres."}, "not measurable"),
        ({"kind": "error", "signature": digest("make: command not found")}, "worked"),
        ({"kind": "chore", "command": "pytest"}, "worked"),
    ],
)
def test_a_verdict_of_format_1_stands_only_where_it_was_sound(session, retro, friction, expected):
    for day in (1, 2, 3, 4):
        one = session(day).bash("make", "bash: make: command not found", 127).edit("a.py")
        one.say("Done.").prompt("you forgot pytest").bash("pytest").prompt("no mocks").save()
    event = api.new_event("fix", id="f1", text="x", data={"type": "rule", "theme": "x"})
    event["data"]["friction"] = friction
    api.append(api.require_repo(), api.Caller(), lambda _: [event])
    for day in range(1, 7):
        session(-day).edit("a.py").bash("ls").save()

    assert retro(until=days_on(7))["effect"][0]["verdict"] == expected
