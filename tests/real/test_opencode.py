import json
import sqlite3
import subprocess

import pytest

from plantrack.transcripts.readers.opencode_database import TABLES
from tests.real.mock import say, shell, text_of, tool
from tests.support.facts import marks, read, rows, stored

BLOCK = "- t1 signup"
both = pytest.mark.parametrize("program", ["opencode", "opencode2"], indirect=True)


def calls_and_tokens(facts):
    calls = sorted(rows(facts.calls, "target", "outcome", "agent_type"), key=str)
    return sorted(rows(facts.prompts, "text")), calls, sum(rows(facts.turns, "input"))


@both
def test_a_session_in_its_terminal_is_read_while_it_runs(program, mock, plantrack, monkeypatch):
    plantrack("focus", "signup")
    (program.repo / ".plantrack/local/notices.json").write_text('{"since": "2020-01-01"}')
    program.configure(permission={"bash": {"touch *": "ask", "rm *": "deny"}})
    connect, tables = sqlite3.connect, set()

    def watched(*args, **options):
        def note(action, table, *_):
            tables.update([table] * (action == sqlite3.SQLITE_READ))
            return sqlite3.SQLITE_OK

        connection = connect(*args, **options)
        connection.set_authorizer(note)
        return connection

    monkeypatch.setattr(sqlite3, "connect", watched)
    with program.terminal() as terminal:
        terminal.type("hello")
        terminal.wait_for_text("a retro is due")
        terminal.wait_until(lambda: "ok" in rows(stored().turns, "text"))
        assert len(mock.turns) == 1
        terminal.press("/pt ")  # 1.x drops a command whose words come as one burst.
        terminal.type("bug l'avatar > x")
        terminal.wait_for_text("Bug b1 noted: l'avatar > x")
        terminal.type("again")
        terminal.wait_until(lambda: rows(stored().turns, "text") == ["ok", "ok"])
        assert "avatar" not in mock.everything and "retro is due" not in mock.everything
        terminal.type("/compact")
        terminal.wait_until(lambda: "compaction" in marks(stored(), "kind"))
        mock.play(shell("rm README.md"), shell("echo no; exit 3"), shell("touch stray"))
        terminal.type("go on")
        terminal.wait_for_text("Permission required")
        terminal.press("\x1b")
        terminal.wait_until(lambda: "rejected" in rows(stored().calls, "outcome"))
        terminal.quit("/exit")

    first, last = text_of(mock.turns[0]), mock.last
    assert (first.count(BLOCK), last.count(BLOCK), last.count("avatar")) == (1, 1, 1)
    sent = [message for body in mock.requests for message in body["messages"]]
    assert all(message["content"] for message in sent if message["role"] == "user")
    facts = stored()
    assert rows(facts.prompts, "text") == ["hello", "again", "go on"]
    assert rows(facts.calls, "target", "outcome", "exit_code") == [
        ("rm README.md", "denied", None),
        ("echo no; exit 3", "error", 3),
        ("touch stray", "rejected", None),
    ]
    assert marks(facts, "kind") == ["title", "compaction"]
    # All but the request for a title, whose tokens are recorded nowhere.
    assert rows(facts.turns, "input", "cache_read", "output") == [(100, 40, 7)] * 6
    assert (len(mock.requests), facts.report.warnings(), facts.report.unknown) == (7, [], {})
    assert tables - {"sqlite_master"} <= set(TABLES)


def test_subagents_forks_an_upgrade_and_an_export_each_count_once(
    opencode, opencode2, mock, plantrack, tmp_path
):
    plantrack("init")
    plantrack("decide", "money is in cents")
    brief = {"description": "Look", "prompt": "pt decide no tests"}

    opencode.run("in one", tool("task", subagent_type="general", **brief), shell("true"))
    assert "- d1 money is in cents" in text_of(mock.turns[1])
    opencode.run("its fork", resume=True, options=["--fork"])
    opencode2.run("in two", tool("subagent", agent="general", **brief), shell(":"), resume=True)
    assert "- d1 money is in cents" in text_of(mock.turns[-3])
    opencode2.run("next fork", say("done"), resume=True, options=["--fork"])

    assert "no tests" not in plantrack("decisions").stdout
    facts = stored()
    assert facts.sessions() == 3
    assert calls_and_tokens(facts) == (
        ["in one", "in two", "its fork", "next fork"],
        [(":", "ok", "general"), *[("general", "ok", None)] * 2, ("true", "ok", "general")],
        100 * len(mock.turns),
    )
    [last] = [id for id, text in rows(facts.prompts, "session", "text") if text == "next fork"]
    export = [opencode2.path, "session", "export", "--standalone", last]
    (tmp_path / "saved.json").write_bytes(subprocess.check_output(export, env=opencode2.env))
    assert len(rows(read(tmp_path / "saved.json").prompts, "id")) == 4
    together = read(opencode.transcripts, tmp_path / "saved.json")
    assert calls_and_tokens(together) == calls_and_tokens(facts)


@pytest.mark.parametrize(
    ("program", "variables", "settings"),
    [
        ("opencode", {"OPENCODE_PURE": "1"}, {}),
        ("opencode", {"OPENCODE_DISABLE_PROJECT_CONFIG": "1"}, {}),
        ("opencode2", {"OPENCODE_CONFIG_PROJECT_DISABLE": "1"}, {}),
        ("opencode2", {}, {"plugins": ["-plantrack"]}),
    ],
    indirect=["program"],
)
def test_doctor_knows_what_makes_it_skip_the_plugin(program, variables, settings, mock, plantrack):
    plantrack("focus", "signup")
    program.env |= variables
    program.configure(**settings)

    program.run("hello")

    assert BLOCK not in mock.last
    checks = json.loads(plantrack("doctor", "--json", env=variables, status=1).stdout)["checks"]
    assert [one["name"] for one in checks if one["status"] == "fail"] == ["opencode"]
