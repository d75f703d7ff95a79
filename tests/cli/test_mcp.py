"""`plantrack mcp`, through the official client."""

import json
import os
import subprocess
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters

from tests.support.claude import Session


@pytest.fixture
def talk(repo, home):
    """Make calls in one session. Gives the tools by name, and (failed, text) for each call."""

    async def session(calls, mode):
        server = StdioServerParameters(
            command=sys.executable,
            args=["-m", "plantrack", "mcp", "--repo", str(repo)],
            env=dict(os.environ),
            cwd=home,
        )
        async with Client(server, mode=mode) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            results = [await client.call_tool(name, arguments) for name, arguments in calls]
        return tools, [(result.is_error, result.content[0].text) for result in results]

    return lambda *calls, mode="auto": anyio.run(session, calls, mode)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_agent_writes_to_the_journal_and_reads_the_state(talk, plantrack, mode):
    _, results = talk(
        ("bug", {"text": "--the cart is empty", "blocker": True, "low": False}),
        ("attempt", {"id": "b1", "hypothesis": "clear the cache"}),
        ("attempt", {"id": "b1", "hypothesis": "clear the cache"}),
        ("bug_status", {"id": "b1", "choice": "to_verify"}),
        ("decide", {"text": "prices are in cents", "touches": ["README.md"]}),
        ("status", {}),
        ("bugs", {"all": True}),
        mode=mode,
    )
    [bug] = json.loads(plantrack("bugs", "--json").stdout)["bugs"]

    assert [failed for failed, _ in results] == [False, False, True, *[False] * 4]
    assert "Already tried" in results[2][1]
    assert "the cart is empty" in results[5][1]
    assert [bug[key] for key in ("text", "by", "severity", "status")] == [
        "--the cart is empty",
        "agent",
        "blocker",
        "to_verify",
    ]


def test_nothing_that_is_a_persons_can_be_done(talk, plantrack, repo):
    plantrack("bug", "the cart is empty")
    plantrack("bug", "b1", "to_verify")
    plantrack("decide", "prices are in cents")
    plantrack("task", "add", "ship it")
    tools, results = talk(
        ("verify", {"id": "b1"}),
        ("bug_status", {"id": "b1", "choice": "validated"}),
        ("bug_status", {"id": "b1", "choice": "wont_fix", "why": "no"}),
        ("decide", {"text": "prices are in euros", "supersedes": "d1"}),
        ("task_done", {"id": "k1", "run": "touch ran"}),
    )

    assert not tools.keys() & {"verify", "reject", "answer", "config", "retro", "testcheck"}
    assert [failed for failed, _ in results] == [True] * 5
    assert not (repo / "ran").exists()
    assert "to_verify" in plantrack("bugs").stdout


def test_learnings_and_the_map_are_served(talk, repo):
    (repo / "cart.py").write_text("def total():\n    return 0\n")
    (repo / "page.py").write_text("from cart import total\ndef show():\n    total()\n")
    _, results = talk(
        (
            "learn",
            {"title": "Totals are in cents", "touches": ["cart.py"], "decided": ["No floats"]},
        ),
        ("learnings", {"path": "cart.py"}),
        ("check_diff", {}),
        ("map_find", {"query": "total"}),
        ("map_callers", {"symbol": "total"}),
        ("map_impact", {"file": "cart.py"}),
    )

    assert not any(failed for failed, _ in results)
    assert json.loads(results[1][1])["learnings"][0]["decided"] == ["No floats"]
    assert [text for _, text in results[3:]] == [
        "cart.py:1: def total()",
        "cart.py:1: def total()\n  page.py:3: show",
        "cart.py\n  page.py: calls total",
    ]


def test_every_tool_answers_or_refuses_in_words(talk):
    tools, _ = talk()
    samples = {"string": "x1", "array": ["x1"], "boolean": True, "integer": 1}

    def sample(schema):
        return schema["enum"][0] if "enum" in schema else samples[schema["type"]]

    calls = [
        (name, {key: sample(one) for key, one in properties.items() if full or key in required})
        for name, tool in tools.items()
        for properties, required in [
            (tool.input_schema["properties"], tool.input_schema["required"])
        ]
        for full in (False, True)
    ]
    _, results = talk(*calls, ("bug", {"text": " ", "extra": 1}), ("bug", {}))

    assert len(tools) > 40
    assert [text for _, text in results if "Its parameters are" in text] == [
        "bug: text: Expected `str` matching regex '\\\\S'; there is no parameter extra.\n"
        "Its parameters are: text, low, high, blocker.",
        "bug: text is required.\nIts parameters are: text, low, high, blocker.",
    ]


def test_no_two_forms_of_a_command_share_a_tools_name():
    from plantrack.cli.mcp import journal, knowledge

    names = [tool.name for tool in (*journal.tools(), *knowledge.TOOLS)]
    assert len(names) == len(set(names))


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        (["mcp"], 1, "plantrack[mcp]"),
        (["map", "find", "x"], 1, "plantrack[map]"),
        (["stats", "--demo"], 0, "Sessions"),
        (["--help"], 0, "mcp"),
    ],
)
def test_without_the_extras_the_rest_works_and_the_message_says_what_to_install(
    repo, words, status, said
):
    hidden = "sys.modules.update(mcp=None, tree_sitter=None, tree_sitter_language_pack=None)"
    code = f"import sys; {hidden}; from plantrack.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True)

    assert (done.returncode, said in done.stdout + done.stderr) == (status, True)


def test_recall_searches_this_repositorys_sessions_alone(talk, repo):
    Session(cwd=repo).prompt("the websocket test is flaky").save()
    Session(cwd="/home/dev/bank").prompt("the websocket of the bank").save()
    _, [(failed, text)] = talk(("recall", {"query": "websocket"}))

    assert (failed, "is flaky" in text, "bank" in text) == (False, True, False)
