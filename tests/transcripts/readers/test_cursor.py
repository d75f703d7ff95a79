import json
import re
from datetime import UTC, datetime

import pytest

from tests.support.claude import Session
from tests.support.facts import marks, read, rows, stored, write_lines

STAMP = "Monday, Jun 29, 2026, 1:22 PM (UTC+5:30)"


def user(text, stamp=None):
    before = f"<timestamp>{stamp}</timestamp>\n" if stamp else ""
    content = [{"type": "text", "text": f"{before}<user_query>\n{text}\n</user_query>"}]
    return {"role": "user", "message": {"content": content}}


def calling(tool, **given):
    said = {"type": "text", "text": "Looking.\n\n[REDACTED]"}
    call = {"type": "tool_use", "name": tool, "input": given}
    return {"role": "assistant", "message": {"content": [said, call]}}


def transcripts(home, folder):
    slug = re.sub(r"[^A-Za-z0-9]+", "-", str(folder)).strip("-")
    return home / ".cursor/projects" / slug / "agent-transcripts"


def test_a_session_has_its_prompts_calls_time_and_project(home, repo):
    records = [
        user("before any time"),
        user("add a cart", STAMP),
        user("add a cart", STAMP),
        calling("Shell", command="npm test"),
        user("Briefly inform the user about the task result and perform any follow-up actions."),
        user("<plantrack-gate>Run the check.</plantrack-gate>"),
        {"type": "turn_ended", "status": "error", "error": "User aborted request"},
    ]
    write_lines(transcripts(home, repo) / "a/a.jsonl", records)
    write_lines(
        transcripts(home, repo) / "a/subagents/b.jsonl", [user("look"), calling("Read", path="x")]
    )

    facts = stored()

    when = datetime(2026, 6, 29, 7, 52, tzinfo=UTC)
    assert rows(facts.prompts, "text", "ts", "project") == [
        ("before any time", when, str(repo)),
        ("add a cart", when, str(repo)),
    ]
    assert rows(facts.calls, "session", "agent", "kind", "target", "outcome") == [
        ("a", None, "shell", "npm test", "unknown"),
        ("a", "b", "read", f"{repo}/x", "unknown"),
    ]
    assert (marks(facts, "kind"), set(rows(facts.turns, "text"))) == (
        ["interruption"],
        {"Looking."},
    )


def test_a_folder_of_another_machine_is_known_from_the_paths_in_it(home):
    path = transcripts(home, "/Users/dev/my.shop") / "a/a.jsonl"
    reads = [calling("Read", path=one) for one in ("/Users/dev/notes", "/Users/dev/my.shop/src/a")]

    assert rows(read(write_lines(path, [user("go"), *reads])).prompts, "project") == [
        "/Users/dev/my.shop"
    ]


@pytest.fixture
def history(home, repo):
    Session(cwd=repo).prompt("go").bash("make", "no", code=2).reject("rm x").save()
    records = [user("go"), user("on"), user("more"), *[calling("Shell", command="make")] * 8]
    write_lines(transcripts(home, repo) / "a/a.jsonl", records)


def test_what_it_does_not_record_is_unknown_and_leaves_the_rates_alone(history, plantrack):
    every, others, alone = (
        json.loads(plantrack("stats", "--json", *flags).stdout)
        for flags in ([], ["--host", "claude"], ["--host", "cursor"])
    )

    assert (every["usage"]["prompts"], every["usage"]["tool_calls"]) == (4, 10)
    unknown = ["tokens", "cost_usd", "cache_hit_rate", "context_peak", "active_minutes"]
    for key in (*unknown, "tool_errors", "tool_error_rate", "rejections", "compactions"):
        assert (every["usage"][key], alone["usage"][key]) == (others["usage"][key], None), key
    rate = "rejections_per_100_prompts"
    assert [one["friction"][rate] for one in (every, alone)] == [100, None]


@pytest.mark.parametrize("flags", [[], ["--session", "a"], ["--by", "spend"], ["--html", "a.html"]])
def test_no_view_shows_an_unknown_figure_as_zero(history, plantrack, repo, flags):
    shown = plantrack("stats", "--host", "cursor", *flags).stdout
    shown += "".join(path.read_text() for path in repo.glob("a.html"))

    but_idle_days = re.sub(r"<tr>.*</th><td>0</td>.*", "", shown)
    assert "Cursor records no tokens" in shown and "$0.00" not in but_idle_days
