"""What holds for every recogniser, on a history that has each kind of cause."""

import json
from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from plantrack.retro import pipeline, recognisers
from plantrack.retro.period import Period
from plantrack.transcripts import Selection, load

# For each recogniser: a session with the friction, and one that had only the chance.
FRICTIONS = {
    "habit": (
        lambda s: s.bash("git add -A").say("Done.").prompt("no, don't use git add -A"),
        lambda s: s.bash("git add a.py"),
    ),
    "failure": (
        lambda s: s.bash("make test", "bash: make: command not found", 127),
        lambda s: s.bash("pytest"),
    ),
    "path": (
        lambda s: s.bash("ls src/commands", "ls: src/commands: No such file or directory", 2),
        lambda s: s.bash("ls src"),
    ),
    "comeback": (
        lambda s: s.edit("a.py").say("Done.").prompt("the tests fail").bash("pytest"),
        lambda s: s.edit("a.py").bash("pytest").say("Done."),
    ),
    "loop": (
        lambda s: [s.edit("a.css").say("Try it.").prompt("still broken") for _ in range(3)],
        lambda s: s.edit("a.css").say("Try it.").prompt("thanks"),
    ),
    "words": (
        lambda s: s.edit("a.py").say("Done.").prompt("never mock the database"),
        lambda s: s.edit("a.py").say("Done.").prompt("thanks"),
    ),
}


def play(session, script, days):
    for day in days:
        one = session(day)
        script(one)
        one.save()


def test_a_stored_recogniser_finds_its_own_evidence(repo, session):
    (repo / "AGENTS.md").write_text("Never run `git push --force`.\nAlways run `make lint`.\n")
    for friction, _ in FRICTIONS.values():
        play(session, friction, (1, 2, 3))
    play(session, lambda s: s.bash("git push --force").prompt("update the changelog"), (1, 2, 3))
    [project] = Period(load(Selection(), "all")).projects.values()

    found = pipeline.drafts(project)

    assert len({type(finding.recogniser) for finding in found}) == len(FRICTIONS)
    for finding in found:
        stored = recognisers.load(json.loads(msgspec.json.encode(finding.recogniser)))
        assert {m.id for m in stored.occurrences(project)} >= {m.id for m in finding.moments}


@pytest.mark.parametrize("kind", FRICTIONS)
@pytest.mark.parametrize(("after", "verdict"), [(0, "still happening"), (1, "worked")])
def test_each_kind_of_effect_is_measured_both_ways(
    home, session, retro, plantrack, kind, after, verdict
):
    play(session, FRICTIONS[kind][0], (1, 2, 3, 4))
    plantrack("retro", "accept", retro()["proposals"][0]["id"], "--no-commit")
    play(session, FRICTIONS[kind][after], range(-6, 0))

    [fix] = retro(until=(datetime.now(UTC) + timedelta(days=7)).isoformat())["effect"]

    if kind == "words" and after:
        verdict = "not seen since"  # it may have been said in other words
    stored = json.loads((home / "plantrack/retro/history.json").read_text())["proposals"][0]
    assert (stored["friction"]["kind"], fix["verdict"]) == (kind, verdict)
