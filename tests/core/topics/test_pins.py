import re

import pytest

from plantrack.core import api

LONG = "Money is a whole number of cents, " + "never a float, " * 30 + "to the last"


def crowd(human):
    kinds = {"decision": "d", "bug": "b", "pitfall": "pg", "question": "q", "task": "k"}
    made = [
        api.new_event(kind, id=f"{prefix}{n}", text="so " * 60)
        for kind, prefix in kinds.items()
        for n in range(20, 120)
    ]
    api.append(human.repo, human.caller, lambda state: made)


def test_a_pinned_decision_stays_whole_in_a_crowded_block_until_it_is_unpinned(human):
    human.do(f"decide {LONG} --pin", "decide lint with ruff", "pin d2")
    crowd(human)

    assert human.block[1:3] == [f"- d1 {LONG}", "- d2 lint with ruff"]
    assert human.data("status")["characters"] <= 3000
    assert f"- d1 {LONG}" in human("status --handoff semi")
    human("unpin d2")
    assert "- d2 lint with ruff" not in human.block


def test_pins_say_when_their_budget_is_spent(human):
    human.do(f"decide {LONG} --pin", f"decide {LONG} again")

    assert "The budget of pins is spent" in human.refused("pin d2")
    assert "The budget of pins is spent" in human.refused(f"decide {LONG} too --pin")
    human.do("unpin d1", "pin d2")


def test_pins_that_a_merge_took_over_the_budget_all_stay(human):
    made = [api.new_event("decision", id=f"d{n}", text=LONG, pinned=True) for n in range(1, 9)]
    api.append(human.repo, human.caller, lambda state: made)
    crowd(human)

    assert "over their budget" in human.block[0]
    assert [line.split()[1] for line in human.block[1:9]] == [f"d{n}" for n in range(1, 9)]


def test_a_pin_passes_to_the_successor_and_is_a_persons_to_remove(human, agent):
    agent("decide cookies")
    human("pin d1")
    for line in ("unpin d1", "retract d1 -m no", "decide JWT --supersedes d1"):
        assert agent.refused(line).startswith("Only a person may")

    human("decide JWT --supersedes d1")

    assert human("decisions") == "d2 [pinned] JWT"


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        ("Use Postgres for storage", "use SQLite for storage", True),
        ("use npm", "use pnpm", True),
        ("Dates are stored in UTC", "Store dates in local time, for reports", True),
        ("会话使用缓存存储", "会话使用数据库存储", True),
        ("use pytest for tests", "use ruff for linting", False),
        ("never log a token in the API", "the API returns errors as JSON objects", False),
    ],
)
def test_a_decision_that_resembles_one_in_force_says_so(human, first, second, alike):
    human(f"decide {first}")

    assert (f"It resembles d1 {first}" in human(f"decide {second}")) == alike


@pytest.mark.parametrize("again", ["d2", "sessions use JWT"])
def test_the_offer_to_supersede_makes_no_third_decision_and_can_be_undone(human, again):
    human("decide sessions use cookies")
    assert human("decide sessions use JWT").endswith("plantrack decide d2 --supersedes d1")

    human(f"decide {again} --supersedes d1")

    assert human("decisions") == "d2 sessions use JWT"
    human("retract d2 -m a mistake")
    assert human("decisions") == "d1 sessions use cookies"


@pytest.mark.parametrize("listing", ["decisions", "bugs", "pitfalls", "questions", "inbox"])
def test_a_listing_gives_the_date_and_the_author(human, listing):
    human.do("decide x", "bug x", "pitfall x", "question x", "note x")

    assert re.match(r".* x — \d{4}-\d\d-\d\d, Dev$", human.reply(listing).text, re.MULTILINE)
