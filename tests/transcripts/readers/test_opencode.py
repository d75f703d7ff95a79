import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.facts import marks, read, rows, stored

START = 1_790_000_000_000
TOKENS = {"input": 100, "output": 7, "reasoning": 0, "cache": {"read": 40, "write": 0}}


def user(at, text, **flags):
    parts = [{"type": "text", "text": text, **flags}]
    return {"info": {"role": "user", "time": {"created": START + at}}, "parts": parts}


def reply(at, *parts, **tokens):
    info = {"role": "assistant", "modelID": "gpt-5.4", "tokens": TOKENS | tokens}
    return {"info": info | {"time": {"created": START + at}}, "parts": list(parts)}


def call(name, given, **state):
    state = {"status": "error" if "error" in state else "completed", "input": given} | state
    return {"type": "tool", "tool": name, "state": state}


def session(id="ses_a", created=0, **more):
    info = {"id": id, "projectID": "p", "directory": "/code/shop", "version": "1.19.5"}
    return info | {"time": {"created": START + created}} | more


def export(path, *messages, encoding="utf-8", **info):
    document = {"info": session(**info), "messages": messages}
    path.write_text(json.dumps(document, indent=2), encoding=encoding)
    return path


def new_database(home):
    folder = home / ".local/share/opencode"
    folder.mkdir(parents=True)
    connection = sqlite3.connect(folder / "opencode.db", isolation_level=None)
    connection.executescript(
        """PRAGMA journal_mode = WAL;
        CREATE TABLE session (id, parent_id, directory, title, version, permission,
                              time_created, time_updated);
        CREATE TABLE message (id, session_id, time_created, time_updated, data);
        CREATE TABLE part (id, message_id, session_id, time_updated, data);"""
    )
    return connection


@pytest.fixture
def database(home):
    """In use, as by a running OpenCode: its changes are in the log beside it."""
    with closing(new_database(home)) as connection:
        yield connection


def insert(database, id, *messages, parent=None, created=0):
    row = [id, parent, "/code/shop", "", "1.19.5", None, START + created, START]
    database.execute("INSERT INTO session VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
    for number, message in enumerate(messages):
        row = [f"{id}{number}", id, number, START, json.dumps(message["info"])]
        database.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", row)
        for at, part in enumerate(message["parts"]):
            row = [f"{id}{number}{at}", f"{id}{number}", id, START, json.dumps(part)]
            database.execute("INSERT INTO part VALUES (?, ?, ?, ?, ?)", row)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_an_export_of_any_name_is_found_and_each_outcome_is_told(tmp_path, encoding):
    rejected = "The user rejected permission to use this specific tool call"
    timed_out = "<shell_metadata>\nshell tool terminated command after exceeding timeout 5 ms."
    (tmp_path / "package.json").write_text('{"name": "shop"}')
    export(
        tmp_path / "monday.json",
        user(1, "fix it"),
        user(2, "Continue if you have next steps", synthetic=True),
        reply(
            3,
            call("bash", {"command": "make"}, output="no", metadata={"exit": 2}),
            call("bash", {"command": "serve"}, output=timed_out, metadata={"exit": None}),
            call(
                "bash", {"command": "rm x"}, error=f"{rejected} with the following feedback: keep"
            ),
            call("invalid", {"tool": "edit", "error": "no filePath"}, output="invalid"),
            call("apply_patch", {"patchText": "*** Add File: a.py\n+1"}, output="done"),
        ),
        encoding=encoding,
    )

    facts = read(tmp_path)

    assert (rows(facts.prompts, "text", "session"), facts.report.warnings()) == (
        [("fix it", "ses_a")],
        [],
    )
    assert rows(facts.calls, "tool", "target", "outcome", "detail", "exit_code") == [
        ("bash", "make", "error", "no", 2),
        ("bash", "serve", "error", timed_out, None),
        ("bash", "rm x", "rejected", "keep", None),
        ("edit", "", "error", "no filePath", None),
        ("apply_patch", "/code/shop/a.py", "ok", None, None),
    ]


@pytest.mark.parametrize(
    ("version", "total", "output"),
    [("1.2.20", 147, 7), ("1.2.20", 150, 10), ("1.2.20", None, 7), ("2.2.5", None, 10)],
)
def test_reasoning_is_counted_once(tmp_path, version, total, output):
    path = export(tmp_path / "a.json", reply(1, reasoning=3, total=total), version=version)

    assert rows(read(path).turns, "output") == [output]


def test_a_fork_counts_once_and_a_subagents_subagent_is_part_of_the_session(database):
    past = [user(1, "first"), reply(2, call("read", {"filePath": "a"}, output="a"))]
    insert(database, "ses_parent", *past)
    insert(database, "ses_fork", *past, user(11, "second"), created=10)
    insert(database, "ses_child", user(3, "a brief"), parent="ses_parent")
    insert(database, "ses_grandchild", reply(4), parent="ses_child")

    facts = stored()

    assert rows(facts.prompts, "session", "text") == [
        ("ses_fork", "second"),
        ("ses_parent", "first"),
    ]
    assert rows(facts.turns, "session", "agent") == [
        ("ses_parent", "ses_grandchild"),
        ("ses_parent", None),
    ]
    assert (facts.sessions(), len(rows(facts.calls, "id")), marks(facts, "kind")) == (2, 1, [])


def test_a_part_that_changes_later_is_read_again_and_a_deleted_session_is_kept(database):
    insert(database, "ses_a", reply(1, call("bash", {"command": "make"}, status="running")))
    assert rows(stored().calls, "outcome") == ["pending"]

    ended = json.dumps(call("bash", {"command": "make"}, output="", metadata={"exit": 0}))
    database.execute("UPDATE part SET data = ?, time_updated = time_updated + 1", [ended])
    assert rows(stored().calls, "outcome") == ["ok"]

    database.executescript("DELETE FROM session; DELETE FROM message; DELETE FROM part")
    assert rows(stored().calls, "outcome") == ["ok"]


def test_a_database_at_rest_is_left_as_it_was_and_a_damaged_row_costs_its_message(database, home):
    insert(database, "ses_a", user(1, "lost"), user(2, "kept"))
    database.execute("UPDATE part SET data = '{\"type' WHERE id = 'ses_a00'")
    database.close()
    folder = home / ".local/share/opencode"
    before = {path: path.read_bytes() for path in folder.iterdir()}

    facts = stored()

    assert (rows(facts.prompts, "text"), facts.report.skipped_lines) == (["kept"], 1)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize("content", [b"SQLite format 3\0" + b"x" * 999, b"not a database" * 99])
def test_a_damaged_database_is_named(tmp_path, content):
    (tmp_path / "opencode.db").write_bytes(content)

    assert read(tmp_path).report.warnings() == [
        f"Could not read {tmp_path}/opencode.db (file is not a database)."
    ]
