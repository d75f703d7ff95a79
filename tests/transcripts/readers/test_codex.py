import json

import pytest
import zstandard

from plantrack.transcripts.readers import codex_records
from tests.support.facts import everything, marks, read, rows, stored, write_lines


def line(type, at="2026-03-02T10:00:00Z", **payload):
    return {"timestamp": at, "type": type, "payload": payload}


def meta(id, **fields):
    return line("session_meta", **{"id": id, "cwd": "/home/dev/shop", "source": "cli", **fields})


def event(kind, **fields):
    return {**line("event_msg"), "payload": {"type": kind, **fields}}


def response(kind, **fields):
    return {**line("response_item"), "payload": {"type": kind, **fields}}


def item(kind, **fields):
    return event("item_completed", item={"type": kind, **fields})


def tokens(total, last=1000):
    def usage(n):
        return {"input_tokens": n, "cached_input_tokens": n * 6 // 10, "output_tokens": n // 20}

    return event(
        "token_count", info={"total_token_usage": usage(total), "last_token_usage": usage(last)}
    )


def call(id, output, name="exec_command", **arguments):
    return [
        response("function_call", call_id=id, name=name, arguments=json.dumps(arguments)),
        response("function_call_output", call_id=id, output=output),
    ]


def script(id, code, *items, output="Script completed\nOutput:\n"):
    return [
        response("custom_tool_call", call_id=id, name="exec", input=code),
        *items,
        response("custom_tool_call_output", call_id=id, output=[{"text": output}]),
    ]


@pytest.fixture
def facts_of(tmp_path):
    def load(*files):
        for number, records in enumerate(files):
            write_lines(tmp_path / f"rollout-{number}.jsonl", records)
        return read(tmp_path)

    return load


def test_a_prompt_is_read_from_its_event_or_item_alone(facts_of):
    echo = response("message", role="user", content=[{"text": "old"}])
    context = "# Context from my IDE setup:\n## Open tabs\n## My request for Codex:\nnew"
    new = item("UserMessage", content=[{"type": "text", "text": context}])
    facts = facts_of([meta("t"), echo, event("user_message", message="old"), new])

    assert rows(facts.prompts, "host", "session", "project", "line", "text") == [
        ("codex", "t", "/home/dev/shop", 3, "old"),
        ("codex", "t", "/home/dev/shop", 4, "new"),
    ]


def test_a_turn_stands_before_its_calls_and_knows_the_sizes_around_it(facts_of):
    agents = "# AGENTS.md instructions for /home/dev/shop\n\nBe brief."
    start = [meta("t", git={"branch": "cart"}), response("message", content=[{"text": agents}])]
    asked = [event("user_message", message="go"), event("thread_name_updated", thread_name="Cart")]
    facts = facts_of([*start, *asked, *call("c", "x" * 98, cmd="ls"), tokens(1000), tokens(3000)])

    assert rows(facts.turns, "line", "first_context", "heard_bytes") == [(5, 1000, 2), (8, 1000, 0)]
    assert rows(facts.calls, "line", "result_bytes", "branch") == [(5, 100, "cart")]
    assert rows(facts.loads, "name", "bytes") == [("/home/dev/shop/AGENTS.md", len(agents))]
    assert marks(facts, "kind", "text") == [("title", "Cart")]


def test_running_totals_count_once_and_input_excludes_cached_tokens(facts_of):
    said = event("agent_message", message="Done.")
    records = [meta("t"), line("turn_context", model="gpt-5.5"), event("token_count", info=None)]
    facts = facts_of([*records, said, tokens(1000), tokens(1000), tokens(2000)])

    assert rows(facts.turns, "model", "text", "input", "cache_read", "output") == [
        ("gpt-5.5", "Done.", 400, 600, 50),
        ("gpt-5.5", "", 400, 600, 50),
    ]


def test_a_usage_record_replaces_the_token_event_that_repeats_it(facts_of):
    record = line("token_usage_record", response_id="r", usage={"input_tokens": 7})

    assert rows(facts_of([meta("t"), record, tokens(1000)]).turns, "input") == [7]


def test_a_fork_adds_only_its_own_events_and_siblings_are_no_duplicates(facts_of):
    history = [event("user_message", message="go"), tokens(1000), tokens(2000)]
    copy = [{**record, "timestamp": "2026-03-09T10:00:00Z"} for record in history]

    def fork(id):
        return [meta(id, forked_from_id="p"), meta("p"), *copy, tokens(3000)]

    assert rows(facts_of(fork("a"), [meta("p"), *history]).turns, "session") == ["a", "p", "p"]
    facts = facts_of(fork("a"), [meta("p"), *history], fork("b"))
    assert rows(facts.turns, "session") == ["a", "p", "p", "b"]
    assert rows(facts.prompts, "session") == ["p"]


def test_copied_turns_keep_their_date_without_the_parents_file(facts_of):
    earlier, later = "019c0000-0000-7000-8000-0", "019d0000-0000-7000-8000-0"
    copied = [event("task_started", turn_id=earlier), tokens(1000)]
    own = [event("task_started", turn_id=later + "2"), tokens(2000)]
    facts = facts_of([meta(later, forked_from_id="p"), *copied, *own])

    assert [f"{ts:%F}" for ts in rows(facts.turns, "ts")] == ["2026-01-27", "2026-03-02"]


def test_a_subagent_has_no_prompts_and_belongs_to_its_parents_session(facts_of):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "p"}}}
    brief = event("user_message", message="review")
    facts = facts_of([meta("c", source=source, agent_role="explorer"), brief, tokens(1000)])

    assert rows(facts.turns, "session", "agent", "agent_type") == [("p", "c", "explorer")]
    assert (rows(facts.prompts, "text"), facts.sessions()) == ([], 0)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("Wall time: 1\nProcess exited with code 0\nOutput:\nExit code: 1", ("ok", None, None)),
        ("Chunk ID: a\nProcess exited with code 127\nOutput:\nno make", ("error", "no make", 127)),
        ('{"output":"boom","metadata":{"exit_code":2}}', ("error", "boom", 2)),
        ("exec command rejected by user", ("rejected", None, None)),
        ("aborted by user after 2.9s", ("interrupted", None, None)),
        ("a file that says rejected by user", ("ok", None, None)),
        (denial := "exec_command failed: rejected: blocked by policy", ("denied", denial, None)),
        (denial := "Command blocked by PreToolUse hook: no", ("denied", denial, None)),
    ],
)
def test_an_outputs_start_tells_the_outcome(facts_of, output, expected):
    facts = facts_of([meta("t"), *call("c", output, "shell", command=["bash", "-lc", "make"])])

    assert rows(facts.calls, "target", "outcome", "detail", "exit_code") == [("make", *expected)]


def test_a_long_commands_failure_is_its_own_and_not_the_polls(facts_of):
    running = "Chunk ID: a\nProcess running with session ID 7\nOutput:\n"
    exited = "Chunk ID: b\nProcess exited with code 1\nOutput:\nFAIL"
    polls = [*call("p", running, "write_stdin", session_id=7)]
    polls += call("q", exited, "write_stdin", session_id=7)
    facts = facts_of([meta("t"), *call("c", running, cmd="go test"), *polls])

    assert rows(facts.calls, "target", "outcome", "result_line") == [
        ("go test", "error", 7),
        ("", "ok", 5),
        ("", "ok", 7),
    ]


def test_in_code_mode_the_inner_calls_count_and_the_wrapper_does_not(facts_of):
    failed = item(
        "CommandExecution", id="i", command="x", status="failed", exit_code=1, aggregated_output="!"
    )
    code = 'await tools.exec_command({"cmd": "x"}); await tools.exec_command({cmd: "git add -A"})'
    denial = "Script failed\nOutput:\nScript error:\nCommand blocked by PreToolUse hook: by file"
    patch = item("FileChange", id="j", changes={"a.py": {}}, status="completed")
    facts = facts_of(
        [meta("t"), *script("s", code, failed, output=denial), *script("u", "", patch)]
    )

    assert rows(facts.calls, "kind", "target", "outcome") == [
        ("shell", "x", "error"),
        ("shell", "git add -A", "denied"),
        ("edit", "/home/dev/shop/a.py", "ok"),
    ]


def test_the_abort_after_a_rejection_is_no_interruption(facts_of):
    declined = item("CommandExecution", id="i", command="rm -rf x", status="declined")
    abort = event("turn_aborted", reason="interrupted")
    own = item("CommandExecution", id="u", command="ls", source="user_shell", aggregated_output="a")
    compaction = [line("compacted", message=""), event("context_compacted")]
    facts = facts_of([meta("t"), declined, abort, abort, own, *compaction])

    assert rows(facts.calls, "outcome") == ["rejected"]
    assert marks(facts, "kind", "line") == [("interruption", 4), ("shell", 5), ("compaction", 6)]


def test_a_compressed_rollout_in_the_archive_is_read(home, tmp_path):
    plain = write_lines(tmp_path / "plain", [meta("t"), event("user_message", message="go")])
    archive = home / ".codex" / "archived_sessions"
    archive.mkdir(parents=True)
    (archive / "rollout-t.jsonl.zst").write_bytes(zstandard.compress(plain.read_bytes()))

    assert rows(stored().prompts, "line", "text") == [(2, "go")]


def test_reading_line_by_line_gives_what_reading_at_once_does(home):
    running = "Chunk ID: a\nProcess running with session ID 7\nOutput:\n"
    records = [meta("t"), event("user_message", message="go"), event("agent_message", message="a")]
    records += [*call("c", running, cmd="make"), tokens(1000), tokens(1000)]
    records += call("p", "Exit code: 2\nOutput:\nno", "write_stdin", session_id=7)
    path = home / ".codex" / "sessions" / "rollout-t.jsonl"
    for count in range(1, len(records) + 1):
        write_lines(path, records[:count])

        assert everything(stored()) == everything(read(path))


def test_an_imported_session_counts_from_its_first_turn_in_codex(facts_of):
    imported = [
        event("task_started", turn_id="external-import-turn-1"),
        event("user_message", message="asked of Claude"),
        event("agent_message", message="<EXTERNAL SESSION IMPORTED>"),
        tokens(44, 44),
        event("task_complete", turn_id="external-import-turn-1"),
    ]
    own = [event("task_started", turn_id="t"), event("user_message", message="on"), tokens(1044)]
    facts = facts_of([meta("a"), *imported], [meta("b"), *imported, *own])

    assert rows(facts.prompts, "session", "text") == [("b", "on")]
    assert rows(facts.turns, "output") == [50]
    assert (facts.sessions(), facts.report.warnings()) == (1, [])


FILES = "\n# Files mentioned by the user:\n\n## a.png: /tmp/a.png\n\n"
OWN = "# Notes\nThe app adds this line:\n## My request:\nWhy?"


@pytest.mark.parametrize(
    ("message", "prompts"),
    [
        (f"{FILES}## My request for Codex:\nfix it\n", ["fix it"]),
        (f"{FILES}## My request:\r\nfix it", ["fix it"]),
        ("# In app browser:\n- URL: x\n\n## My request: fix it", ["fix it"]),
        (f"{FILES}## My request:\n", []),
        ("# Diff comments:\nrename it\n## My request:\n", ["# Diff comments:\nrename it"]),
        (OWN, [OWN]),
    ],
)
def test_what_the_app_puts_before_a_request_is_no_part_of_it(facts_of, message, prompts):
    facts = facts_of([meta("t"), event("user_message", message=message)])

    assert rows(facts.prompts, "text") == prompts


def test_an_image_is_not_as_large_as_its_bytes(facts_of):
    image = {"type": "input_image", "image_url": "data:image/png;base64," + "A" * 500_000}
    of_mcp = {"content": [{"type": "image", "data": "A" * 500_000}]}
    facts = facts_of(
        [
            meta("t"),
            tokens(1_000),
            *call("a", [image], "view_image"),
            item("McpToolCall", id="b", server="browser", tool="screenshot", result=of_mcp),
            response("message", role="user", content=[image]),
            *script("c", 'image(await tools.view_image({path: "a.png"}))'),
            tokens(2_000),
        ]
    )

    assert rows(facts.calls, "result_bytes") == pytest.approx([6_000, 6_000], abs=100)
    assert rows(facts.turns, "heard_bytes") == pytest.approx([0, 12_000], abs=100)


def test_a_patch_from_windows_keeps_its_absolute_paths():
    patch = "*** Update File: C:\\shop\\a.py\n*** Add File: b.py\n"

    paths = codex_records.patched_paths(patch, "C:\\shop").replace("\\", "/")

    assert paths == "C:/shop/a.py\nC:/shop/b.py"
