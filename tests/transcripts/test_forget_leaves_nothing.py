"""After `forget`, a word of a session is in no file that PlanTrack wrote."""

from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

from tests.support.claude import Session
from tests.support.journal import hook, installed

__all__ = ["hook", "installed"]

WORD = "quokkaberry"


def holders(*folders):
    def content(path):
        if path.suffix == ".parquet":
            return pl.read_parquet(path).write_json().encode()
        return path.read_bytes()

    paths = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return [path.name for path in paths if WORD.encode() in content(path)]


def planted(repo, days_ago):
    session = Session(cwd=repo, start=datetime.now(UTC) - timedelta(days=days_ago))
    session.prompt("go").bash(f"{WORD} run", f"bash: {WORD}: command not found", 127)
    return session.say("Hm.").prompt(f"no, from now on always run the {WORD} linter first")


@pytest.mark.parametrize("scope", [["--all"], ["--project", "."], ["--older-than", "0"]])
@pytest.mark.parametrize("scanned", [True, False])
def test_the_hooks_copies_go_with_the_facts(plantrack, hook, repo, home, scope, scanned):
    transcript = planted(repo, 1).save()
    payload = {"session_id": "s1", "transcript_path": str(transcript)}
    plantrack("focus", "the cart")  # with a thread open, the hooks keep the last request
    hook("prompt", prompt=f"fix {WORD}", **payload)
    hook("precompact", **payload)
    if scanned:
        plantrack("stats")
    transcript.unlink()
    assert len(holders(repo)) == 2

    plantrack("forget", *scope, "--yes", cwd=repo if "." in scope else home)
    assert holders(repo, home) == []


def test_the_rows_of_a_rewritten_transcript_go_though_no_fact_matches(plantrack, repo, home):
    transcript = planted(repo, 5).save()
    plantrack("stats")
    transcript.write_text(Session(cwd=repo).prompt("something new").say("Done.").text())
    plantrack("stats")
    assert holders(home)

    assert plantrack("forget", "--older-than", 2, "--yes").stdout == "No stored fact matches.\n"
    assert holders(home) == []
