import json

import pytest

from plantrack.core import api

OLD = [
    {"kind": "thread_open", "id": "t1", "text": "search"},
    {"kind": "file_touched", "text": "a.py", "thread": "t1"},
    {"kind": "commit", "sha": "abc1234", "ctype": "feat", "thread": "t1"},
    {"kind": "bug", "id": "b1", "text": "résultats vides", "severity": "normal", "par": "agent"},
    {"kind": "bug", "id": "b2", "text": "no login", "blocking": True},
    {"kind": "attempt", "id": "a1", "bug": "b1", "hypothesis": "old index"},
    {"kind": "bug_status", "id": "b1", "status": "to_verify"},
    {"kind": "bug_status", "id": "b1", "status": "open", "text": "rejete : still empty"},
    {"kind": "attempt", "id": "a2", "bug": "b1", "text": "accents"},
    {"kind": "bug_status", "id": "b1", "status": "to_verify"},
    {"kind": "piege", "id": "pg1", "text": "gone"},
    {"kind": "piege_clos", "id": "pg1"},
    {"kind": "question", "id": "q1", "text": "which engine?"},
    {"kind": "question", "id": "q2", "text": "which engine, then?"},
    {"kind": "question_doublon", "id": "q2", "de": "q1"},
    {"kind": "phase_open", "id": "p1", "text": "Launch", "goal": "go live"},
    {"kind": "task_open", "id": "k1", "phase": "p1", "text": "index"},
    {"kind": "task_status", "id": "k1", "status": "done"},
    {"kind": "parcours_defini", "id": "pc1", "phases": []},
    {"kind": "park", "id": "t1", "text": "ranking is left"},
    {"kind": "thread_open", "id": "t2", "text": "login"},
]


def write(repo, events):
    path = repo / ".plantrack" / "events.jsonl"
    path.parent.mkdir(exist_ok=True)
    lines = [json.dumps({"ts": "2026-03-01T10:00:00+00:00", **one}) + "\n" for one in events]
    path.write_text("".join(lines))
    return path


@pytest.fixture
def old(repo):
    return write(repo, OLD)


def test_an_old_journal_opens_as_it_stood(human, old):
    assert [line for line in human.block if line.startswith("- ")] == [
        "- b2 no login",
        "- t2 login",
        "- p1 Launch | goal: go live",
        "- t1 search | note: ranking is left",
        "- b1 [to_verify] résultats vides (agent) | failed: old index (still empty)",
        "- q1 which engine?",
    ]
    search = human.data("threads")["threads"][0]
    assert (search["files"], search["commits"]) == (["a.py"], ["abc1234"])
    assert "claimed, with no evidence" in human("plan")
    assert len(api.read_events(human.repo)) == len(OLD)


def test_work_goes_on_from_it_and_it_is_never_written(human, old):
    before = old.read_bytes()

    human.do("reject b1 not the accents", "park later", "focus t1")

    assert human("bug new").startswith("Bug b3 ")
    assert [one["rejected"] for one in human.data("attempts b1")["attempts"]] == [
        "still empty",
        "not the accents",
    ]
    assert old.read_bytes() == before


def test_a_verdict_stays_on_its_bug_when_a_merge_moves_old_lines(human, repo, old):
    human("verify b1")

    write(repo, [{"kind": "bug", "id": "b9", "text": "merged in"}, *OLD])

    assert [bug["id"] for bug in human.data("bugs")["bugs"]] == ["b2", "b9"]


def test_identical_old_lines_both_count(human, repo):
    switch = [{"kind": "testcheck", "enabled": enabled} for enabled in (True, False, True)]
    write(repo, [*switch, *[{"kind": "decision", "id": "d1", "text": "twice"}] * 2])

    assert human.state.testcheck is True
    assert len({one["id"] for one in human.data("decisions")["decisions"]}) == 2
