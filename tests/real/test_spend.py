"""Planted costs in sessions of the real `claude`, against a mock that bills what it is sent."""

import json
import re
import sys
from datetime import datetime, timedelta

import pytest

from plantrack.stats import report
from plantrack.stats.spend import savings
from tests.real import mock as api
from tests.support.facts import read

BYTES_A_TOKEN = 3.3  # not what PlanTrack assumes where it cannot measure
READ, WRITE = 0.3e-6, 3.75e-6
SERVER = """
import json, sys
tools = [{"name": f"t{n}", "description": "Look up a ticket. " * 80,
          "inputSchema": {"type": "object"}} for n in range(20)]
results = {"tools/list": {"tools": tools}, "initialize": {"protocolVersion": "2025-06-18",
           "capabilities": {"tools": {}}, "serverInfo": {"name": "tracker", "version": "1"}}}
for asked in map(json.loads, sys.stdin):
    if "id" in asked:
        result = results.get(asked["method"], {})
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], "result": result}), flush=True)
"""


def tokens(*texts):
    return round(sum(len(text.encode()) for text in texts) / BYTES_A_TOKEN)


def schemas(body, prefix=""):
    tools = [tool for tool in body["tools"] if tool["name"].startswith(prefix)]
    return [json.dumps(tool, separators=(",", ":"), ensure_ascii=False) for tool in tools]


@pytest.fixture
def cache(monkeypatch):
    """Each request reads what the one before left in the cache, and writes the rest."""
    usual, state = api._anthropic, {"tokens": 0}

    def billed(mock, body):
        start, *rest = usual(mock, body)
        size = tokens(api.text_of([body["system"], body["messages"]]), *schemas(body))
        start["message"]["usage"] |= {
            "input_tokens": 0,
            "cache_read_input_tokens": state["tokens"],
            "cache_creation_input_tokens": size - state["tokens"],
        }
        state["tokens"] = size
        return [start, *rest]

    monkeypatch.setattr(api, "_anthropic", billed)
    return state


def make_older(path, by):
    def moved(found):
        return f'"timestamp":"{(datetime.fromisoformat(found[1]) - by).isoformat()}"'

    path.write_text(re.sub(r'"timestamp":"([^"]+)"', moved, path.read_text()))


def test_a_large_read_an_unused_server_and_an_expired_cache_cost_what_they_did(
    claude, mock, repo, cache
):
    (repo / "server.py").write_text(SERVER)
    server = {"command": sys.executable, "args": [str(repo / "server.py")]}
    claude._allow[:0] = ["--mcp-config", json.dumps({"mcpServers": {"tracker": server}})]
    claude.env |= {"ANTHROPIC_MODEL": "claude-sonnet-4-6", "ENABLE_TOOL_SEARCH": "false"}
    (repo / "large.txt").write_text("a line of ordinary words, as in any long file\n" * 1_500)
    for _ in range(3):
        cache["tokens"] = 0
        claude.run("go", api.read(repo / "large.txt"), api.shell("true"))
    for path in claude.transcripts.glob("*/*.jsonl"):
        make_older(path, timedelta(hours=2))
    expired, cache["tokens"] = cache["tokens"], 0
    claude.run("go on", resume=True)
    facts = read(claude.transcripts)
    spend = report.build(facts, None)["spend"]

    last = mock.turns[-1]
    blocks = [one for message in last["messages"] for one in message["content"]]
    large = tokens(max(map(api.text_of, blocks), key=len))
    true = {
        "large_read": large * (3 * (WRITE + READ) + READ),
        "unused": tokens(*schemas(last, "mcp__tracker")) * (3 * (WRITE + 2 * READ) + READ),
        "cold_cache": expired * (WRITE - READ),
    }
    found = {
        "large_read": spend["tool_results"]["by_file"][0]["usd"],
        "unused": next(one["usd"] for one in spend["startup"] if one["name"] == "tracker"),
        "cold_cache": spend["parts"]["cache_rewrites"],
    }
    assert found == pytest.approx(true, rel=0.01)
    assert {one["kind"]: one["usd"] for one in savings.find(facts)} == pytest.approx(true, rel=0.01)
