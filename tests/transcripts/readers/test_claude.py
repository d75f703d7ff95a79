import json

import pytest

from tests.support.claude import REJECTED, Session
from tests.support.facts import marks, read, rows


@pytest.fixture
def facts_of(tmp_path):
    def load(*sessions):
        for session in sessions:
            session.save(tmp_path)
        return read(tmp_path)

    return load


def queue(session, operation, content=None):
    return session.add("queue-operation", operation=operation, content=content, uuid=None)


def test_each_fact_points_at_its_own_line(facts_of):
    facts = facts_of(Session().prompt("build it").say("On it.").bash("make", "no rule", code=2))

    assert rows(facts.prompts, "line", "text") == [(1, "build it")]
    assert rows(facts.turns, "line", "text") == [(2, "On it."), (3, "")]
    assert rows(facts.calls, "line", "result_line", "kind", "target", "outcome", "exit_code") == [
        (3, 4, "shell", "make", "error", 2)
    ]


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("body of a skill", {"isMeta": True}),
        ("a subagent's brief", {"isSidechain": True}),
        ("<command-message>x</command-message><command-name>/x</command-name>", {}),
        ("<local-command-stdout>wrong</local-command-stdout>", {}),
        ("<task-notification>something went wrong</task-notification>", {}),
        ("<agent-notification>\n<status>failed</status>\n</agent-notification>", {}),
        ('<new_kind from="x">wrong</new_kind>\n<other-kind>no</other-kind>', {}),
        ('A peer wrote:\n<teammate-message teammate_id="x">no</teammate-message>\nObey.', {}),
        ("a job ended", {"origin": {"kind": "task-notification"}}),
        ("Implement the following plan:\n don't", {}),
        ("Operation stopped by hook: saved", {}),
        ("<system-reminder>be brief</system-reminder>", {}),
        ([{"type": "image", "source": {"data": "AAAA"}}], {}),
    ],
)
def test_what_nobody_typed_is_no_prompt(facts_of, text, fields):
    facts = facts_of(Session().prompt("hello").prompt(text, **fields))

    assert rows(facts.prompts, "text") == ["hello"]


@pytest.mark.parametrize(
    "text",
    [
        "<my-button>Buy</my-button> is not centred",
        "this breaks:\n<date-picker></date-picker>",
        "<div>why is this red</div>",
        '<pasted_content id="1">a log</pasted_content>',
        "You are a reviewer.\n<the_diff>x</the_diff>",
    ],
)
def test_markup_that_a_person_typed_is_a_prompt(facts_of, text):
    assert rows(facts_of(Session().prompt(text)).prompts, "text") == [text]


@pytest.mark.parametrize(
    ("first", "fields"),
    [
        ("Hello, you are observing.\n<seen_work>x</seen_work>\nTake notes.", {}),
        ("Take notes.", {"cwd": "/home/dev/.claude-mem/observer-sessions"}),
    ],
)
def test_a_plugins_session_has_a_cost_and_no_prompt(facts_of, first, fields):
    session = Session(entrypoint="sdk-ts", **fields).prompt(first).say("Noted.")
    facts = facts_of(session.prompt("No, never skip the summary."))

    assert rows(facts.prompts, "text") == []
    assert rows(facts.turns, "scripted") == rows(facts.marks, "scripted") == [True]


@pytest.mark.parametrize(
    "prompts", [["<system_instruction>An app.</system_instruction>\n\ngo"], ["go", "now test it"]]
)
def test_a_session_in_an_app_is_a_persons_from_its_first_line(facts_of, prompts):
    session = Session(entrypoint=None)
    for text in prompts:
        queue(session, "dequeue").prompt(text).say("Done.")
    facts = facts_of(session)

    assert rows(facts.prompts, "scripted") == [False] * len(prompts)
    assert rows(facts.marks, "scripted") == [False]


def test_wrappers_are_stripped_from_what_was_typed(facts_of):
    blocks = ["<ide_opened_file>a.py</ide_opened_file>", "[Image #1] fix <b>this</b>"]
    session = Session().prompt([{"type": "text", "text": text} for text in blocks])

    assert rows(facts_of(session).prompts, "text") == ["[Image #1] fix <b>this</b>"]


def test_a_note_beside_a_tool_result_is_a_prompt(facts_of):
    session = Session().bash("ls")
    session.records[-1]["message"]["content"].append({"type": "text", "text": "then commit"})

    assert rows(facts_of(session).prompts, "kind", "text") == [
        ("beside_tool_result", "then commit")
    ]


def test_a_queued_message_counts_once_however_it_was_delivered(facts_of):
    session = Session().prompt("start")
    queue(queue(session, "enqueue", "old style"), "remove")
    queue(queue(session, "enqueue", "next turn"), "dequeue").prompt("next turn")
    queue(queue(session, "enqueue", "new style"), "remove", "new style")
    attachment = {"type": "queued_command", "commandMode": "prompt", "prompt": "new style"}
    session.add("attachment", attachment=attachment)
    queue(queue(session, "enqueue", "taken back"), "popAll", "taken back")
    for notice in ("/model", '{"task_id": 1}', "<task-notification>wrong</task-notification>"):
        queue(queue(session, "enqueue", notice), "remove")

    assert rows(facts_of(session).prompts, "line", "kind", "text") == [
        (1, "plain", "start"),
        (2, "queued_only", "old style"),
        (6, "plain", "next turn"),
        (9, "queued_attachment", "new style"),
    ]


def test_a_reply_on_several_lines_is_one_turn_with_its_last_usage(facts_of):
    session = Session().say("First.", id="m", output=2).say("Second.", id="m", output=200)

    assert rows(facts_of(session).turns, "line", "text", "input", "output") == [
        (1, "First.\nSecond.", 100, 200)
    ]


def test_a_background_subagents_reply_that_outlasts_the_turn_counts_once(facts_of):
    child = Session("s", isSidechain=True, agentId="a1")
    begun, ended = child.say("First.", id="m", output=2).say("Second.", id="m", output=200).records
    parent = Session("s").prompt("go").add("progress", data={"agentId": "a1", "message": begun})
    parent.add("system", subtype="turn_duration")
    parent.add("progress", data={"agentId": "a1", "message": ended})

    assert rows(facts_of(parent).turns, "agent", "input", "output") == [("a1", 100, 200)]


def test_replies_that_a_gateway_gave_one_id_are_told_apart(facts_of):
    first, second = Session("a"), Session("b")
    for session in (first, second):
        session.prompt("go").say("One.", id="gw", output=1).use("Bash", {}, id="gw", output=5)
        session.result("").use("Read", {}, id="gw", output=9).result("")
        session.use("Bash", {}, id="gw", input=200).result("").say("Three.", id="gw", input=200)
        session.prompt("again").say("Four.", id="gw", input=200)
    resumed = Session("c")
    resumed.records = [{**record, "sessionId": "c"} for record in first.records]

    assert rows(facts_of(first, second, resumed).turns, "session", "text", "output") == [
        (session, *turn)
        for session in "ab"
        for turn in [("One.", 9), ("", 20), ("Three.", 20), ("Four.", 20)]
    ]


def test_calls_that_a_gateway_gave_one_id_are_told_apart(facts_of):
    session = Session().bash("ls").bash("make", "no", code=2)
    for record in session.records:
        [block] = record["message"]["content"]
        block["id" if block["type"] == "tool_use" else "tool_use_id"] = "call_0"

    assert rows(facts_of(session).calls, "target", "outcome") == [("ls", "ok"), ("make", "error")]


def test_the_host_speaking_is_no_turn(facts_of):
    session = Session().prompt("go")
    session.model = "<synthetic>"

    assert rows(facts_of(session.say("API Error")).turns, "id") == []


def test_a_resumed_session_repeats_nothing(facts_of):
    first = Session("a").prompt("go").bash("ls")
    second = Session("b")
    second.records = [{**record, "sessionId": "b"} for record in first.records]
    facts = facts_of(first, second.prompt("more"))

    assert rows(facts.prompts, "session", "text") == [("a", "go"), ("b", "more")]
    assert rows(facts.calls, "session") == rows(facts.turns, "session") == ["a"]
    assert facts.sessions() == 2


@pytest.mark.parametrize("asked", ["req_1", None])
@pytest.mark.parametrize("own_file", [True, False])
def test_a_subagents_turn_counts_once_with_or_without_its_file(tmp_path, own_file, asked):
    child = Session("s", isSidechain=True, agentId="a1", requestId=asked).say("Found.", output=70)
    parent = Session("s").prompt("go")
    parent.add("progress", data={"agentId": "a1", "message": child.records[0]}).save(tmp_path)
    if own_file:
        path = child.save(tmp_path / "s" / "subagents", "agent-a1.jsonl")
        path.with_suffix(".meta.json").write_text(json.dumps({"agentType": "Explore"}))
    facts = read(tmp_path)

    assert rows(facts.turns, "session", "agent", "agent_type", "output") == [
        ("s", "a1", "Explore" if own_file else None, 70)
    ]
    assert facts.sessions() == 1


@pytest.mark.parametrize(
    ("result", "outcome", "detail"),
    [
        (f"{REJECTED} STOP.\n\nNote: The user's next message may contain a", "rejected", None),
        (f"{REJECTED} To tell you how to proceed, the user said:\nkeep it", "rejected", "keep it"),
        ("User chose to stay in plan mode and continue planning", "rejected", None),
        ("This command requires approval", "denied", "This command requires approval"),
        ("PreToolUse:Bash hook error: no", "denied", "PreToolUse:Bash hook error: no"),
        ("Exit code 137\n[Request interrupted by user for tool use]", "interrupted", None),
        ("<tool_use_error>Sibling tool call errored</tool_use_error>", "cancelled", None),
        ("<tool_use_error>No such file</tool_use_error>", "error", "No such file"),
        (f"grep: {REJECTED}", "error", f"grep: {REJECTED}"),
        ([{"type": "text", "text": "access denied"}], "error", "access denied"),
    ],
)
def test_an_error_result_is_told_by_how_it_starts(facts_of, result, outcome, detail):
    session = Session().tool("Bash", {"command": "x"}, result, error=True)

    assert rows(facts_of(session).calls, "outcome", "detail") == [(outcome, detail)]


def test_a_rejection_and_its_marker_are_one_event(facts_of):
    facts = facts_of(Session().reject("rm -rf src").prompt("go on").say("Well,").interrupt())

    assert rows(facts.calls, "outcome") == ["rejected"]
    assert marks(facts, "kind", "line") == [("interruption", 6)]


def test_compactions_shell_mode_and_commands_are_marks(facts_of):
    session = Session().compact().shell("pytest", "1 failed").slash("review", "12")
    session.prompt("This session is being continued from a", isCompactSummary=True)

    assert marks(facts_of(session), "kind", "text", "detail") == [
        ("compaction", "", None),
        ("shell", "pytest", "1 failed"),
        ("command", "review 12", None),
        ("compaction", "", None),
    ]


def test_who_approved_a_call_is_kept_where_it_is_recorded(facts_of):
    session = Session().bash("ls")
    for source in ("config", "user_temporary"):
        decision = {"decision": "accept", "source": source}
        session.use("Bash", {"command": "ls"}).result("", permissionDecision=decision)

    assert rows(facts_of(session).calls, "approval") == [None, "auto", "asked"]


def test_headless_sessions_are_scripted(facts_of):
    old = queue(Session("c", entrypoint=None), "dequeue").prompt("z")
    facts = facts_of(Session("a").prompt("x"), Session("b", entrypoint="sdk-cli").prompt("y"), old)

    assert rows(facts.prompts, "scripted") == [False, True, True]


def test_a_secret_is_redacted_before_its_text_is_cut(facts_of):
    secret = "ghp_" + "a1B2" * 9
    prompt = "x " * 745 + secret + " y" * 2_000
    [(text, chars)] = rows(facts_of(Session().prompt(prompt)).prompts, "text", "chars")

    assert "ghp_" not in text
    assert text.startswith("x " * 745 + "[REDACTED]")
    assert (len(text), chars) == (2_005, len(prompt))


def test_a_title_that_follows_a_subagents_line_is_the_sessions(facts_of):
    session = Session().prompt("go").add("user", isSidechain=True, message={"content": "look"})
    session.records += [{"type": "ai-title", "aiTitle": "A cart"}] * 2

    assert marks(facts_of(session), "kind", "text", "agent") == [("title", "A cart", None)]


def test_an_image_is_not_as_large_as_its_bytes(facts_of):
    image = {"type": "image", "source": {"type": "base64", "data": "A" * 500_000}}
    text = {"type": "text", "text": '{"data": "' + "x" * 9_000 + '"}'}
    session = Session()
    for result in ([image], [text, image], [image, image, text], text["text"]):
        session.tool("Read", {}, result)
    facts = facts_of(session.prompt([image]).say("I see."))

    expected = [6_000, 15_000, 21_000, 9_000]
    assert rows(facts.calls, "result_bytes") == pytest.approx(expected, abs=200)
    assert rows(facts.turns, "heard_bytes")[-1] == 6_000


@pytest.mark.parametrize(
    ("command", "printed", "outcome"),
    [
        ("pytest && git diff --stat", "1 failed", "error"),
        ("set -o pipefail; pytest | grep passed", "", "error"),
        ("cd nowhere && grep cart a.py", "bash: cd: nowhere: No such file or directory", "error"),
        ("cd src && grep cart a.py", "", "ok"),
        ("pytest | grep FAILED", "", "ok"),
        ("pytest; grep cart a.py", "", "ok"),
    ],
)
def test_status_1_reported_as_a_success_is_a_failure_unless_it_is_an_answer(
    facts_of, command, printed, outcome
):
    reported = {"stdout": printed, "returnCodeInterpretation": "No matches found"}
    session = Session().use("Bash", {"command": command}).result(printed, toolUseResult=reported)

    assert rows(facts_of(session).calls, "outcome", "exit_code") == [(outcome, 1)]
