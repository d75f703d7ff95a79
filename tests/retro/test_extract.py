import json

from tests.support.claude import Session


def test_each_signal_points_at_its_line_and_two_runs_give_the_same_bytes(plantrack, tmp_path):
    one = Session(id="s", start="2026-03-02T09:00:00Z").prompt("commit").bash("git add -A")
    one.prompt("no, not add -A").bash("make", "bash: make: command not found", 127)
    file = one.reject("rm -rf old", "keep it").bash("sleep 9").interrupt().save(tmp_path)

    printed = plantrack("extract", "--json", "--transcripts", file, process=True).stdout

    report = json.loads(printed)
    [correction], [error], [rejection], [stop] = (
        report[key] for key in ("corrections", "tool_errors", "rejections", "interruptions")
    )
    assert (correction["message"], correction["doing_before"]) == (
        "no, not add -A",
        "Bash: git add -A",
    )
    assert correction["source"] == {
        "host": "claude",
        "session": "s",
        "file": str(file),
        "line": 4,
        "ts": "2026-03-02T09:00:40.000Z",
    }
    assert (error["tool"], error["signature"], error["sources"][0]["line"]) == (
        "Bash",
        "make: command not found",
        6,
    )
    assert (rejection["action"], rejection["reasons"], rejection["sources"][0]["line"]) == (
        "rm -rf old",
        ["keep it"],
        8,
    )
    assert (stop["doing_before"], stop["source"]["line"]) == ("Bash: sleep 9", 11)
    assert plantrack("extract", "--json", "--transcripts", file).stdout == printed
    assert ">    4 you       no, not add -A" in plantrack("evidence", correction["id"]).stdout


def test_evidence_says_when_its_file_is_gone(plantrack, session):
    file = session().edit("a.py").prompt("that's wrong").save()
    id = json.loads(plantrack("extract", "--json").stdout)["corrections"][0]["id"]
    file.unlink()

    printed = plantrack("evidence", id).stdout

    assert "This file is gone" in printed
    assert "that's wrong" in printed


def test_an_unknown_id_is_refused(plantrack, repo):
    assert "No signal has the id p-0" in plantrack("evidence", "p-0", status=1).stderr
