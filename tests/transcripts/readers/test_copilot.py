import pytest

from tests.support.facts import everything, read, rows, stored, write_lines

TOKENS = ("input", "output", "cache_read", "cache_write")


def log(*events):
    start = ("session.start", {"sessionId": "s", "context": {"cwd": "/home/dev/shop"}})
    return [
        {"type": kind, "data": data, "id": f"e{at}", "parentId": None}
        | {"timestamp": f"2026-03-02T10:00:{at:02}Z"}
        for at, (kind, data) in enumerate([start, *events])
    ]


def ran(id, command, **result):
    start = {"toolCallId": id, "toolName": "bash", "arguments": {"command": command}}
    return ("tool.execution_start", start), ("tool.execution_complete", {"toolCallId": id} | result)


def shutdown(requests, **usage):
    totals = {"requests": {"count": requests}, "usage": usage}
    return "session.shutdown", {"modelMetrics": {"gpt-5": totals}}


@pytest.fixture
def path(home):
    return home / ".copilot" / "session-state" / "s" / "events.jsonl"


def test_only_what_a_person_typed_is_a_prompt(path):
    said = [
        {"content": "fix it"},
        {"content": "tools are deferred", "source": "system"},
        {"content": "keep going", "isAutopilotContinuation": True},
        {"content": "/review all", "transformedContent": '<skill-context name="review">'},
    ]
    write_lines(path, log(*[("user.message", data) for data in said], ("brand.new", {})))

    facts = read(path)

    assert rows(facts.prompts, "host", "session", "text") == [("copilot", "s", "fix it")]
    assert rows(facts.marks, "kind", "text") == [("start", ""), ("command", "review all")]
    assert facts.report.unknown == {"copilot": {"brand.new": 1}}


def test_the_totals_of_an_earlier_version_are_counted_once(path):
    reply = ("assistant.message", {"model": "gpt-5", "content": "ok", "outputTokens": 5})
    first = shutdown(1, inputTokens=100, outputTokens=5, cacheReadTokens=60, cacheWriteTokens=30)
    second = shutdown(2, inputTokens=251, outputTokens=10, cacheReadTokens=200, cacheWriteTokens=30)
    write_lines(path, log(reply, first, reply, second, second))

    assert rows(read(path).turns, "purpose", *TOKENS) == [
        (None, 0, 5, 0, 0),
        ("other", 10, 0, 60, 30),
        (None, 0, 5, 0, 0),
        ("other", 5, 0, 70, 0),
        ("other", 6, 0, 70, 0),
    ]


def test_each_outcome_of_a_call_and_a_file_read_as_it_grows(path):
    start, end = ran("d", "git push", success=False, error={"message": "No", "code": "rejected"})
    answer = {"kind": "denied-interactively-by-user", "feedback": "open a pull request"}
    printed = "boom\n<shellId: 1 completed with exit code 2>"
    events = log(
        ("session.usage_record", {"usage": {"model": "gpt-5", "inputTokens": 9}}),
        ("assistant.message", {"content": "on it"}),
        *ran("a", "ls", success=True, result={"content": "a.py"}),
        *ran("b", "make", success=True, result={"content": printed}),
        *ran("c", "rm x", success=False, error={"message": "By a hook", "code": "denied"}),
        *(start, ("permission.completed", {"toolCallId": "d", "result": answer}), end),
    )
    for count in range(1, len(events) + 1):
        write_lines(path, events[:count])
        facts = stored()

    assert rows(facts.calls, "target", "outcome", "detail", "exit_code") == [
        ("ls", "ok", None, None),
        ("make", "error", "boom", 2),
        ("rm x", "denied", "By a hook", None),
        ("git push", "rejected", "open a pull request", None),
    ]
    assert rows(facts.turns, "text", "input") == [("on it", 9)]
    assert everything(facts)[0] == everything(read(path))[0]


@pytest.mark.parametrize(
    ("order", "kind", "interruptions"),
    [((0, 1), "cancelled", 0), ((1, 0), "cancelled", 0), ((0, 1), "approved", 1)],
)
def test_esc_at_a_question_is_one_rejection_in_either_order(path, order, kind, interruptions):
    call = {"toolCallId": "c"}
    ends = [("permission.completed", call | {"result": {"kind": kind}}), ("abort", {})]
    asked = [ran("c", "touch x")[0], ("permission.requested", call)]
    write_lines(path, log(*asked, *(ends[at] for at in order)))

    facts = read(path)

    assert rows(facts.marks, "kind").count("interruption") == interruptions
    assert (rows(facts.calls, "outcome") == ["rejected"]) == (kind == "cancelled")


def run(replies, input, earlier=(0, 0), model="gpt-5"):
    """One run of the program. Its totals start from the `earlier` replies and input."""
    reply = ("assistant.message", {"model": model, "content": "ok", "outputTokens": 5})
    count = earlier[0] + replies
    usage = {"inputTokens": earlier[1] + input, "outputTokens": 5 * count}
    totals = {model: {"requests": {"count": count}, "usage": usage}}
    return [*[reply] * replies, ("session.shutdown", {"modelMetrics": totals}), RESUME]


RESUME = ("session.resume", {})
LOOK = [("session.shutdown", {"modelMetrics": {}}), RESUME]
CRASH = [run(1, 0)[0], RESUME]


@pytest.mark.parametrize(
    ("events", "input", "output"),
    [
        (run(2, 50_000) + run(1, 20_000), 70_000, 15),
        (run(1, 20_000) + run(2, 50_000), 70_000, 15),
        (run(1, 20_000) * 3, 60_000, 15),
        (run(1, 20_000) + run(2, 50_000, model="gpt-5.5"), 70_000, 15),
        (run(1, 20_000) + LOOK + run(2, 50_000), 70_000, 15),
        (run(2, 50_000) + run(1, 20_000, (2, 50_000)), 70_000, 15),
        (run(2, 50_000) + LOOK + CRASH + run(1, 20_000, (2, 50_000)), 70_000, 20),
        (run(2, 50_000) + run(1, 20_000) + run(1, 5_000, (1, 20_000)), 75_000, 20),
    ],
)
def test_totals_that_begin_again_add_up_and_those_carried_on_do_not(path, events, input, output):
    for count in (len(events) // 2, len(events)):
        write_lines(path, log(*events[:count]))
        facts = stored()

    assert facts.turns.select("input", "output").sum().collect().row(0) == (input, output)
