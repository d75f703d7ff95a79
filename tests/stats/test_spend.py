import json
import random
import shutil
from pathlib import Path

import msgspec
import pytest
from pytest import approx

from plantrack.stats import report
from plantrack.stats.shapes import Stats
from plantrack.transcripts import Selection, load
from plantrack.transcripts.store import access
from tests.support.claude import Session
from tests.support.conversation import OUTPUT, READ, REPLY, WRITE, Conversation

NOW, UNTIL = "2026-03-10T10:00:00Z", "2026-03-14"


def stats(until=UNTIL):
    found = report.build(load(Selection(until=until, default_days=14), "previous"), None)
    assert sum(found["spend"]["parts"].values()) == approx(found["usage"]["cost_usd"], abs=1e-5)
    return found


def parts():
    return {name: usd for name, usd in stats()["spend"]["parts"].items() if usd}


def named(rows, key="usd"):
    return {row["name"]: row[key] for row in rows}


def test_a_result_is_charged_for_every_request_that_carried_it():
    Conversation(start=NOW).prompt("go" * 20).reads("a.py", 8_000).say("x").say("y").say("z").save()
    spend = stats()["spend"]

    assert parts() == approx(
        {
            "startup": 10_000 * (WRITE + 3 * READ),
            "tool_results": 8_000 * (WRITE + 2 * READ),
            "conversation": 10 * (WRITE + 3 * READ) + REPLY * (3 * WRITE + 3 * READ),
            "output": 4 * REPLY * OUTPUT,
        },
        abs=1e-6,
    )
    assert spend["tool_results"]["by_file"] == [
        {"name": "a.py", "usd": 0.0348, "tokens": 8_000, "calls": 1, "sessions": 1}
    ]
    assert [point["context"] for point in spend["context"][0]["points"]][:2] == [10_010, 18_060]


def test_a_screenshot_beside_a_log_takes_its_own_share():
    image = {"type": "image", "source": {"type": "base64", "data": "A" * 400_000}}
    results = {
        "Screenshot": [{"type": "text", "text": "Taken. " * 50}, image],
        "Log": "word" * 6_000,
    }
    uses = [{"type": "tool_use", "id": tool, "name": tool, "input": {}} for tool in results]
    session = Session(start=NOW).prompt("go").reply(uses, input=0, cache_read=10_000)
    for session.call_id, content in results.items():
        session.result(content)
    session.say("Done.", input=0, cache_read=10_000 + 20 + 1_600 + 6_000).save()

    tokens = named(stats()["spend"]["tool_results"]["by_tool"], "tokens")

    assert tokens == approx({"Screenshot": 1_600, "Log": 6_000}, rel=0.05)


def test_a_command_is_named_by_what_it_runs():
    session = Conversation(start=NOW).prompt("go")
    session.bash("cd web && npm run lint 2>&1 | tail -50", "word" * 1_000)
    session.bash("npm run lint", "word" * 500).bash("git add a && git commit -m 'x; y'", "done")
    session.say("Done.").save()

    commands = stats()["spend"]["tool_results"]["by_command"]
    assert named(commands, "tokens") == {"npm run lint": 1_500, "git add + git commit": 1}


@pytest.mark.parametrize(
    ("lifetime", "minutes", "rewritten"), [("5m", 4, 0), ("5m", 6, 1), ("1h", 50, 0), ("1h", 61, 1)]
)
def test_a_rewrite_costs_what_it_paid_beyond_a_warm_cache(lifetime, minutes, rewritten):
    kept = {"cache_creation": {f"ephemeral_{lifetime}_input_tokens": 10_000}}
    session = Conversation(start=NOW).prompt("go").say("a", **kept)
    session.away(minutes=minutes).prompt("on").say("b").save()

    assert parts().get("cache_rewrites", 0) == approx(rewritten * 10_000 * (WRITE - READ))


def test_a_compaction_ends_what_a_result_costs():
    session = Conversation(start=NOW).prompt("go").reads("a.py", 8_000).say("x")
    session.compact().say("y").say("z").save()

    assert parts()["tool_results"] == approx(8_000 * WRITE)
    assert parts()["compactions"] == approx(15 * WRITE, abs=1e-6)


def test_what_was_read_before_the_window_costs_only_what_the_window_paid():
    session = Conversation(start="2026-02-28T23:59:15Z").prompt("go").reads("a.py", 8_000).say("x")
    session.say("in").say("the window").save()

    assert parts()["tool_results"] == approx(8_000 * 2 * READ)


def test_growth_that_nothing_recorded_can_hold_is_unexplained():
    session = Conversation(start=NOW).prompt("go").say("a")
    session.context += 5_000
    session.say("b").save()

    assert parts()["unexplained"] == approx(5_000 * WRITE)


def test_a_forks_inherited_conversation_is_not_start_up(home):
    session = Conversation("a", start=NOW).prompt("go").reads("a.py", 8_000).say("x")
    session.save()
    session.id = "b"
    session.prompt("on").say("y").save()

    assert named(stats()["spend"]["startup"], "tokens") == {"not itemised": 10_000}


def test_the_start_up_is_itemised_where_the_host_records_it():
    session = Conversation(start=NOW).prompt("go")
    session.attach("instructions", files=[{"path": "/shop/CLAUDE.md", "content": "word" * 900}])
    session.attach("skill_listing", content=f"- ship: {'x' * 391}\n- kit:a: {'x' * 191}")
    session.attach("deferred_tools_delta", addedLines=["mcp__my_db__sql"] * 100)
    session.attach("mcp_instructions_delta", addedNames=["my db"], addedBlocks=["word" * 100])
    session.say("a").say("b").save()
    found = stats()["spend"]["startup"]

    assert [(one["kind"], one["name"], one["tokens"]) for one in found] == [
        ("host", "not itemised", 8_450),
        ("instructions", "/shop/CLAUDE.md", 900),
        ("mcp", "my_db", 500),
        ("skill", "ship", 100),
        ("plugin", "kit", 50),
    ]
    assert named(found)["my_db"] == approx(500 * (WRITE + READ))


def test_time_goes_to_the_model_the_tools_and_the_person():
    session = Session(start=NOW, step=0).prompt("go").wait(minutes=1)
    session.use("Bash", {"command": "make test"}).wait(minutes=4).result("ok")
    session.wait(minutes=1).say("Done.").wait(minutes=3).prompt("thanks").save()

    assert stats()["spend"]["time"] == {
        "parts": {"model": 2, "tools": 4, "person": 3},
        "slowest_commands": [
            {"name": "make test", "minutes": 4, "runs": 1, "median_seconds": 240, "sessions": 1}
        ],
    }


def test_a_night_spent_waiting_for_approval_is_not_a_slow_command():
    session = Session(start=NOW).prompt("go").bash("make test").bash("make test")
    session.use("Bash", {"command": "make test"}).wait(hours=9).result("ok").save()

    assert named(stats()["spend"]["time"]["slowest_commands"], "runs") == {"make test": 2}


def test_cost_by_branch_skill_and_subagent():
    session = Session("s", start=NOW).prompt("go").say("a")
    session.fields["gitBranch"] = "cart"
    session.tool("Skill", {"skill": "ship"}).say("b").say("c").prompt("next").say("d")
    folder = session.save().with_suffix("") / "subagents"
    Session("s", start=NOW, isSidechain=True, agentId="1").say("e").save(folder, "agent-1.jsonl")
    (folder / "agent-1.meta.json").write_text('{"agentType": "Explore"}')
    found = stats()

    def turns(by):
        return {row[by]: row["turns"] for row in found[f"by_{by}"]}

    assert turns("branch") == {"cart": 4, "main": 2}
    assert (turns("skill"), turns("subagent")) == ({"ship": 2}, {"Explore": 1})
    assert found["spend"]["parts"]["subagents"] == found["by_subagent"][0]["cost_usd"]
    assert found["by_session"][0]["branch"] == "cart"


def test_whatever_the_counts_the_parts_add_up_and_none_is_negative():
    chance = random.Random(7)
    for _ in range(30):
        session = Session(start=NOW).prompt("go")
        for _ in range(chance.randrange(25)):
            sizes = [0, 1, 900, 20_000, 300_000]
            usage = {key: chance.choice(sizes) for key in ("input", "cache_read", "cache_write")}
            session.model = chance.choice(["claude-sonnet-4-5", "claude-opus-4-6", "unpriced"])
            session.bash("ls", "x" * chance.choice(sizes[:4]), output=chance.choice(sizes), **usage)
            session.wait(minutes=chance.choice([0, 0, 9]))
            if chance.random() < 0.1:
                session.compact()
        session.save()
    found = stats()

    assert min(found["spend"]["parts"].values()) == 0
    assert msgspec.convert(json.loads(json.dumps(found)), Stats)["spend"] == found["spend"]


def test_a_session_of_the_first_release_is_not_split_and_keeps_its_cost(plantrack):
    shutil.copytree(Path(__file__).parents[1] / "transcripts/store/format_1", access.folder())
    found = json.loads(plantrack("stats", "--days", "9000", "--json").stdout)

    assert {name: usd for name, usd in found["spend"]["parts"].items() if usd} == {
        "not_split": 0.00375
    }
    assert [(one["session"], one["split"]) for one in found["by_session"]] == [("s", False)]
    assert "Not split" in plantrack("stats", "--session", "s").stdout
