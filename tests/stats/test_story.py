import json

from tests.support.claude import Session
from tests.support.conversation import Conversation


def test_a_title_is_the_persons_or_the_hosts_or_the_first_request(plantrack):
    Session("a").prompt("hi").prompt("add a cart\nto the shop").prompt("and then some tests").save()
    hosts = Session("b").prompt("add a cart").add("ai-title", aiTitle="Old")
    hosts.add("ai-title", aiTitle="Shopping cart").save()
    own = Session("c").add("custom-title", customTitle="cart-v2").prompt("add a cart")
    own.add("ai-title", aiTitle="Shopping cart").save()
    Session("d").prompt("Implement the following plan:\n\n# Plan: A cart\n\nFirst…").say("a").save()
    Session("e").prompt("log in with password=Zq8vK2mXw4Lp9Rt7").save()
    found = json.loads(plantrack("stats", "--json").stdout)["by_session"]

    assert {one["session"]: one["title"] for one in found} == {
        "a": "add a cart to the shop",
        "b": "Shopping cart",
        "c": "cart-v2",
        "d": "A cart",
        "e": "log in with password=[REDACTED]",
    }


def test_a_story_is_told_of_any_session_however_old(plantrack, repo):
    session = Conversation("abcdef", start="2024-01-01T10:00:00Z").prompt("make the tests pass")
    for _ in range(3):
        session.bash("pytest", "1 failed", code=1)
    session.say("Fixed it.").away(hours=3).prompt("No, that's wrong, I told you to keep cents")
    session.say("Sorry.").compact().save()
    Session("other").prompt("go").say("a").save()
    found = json.loads(plantrack("stats", "--session", "abc", "--json").stdout)
    events = found["story"]["events"]

    kinds = ["prompt", "loop", "correction", "cache_rewrite", "compaction"]
    assert [event["kind"] for event in events] == kinds
    assert [events[at]["context"] for at in (0, 2)] == [10_169, 10_229]
    assert round(events[0]["cost_usd"] + events[2]["cost_usd"], 5) == round(
        found["usage"]["cost_usd"], 5
    )
    assert found["story"]["resume"] == "cd /home/dev/shop && claude --resume abcdef"
    for output in ([], ["--md", "-"], ["--html", "-"]):
        assert (
            "pytest failed 3 times in a row" in plantrack("stats", "--session", "a", *output).stdout
        )
    assert (
        json.loads(plantrack("stats", "--json", "--all-projects").stdout)["usage"]["prompts"] == 1
    )


def test_an_id_that_names_no_session_or_several_is_refused(plantrack):
    Session("ab1").prompt("add a cart").save()
    Session("ab2").prompt("fix the tax").save()

    assert "--by session" in plantrack("stats", "--session", "x", status=1).stderr
    assert "ab2  fix the tax" in plantrack("stats", "--session", "ab", status=1).stderr
    assert "No data" in plantrack("stats", "--session", "ab1", "--until", "2020-01-01").stdout
    assert "add a cart" in plantrack("stats", "--session", "ab1").stdout
