from tests.support.facts import marks, read, rows, stored, write_lines

USAGE = {"input": 100, "output": 7, "cacheRead": 40, "cacheWrite": 5}


def entry(second, kind, **fields):
    return {"type": kind, "timestamp": f"2026-09-01T10:00:{second:02}.000Z", **fields}


def message(second, role, content, **fields):
    return entry(second, "message", message={"role": role, "content": content, **fields})


def calling(second, *commands, **fields):
    calls = [
        {"type": "toolCall", "id": one, "name": "bash", "arguments": {"command": one}}
        for one in commands
    ]
    return message(second, "assistant", calls, model="claude-sonnet-4-5", usage=USAGE, **fields)


def failure(second, command, text):
    return message(second, "toolResult", text, toolCallId=command, isError=True)


HEADER = entry(0, "session", id="a", cwd="/code/shop")


def test_each_outcome_is_told_and_a_skill_is_no_prompt(tmp_path):
    skill = '<skill name="ship" location="/s/SKILL.md">\nSteps.\n</skill>\n\nnow'
    hinted = "no\n\nCommand exited with code 2\n<plantrack-note>Try this.</plantrack-note>"
    records = [
        HEADER,
        message(1, "user", skill),
        calling(2, "make", "git add -A", "sleep 9"),
        failure(3, "make", hinted),
        failure(3, "git add -A", "A hook blocked this call. By name."),
        failure(4, "sleep 9", "Command aborted"),
        calling(5, "never run", stopReason="aborted"),
        entry(6, "branch_summary", usage=USAGE),
    ]

    facts = read(write_lines(tmp_path / "a.jsonl", records))

    assert rows(facts.calls, "outcome", "detail", "exit_code", "skill") == [
        ("denied", "A hook blocked this call. By name.", None, "ship"),
        ("error", "no", 2, "ship"),
        ("interrupted", None, None, "ship"),
    ]
    assert rows(facts.prompts, "text") == []
    assert marks(facts, "kind", "text") == [("command", "ship now"), ("interruption", "")]
    assert rows(facts.turns, "purpose", "input", "cache_write", "model")[1:] == [
        (None, 100, 5, "claude-sonnet-4-5"),
        ("other", 100, 5, "claude-sonnet-4-5"),
    ]


def test_a_fork_counts_once_and_a_later_pass_completes_a_call(home):
    folder, past = (
        home / ".pi/agent/sessions/--code-shop--",
        [message(1, "user", "go"), calling(2, "make")],
    )
    write_lines(folder / "2_a.jsonl", [HEADER, *past])
    assert rows(stored().calls, "outcome") == ["pending"]

    past.append(failure(3, "make", "no"))
    write_lines(folder / "2_a.jsonl", [HEADER, *past])
    fork = entry(10, "session", id="b", cwd="/code/shop", parentSession="2_a.jsonl")
    write_lines(folder / "1_b.jsonl", [fork, *past, message(11, "user", "go")])

    facts = stored()
    assert rows(facts.prompts, "session", "text") == [("b", "go"), ("a", "go")]
    assert rows(facts.calls, "session", "outcome") == [("a", "error")]
