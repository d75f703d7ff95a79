import json

from pytest import approx

from plantrack.stats.spend import savings
from tests.support.conversation import READ, WRITE, Conversation
from tests.support.facts import stored


def found():
    return [(one["kind"], one["subjects"]) for one in savings.find(stored())]


def with_a_server(name="db"):
    session = Conversation().prompt("go")
    return session.attach("deferred_tools_delta", addedLines=[f"mcp__{name}__query"] * 400)


def test_an_ordinary_week_has_none():
    for _ in range(4):
        Conversation().prompt("go").reads("a.py", 300).bash("pytest", "ok").say("Done.").save()

    assert found() == []


def test_a_server_is_unused_until_one_call_uses_it():
    for _ in range(3):
        with_a_server().say("a").save()
    [saving] = savings.find(stored())
    assert (saving["subjects"], saving["usd"]) == (["db"], approx(3 * 1_500 * WRITE))

    with_a_server().tool("mcp__db__query", {}).save()
    assert found() == []


def test_a_server_that_is_no_longer_loaded_is_left_alone():
    for _ in range(3):
        with_a_server().say("a").save()
    for later in range(3):
        Conversation().wait(minutes=9 + later).prompt("go").say("a").save()

    assert found() == []


def test_a_large_file_counts_only_when_read_whole_in_several_sessions():
    for _ in range(3):
        session = Conversation().prompt("go").reads("big.py", 6_000)
        session.reads("paged.py", 9_000, limit=900).say("a").save()
    Conversation().prompt("go").reads("once.py", 40_000).say("a").save()
    [saving] = savings.find(stored())

    assert (saving["kind"], saving["subjects"]) == ("large_read", ["big.py"])
    assert saving["usd"] == approx(3 * 6_000 * (WRITE + READ))


def test_a_loud_command_counts_and_looking_at_files_does_not():
    session = Conversation().prompt("go")
    for _ in range(3):
        session.bash("npm test", "word" * 4_000).bash("cat a.py | grep x", "word" * 9_000)
    session.say("a").save()

    assert found() == [("long_output", ["npm test"])]


def test_a_slow_check_counts_in_minutes_and_a_slow_deploy_does_not():
    session = Conversation(step=0).prompt("go")
    for command in ["pytest -x", "./deploy.sh", "./deploy.sh"] * 4:
        session.use("Bash", {"command": command}).wait(minutes=3).result("ok")
    session.save()
    [saving] = savings.find(stored())

    assert (saving["subjects"], saving["minutes"], saving["usd"]) == (["pytest"], 12, None)
    assert saving["share"] == approx(1 / 3, abs=1e-3)


def test_a_cold_cache_counts_for_a_long_session_and_under_a_share_not_at_all():
    Conversation().prompt("go").say("a").away(minutes=9).prompt("on").say("b").save()
    long = Conversation("long").prompt("go").reads("a.py", 30_000).say("a")
    long.away(minutes=9).prompt("on").say("b").save()
    assert found() == [("cold_cache", ["long"])]

    Conversation().prompt("go").say("a", output=1_000_000).save()
    assert found() == []


def test_the_retro_shows_the_three_largest_in_each_of_its_outputs(plantrack):
    for _ in range(3):
        session = with_a_server().reads("<b>.py", 30_000).bash("npm test", "word" * 9_000).say("a")
        session.away(minutes=9).prompt("on").say("b").save()
    shown = json.loads(plantrack("retro", "--json").stdout)["savings"]

    assert [one["kind"] for one in shown] == ["cold_cache", "large_read", "long_output"]
    assert "`<b>.py` was read whole 3 times" in plantrack("retro").stdout
    assert "`<b>.py` was read whole 3 times" in plantrack("retro", "--md", "-").stdout
    assert "&lt;b&gt;.py" in plantrack("retro", "--html", "-").stdout
