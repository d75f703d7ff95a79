"""Bad input costs only the lines that it touches."""

import json
import os

import pytest
import zstandard

from plantrack.transcripts import limits
from plantrack.transcripts.health import drift
from plantrack.transcripts.rows import CUT
from plantrack.transcripts.scan import lines
from tests.support.claude import Session
from tests.support.facts import read, rows, stored


@pytest.fixture
def good():
    return Session().prompt("café").prompt("two").text().encode().splitlines(keepends=True)


def facts_of(tmp_path, data):
    (tmp_path / "s.jsonl").write_bytes(data)
    return read(tmp_path)


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.rstrip(),
        lambda data: data + b"\n  \n\r\n",
        lambda data: data.decode().encode("utf-16"),
        lambda data: data.decode().replace("\n", "\r\n").encode("utf-16-be"),
        lambda data: data.replace(b"\n", b"\n\0\0\0", 1),
    ],
)
def test_a_file_saved_another_way_reads_the_same(tmp_path, good, resave):
    facts = facts_of(tmp_path, resave(b"".join(good)))

    assert rows(facts.prompts, "line", "text") == [(1, "café"), (2, "two")]
    assert facts.report.warnings() == []


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (b"\xff\xfe\x80 garbage", lines.NOT_JSON),
        (b'{"type":"user"', lines.NOT_JSON),
        (b'{"type":"summary"}{"type":"summary"}', lines.NOT_JSON),
        (b"[1, 2]", lines.NOT_JSON),
        (b'{"type":"user","message":{"content":7}}', lines.WRONG_TYPE),
        (b'{"type":"user","timestamp":"soon"}', lines.WRONG_TYPE),
        (b'{"type":"assistant","message":{"usage":{"input_tokens":-1}}}', lines.WRONG_TYPE),
        (b'{"type":"assistant","message":{"usage":{"input_tokens":1e30}}}', lines.WRONG_TYPE),
        (b'{"type":"user","x":' + b"[" * 100_000 + b"]" * 100_000 + b"}", lines.TOO_DEEP),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_a_bad_line_is_skipped_and_reported_with_its_place(tmp_path, good, bad, reason):
    facts = facts_of(tmp_path, good[0] + bad + b"\n" + good[1])

    assert rows(facts.prompts, "line") == [1, 3]
    assert facts.report.warnings() == [f"Skipped 1 line: {reason} (at {tmp_path}/s.jsonl:2)."]


def test_a_line_past_the_limit_is_skipped(tmp_path, good, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 1_000)
    facts = facts_of(tmp_path, good[0] + Session().prompt("x" * 5_000).text().encode() + good[1])

    assert rows(facts.prompts, "line") == [1, 3]
    assert facts.report.skipped == {lines.TOO_LONG: 1}


def test_a_line_of_64_megabytes_and_500_levels_is_read(tmp_path):
    nested = json.loads("[" * 500 + "]" * 500)
    Session().prompt("see this", image="A" * 64 * 2**20, nested=nested).save(tmp_path)

    assert rows(read(tmp_path).prompts, "text") == ["see this"]


@pytest.mark.parametrize("broken", [rb"\ud83d", rb"\ude00", b"\xe9"])
def test_half_an_emoji_or_a_stray_byte_keeps_its_line_and_tokens(tmp_path, broken):
    data = Session().say("a\\ud83d 😀 X", output=77).text().encode().replace(b" X", b" " + broken)

    assert rows(facts_of(tmp_path, data).turns, "text", "output") == [("a\\ud83d 😀 \ufffd", 77)]


def test_a_torn_last_line_is_read_once_it_is_whole(good):
    path = Session().save()
    path.write_bytes(good[0] + good[1][:40])
    assert stored().report.skipped == {lines.TORN: 1}

    path.write_bytes(good[0] + good[1])
    facts = stored()
    assert (rows(facts.prompts, "line"), facts.report.skipped) == ([1, 2], {})


def test_an_unreadable_file_is_named_and_the_rest_is_read(tmp_path):
    Session().prompt("one").save(tmp_path)
    (tmp_path / "gone.jsonl").symlink_to(tmp_path / "nowhere")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "rollout-1.jsonl.zst").write_bytes(b"\x28\xb5\x2f\xfd" + b"\xff" * 50)
    os.mkfifo(tmp_path / "pipe.jsonl")
    facts = read(tmp_path)

    assert rows(facts.prompts, "text") == ["one"]
    assert facts.report.unreadable == {
        f"{tmp_path}/gone.jsonl": "No such file or directory",
        f"{tmp_path}/rollout-1.jsonl.zst": "damaged zstd data",
    }


def test_a_file_name_that_is_not_utf8_is_read(tmp_path):
    Session().prompt("one").save(tmp_path, os.fsdecode(b"caf\xe9.jsonl"))

    assert rows(read(tmp_path).prompts, "file") == [f"{tmp_path}/caf\ufffd.jsonl"]


def test_a_change_of_format_is_visible():
    Session("a").prompt("one").add("hologram", message="not ours").save()
    changed = Session("b").add("utterance", words="two").save()
    Session("c").add("summary").save()
    Session("d").save()
    Session("e", isSidechain=True).prompt("a brief that got no answer").save()
    found = drift()

    assert found.problems == [
        f"Nothing could be read from {changed}: "
        "not a transcript, or in a format that this version does not know."
    ]
    assert found.unknown == [
        "claude transcripts hold 2 record types that PlanTrack ignores without knowing: "
        "hologram (1), utterance (1)."
    ]


@pytest.mark.parametrize(
    ("resave", "second_line"),
    [
        (lambda records: "\r".join(map(json.dumps, records)), 2),
        (lambda records: json.dumps(records), 1),
        (lambda records: json.dumps(records, indent=2), 16),
        (lambda records: "\n".join(json.dumps(record, indent=2) for record in records), 15),
    ],
)
def test_a_transcript_that_another_tool_laid_out_again_is_read(tmp_path, resave, second_line):
    facts = facts_of(tmp_path, resave(Session().prompt("one").prompt("two").records).encode())

    assert rows(facts.prompts, "line", "text")[1] == (second_line, "two")
    assert facts.report.warnings() == []


def test_a_document_that_was_cut_short_loses_only_its_last_message(tmp_path):
    messages = [{"id": text, "type": "user", "content": text} for text in ("one", "two")]
    document = json.dumps({"sessionId": "s", "projectHash": "h", "messages": messages}, indent=2)
    facts = facts_of(tmp_path, document[:-20].encode())

    assert rows(facts.prompts, "session", "text") == [("s", "one")]
    assert facts.report.first_skipped == {lines.NOT_JSON: f"{tmp_path}/s.jsonl:10"}


def test_damage_inside_a_document_costs_that_message(tmp_path):
    messages = [{"id": text, "type": "user", "content": [{"text": text}]} for text in "abc"]
    document = json.dumps({"sessionId": "s", "projectHash": "h", "messages": messages}, indent=2)
    facts = facts_of(tmp_path, document.replace('"id": "b"', '"id" "b"').encode())

    assert rows(facts.prompts, "session", "text") == [("s", "a"), ("s", "c")]
    assert (facts.report.skipped, facts.report.unknown) == ({lines.NOT_JSON: 1}, {})


def test_a_document_past_the_limit_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 1_000)
    records = Session().prompt("one").prompt("x" * 1_000).records

    assert facts_of(tmp_path, json.dumps(records).encode()).report.skipped == {lines.TOO_LARGE: 1}


def test_a_compressed_file_is_read_up_to_the_limit(tmp_path, good, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", len(good[0]))
    facts = facts_of(tmp_path, zstandard.compress(b"".join(good)))

    assert (rows(facts.prompts, "text"), facts.report.skipped) == (["café"], {lines.TOO_FAR: 1})


def test_a_command_is_kept_whole_up_to_the_limit(tmp_path):
    longest = "x " * (limits.COMMAND_CHARACTERS // 2)
    Session().bash(longest).bash(f"cat {longest * 3} end").save(tmp_path)
    kept, cut = rows(read(tmp_path).calls, "target")

    assert kept == longest
    assert (cut[:3], cut[-3:], len(cut)) == ("cat", "end", len(longest) + len(CUT))
