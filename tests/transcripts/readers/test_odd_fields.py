"""Whatever a field holds, its line is read or skipped, and stats can be made of the rest."""

import copy
import random

from plantrack.render.stats import documents
from plantrack.stats import report
from tests.support.claude import Session
from tests.support.facts import read, rows, write_lines
from tests.transcripts.readers import test_codex as codex
from tests.transcripts.readers import test_cursor as cursor
from tests.transcripts.readers import test_gemini as gemini
from tests.transcripts.readers import test_opencode as opencode
from tests.transcripts.readers import test_pi as pi

ODD = [None, True, -1, 2**70, 1.5, "", "/a\0b", "\ud800", [], [None], {}, {"subagent": []}]
ODD += ["9999-12-31T23:59:59Z", "0001-01-01T00:00:00+14:00", "2026-01-01T00:00:00", "/" + "a" * 999]


def places(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


def test_no_value_in_any_field_stops_a_scan(tmp_path):
    failed = codex.item("CommandExecution", id="i", command=["x"], status="failed", exit_code=1)
    transcripts = [
        Session().prompt("go").bash("make", "no", code=2).reject("x").shell("ls").compact().records,
        [codex.meta("t"), codex.tokens(1000), *codex.call("c", "Exit code: 1", cmd="x"), failed],
        [
            gemini.HEADER,
            gemini.message("u", "user", "go"),
            gemini.calling("g", "error", error="no"),
        ],
        [
            {"info": opencode.session(), "messages": []},
            opencode.user(1, "go"),
            opencode.reply(2, opencode.call("bash", {"command": "x"}, metadata={"exit": 1})),
        ],
        [pi.HEADER, pi.message(1, "user", "go"), pi.calling(2, "x"), pi.failure(3, "x", "no")],
        [cursor.user("go", cursor.STAMP), cursor.calling("Read", path="/a")],
    ]
    chance = random.Random(5)
    for number in range(1200):
        records = copy.deepcopy(transcripts[number % len(transcripts)])
        for record in records:
            holder, key = chance.choice(list(places(record)))
            holder[key] = chance.choice(ODD)
        write_lines(tmp_path / f"{number}.jsonl", records)
    facts = read(tmp_path)

    assert set(rows(facts.calls, "host")) == {
        "claude",
        "codex",
        "gemini",
        "opencode",
        "pi",
        "cursor",
    }
    assert facts.report.skipped_lines > 500
    assert "Transcript lines skipped" in documents.page(report.build(facts, None))
