import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from plantrack import settings
from plantrack.stats import report
from plantrack.transcripts import Selection, load
from tests.support.claude import Session

NOW, BEFORE, UNTIL = "2026-03-10T10:00:00Z", "2026-02-20T10:00:00Z", "2026-03-14"


def stats(until=UNTIL, **flags):
    return report.build(load(Selection(until=until, default_days=14, **flags), "previous"), None)


def looping(id, start=NOW):
    session = Session(id, start=start).prompt("make the tests pass")
    for _ in range(3):
        session.bash("pytest", "1 failed", code=1)
    return session.say("Fixed it.").prompt("No, that's wrong, I told you to keep cents")


def test_a_fortnight_is_counted_beside_the_one_before():
    session = Session(start=NOW).prompt("go").bash("make", "no", code=2).deny("git add -A")
    session.reject("rm -rf x", "keep it").say("Done.", cache_read=5_000).interrupt().compact()
    session.wait(hours=3).prompt("thanks").save()
    Session(start=BEFORE).prompt("earlier").save()
    Session(start="2026-01-01T10:00:00Z").prompt("long ago").save()
    found = stats()

    assert found["usage"] == {
        "sessions": 1,
        "prompts": 2,
        "tool_calls": 3,
        "tool_errors": 1,
        "denials": 1,
        "corrections": 0,
        "rejections": 1,
        "interruptions": 1,
        "compactions": 1,
        "turns": 4,
        "tokens": {"input": 400, "output": 80, "cache_read": 8_000, "cache_write": 40},
        "cost_usd": 0.00495,
        "unpriced_tokens": 0,
        "cache_hit_rate": 0.9479,
        "active_minutes": 6.5,  # 90 seconds of work, and 5 minutes for the long pause
        "context_peak": 5_110,
        "subagents": 0,
        "tool_error_rate": 0.3333,
    }
    assert found["friction"]["rejections_per_100_prompts"] == 50
    assert (found["previous"]["has_data"], found["previous"]["usage"]["prompts"]) == (True, 1)
    assert [day["prompts"] for day in found["by_day"]] == [0] * 9 + [2] + [0] * 4


def test_days_and_window_edges_are_the_users(monkeypatch):
    monkeypatch.setenv("TZ", "America/Los_Angeles")
    Session(start="2026-03-15T02:00:00Z").say("Late.").save()

    last = stats()["by_day"][-1]
    assert (last["day"], last["turns"]) == ("2026-03-14", 1)


def test_a_zone_off_the_hour_cuts_days_at_its_own_midnight(monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Kathmandu")
    Session(start="2026-03-12T18:14:45Z").say("Before.").say("After.").save()

    assert [day["turns"] for day in stats()["by_day"][-3:]] == [1, 1, 0]


def test_the_idle_time_is_a_setting():
    Session(start=NOW).prompt("a").wait(hours=1).prompt("b").save()
    settings.path().parent.mkdir()
    settings.path().write_text("[stats]\nidle_minutes = 20")

    assert stats()["usage"]["active_minutes"] == 20


def test_an_unknown_model_is_unpriced_and_never_free(plantrack):
    session = Session(start=NOW)
    session.model = "mystery-1"
    session.say("a").save()
    assert stats()["usage"]["cost_usd"] is None

    Session(start=NOW).say("b", output=100_000).save()
    shown = plantrack("stats", "--until", UNTIL).stdout
    assert [(one["model"], one["cost_usd"]) for one in stats()["by_model"]][1] == (
        "mystery-1",
        None,
    )
    assert "$1.50+" in shown
    assert "1,130 tokens of mystery-1" in shown


def test_scripted_sessions_cost_but_stand_apart():
    for _ in range(20):
        Session(start=NOW, entrypoint="sdk-cli").prompt("don't edit, review").say("Fine.").save()
    looping("person").save()
    found = stats()

    assert (found["usage"]["sessions"], found["scripted"]["sessions"]) == (21, 20)
    assert found["scripted"]["cost_usd"] == 0.01875
    assert found["friction"]["corrections_per_100_prompts"] == 50


def test_breakdowns_add_up_to_the_totals(tmp_path):
    looping("a").save()
    Session("b", "/home/dev/blog", NOW).prompt("go").edit("a.py", error="No match").save()
    found = stats()

    for by in ("day", "project", "host", "tool", "session"):
        assert sum(one["tool_errors"] for one in found[f"by_{by}"]) == 4
    assert [one["project"] for one in found["by_project"]] == ["/home/dev/shop", "/home/dev/blog"]
    assert stats(host="codex")["usage"]["sessions"] == 0


def test_a_session_that_grew_is_counted_again(home):
    looping("a").save()
    growing = Session("b", start=NOW).prompt("go").say("Done.")
    growing.save()
    first = stats()
    assert (first["usage"]["corrections"], first["friction"]["retry_loops"]) == (1, 1)
    assert first["friction"]["retry_tokens"] == 3 * 1_130

    growing.prompt("No, that's wrong").save()
    later = stats()
    assert later["usage"]["corrections"] == 2
    assert later == stats(transcripts=(home / ".claude",))


def spread(path, id="a", start=NOW):
    """A session with work in each of several quarters of an hour, and a subagent's file."""
    session = looping(id, start).read("big.py").wait(minutes=20).prompt("and now the docs")
    session.say("Done.", cache_read=9_000).wait(hours=2).prompt("thanks").say("Glad to.").save(path)
    helper = Session(id, start=session.now, isSidechain=True, agentId="x")
    return helper.bash("make", "no", code=2), f"{id}/subagents/agent-x.jsonl"


def test_stored_facts_count_as_fresh_ones_wherever_an_edge_falls(home):
    helper, name = spread(home / ".claude/projects/shop")
    helper.save(home / ".claude/projects/shop", name)
    seen = set()
    for seconds in (0, 35, 36.5, 75, 1_325, 1_345, 8_560, 9_000, 55):
        for days in (0, 14):
            until = datetime.fromisoformat(NOW) + timedelta(days, seconds)
            kept = stats(until.isoformat())
            assert kept == stats(until.isoformat(), transcripts=(home / ".claude",))
            seen.add((kept["usage"]["turns"], kept["previous"]["usage"]["turns"]))

    assert {(0, 0), (1, 0), (8, 0), (7, 1), (0, 8)} <= seen


def test_a_subagents_new_file_is_counted_with_its_session(home):
    folder = home / ".claude/projects/shop"
    helper, name = spread(folder)
    before = stats()["usage"]
    helper.save(folder, name)
    after = stats()["usage"]

    assert (after["sessions"], after["turns"]) == (1, before["turns"] + 1)


def test_a_copy_that_appears_later_takes_no_friction_twice(home):
    path = looping("b").save()
    stats()
    path.with_name("a.jsonl").write_bytes(path.read_bytes())

    assert stats() == stats(transcripts=(home / ".claude",))
    assert stats()["friction"]["retry_loops"] == 1


def test_a_window_older_than_any_transcript_is_no_data(plantrack):
    Session(start=NOW).prompt("go").save()
    old = plantrack("stats", "--until", "2025-01-01")
    first = plantrack("stats", "--until", UNTIL).stdout

    assert "No data" in old.stdout
    assert "--until 2026-03-10" in old.stderr
    assert first.splitlines()[3].split()[:4] == ["Sessions", "1", "·········█····"]


def test_with_no_transcript_it_says_where_it_looked(plantrack, home):
    done = plantrack("stats", "--json")

    assert json.loads(done.stdout)["has_data"] is False
    assert f"{home}/.claude/projects (no such folder)" in done.stderr
    assert f"{home}/.codex/sessions" in done.stderr
    assert "--demo" in done.stderr


def test_the_journal_is_counted_by_kind_and_author(plantrack, repo):
    agent = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s1"}
    plantrack("bug", "the cart is empty")
    plantrack("bug", "slow search", env=agent)
    plantrack("decide", "prices are in cents")
    plantrack("attempt", "b1", "clear the cache")
    plantrack("attempt", "b1", "clear the cache", status=1)
    for verdict in (["reject", "b1", "-m", "still empty"], ["verify", "b1"]):
        plantrack("bug", "b1", "to_verify")
        plantrack(*verdict)
    for words in (["focus", "cart"], ["park", "half done"], ["focus", "t1"]):
        plantrack(*words)
    found = json.loads(plantrack("stats", "--json").stdout)["journal"]

    assert found.pop("minutes_to_verify") < 2
    assert {key: value for key, value in found.items() if value} == {
        "bugs_opened": 2,
        "decisions": 1,
        "captures": 5,
        "captures_by_agent": 1,
        "captures_by_kind": {
            "bug": {"human": 1, "agent": 1},
            "decision": {"human": 1, "agent": 0},
            "attempt": {"human": 1, "agent": 0},
            "thread": {"human": 1, "agent": 0},
        },
        "bugs_verified": 1,
        "fixes_rejected": 1,
        "attempts_refused": 1,
        "threads_resumed": 1,
    }
    later = (datetime.now(UTC) + timedelta(days=15)).isoformat()
    shifted = json.loads(plantrack("stats", "--json", "--until", later).stdout)
    assert (shifted["journal"]["bugs_opened"], shifted["previous"]["journal"]["bugs_opened"]) == (
        0,
        2,
    )


def test_the_same_input_gives_the_same_bytes(plantrack):
    words = ("stats", "--demo", "--json", "--until", UNTIL)
    first, second = plantrack(*words), plantrack(*words, process=True)

    assert first.stdout == second.stdout
    assert json.loads(first.stdout)["usage"]["sessions"] > 0


@pytest.mark.parametrize("words", [["--help"], ["stats", "--help"], ["bugs"], ["bug", "x"]])
def test_help_and_journal_commands_load_neither_polars_nor_anthropic(repo, words):
    command = [sys.executable, "-X", "importtime", "-m", "plantrack", *words]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}

    assert "plantrack.cli.main" in imported
    assert not imported & {"polars", "anthropic"}


@pytest.mark.parametrize("history", ['{"version": 1, "propos', '{"version": 99}', "[]"])
def test_a_retro_history_that_cannot_be_read_costs_only_the_fixes(repo, plantrack, home, history):
    path = home / "plantrack" / "retro" / "history.json"
    path.parent.mkdir(parents=True)
    path.write_text(history)
    Session(cwd=repo).prompt("go").save()
    done = plantrack("stats", "--json")
    found = json.loads(done.stdout)

    assert (found["usage"]["prompts"], found["fixes"]) == (1, [])
    assert "Fixes are left out" in done.stderr
    assert str(path) in done.stderr
    assert path.read_text() == history
