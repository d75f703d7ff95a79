import pytest

from plantrack.core.base.redact import NOTICE


def test_a_fix_waits_for_a_persons_verdict(human, agent):
    agent.do("bug the avatar is lost", "attempt b1 stale cache", "bug b1 to_verify")

    assert agent.refused("verify b1").startswith("Only a person may use `verify`.")
    assert agent.refused("reject b1 -m no").startswith("Only a person")
    assert agent.refused("bug b1 validated").startswith("Only a person")
    assert human("verify b1") == "b1 is validated: the avatar is lost"
    assert human.data("bugs") == {"bugs": []}
    assert agent.refused("bug b1 open").startswith("Only a person may reopen b1")


def test_verify_refuses_a_bug_that_nobody_fixed(human):
    human("bug the avatar is lost")

    assert human.refused("verify b1") == (
        "b1 is open: no fix awaits a verdict.\nNext: plantrack bug b1 to_verify"
    )


def test_a_rejection_needs_a_reason_which_stays_with_the_attempt(human, agent):
    agent.do("bug the avatar is lost", "attempt b1 stale cache", "bug b1 to_verify")

    assert human.refused("reject b1") == "A reason is required.\nNext: plantrack reject b1 -m WHY"
    human("reject b1 ce n'est pas le cache")

    assert (
        human.block[1]
        == "- b1 the avatar is lost (agent) | failed: stale cache (ce n'est pas le cache)"
    )
    assert agent("attempt b1 missing render").splitlines()[1:] == [
        "Tried before:",
        "  a1 stale cache (agent) -> rejected: ce n'est pas le cache",
    ]


def test_a_rejected_fix_that_nobody_described_is_still_recalled(human):
    human.do("bug slow", "bug b1 to_verify", "reject b1 -m still slow")

    assert human.block[1] == "- b1 slow | failed: a fix (still slow)"


@pytest.mark.parametrize(
    ("first", "again", "other"),
    [
        ("the browser cache is stale", "The browser's cache is stale", "a missing index"),
        ("浏览器缓存没有刷新导致头像丢失", "浏览器缓存没有刷新导致头像丢失了", "数据库缺少索引"),
    ],
)
def test_an_attempt_like_an_earlier_one_is_refused_unless_it_says_how_it_differs(
    agent, first, again, other
):
    agent.do("bug x", f"attempt b1 {first}")

    assert f"a1 {first}" in agent.refused(f"attempt b1 {again}")
    agent.do(f"attempt b1 {other}", f"attempt b1 {again} --differs on the CDN this time")

    tried = agent.data("attempts b1")["attempts"]
    assert [one["differs"] for one in tried] == [None, None, "on the CDN this time"]


def test_giving_up_is_a_persons_call_and_needs_a_reason(human, agent):
    human("bug the footer is off --low")

    assert agent.refused("bug b1 wont_fix -m minor").startswith("Only a person may give up")
    assert human.refused("bug b1 wont_fix").startswith("wont_fix needs a reason.")
    human("bug b1 wont_fix -m cosmetic")

    assert human("bugs --all") == "b1 [wont_fix, low] the footer is off (cosmetic)"


def test_bugs_as_json_has_the_promised_keys(agent):
    agent("bug payment fails --blocker")

    (bug,) = agent.data("bugs")["bugs"]

    wanted = {"id": "b1", "text": "payment fails", "status": "open", "severity": "blocker"}
    assert bug.items() >= {**wanted, "by": "agent", "attempts": []}.items()


def test_a_token_in_a_bug_is_redacted_before_it_is_written(human, repo):
    token = "ghp_" + "a1B2" * 9

    said = human(f"bug the deploy prints {token}")

    assert said == f"Bug b1 noted: the deploy prints [REDACTED]\n{NOTICE}"
    assert not [
        one for one in repo.rglob("*") if one.is_file() and token.encode() in one.read_bytes()
    ]


def test_a_status_that_does_not_exist_makes_a_bug_and_says_so(human):
    human("bug the avatar is lost")

    assert human("bug b1 fixed").splitlines()[:2] == [
        "Bug b2 noted: b1 fixed",
        "That is a new bug, and b1 has not changed. If you meant its status:",
    ]


def test_a_prompt_keeps_a_json_flag_that_ends_its_text(human):
    assert human("bug export crashes with --json") == "Bug b1 noted: export crashes with --json"
    assert human("bug", "export crashes", "--json") == "Bug b2 noted: export crashes"
