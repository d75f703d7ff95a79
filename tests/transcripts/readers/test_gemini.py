import hashlib
import json

import pytest

from plantrack.transcripts import Selection, load
from tests.support.facts import everything, marks, read, rows, stored, write_lines

HEADER = {"sessionId": "s", "projectHash": "abc", "kind": "main"}
TOKENS = {"input": 1000, "cached": 600, "output": 40, "thoughts": 10, "tool": 5}


def message(id, type, content="", **fields):
    return {
        "id": id,
        "timestamp": "2026-03-02T10:00:00Z",
        "type": type,
        "content": content,
    } | fields


def calling(id, status, name="run_shell_command", **response):
    call = {"id": f"call-{id}", "name": name, "args": {"command": "make"}, "status": status}
    call["result"] = [{"functionResponse": {"response": response}}]
    return message(id, "gemini", tokens=TOKENS, model="gemini-2.5-pro", toolCalls=[call])


@pytest.fixture
def path(home):
    project = home / ".gemini" / "tmp" / "shop"
    project.mkdir(parents=True)
    (project / ".project_root").write_text("/home/dev/shop")
    return project / "chats" / "session-1.jsonl"


def test_only_what_a_person_typed_is_a_prompt(path):
    texts = [
        "<session_context>today</session_context>",
        "<hook_context>the block</hook_context>\n\nfix it",
        "I ran the following shell command:\n```sh\nls\n```\n\nIt produced:\n```\na.py\n```",
    ]
    records = [message(f"u{at}", "user", [{"text": text}]) for at, text in enumerate(texts)]
    records.append(message("r", "user", [{"functionResponse": {}}]))
    records.append(message("c", "user", "Review all of it", displayContent=[{"text": "/review"}]))
    write_lines(path, [HEADER, *records])
    facts = stored()

    assert rows(facts.prompts, "host", "project", "text") == [
        ("gemini", "/home/dev/shop", "fix it")
    ]
    assert marks(facts, "kind", "text", "detail") == [
        ("shell", "ls", "a.py"),
        ("command", "review", None),
    ]


def test_a_message_that_is_appended_again_counts_once_at_every_step(path):
    done = calling("g", "success", output="Output: no make\nExit Code: 127\nProcess Group PGID: 4")
    records = [HEADER, message("g", "gemini"), calling("g", "scheduled"), done, done]
    for count in range(1, len(records) + 1):
        write_lines(path, records[:count])
        assert everything(stored()) == everything(read(path))
    facts = stored()

    assert rows(facts.turns, "line", "input", "cache_read", "output") == [(2, 405, 600, 50)]
    assert rows(facts.calls, "outcome", "detail", "exit_code") == [("error", "no make", 127)]


def test_refusals_denials_and_interruptions_are_told_apart(path):
    records = [
        calling("a", "cancelled", error="[Operation Cancelled] Reason: User denied execution."),
        message("i", "info", "Request cancelled."),
        calling("b", "error", error="Tool execution blocked: stage by file"),
        calling("c", "success", output="Output: Exit Code: 1 is documented\nExit Code: 0"),
        message("j", "info", "Request cancelled."),
        {"$rewindTo": "a"},
    ]
    facts = read(write_lines(path, [HEADER, *records]))

    assert rows(facts.calls, "outcome") == ["rejected", "denied", "ok"]
    assert marks(facts, "kind", "line") == [("interruption", 6)]


def test_the_copies_that_a_compression_writes_are_skipped(path):
    records = [
        message("a", "user", "go"),
        message("b", "user", "<state_snapshot>so far</state_snapshot>"),
        message("c", "gemini", "Got it."),
        message("d", "user", "go"),
        {"$patch": {"removeIds": ["a"]}},
        message("e", "user", "thanks"),
    ]
    facts = read(write_lines(path, [HEADER, *records]))

    assert rows(facts.prompts, "text") == ["go", "thanks"]
    assert (marks(facts, "kind"), rows(facts.turns, "id")) == (["compaction"], [])


def test_a_subagent_belongs_to_the_session_that_its_folder_names(path):
    header = {**HEADER, "sessionId": "child", "kind": "subagent"}
    records = [header, message("u", "user", "brief"), calling("g", "success")]
    write_lines(path.parent / "parent" / "child.jsonl", records)
    facts = stored()

    assert rows(facts.turns, "session", "agent", "project") == [
        ("parent", "child", "/home/dev/shop")
    ]
    assert rows(facts.prompts, "text") == []


def test_an_old_document_is_placed_by_its_hash_and_read_with_its_lines(home, repo):
    digest = hashlib.sha256(str(repo).encode()).hexdigest()
    messages = [message("a", "user", "one"), message("x", "user", 3), message("b", "user", "two")]
    path = home / ".gemini" / "tmp" / digest / "chats" / "session-1.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({**HEADER, "projectHash": digest, "messages": messages}, indent=2))
    facts = load(Selection(default_days=None))

    assert rows(facts.prompts, "project", "line", "text") == [
        (str(repo), 6, "one"),
        (str(repo), 18, "two"),
    ]
    assert facts.report.first_skipped == {"a field of the wrong type": f"{path}:12"}
