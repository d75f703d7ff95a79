import csv
import json
from datetime import UTC, datetime, timedelta

import polars as pl

from plantrack.transcripts.schema import TABLES
from plantrack.transcripts.store import access
from tests.support.claude import Session
from tests.support.facts import rows, stored


def ago(days):
    return datetime.now(UTC) - timedelta(days=days)


def test_export_writes_all_history_in_the_documented_columns(plantrack, home):
    Session(start=ago(400)).prompt("go").bash("ls").save()
    answer = json.loads(plantrack("export", "out", "--json").stdout)

    assert {name: table["rows"] for name, table in answer["tables"].items()} == dict.fromkeys(
        TABLES, 1
    ) | {"loads": 0}
    for table, columns in TABLES.items():
        assert pl.read_parquet(home / "out" / f"{table}.parquet").schema == columns


def test_no_cell_of_a_csv_is_a_formula(plantrack, home):
    session = Session()
    for command in ["=1+1", "+1", "-rf", "@SUM(A1)", "\t=1", "  =1", "\x1b=1", 'a,"b"\n=c']:
        session.bash(command)
    session.save()
    plantrack("export", "out", "--format", "csv")

    with open(home / "out" / "calls.csv", newline="") as file:
        targets = [row["target"] for row in csv.DictReader(file)]
    assert targets == ["'=1+1", "'+1", "'-rf", "'@SUM(A1)", "'\t=1", "'  =1", "'=1", 'a,"b"\n=c']


def remembered_only():
    """Store three prompts whose transcripts the host has since deleted."""
    old = Session("a", "/work/a/shop", ago(100)).say("ancient words").prompt("old")
    paths = [old.wait(days=99).prompt("new").save(), Session("b", "/work/blog").prompt("b").save()]
    stored()
    for path in paths:
        path.unlink()


def test_forget_by_age_leaves_no_trace_of_what_it_deleted(plantrack):
    remembered_only()

    assert plantrack("forget", "--older-than", 30, "--yes").stdout == "Forgot 3 facts.\n"
    assert rows(stored().prompts, "text") == ["new", "b"]
    assert b"ancient" not in (access.folder() / "index.msgpack").read_bytes()
    assert not list(access.folder().glob("turns-*"))


def test_forget_by_project_takes_a_name_or_says_which_exist(plantrack):
    remembered_only()

    assert "/work/blog" in plantrack("forget", "--project", "x", "--yes", status=1).stderr
    plantrack("forget", "--project", "shop", "--yes")
    assert rows(stored().prompts, "text") == ["b"]
    assert b"shop" not in (access.folder() / "index.msgpack").read_bytes()


def test_forget_needs_a_scope_and_a_yes(plantrack):
    remembered_only()
    plantrack("forget", status=2)
    assert "add --yes" in plantrack("forget", "--all", status=1).stderr
    assert len(rows(stored().prompts, "text")) == 3

    plantrack("forget", "--all", "--yes")
    assert [file.name for file in access.folder().iterdir()] == ["lock"]


def test_forget_says_that_existing_transcripts_come_back(plantrack):
    Session(start=ago(100)).prompt("old").wait(days=99).prompt("new").save()
    stored()

    assert "1 transcript that" in plantrack("forget", "--older-than", 30, "--yes").stdout
    assert rows(stored().prompts, "text") == ["old", "new"]
